import { memoize } from "../../../core/collections.ts";
import { isSupported, resourceSchema } from "../../../services/resource-types.ts";
import { isUnsupportedAccessType, unsupportedFieldsOf } from "../../../services/unsupported-types.ts";
import { blockIn, blockType, type ConfigBlock, literalText } from "../config/block.ts";

export const isSupportedBlock = memoize((configBlock: ConfigBlock): boolean => {
  const [type = ""] = configBlock.labels;
  if (configBlock.type !== "resource" || !isSupported("terraform", type)) return false;
  const { onlyNamed } = resourceSchema(type);
  return !onlyNamed || literalText(blockIn(configBlock, "metadata")?.arguments.get("name")?.expression) === onlyNamed;
});

/** The fields of a block that hold access and are not simulated. `all` for a whole type; undefined for none. */
export const unsupportedFields = memoize((configBlock: ConfigBlock): readonly string[] | "all" | undefined => {
  const [type = ""] = configBlock.labels;
  if (configBlock.type !== "resource") return undefined;
  if (isUnsupportedAccessType(type)) return "all";
  const written = unsupportedFieldsOf(type).filter(
    (field) => configBlock.arguments.has(field) || configBlock.blocks.some((block) => blockType(block) === field),
  );
  return written.length > 0 ? written : undefined;
});

export function holdsAccess(configBlock: ConfigBlock): boolean {
  return isSupportedBlock(configBlock) || unsupportedFields(configBlock) !== undefined;
}

/** Whether a block has fields that are neither simulated nor reported as unsupported, as a function has its role. */
export function hasOtherFields(configBlock: ConfigBlock): boolean {
  return !holdsAccess(configBlock) || resourceSchema(configBlock.labels[0] ?? "").accessFields !== undefined;
}

/** The fields of a type that are simulated or reported as unsupported, where that is not all of them. */
export function knownFields(type: string): string[] {
  return [...(resourceSchema(type).accessFields ?? []), ...unsupportedFieldsOf(type)];
}
