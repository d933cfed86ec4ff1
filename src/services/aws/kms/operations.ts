import type { Entry } from "../../../core/entry.ts";
import { shortName } from "../../../policy/arn.ts";
import { type NameLookup, NO_LOOKUPS, REVIEW_ONLY, type ServiceOperations } from "../../operations.ts";
import { generatedId } from "../resource-policy/statements.ts";

/** A key has no name. Its id is found through an alias that points at it, or in an `import` block. */
function generatedName(entry: Entry, importId: string | undefined): NameLookup | undefined {
  if (entry.kind === "key-grant") return generatedId(entry);
  if (entry.kind === "kms-alias") {
    return { name: String(entry.value), scope: entry, resolve: ([alias]) => alias && String(alias.value) };
  }
  return entry.kind === "kms-key" && importId ? { name: entry.on, resolve: () => shortName(importId) } : undefined;
}

export const kmsOperations: ServiceOperations = { ...REVIEW_ONLY, lookups: { ...NO_LOOKUPS, generatedName } };
