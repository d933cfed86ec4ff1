import { groupBy } from "../../core/collections.ts";
import { stableJson } from "../../core/json.ts";
import type { Use } from "../../core/resource.ts";
import { symbolsIn } from "../../core/symbol.ts";
import { claimsOf } from "../../tools/claims.ts";
import { planResourceChange } from "./actions.ts";
import { isUnder } from "./addresses.ts";
import type { ResourcePair } from "./pairs.ts";
import { collidesWithItself, type ResourceChange } from "./resource-change.ts";

/** The agents of a change, with the replacements that Terraform spreads from one resource to those that use it. */
export function planResourceChanges(pairs: readonly ResourcePair[]): ResourceChange[] {
  let changes = pairs.map(planResourceChange);
  for (;;) {
    const used = changingTargets(changes);
    const next = changes.map(
      (change): ResourceChange => (isForced(change, used) ? { ...change, action: "replace" } : change),
    );
    if (next.every((change, index) => change === changes[index])) return changes;
    changes = next;
  }
}

/** The changing agents that a reference of `user` points at: one instance, or all of a block. */
type Targets = (user: ResourceChange, reference: Pick<Use, "address">) => ResourceChange[];

function changingTargets(changes: readonly ResourceChange[]): Targets {
  const keyIn = ({ latest }: ResourceChange, address: string) => `${latest.project.id} ${address}`;
  const changing = changes.filter(({ action, head }) => head?.project.tool === "terraform" && action !== "keep");
  const byBlock = groupBy(changing, (change) => keyIn(change, change.latest.resource.block));
  const byAddress = new Map(changing.map((change) => [keyIn(change, change.latest.resource.address), change]));
  return (user, { address }) => {
    const key = keyIn(user, address);
    const instance = byAddress.get(key);
    return instance ? [instance] : (byBlock.get(key) ?? []);
  };
}

function isForced(change: ResourceChange, used: Targets): boolean {
  const { action, managed, latest } = change;
  if (managed || latest.project.tool !== "terraform" || (action !== "keep" && action !== "update")) return false;
  const { uses, lifecycle } = latest.resource;
  const { edits } = claimsOf(latest.resource).resourceType;
  const ignored = lifecycle.ignores?.fields ?? [];
  const forcing = uses.filter(
    ({ field }) => edits[field] === "replaced" && ignored !== "all" && !ignored.includes(field),
  );
  return (
    forcing.some((use) => used(change, use).some((other) => isUnknownUntilApply(other, use.attribute))) ||
    (lifecycle.replaceTriggers ?? []).some((trigger) =>
      used(change, trigger).some((other) => triggers(other, trigger.attribute)),
    )
  );
}

function isMade(change: ResourceChange): boolean {
  return change.action === "replace"
    ? !collidesWithItself(change)
    : change.action === "create" && !change.latest.resource.lifecycle.importId;
}

/** A plan knows what the manifest sets. An id or ARN is unknown until the object is made, even if it comes out the same. */
function isUnknownUntilApply(change: ResourceChange, attribute: string): boolean {
  const value = change.latest.resource.fields[attribute];
  return isMade(change) && (value === undefined || symbolsIn(value).some(({ kind }) => kind === "generated"));
}

function triggers(change: ResourceChange, attribute: string): boolean {
  const read = (side: ResourceChange["base"]) =>
    stableJson(attribute ? side?.resource.fields[attribute] : side?.resource.fields);
  return (
    (attribute ? isUnknownUntilApply(change, attribute) : isMade(change)) || read(change.base) !== read(change.head)
  );
}

/** Whether Terraform finishes with `other` before it starts on `agent`. */
export function waitsFor(change: ResourceChange, other: ResourceChange): boolean {
  const { project, resource } = change.latest;
  if (project.tool !== "terraform" || project.id !== other.latest.project.id || !other.head) return false;
  // Dependencies are between blocks, whichever instance an expression picks.
  const { address, block } = other.latest.resource;
  return resource.uses.some((use) => isUnder(address, use.address) || isUnder(use.address, block));
}
