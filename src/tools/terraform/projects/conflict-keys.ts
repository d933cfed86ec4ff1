import { memoize } from "../../../core/collections.ts";
import { isObjectEntry, keyOf } from "../../../core/entry.ts";
import type { Resource } from "../../../core/resource.ts";
import { wantedBy } from "../../claims.ts";
import type { ParsedProject } from "../../project.ts";

const keysOf = memoize((resource: Resource) => wantedBy(resource).filter(isObjectEntry).map(keyOf));

/** The second root to create an object of one name would fail. */
export function conflictKeys({ resources }: ParsedProject): string[] {
  return resources.flatMap(keysOf);
}
