import { code } from "../core/text.ts";
import { type Context, markMayFail } from "./context.ts";
import { HclError } from "./errors.ts";
import { evaluateIn } from "./evaluate.ts";
import { itemOf, memberOf, representativeOf, UNDECIDED, unknownMember } from "./lookup.ts";
import { mismatch, toText } from "./primitives.ts";
import type { Step } from "./syntax/tree.ts";
import { derive, isUnknown } from "./unknown.ts";
import { describe, isMapping, isSequence, sequence, tuple, type Value } from "./value.ts";
import { isSymbolic } from "./value-stats.ts";

export function traverse(source: Value, steps: readonly Step[], context: Context): Value {
  let value = source;
  for (const step of steps) {
    context.scope.budget.spend(1);
    if (step.kind === "attribute") value = attribute(value, step.name, context);
    else if (step.kind === "index") value = index(value, evaluateIn(step.key, context), context);
    else value = splat(value, step.each, context);
  }
  return value;
}

function attribute(source: Value, name: string, context: Context): Value {
  if (isSequence(source) && source.mayBeItem) return attribute(source.items[0] ?? null, name, context);
  const found = isMapping(source) ? memberOf(source, name, context.scope) : isUnknown(source) ? UNDECIDED : undefined;
  if (found !== undefined) return decided(found, source, name, context);
  const subject = isMapping(source) ? `This ${source.kind}` : `This value is ${describe(source)}, so it`;
  throw new HclError(`${subject} has no attribute ${code(name)}`);
}

function index(source: Value, key: Value, context: Context): Value {
  if (isSequence(source) && source.mayBeItem && typeof key === "string" && /^[a-z_]/i.test(key))
    return attribute(source, key, context);
  // The item that represents a sequence of unknown length may not be there.
  if (isSequence(source) && representativeOf(source) !== undefined) markMayFail(context);
  if (isSequence(source)) return decided(itemOf(source, key, context.scope), source, key, context);
  if (!isMapping(source) && !isUnknown(source)) throw mismatch("a collection to index", source);
  const found = isMapping(source) ? memberOf(source, toText(key), context.scope) : UNDECIDED;
  if (found === undefined) throw new HclError("The collection has no element with this key");
  return decided(found, source, key, context);
}

function decided(found: Value | typeof UNDECIDED, source: Value, key: Value, context: Context): Value {
  if (found !== UNDECIDED) return found;
  markMayFail(context);
  return unknownMember(source, key, context.scope);
}

function splat(source: Value, each: readonly Step[], context: Context): Value {
  if (source === null) return tuple([]);
  if (typeof source === "string" && isUnknown(source)) {
    markMayFail(context);
    const element = derive("element", [source], (inner) => `${inner}[...]`);
    return derive("splat", [traverse(element, each, context)], (inner) => inner);
  }
  if (!isSequence(source)) return tuple([traverse(source, each, context)]);
  context.scope.budget.spend(source.items.length);
  const isMixed = source.partial && representativeOf(source) === undefined;
  const items = source.items.map((item) => {
    const result = traverse(item, each, context);
    return isMixed && isSymbolic(item) && !isSymbolic(result) ? derive("splat", [item, result]) : result;
  });
  return sequence(source.kind === "tuple" ? "tuple" : "list", items, source.partial, source.least);
}
