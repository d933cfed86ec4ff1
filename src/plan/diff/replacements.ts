import { groupBy } from "../../core/collections.ts";
import { toolOf } from "../../tools/index.ts";
import type { ReferencedChange } from "../../tools/tool.ts";
import { planResourceChange } from "./actions.ts";
import type { ResourcePair } from "./pairs.ts";
import { collidesWithItself, type ResourceChange } from "./resource-change.ts";

/** Plans each resource, and then spreads replacements to the resources that refer to a replaced one. */
export function planResourceChanges(pairs: readonly ResourcePair[]): ResourceChange[] {
  let changes = pairs.map(planResourceChange);
  for (;;) {
    const referencedBy = indexChanging(changes);
    const next = changes.map((change): ResourceChange => {
      const { action, managed, latest } = change;
      if (managed || (action !== "keep" && action !== "update")) return change;
      const isForced = toolOf(latest.resource).applying.forcesReplacement(latest.resource, referencedBy(change));
      return isForced ? { ...change, action: "replace" } : change;
    });
    if (next.every((change, index) => change === changes[index])) return changes;
    changes = next;
  }
}

/** Finds the changing resources at an address in the project of `user`: one instance, or all those of a block. */
function indexChanging(changes: readonly ResourceChange[]) {
  const changing = changes.filter(({ action, head }) => head && action !== "keep");
  const byBlock = groupBy(changing, ({ latest }) => latest.resource.block);
  const byAddress = groupBy(changing, ({ latest }) => latest.resource.address);
  return (user: ResourceChange) =>
    (address: string): ReferencedChange[] => {
      const isNear = ({ latest }: ResourceChange) => latest.project.id === user.latest.project.id;
      const instance = byAddress.get(address)?.findLast(isNear);
      const found = instance ? [instance] : byBlock.get(address)?.filter(isNear);
      return found?.map((change) => ({ createsObject: createsObject(change), ...change })) ?? [];
    };
}

function createsObject(change: ResourceChange): boolean {
  return change.action === "replace"
    ? !collidesWithItself(change)
    : change.action === "create" && !change.latest.resource.lifecycle.importId;
}
