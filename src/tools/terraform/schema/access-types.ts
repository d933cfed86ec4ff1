import { isSupported } from "../../../services/resource-types.ts";
import { isUnsupportedAccessType, unsupportedFieldsOf } from "../../../services/unsupported-types.ts";
import { blockType, type ConfigBlock } from "../config/block.ts";

export function isSupportedBlock({ type, labels: [resourceType = ""] }: ConfigBlock): boolean {
  return type === "resource" && isSupported("terraform", resourceType);
}

/** The fields of a block that hold access and are not simulated. `all` for a whole type; undefined for none. */
export function unsupportedFields(configBlock: ConfigBlock): readonly string[] | "all" | undefined {
  const [type = ""] = configBlock.labels;
  if (configBlock.type !== "resource") return undefined;
  if (isUnsupportedAccessType(type)) return "all";
  const written = unsupportedFieldsOf(type).filter(
    (field) => configBlock.arguments.has(field) || configBlock.blocks.some((block) => blockType(block) === field),
  );
  return written.length > 0 ? written : undefined;
}

export function holdsAccess(configBlock: ConfigBlock): boolean {
  return isSupportedBlock(configBlock) || unsupportedFields(configBlock) !== undefined;
}
