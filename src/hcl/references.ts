import { memoize } from "../core/collections.ts";
import { attempt } from "./errors.ts";
import { asNative } from "./syntax/json.ts";
import { parseTemplate } from "./syntax/parse.ts";
import type { Expression, Range, Step } from "./syntax/tree.ts";

/** A root name, then attribute names and literal keys: `aws_iam_role.r[0].arn` is `["aws_iam_role", "r", 0, "arn"]`. */
export type Path = readonly (string | number)[];

interface Reference {
  /** As far as it can be told without evaluating. */
  readonly path: Path;
  readonly range: Range;
}

/** Every name that the expression may read from its scope, in source order. Loop variables are left out. */
export const references = memoize((expression: Expression): readonly Reference[] => {
  const found: Reference[] = [];
  const visit = (node: Expression, bound: readonly (string | undefined)[]): void => {
    if (node.kind === "literal") return;
    const source = node.kind === "traversal" ? node.source : node;
    const steps = node.kind === "traversal" ? node.steps : [];
    if (source.kind === "variable") {
      if (!bound.includes(source.name)) found.push({ path: [source.name, ...staticKeys(steps)], range: node.range });
      for (const key of keysIn(steps)) visit(key, bound);
    } else if (node.kind === "for") {
      visit(node.collection, bound);
      const inner = [...bound, node.keyName, node.valueName];
      for (const part of [node.key, node.value, node.condition]) if (part) visit(part, inner);
    } else for (const child of childrenOf(node)) visit(child, bound);
  };
  visit(expression, []);
  return found;
});

/** The expression and all that are inside it. */
export function nodesIn(expression: Expression): Expression[] {
  const nodes = [expression];
  for (const node of nodes) {
    const children = node.kind === "for" ? [node.collection, node.key, node.value, node.condition] : childrenOf(node);
    for (const child of children) if (child) nodes.push(child);
  }
  return nodes;
}

/** The keys that some object in the expression has twice, with different expressions. HCL keeps only the last. */
export function repeatedKeys(expression: Expression): string[] {
  const found: string[] = [];
  const visit = (node: Expression): void => {
    if (node.kind === "literal") return;
    if (node.kind === "object" && node.items.length > 1) {
      const seen = new Map<unknown, Expression>();
      for (const { key, value } of node.items) {
        if (key.kind !== "literal") continue;
        const earlier = seen.get(key.value);
        seen.set(key.value, value);
        if (earlier && textOf(earlier) !== textOf(value)) found.push(String(key.value));
      }
    }
    (node.kind === "for" ? [node.collection, node.value] : childrenOf(node)).forEach(visit);
  };
  visit(expression);
  return found;
}

const textOf = (node: Expression) => JSON.stringify(node, (name, part) => (name === "range" ? undefined : part));

/** The path of an expression that is nothing but an address, such as the `from` of a `moved` block. */
export function staticPath(expression: Expression): Path | undefined {
  const node = attempt(() => asNative(expression));
  if (node?.kind === "variable") return [node.name];
  if (node?.kind !== "traversal" || node.source.kind !== "variable") return undefined;
  const keys = staticKeys(node.steps);
  return keys.length === node.steps.length ? [node.source.name, ...keys] : undefined;
}

function staticKeys(steps: readonly Step[]): Path {
  const keys = [];
  for (const step of steps) {
    if (step.kind === "attribute") keys.push(step.name);
    else if (step.kind === "splat" || step.key.kind !== "literal") break;
    else keys.push(typeof step.key.value === "number" ? step.key.value : String(step.key.value));
  }
  return keys;
}

function keysIn(steps: readonly Step[]): Expression[] {
  return steps.flatMap((step) => {
    if (step.kind === "splat") return keysIn(step.each);
    return step.kind === "index" ? [step.key] : [];
  });
}

/** The literal keys of an object are left out. */
function childrenOf(node: Exclude<Expression, { kind: "for" }>): readonly Expression[] {
  switch (node.kind) {
    case "literal":
    case "variable":
      return [];
    case "traversal":
      return [node.source, ...keysIn(node.steps)];
    case "template":
      return node.parts;
    case "repeat":
      return [node.loop];
    case "quoted":
      return attempt(() => [parseTemplate(node.text, node.range)]) ?? [];
    case "tuple":
      return node.items;
    case "object":
      return node.items.every(({ key }) => key.kind === "literal")
        ? node.items.map(({ value }) => value)
        : node.items.flatMap(({ key, value }) => (key.kind === "literal" ? value : [key, value]));
    case "call":
      return node.args;
    case "unary":
      return [node.operand];
    case "binary":
      return [node.first, ...node.rest.map(({ operand }) => operand)];
    case "conditional":
      return [node.condition, node.whenTrue, node.whenFalse];
  }
}
