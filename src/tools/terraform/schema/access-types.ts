import { isSupported, resourceSchema } from "../../../services/resource-types.ts";
import { isUnsupportedAccessType } from "../../../services/unsupported-types.ts";
import { blockType, type ConfigBlock } from "../config/block.ts";

export function isSupportedBlock({ type, labels: [resourceType = ""] }: ConfigBlock): boolean {
  return type === "resource" && isSupported("terraform", resourceType);
}

/** The fields of a block that hold access and are not simulated. `all` for a whole type; undefined for none. */
export function unsupportedFields(section: ConfigBlock): readonly string[] | "all" | undefined {
  const [type = ""] = section.labels;
  if (section.type !== "resource") return undefined;
  if (isUnsupportedAccessType(type)) return "all";
  const written = resourceSchema(type).unsupportedFields?.filter(
    (field) => section.arguments.has(field) || section.blocks.some((block) => blockType(block) === field),
  );
  return written?.length ? written : undefined;
}

export function holdsAccess(section: ConfigBlock): boolean {
  return isSupportedBlock(section) || unsupportedFields(section) !== undefined;
}
