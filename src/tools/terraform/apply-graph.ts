/**
 * The order of one Terraform apply. Where B depends on A, in head or in the state that base left:
 *
 *     destroy B ─▶ destroy A ─▶ write A ─▶ write B
 *
 * Each step waits for all those to its left that the apply has, except that the writes are ordered by head alone. So a
 * policy is destroyed before the list that named it is updated. With `create_before_destroy` a destroy instead waits
 * for the writes that would have waited for it. Resources of types that Latchkey does not read pass dependencies on,
 * and are taken not to change.
 */
import { getOrCompute, groupBy, unique } from "../../core/collections.ts";
import { findCycles, type Graph, reachableFrom } from "../../core/graph.ts";
import { lazy } from "../../hcl/value.ts";
import type { ParsedProject } from "../project.ts";
import type { ApplyOrder, Cycle, Step } from "../tool.ts";
import { moduleOf, mover, withoutKeys } from "./moves.ts";

/** What a step is to the steps of other resources. */
type Role = "write" | "destroy" | "late destroy";

/** The role of a dependent's step, that of its dependency's, and which of the two waits. */
const STORED_EDGES: readonly (readonly [Role, Role, "dependent" | "dependency"])[] = [
  ["destroy", "destroy", "dependency"],
  ["destroy", "late destroy", "dependency"],
  ["late destroy", "destroy", "dependency"],
  ["late destroy", "late destroy", "dependency"],
  ["write", "destroy", "dependent"],
  ["write", "late destroy", "dependency"],
  ["destroy", "write", "dependency"],
  ["late destroy", "write", "dependent"],
];

export function applyOrder(steps: readonly Step[], base?: ParsedProject, head?: ParsedProject): ApplyOrder {
  const moved = mover(head?.moves ?? []);
  const addressOf = ({ change }: Step) => change.head?.resource.address ?? moved(change.latest.resource.address);
  const nodeOf = (step: Step) => `${step.phase} ${addressOf(step)}`;
  const [before, after]: [Graph, Graph] = [base?.dependencies ?? new Map(), head?.dependencies ?? new Map()];
  const byNode = lazy(() => new Map(steps.map((step) => [nodeOf(step), step])));
  const graph = lazy(() => buildGraph(steps, addressOf, before, after));
  // What lies behind a node that many steps share is worked out once.
  const behind = new Map<string, Set<string>>();
  const leadsTo = (node: string, target: string): boolean =>
    byNode().has(node)
      ? (graph().get(node) ?? []).some((next) => next === target || leadsTo(next, target))
      : getOrCompute(behind, node, () => reachableFrom(graph(), [node])).has(target);

  return {
    waitsFor: (step, other) => leadsTo(nodeOf(step), nodeOf(other)),
    cycles() {
      const written = findCycles(after);
      if (written.length > 0) {
        const standing = new Set(findCycles(before).flat());
        return written
          .filter((nodes) => !nodes.every((node) => standing.has(node)))
          .map((nodes): Cycle => {
            const members = steps.filter(({ change }) => change.head && nodes.includes(change.head.resource.block));
            return { of: "configuration", names: nodes.filter((node) => !node.endsWith(")")).sort(), steps: members };
          });
      }
      if (!steps.some(({ phase }) => phase === "destroy")) return [];
      return findCycles(graph()).map((nodes): Cycle => {
        const members = nodes.flatMap((node) => byNode().get(node) ?? []);
        return { of: "apply", names: unique(members.map(addressOf).map(withoutKeys)).sort(), steps: members };
      });
    },
  };
}

/**
 * An edge leads from a step to what it waits for. Dependencies are between blocks, so edges go by way of one node for
 * all the instances of a block, which keeps their number linear.
 */
function buildGraph(steps: readonly Step[], addressOf: (step: Step) => string, before: Graph, after: Graph): Graph {
  const graph = new Map<string, string[]>();
  const connect = (from: string, to: string) => getOrCompute(graph, from, () => []).push(to);
  const byBlock = groupBy(steps, (step) => withoutKeys(addressOf(step)));
  const blocksBehind = (dependencies: Graph) => {
    const found = new Map<string, string[]>();
    return (block: string | undefined) =>
      block === undefined
        ? []
        : getOrCompute(found, block, () =>
            [...reachableFrom(dependencies, [block])].filter((node) => byBlock.has(node)),
          );
  };
  const [inBase, inHead] = [blocksBehind(before), blocksBehind(after)];
  const active = new Set(steps.filter(({ idle }) => !idle).map((step) => withoutKeys(addressOf(step))));

  for (const step of steps) {
    const { base, head } = step.change;
    const address = addressOf(step);
    const [node, block, role] = [`${step.phase} ${address}`, withoutKeys(address), roleOf(step)];
    const configured = inHead(head?.resource.block);
    if (role === "write") {
      connect(`writes of ${block}`, node);
      for (const dependency of configured) connect(node, `writes of ${dependency}`);
    } else if (head) {
      if (role === "destroy") connect(`write ${address}`, node);
      else connect(node, `write ${address}`);
    }
    if (step.idle) continue;

    // A `moved` block does not rewrite the dependencies in the state, so those of base keep their old addresses.
    const stored = unique([...inBase(base?.resource.block), ...configured]).filter((other) => active.has(other));
    // Within one module, only the resources of the same instance of it are ordered.
    const module = moduleOf(address);
    const dependencies = stored.map((other) => `${other} ${moduleOf(other) === withoutKeys(module) ? module : "*"}`);
    for (const [index, [dependent, dependency, waits]] of STORED_EDGES.entries()) {
      const link = (name: string, isWaiting: boolean) =>
        isWaiting ? connect(node, `${index} ${name}`) : connect(`${index} ${name}`, node);
      if (role === dependent) for (const name of dependencies) link(name, waits === "dependent");
      if (role === dependency)
        for (const name of [`${block} ${module}`, `${block} *`]) link(name, waits === "dependency");
    }
  }
  return graph;
}

/** For a block that head lacks, the state still has base's setting. */
function roleOf({ phase, change }: Step): Role {
  return phase === "destroy" && change.latest.resource.lifecycle.createBeforeDestroy ? "late destroy" : phase;
}
