import type { Entry, Scope, Slot } from "../core/entry.ts";
import type { Kind } from "../core/kind.ts";
import type { RuleContext } from "../core/rule.ts";

/** The most that the cloud takes of one kind of entry. The entries on one object are measured together. */
export interface Limit {
  readonly kind: Kind;
  /** The type of object that it holds for, if not all: `role`. */
  readonly objectType?: string;
  /** `count` counts entries, `size` is that of one document, and `total-size` adds up an object's documents. */
  readonly measure: "count" | "size" | "total-size";
  /** What follows the number in a message: "managed policies". */
  readonly unit: string;
  readonly highest: number;
  /** What an account starts with, where it can be raised. */
  readonly initial?: number;
  /** Where the account's own value is, and the amount up to which no account's can be reached, so it is not read. */
  readonly quota?: { slot(place: string): Slot; readonly readAbove: number };
  /** Which entries of the kind count, if not all. */
  counts?(entry: Entry): boolean;
  /** For a limit that is not on the entry's own object: the entries that share it, and whose limit it is. */
  sharedBy?(slot: Slot): { readonly scope: Scope; readonly holder: Slot };
}

export function countLimit(kind: Kind, unit: string, highest: number): Limit {
  return { kind, measure: "count", unit, highest };
}

/** Whitespace is not counted. */
export function sizeLimit(kind: Kind, highest: number): Limit {
  return { kind, measure: "size", unit: "characters", highest };
}

/** What the rules in `src/rules` need to know about a service. Leaving out an optional member hides no finding. */
export interface ServiceChecks {
  readonly limits: readonly Limit[];
  /** Whether another setting keeps this open policy from taking effect. A rule of the service must then report it. */
  isExposureBlocked?(context: RuleContext, policy: Entry): boolean;
}
