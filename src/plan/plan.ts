import type { Finding, Unchecked } from "../core/finding.ts";
import type { Mode, Operation } from "../core/operation.ts";
import type { PermissionChange } from "../core/permission-change.ts";

/**
 * `yes` and `no` say whether the entry is there. Where its value changes, `old` and `new` say which one it has.
 * `varies` is a perpetual diff or a race.
 */
export type Presence = "yes" | "no" | "old" | "new" | "varies";

/** One row of the comment's table. */
export interface Change {
  /** "role `reports`" */
  readonly object: string;
  /** "`AmazonS3FullAccess`" */
  readonly what: string;
  readonly now: Presence;
  readonly declared: Presence;
  readonly after: Presence;
}

/** Access that the change takes out of the code, that Latchkey was to remove, and that stays. */
export interface Kept {
  /** "`AmazonS3FullAccess` on role `reports`" */
  readonly what: string;
  readonly project: string;
  /** In whole sentences. */
  readonly reason: string;
  /** The id that, once accepted, lets it be removed. */
  readonly accept?: string;
}

export interface PlannedProject {
  readonly id: string;
  readonly root: string;
  readonly mode: Mode;
  /** The AWS accounts and Google projects that its changed resources are in, where known. */
  readonly accounts: readonly string[];
  /** A hash of its mode, accounts and variable files. When that differs from the last apply, removals need consent. */
  readonly settings: string;
  /** It is in base and not in head. */
  readonly vanished: boolean;
  /** The files that its `varFiles` name and that the change adds or deletes, if any. */
  readonly changedVarFiles?: readonly string[];
  /** What it changes rests on assumed variable values. */
  readonly assumed: boolean;
}

/**
 * What a change does. Plain data. All text is safe to publish, in the form that `code` in core/text.ts describes;
 * only `entry` and `before` of an operation, and `touches`, are not.
 */
export interface Plan {
  readonly version: 1;
  /** Covers each operation with its account, mode, and values before and after. */
  readonly digest: string;
  /** The access resources read at head, in the projects planned. */
  readonly resources: number;
  /** The projects in which the change touches access. */
  readonly projects: readonly PlannedProject[];
  /**
   * The ids of the projects in `manage`, also those in which the change touches only what Latchkey does not write. An edit
   * of prose alone reads no project, and so has none. It is not in the JSON.
   */
  readonly managed?: readonly string[];
  /** The accounts and Google projects that were read. Empty for an offline plan. */
  readonly checkedAgainst: readonly string[];
  /** The plan had credentials, whether or not it read anything with them. */
  readonly isLive?: true;
  /** Those of `checkedAgainst` and of the projects' accounts that a sensitive value names, and reports leave out. */
  readonly sensitiveAccounts?: readonly string[];
  /** Introduced before existing, then by severity. */
  readonly findings: readonly Finding[];
  readonly changes: readonly Change[];
  /** Who gains and loses what. */
  readonly permissionChanges: readonly PermissionChange[];
  readonly operations: readonly Operation[];
  readonly kept?: readonly Kept[];
  readonly unchecked: readonly Unchecked[];
  readonly assumptions: readonly string[];
  /** The `objectKey` of everything that the change touches. Two changes that share one can interfere. */
  readonly touches: readonly string[];
}
