import { type Entry, objectKey } from "./entry.ts";
import type { Json } from "./json.ts";
import type { RuleId } from "./rule-ids.ts";

export const MODES = ["review", "cleanup", "manage"] as const;
export type Mode = (typeof MODES)[number];

/** One step from what the cloud holds to what head declares. A plan lists them in the order they must be made. */
export interface Operation {
  /** A hash of the action, the slot, and the values before and after. */
  readonly id: string;
  /** `adopt` takes over a role, policy or the like that exists and that base did not declare; it writes nothing. */
  readonly action: "put" | "remove" | "adopt";
  /** For `put` the entry as wanted, otherwise as the cloud holds it. It can hold sensitive values: never show it. */
  readonly entry: Entry;
  /** For a `put` that overwrites, the value that the cloud holds. Never show it. */
  readonly before?: Json;
  /** The values as text without their sensitive parts, for the operator's history. They can name anything live. */
  readonly values?: { readonly before?: string; readonly after?: string };
  /** The entry, or the value that it replaces, holds an external id or a sensitive value. */
  readonly sensitive?: true;
  /** Safe to publish. */
  readonly summary: string;
  readonly project: string;
  readonly mode: Mode;
  /** A removal that the project's own tool has lost track of: all that `cleanup` may do. */
  readonly leftover?: true;
  /** In `cleanup`: the project's own tool will never make it, as when it refuses or ignores the edit. */
  readonly missedByOwner?: true;
  /** Why it is not applied in any mode, such as an unknown value or a read-only kind. The JSON report has this name. */
  readonly withheld?: string;
  /** The id that, once accepted, lifts `withheld`. */
  readonly accept?: string;
  /**
   * Whose access it changes, each in every spelling that a config may use. Never show the names. `complete` is false
   * when a read that could add some was not made, or failed.
   */
  readonly principals?: { readonly names: readonly string[]; readonly complete: boolean };
  /** The rule which found that the cloud will refuse this operation. */
  readonly refusedBy?: RuleId;
  /** The cloud forces this revoke to come before the grants; says why. */
  readonly goesFirst?: string;
}

/** What to keep of a plan that someone was shown, in order to apply it later. Plain data, with nothing sensitive. */
export interface Shown {
  /** The ids of those that Latchkey would make. */
  readonly operations: readonly string[];
  /** Those of `operations` that cleanup would make. */
  readonly leftovers: readonly string[];
  readonly identities: readonly string[];
  /** The change adds a grant, whose arrival will show that the manifests' owner has applied it. */
  readonly addsGrants: boolean;
  /** What the change asks for that neither Latchkey nor another tool will do. */
  readonly undone?: readonly string[];
}

/** Equal for operations that take the same action on the same object. */
export function objectAction({ action, entry }: Operation): string {
  return `${action} ${objectKey(entry)}`;
}
