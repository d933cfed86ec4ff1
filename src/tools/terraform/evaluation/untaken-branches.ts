import { getOrCompute } from "../../../core/collections.ts";
import { hashOf } from "../../../core/json.ts";
import { hasSymbol } from "../../../core/symbol.ts";
import { code } from "../../../core/text.ts";
import { attempt } from "../../../hcl/errors.ts";
import { evaluate } from "../../../hcl/evaluate.ts";
import { asBool } from "../../../hcl/primitives.ts";
import { references } from "../../../hcl/references.ts";
import type { Expression } from "../../../hcl/syntax/tree.ts";
import { isMapping, namesOf, type Value } from "../../../hcl/value.ts";
import type { Argument } from "../config/block.ts";
import { withoutKeys } from "../moves.ts";
import type { Context } from "./context.ts";
import { restsOnDefaults, untrustedDefaults } from "./variables.ts";

/** A place where one value picks among others: a conditional, an index, or `lookup`. */
interface Choice {
  readonly selector: Expression;
  /** The expressions that another value of the selector would have given. */
  readonly others: (chosen: string, valueFor: (expression: Expression) => Value | undefined) => Expression[];
}

/** A map with more entries than this is taken for a table that instances index, not for a choice of environment. */
const MAX_ENTRIES = 32;

const choices = new WeakMap<Expression, readonly Choice[]>();

/**
 * Reports the branches that an assumed variable default does not select, since the real value may select them. With
 * `var.env` assumed to be `"dev"`, an edit of `local.prod` in `var.env == "prod" ? local.prod : local.dev` changes no
 * evaluated value, and must still be listed as unchecked.
 */
export function noteUntaken(context: Context, argument: Argument): void {
  const { module, owner } = context;
  const { run } = module;
  const valueFor = (expression: Expression) => attempt(() => evaluate(expression, context.scope(argument.file)));
  for (const { selector, others } of getOrCompute(choices, argument.expression, () =>
    choicesIn(argument.expression).filter(dependsOnVariablesOnly),
  )) {
    const { value: chosen, notes } = run.tracer.collect(() => valueFor(selector));
    if (chosen === undefined || typeof chosen === "object" || hasSymbol(chosen) || !restsOnDefaults(module, notes))
      continue;
    const { value: passedOver } = run.tracer.collect(() =>
      others(String(chosen), valueFor).map((expression) => context.content({ ...argument, expression })),
    );
    if (passedOver.length === 0) continue;
    const unreadInput = {
      ...module.position(argument),
      id: `untaken ${withoutKeys(run.stableAddress(owner))}`,
      fingerprint: hashOf(passedOver),
      cause: "unknown" as const,
      reason: `Part of ${code(withoutKeys(owner))} is not used ${untrustedDefaults(module)}`,
    };
    run.tracer.note({ kind: "unread", unreadInput });
  }
}

/** Whether only variables decide the choice. A branch that one `each.key` skips is evaluated for another instance. */
function dependsOnVariablesOnly({ selector }: Choice): boolean {
  return references(selector).every(({ path: [root] }) => root === "var" || root === "local" || root === "terraform");
}

function choicesIn(node: unknown): Choice[] {
  if (typeof node !== "object" || node === null) return [];
  const inner = Object.entries(node).flatMap(([key, child]) => (key === "range" ? [] : choicesIn(child)));
  return "range" in node ? [...choicesAt(node as Expression), ...inner] : inner;
}

function choicesAt(node: Expression): Choice[] {
  if (node.kind === "conditional") {
    const others = (chosen: string) => [asBool(chosen) ? node.whenFalse : node.whenTrue].filter(holdsSomething);
    return [{ selector: node.condition, others }];
  }
  if (node.kind === "call" && node.name === "lookup") {
    const [table, key, ...rest] = node.args;
    return table && key ? [amongKeys(table, key, (other) => ({ ...node, args: [table, other, ...rest] }))] : [];
  }
  if (node.kind !== "traversal") return [];
  return node.steps.flatMap((step, index) => {
    if (step.kind !== "index" || step.key.kind === "literal") return [];
    const table = { ...node, steps: node.steps.slice(0, index) };
    return [amongKeys(table, step.key, (key) => ({ ...node, steps: node.steps.with(index, { kind: "index", key }) }))];
  });
}

function amongKeys(table: Expression, selector: Expression, pick: (key: Expression) => Expression): Choice {
  const others: Choice["others"] = (chosen, valueFor) => {
    const value = valueFor(table);
    const keys =
      isMapping(value) && value.members.size <= MAX_ENTRIES ? namesOf(value).filter((name) => name !== chosen) : [];
    return keys.map((name) => pick({ kind: "literal", value: name, range: selector.range }));
  };
  return { selector, others };
}

/** The `0`, `null` or `[]` that switches something off holds nothing to review. */
function holdsSomething(branch: Expression): boolean {
  if (branch.kind === "literal") return typeof branch.value === "string" && branch.value !== "";
  return branch.kind === "tuple"
    ? branch.items.some(holdsSomething)
    : branch.kind !== "object" || branch.items.length > 0;
}
