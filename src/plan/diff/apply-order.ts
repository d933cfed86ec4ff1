import { groupBy, once, unique } from "../../core/collections.ts";
import { toolOf } from "../../tools/index.ts";
import type { ApplyOrder, Cycle, Move, Step } from "../../tools/tool.ts";
import type { DeclarationIndex, DeclarationIndexes } from "./declaration-index.ts";
import { retentionOf } from "./pairs.ts";
import type { ProjectGroup } from "./project-groups.ts";
import { isRenamed, isTouched, type ResourceChange } from "./resource-change.ts";

/** A cycle, and the resources of the apply that it stops. Those that are part of it come first. */
export interface BlockingCycle extends Cycle {
  readonly members: readonly ResourceChange[];
  readonly stopped: readonly ResourceChange[];
}

/** The order of the applies that follow a merge. Each project has its own, and nothing orders two of them. */
export class MergeOrder {
  readonly cycles: readonly BlockingCycle[];
  readonly #orders = new Map<string, () => ApplyOrder>();
  readonly #successors = new Map<string, string>();

  constructor(changes: readonly ResourceChange[], { base, head }: ProjectGroup) {
    // A project that has moved destroys what it dropped on the way.
    for (const { base, head } of changes) if (base && head) this.#successors.set(base.project.id, head.project.id);
    this.cycles = [...groupBy(changes, (change) => this.#projectOf(change))].flatMap(([id, own]) => {
      const before = base.find(({ project }) => (this.#successors.get(project.id) ?? project.id) === id);
      const after = head.find(({ project }) => project.id === id);
      const [{ latest, managed }] = own;
      const order = once(() => toolOf(latest.project).applying.order(own.flatMap(stepsOf), before, after));
      this.#orders.set(id, order);
      if (managed || before === after) return [];
      return order()
        .cycles()
        .map((cycle) => {
          const members = new Set(cycle.steps.map(({ change }) => change));
          return { ...cycle, members: own.filter((change) => members.has(change)), stopped: own };
        });
    });
  }

  /** Whether `other` is certain to be finished before `step` starts. */
  waitsFor(step: ChangeStep, other: ChangeStep): boolean {
    const id = this.#projectOf(step.change);
    return id === this.#projectOf(other.change) && (this.#orders.get(id)?.().waitsFor(step, other) ?? false);
  }

  #projectOf({ head, latest: { project } }: ResourceChange): string {
    return head ? project.id : (this.#successors.get(project.id) ?? project.id);
  }
}

export interface ChangeStep extends Step {
  readonly change: ResourceChange;
}

/** Whether the apply has a step that destroys it. A rename is simulated as a replacement, and is really an update. */
function isDestroyed(change: ResourceChange): boolean {
  const { action, base } = change;
  return action === "delete" || (action === "replace" && !isRenamed(change) && !(base && retentionOf(base.resource)));
}

function stepsOf(change: ResourceChange): ChangeStep[] {
  const { action, head } = change;
  const idle = action === "keep" || action === "forget" || (action === "update" && !isTouched(change));
  return [
    ...(isDestroyed(change) ? [{ change, phase: "destroy" } as const] : []),
    ...(head ? [{ change, phase: "write", idle } as const] : []),
  ];
}

/**
 * The widest move that makes the tool take `added` for `gone`: of a whole module, where all of it has a new label.
 * Undefined unless one is deleted and the other created, with one type and in one project.
 */
export function missingMove(
  gone: ResourceChange,
  added: ResourceChange,
  { base, head }: DeclarationIndexes,
): Move | undefined {
  const [from, to] = [gone.latest, added.latest];
  const isAlike = from.project.id === to.project.id && from.resource.type === to.resource.type;
  if (gone.action !== "delete" || added.action !== "create" || !isAlike) return undefined;
  const { id } = to.project;
  return toolOf(to.project)
    .addressing.movesBetween(from.resource.address, to.resource.address)
    .find(
      (move) => !occupied(head, "head").has(`${id} ${move.from}`) && !occupied(base, "base").has(`${id} ${move.to}`),
    );
}

const occupiedCache = new WeakMap<DeclarationIndex, Set<string>>();

/** The addresses at or under which one side declares something, each after its project's id. */
function occupied(index: DeclarationIndex, side: "base" | "head"): Set<string> {
  const addresses =
    occupiedCache.get(index) ??
    new Set(
      unique(index.all.map(({ change }) => change)).flatMap((change) => {
        const address = change[side]?.resource.address ?? "";
        return [...address.matchAll(/[.[]|$/g)].map(
          (end) => `${change.latest.project.id} ${address.slice(0, end.index)}`,
        );
      }),
    );
  occupiedCache.set(index, addresses);
  return addresses;
}
