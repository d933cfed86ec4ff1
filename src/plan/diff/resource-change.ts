import type { Claim } from "../../core/claim.ts";
import { getOrCompute } from "../../core/collections.ts";
import { type Entry, isObjectEntry, keyOf, type Scope } from "../../core/entry.ts";
import type { Problem } from "../../core/fields.ts";
import { sameJson } from "../../core/json.ts";
import type { Resource } from "../../core/resource.ts";
import type { EditOutcome } from "../../core/resource-type.ts";
import type { Cause } from "../../core/rule.ts";
import { serviceOf } from "../../services/index.ts";
import { claimsOf, wantsOf } from "../../tools/claims.ts";
import { toolOf } from "../../tools/index.ts";
import type { ResourceAction, ResourceVersion } from "../../tools/tool.ts";
import { signature } from "./edits.ts";
import { type ResourcePair, retentionOf } from "./pairs.ts";

/** A claim as a tool holds it. With `anyValue` it restores what is missing and leaves what differs. */
export type EnforcedClaim = Claim & { readonly anyValue?: true };

/** An edit that never reaches the cloud. */
export interface BlockedEdit {
  readonly why: Extract<EditOutcome, "ignored" | "refused" | "loops"> | "cached" | "asked";
  readonly fields: readonly string[];
  /** For `asked`, the setting by which the author asks for it. */
  readonly by?: string;
}

/** What is done about one resource, and what is enforced for it afterwards. */
export interface ResourceChange extends ResourcePair, ResourceAction {
  /** Latchkey applies it, not its own tool. */
  readonly managed: boolean;
  /** What it last applied. */
  readonly lastApplied: readonly Claim[];
  /** What whoever applies it goes on enforcing. */
  readonly enforced: readonly EnforcedClaim[];
  /** What head asks for, less the edits that its author says to ignore. */
  readonly desired: readonly EnforcedClaim[];
  /** The edited fields that its own tool cannot change in place. */
  readonly edited: readonly string[];
  readonly blocked?: BlockedEdit;
  /** In a reconciliation, the keys of the only entries that Latchkey may remove. */
  readonly removable?: ReadonlySet<string>;
  /** The fields that would be blocked if their unknown values differ. They are simulated as unchanged. */
  readonly possiblyBlocked?: readonly string[];
}

/** Most resources are one object on both sides, in every group and plan. For those, `compute` is called once. */
export function memoizeUnchanged<T>(compute: (change: ResourceChange) => T): (change: ResourceChange) => T {
  const known = new WeakMap<Resource, T>();
  return (change) => {
    const { action, base, latest } = change;
    const isUnchanged = action === "keep" && base?.resource === change.head?.resource;
    return isUnchanged ? getOrCompute(known, latest.resource, () => compute(change)) : compute(change);
  };
}

/** An observe-only object describes what others manage. */
export function isObserver({ lifecycle }: Resource): boolean {
  return lifecycle.inertBy !== undefined && !lifecycle.paused;
}

/** The setting, if any, by which the author asks that the resource's old access stay in the cloud. */
export function keptBy({ retainedBy, action, edited, base, head }: ResourceChange): string | undefined {
  if (!base || !head) return retainedBy;
  const setting = retentionOf(head.resource) ?? retentionOf(base.resource);
  if (action === "forget") return setting ?? "its lifecycle";
  return edited.length > 0 ? setting : undefined;
}

/** A replacement that is made first, under the name that the old object still has. It fails and changes nothing. */
export function collidesWithItself({ action, latest, lastApplied, enforced }: ResourceChange): boolean {
  if (action !== "replace" || !latest.resource.lifecycle.createBeforeDestroy) return false;
  const [old, made] = [wantsOf(lastApplied)[0], wantsOf(enforced)[0]];
  return old !== undefined && made !== undefined && isObjectEntry(old) && nameKey(old) === nameKey(made);
}

/** Whether creating the resource takes over an object that already has its name. */
export function adoptsExisting({ latest, desired }: ResourceChange): boolean {
  return toolOf(latest.resource).applying.adoptsExisting || desired.some((claim) => claim.adoptsExisting);
}

/** Equal for two objects that the cloud will not hold together, such as policies of one name on different paths. */
export function nameKey(object: Entry): string {
  const name = serviceOf(object).checks.uniqueName?.(object);
  return name ? `${object.place} ${name}` : keyOf(object);
}

/** The object keeps its access under a new name. It is simulated as a replacement that nothing can block. */
export function isRenamed({ managed, edited, latest }: ResourceChange): boolean {
  return !managed && edited.some((field) => claimsOf(latest.resource).resourceType.edits[field] === "renamed");
}

/** The access that goes because its tool destroys the queue, bucket or function that it is on. */
export function destroyedScopes({ action, managed, base, latest }: ResourceChange): readonly Scope[] {
  if (managed || !base || (action !== "delete" && action !== "replace") || retentionOf(base.resource)) return [];
  // A replacement that is made first fails while the old one has the name, and nothing is destroyed.
  if (action === "replace" && latest.resource.lifecycle.createBeforeDestroy && keepsParent(base, latest)) return [];
  return claimsOf(base.resource).parent?.scopes ?? [];
}

/** Whether an entry that goes with a recreated parent is given again to whoever applies the change. */
export function returnsToCreator({ head }: ResourceChange, entry: Entry): boolean | "maybe" {
  return (head && claimsOf(head.resource).parent?.givesCreator?.(entry, head.project.actors)) ?? false;
}

/** Whether two versions make a queue, bucket or function of the same name. */
export function keepsParent(base: ResourceVersion, head: ResourceVersion): boolean {
  const [old, made] = [base, head].map(({ resource }) => claimsOf(resource).parent?.scopes[0]);
  return old !== undefined && made !== undefined && keyOf(old) === keyOf(made);
}

export function causeOf(change: ResourceChange, field?: string): Cause {
  const { resource, project } = change.latest;
  return { resource, field, side: change.head ? "head" : "base", project: project.id, mode: project.mode };
}

/** Whether the change alters anything about the resource that bears on access. */
export function isTouched(change: ResourceChange): boolean {
  const { action, base, head, lastApplied, enforced, blocked, possiblyBlocked } = change;
  if (action === "keep") return false;
  if (destroyedScopes(change).length > 0) return true;
  if (action !== "update" || !base || !head) return lastApplied.length + enforced.length + problemsOf(head).length > 0;
  return (
    blocked !== undefined ||
    possiblyBlocked !== undefined ||
    signature(lastApplied) !== signature(enforced) ||
    !sameJson(problemsOf(base), problemsOf(head))
  );
}

function problemsOf(version: ResourceVersion | undefined): readonly Problem[] {
  return version ? claimsOf(version.resource).problems : [];
}
