import { hasSymbol } from "../core/symbol.ts";
import { type Context, chargeForWalk, markMayFail } from "./context.ts";
import { convert } from "./convert.ts";
import { equals } from "./equality.ts";
import { attempt, HclError, isFault } from "./errors.ts";
import { evaluateIn } from "./evaluate.ts";
import { COST } from "./limits.ts";
import { withoutNoise } from "./numbers.ts";
import { toBool, toNumber } from "./primitives.ts";
import { markDerived } from "./secrets.ts";
import type { BinaryOperator, Expression, ExpressionOf } from "./syntax/tree.ts";
import { commonType } from "./unify.ts";
import { derive, isUnknown, lowerBoundOf } from "./unknown.ts";
import type { Value } from "./value.ts";
import { fingerprint } from "./value-stats.ts";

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
  const shared = rest[0]?.operator;
  if (shared === "&&" || shared === "||") {
    return logical(shared === "||", [first, ...rest.map(({ operand }) => operand)], context);
  }
  return rest.reduce(
    (left, { operator, operand }) => {
      const right = evaluateIn(operand, context);
      if (operator === "==" || operator === "!=") return equality(operator === "==", left, right, context);
      return arithmetic(operator as NumberOperator, left, right, context);
    },
    evaluateIn(first, context),
  );
}

export function evaluateConditional(node: ExpressionOf<"conditional">, context: Context): Value {
  const condition = evaluateIn(node.condition, context);
  const answer = toBool(condition);
  if (answer === undefined) return eitherBranch(condition, node, context);
  const taken = evaluateIn(answer ? node.whenTrue : node.whenFalse, context);
  // The other branch matters only for its type, which cannot change a string.
  if (taken === null || typeof taken === "string" || isUnknown(taken)) return taken;
  const other = attempt(() => evaluateIn(answer ? node.whenFalse : node.whenTrue, { ...context, tryState: undefined }));
  if (other === undefined || other === null || isUnknown(other)) return taken;
  if (typeof taken === "object") {
    context.scope.budget.spend(COST.unification);
    chargeForWalk(taken, context.scope);
    chargeForWalk(other, context.scope);
  }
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

/** One operand that is `decisive` settles the answer, even if another fails. To `&&`, null is false. */
function logical(decisive: boolean, operands: readonly Expression[], context: Context): Value {
  const unknowns: Value[] = [];
  let fault: HclError | undefined;
  for (const operand of operands) {
    try {
      const value = evaluateIn(operand, context);
      const answer = toBool(decisive ? value : (value ?? false));
      if (answer === decisive) return decisive;
      if (answer === undefined) unknowns.push(value);
    } catch (error) {
      if (!isFault(error)) throw error;
      fault ??= error;
    }
  }
  const operation = decisive ? "or" : "and";
  if (unknowns.length === 0 && fault) throw fault;
  if (unknowns.length === 0) return !decisive;
  const combined = unknowns.reduce((left, right) => unknown(operation, [left, right], context));
  return fault ? unknown(operation, [combined, undefined], context) : combined;
}

function equality(wanted: boolean, left: Value, right: Value, context: Context): Value {
  if (typeof left === "object" && typeof right === "object" && left !== null && right !== null) {
    chargeForWalk(left, context.scope);
  }
  if (typeof left === "string" && typeof right === "string" && hasSymbol([left, right])) {
    context.scope.budget.spend(COST.comparison + left.length + right.length);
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
  markDerived([a, b], rounded, context.scope);
  return rounded;
}

function unknown(operation: string, inputs: readonly (Value | undefined)[], context: Context): string {
  markMayFail(context);
  return derive(operation, inputs);
}
