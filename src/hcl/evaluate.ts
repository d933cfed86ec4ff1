import { code } from "../core/text.ts";
import { evaluateCall } from "./calls.ts";
import { type Context, markMayFail } from "./context.ts";
import { HclError } from "./errors.ts";
import { COST, checkLimit, limitError } from "./limits.ts";
import { evaluateFor } from "./loops.ts";
import { evaluateBinary, evaluateConditional, evaluateUnary } from "./operators.ts";
import { joinText, toText } from "./primitives.ts";
import type { Scope } from "./scope.ts";
import { parseTemplate } from "./syntax/parse.ts";
import type { Expression, ObjectItem } from "./syntax/tree.ts";
import { traverse } from "./traversal.ts";
import { derive } from "./unknown.ts";
import { force, isSequence, lazy, type Member, object, tuple, type Value } from "./value.ts";

/** Throws an `HclError`. The members of objects are computed on first use, and may throw then. */
export function evaluate(expression: Expression, scope: Scope): Value {
  return evaluateIn(expression, { scope, binding: undefined, tryState: undefined });
}

export function evaluateIn(expression: Expression, context: Context): Value {
  const { budget, file } = context.scope;
  try {
    checkLimit("evaluationDepth", ++budget.depth);
    const value = compute(expression, context);
    budget.spend(
      typeof value === "string"
        ? 1 + value.length * (expression.kind === "template" ? COST.character : COST.characterPassed)
        : 1,
    );
    return value;
  } catch (thrown) {
    const error = isStackOverflow(thrown) ? limitError("evaluationDepth") : thrown;
    if (error instanceof HclError && !error.range) Object.assign(error, { range: expression.range, file });
    budget.steps += COST.failure;
    throw error;
  } finally {
    budget.depth--;
  }
}

/** The value of an object's member, put off until it is used. */
export function deferred(expression: Expression, context: Context): Member {
  context.scope.budget.spend(COST.member);
  const isImmediate = context.tryState !== undefined || expression.kind === "literal";
  return isImmediate ? evaluateIn(expression, context) : lazy(() => evaluateIn(expression, context));
}

/** The scope's own calls share the stack, so it can run out before the depth limit is reached. */
function isStackOverflow(error: unknown): boolean {
  // V8 throws a SyntaxError if it is compiling a regular expression at that moment.
  const isNative = error instanceof RangeError || error instanceof SyntaxError;
  return isNative && (error.message.endsWith("call stack size exceeded") || error.message.endsWith("Stack overflow"));
}

function compute(node: Expression, context: Context): Value {
  switch (node.kind) {
    case "literal":
      return node.value;
    case "variable":
      return resolve(node.name, context);
    case "traversal":
      return traverse(evaluateIn(node.source, context), node.steps, context);
    case "template":
      return joinText(node.parts.map((part) => toText(evaluateIn(part, context))));
    case "repeat":
      return repeat(evaluateIn(node.loop, context), context);
    case "quoted":
      return evaluateQuoted(node, context);
    case "tuple":
      return tuple(node.items.map((item) => evaluateIn(item, context)));
    case "object":
      return object(node.items.map((item) => memberFor(item, context)));
    case "call":
      return evaluateCall(node, context);
    case "unary":
      return evaluateUnary(node, context);
    case "binary":
      return evaluateBinary(node, context);
    case "conditional":
      return evaluateConditional(node, context);
    case "for":
      return evaluateFor(node, context);
  }
}

function resolve(name: string, context: Context): Value {
  for (let { binding } = context; binding; binding = binding.outer)
    if (binding.name === name) return force(binding.value);
  const value = context.scope.resolve(name);
  if (value === undefined) throw new HclError(`There is nothing named ${code(name)} here`);
  return value;
}

function memberFor({ key, value }: ObjectItem, context: Context): [string, Member] {
  return [toText(evaluateIn(key, context)), deferred(value, context)];
}

function repeat(items: Value, context: Context): string {
  if (isSequence(items) && !items.partial) return joinText(items.items.map(toText));
  markMayFail(context);
  return derive("template", [items]);
}

function evaluateQuoted({ text, range }: Expression & { kind: "quoted" }, context: Context): Value {
  if (!/[$%]\{/.test(text)) return text;
  context.scope.budget.spend(text.length);
  try {
    return evaluateIn(parseTemplate(text, range), context);
  } catch (error) {
    if (error instanceof HclError && error.range === range) error.file = context.scope.file;
    throw error;
  }
}
