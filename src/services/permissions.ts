import type { Slot } from "../core/entry.ts";
import type { NamedPermission } from "../core/permission-change.ts";
import type { RuleContext, Write } from "../core/rule.ts";
import type { Action } from "../policy/catalogue.ts";
import type { PolicySet } from "../policy/compare.ts";

/** What a principal may do, or who may use a resource, on one side of a change. */
export interface Permissions extends PolicySet {
  /** Denies that also take away what other policies allow. They are compared apart from the allows. */
  readonly denies?: PolicySet["statements"];
}

/** One principal or resource whose permissions a change may alter. `plan/permissions` compares its two sides. */
export interface PermissionSubject {
  /**
   * - `identity`: the statements say what the object may do.
   * - `resource`: they say who may use it.
   * - `trust`: they say who may assume it.
   */
  readonly policyType: "identity" | "resource" | "trust";
  /** A slot on the object. */
  readonly slot: Slot;
  /** What the service calls the object: "role", "KMS key". */
  readonly noun: string;
  /** The write to point at when an unknown value stops the comparison. */
  readonly write: Write;
  /** The slots that the permissions come from. What is sensitive in them is redacted from the result. */
  readonly sources: readonly Slot[];
  readonly before: Permissions;
  readonly after: Permissions;
  /** What changes and is not in the statements, such as a policy whose document is not known. */
  readonly gained?: readonly NamedPermission[];
  readonly lost?: readonly NamedPermission[];
  /** Set where the resource `*` means only the object. It tells which actions can apply to that. */
  readonly actsOnObject?: (action: Action) => boolean;
  /** Subjects with the same key have the same two sides, and are compared once. */
  readonly comparisonKey?: string;
}

/** What a service's entries permit. */
export interface ServicePermissions {
  /**
   * Every subject that the context's writes to this service's entries may alter. Leave out what grants nothing, such
   * as a document that the cloud refuses. A name in `gained` or `lost` must be `null` unless `context.mayName` it.
   */
  subjects(context: RuleContext): PermissionSubject[];
}

/** For a service with no view by principal. Its changes are shown entry by entry, in the plan's table of changes. */
export const ENTRIES_ONLY: ServicePermissions = { subjects: () => [] };
