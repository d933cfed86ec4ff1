import { hasSymbol } from "../../../core/symbol.ts";
import { attempt } from "../../../hcl/errors.ts";
import { asNative } from "../../../hcl/syntax/json.ts";
import type { Expression } from "../../../hcl/syntax/tree.ts";
import type { Argument } from "../config/block.ts";
import type { Context } from "./context.ts";
import { keySuffix } from "./instance-key.ts";

/** The steps of an address such as `aws_iam_role.r[each.key]`, each as `name`, `.name` or `[KEY]`. */
export function stepsOf(argument: Argument | undefined, context: Context): string[] | undefined {
  const node = argument && attempt(() => asNative(argument.expression));
  if (node?.kind === "variable") return [node.name];
  if (!argument || node?.kind !== "traversal" || node.source.kind !== "variable") return undefined;
  const suffix = (expression: Expression) => {
    const key = attempt(() => context.evaluate({ ...argument, expression }));
    return typeof key === "number" || (typeof key === "string" && !hasSymbol(key)) ? keySuffix(key) : "[*]";
  };
  const steps = node.steps.map((step) => {
    if (step.kind === "attribute") return `.${step.name}`;
    return step.kind === "index" ? suffix(step.key) : "[*]";
  });
  return [node.source.name, ...steps];
}

/** The full address that an argument such as `from` names. */
export function addressIn(argument: Argument | undefined, context: Context): string | undefined {
  const steps = stepsOf(argument, context);
  return steps && context.module.addressOf(steps.join("").replace(/^resource\./, ""));
}

/** The items of a list that is never evaluated, such as `depends_on`. */
export function itemsOf(argument: Argument | undefined): Argument[] {
  if (argument?.expression.kind !== "tuple") return [];
  return argument.expression.items.map((expression) => ({ ...argument, expression }));
}
