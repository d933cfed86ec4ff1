import { type Context, doubt, spendOn } from "./context.ts";
import { convert } from "./convert.ts";
import { equals } from "./equality.ts";
import { attempt, HclError } from "./errors.ts";
import { evaluateIn } from "./evaluate.ts";
import { withoutNoise } from "./numbers.ts";
import { toBool, toNumber } from "./primitives.ts";
import { markDerived } from "./secrets.ts";
import { fingerprint } from "./survey.ts";
import type { BinaryOperator, Expression, ExpressionOf } from "./syntax/tree.ts";
import { commonType } from "./unify.ts";
import { derive, isUnknown, lowerBoundOf } from "./unknown.ts";
import type { Value } from "./value.ts";

type NumberOperator = Exclude<BinaryOperator, "&&" | "||" | "==" | "!=">;

const ON_NUMBERS: Record<NumberOperator, { name: string; apply: (a: number, b: number) => number | boolean }> = {
  "+": { name: "sum", apply: (a, b) => a + b },
  "-": { name: "difference", apply: (a, b) => a - b },
  "*": { name: "product", apply: (a, b) => a * b },
  "/": { name: "quotient", apply: (a, b) => a / b },
  "%": { name: "remainder", apply: (a, b) => (b === 0 ? a : a % b) },
  "<": { name: "less", apply: (a, b) => a < b },
  "<=": { name: "at most", apply: (a, b) => a <= b },
  ">": { name: "greater", apply: (a, b) => a > b },
  ">=": { name: "at least", apply: (a, b) => a >= b },
};

export function evaluateUnary({ operator, operand }: ExpressionOf<"unary">, context: Context): Value {
  const value = evaluateIn(operand, context);
  const known = operator === "!" ? toBool(value) : toNumber(value);
  if (known === undefined) return unknown(operator === "!" ? "not" : "negative", [value], context);
  return typeof known === "boolean" ? !known : 0 - known;
}

export function evaluateBinary({ first, rest }: ExpressionOf<"binary">, context: Context): Value {
  let left = evaluateIn(first, context);
  for (const { operator, operand } of rest) {
    if (operator === "&&" || operator === "||") left = logical(operator === "||", left, operand, context);
    else if (operator === "==" || operator === "!=") {
      left = equality(operator === "==", left, evaluateIn(operand, context), context);
    } else left = arithmetic(operator, left, evaluateIn(operand, context), context);
  }
  return left;
}

export function evaluateConditional(node: ExpressionOf<"conditional">, context: Context): Value {
  const condition = evaluateIn(node.condition, context);
  const answer = toBool(condition);
  if (answer === undefined) return eitherBranch(condition, node, context);
  const taken = evaluateIn(answer ? node.whenTrue : node.whenFalse, context);
  // The other branch matters only for its type, which cannot change a string.
  if (taken === null || typeof taken === "string" || isUnknown(taken)) return taken;
  const other = attempt(() => evaluateIn(answer ? node.whenFalse : node.whenTrue, { ...context, trial: undefined }));
  if (other === undefined || other === null || isUnknown(other)) return taken;
  spendOn(taken, context.scope);
  spendOn(other, context.scope);
  // Terraform refuses branches with no common type. Values here carry less type than there, so this does not.
  const type = commonType([taken, other]);
  return (type && attempt(() => convert(taken, type))) ?? taken;
}

function eitherBranch(condition: Value, node: ExpressionOf<"conditional">, context: Context): Value {
  const [whenTrue, whenFalse] = [node.whenTrue, node.whenFalse].map((branch) =>
    attempt(() => evaluateIn(branch, context)),
  );
  if (whenTrue !== undefined && fingerprint(whenTrue) === fingerprint(whenFalse)) return whenTrue;
  return unknown("if", [condition, whenTrue, whenFalse], context);
}

/** `decisive` is the value of either side that settles the answer alone. */
function logical(decisive: boolean, left: Value, operand: Expression, context: Context): Value {
  const first = toBool(left);
  if (first === decisive) return decisive;
  // An unknown on the left may be the guard that keeps the right from failing.
  const right = first === undefined ? attempt(() => evaluateIn(operand, context)) : evaluateIn(operand, context);
  const second = right === undefined ? undefined : toBool(right);
  if (second === decisive) return decisive;
  if (first !== undefined) return second ?? right ?? null;
  return second === undefined ? unknown(decisive ? "or" : "and", [left, right], context) : left;
}

function equality(wanted: boolean, left: Value, right: Value, context: Context): Value {
  if (typeof left === "object" && typeof right === "object" && left !== null && right !== null) {
    spendOn(left, context.scope);
  }
  const answer = equals(left, right);
  return answer === undefined ? unknown(wanted ? "equal" : "unequal", [left, right], context) : answer === wanted;
}

function arithmetic(operator: NumberOperator, left: Value, right: Value, context: Context): Value {
  const { name, apply } = ON_NUMBERS[operator];
  const [a, b] = [toNumber(left), toNumber(right)];
  if (a === undefined || b === undefined) {
    // A comparison that holds at a length's lower bound and at infinity holds everywhere between.
    const [lowA, lowB] = [a ?? lowerBoundOf(left), b ?? lowerBoundOf(right)];
    const isBounded = lowA !== undefined && lowB !== undefined && (a ?? b) !== undefined;
    const low = isBounded ? apply(lowA, lowB) : undefined;
    const isSettled = typeof low === "boolean" && low === apply(a ?? Infinity, b ?? Infinity);
    return isSettled ? low : unknown(name, [left, right], context);
  }
  const result = apply(a, b);
  if (typeof result === "boolean") return result;
  if (!Number.isFinite(result)) throw new HclError("The result is not a finite number");
  const rounded = withoutNoise(result);
  markDerived([a, b], rounded, context.scope.secrets);
  return rounded;
}

function unknown(operation: string, inputs: readonly (Value | undefined)[], context: Context): string {
  doubt(context);
  return derive(operation, inputs);
}
