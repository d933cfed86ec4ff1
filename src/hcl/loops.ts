import { type Context, markMayFail } from "./context.ts";
import { attempt, HclError } from "./errors.ts";
import { deferred, evaluateIn } from "./evaluate.ts";
import { COST } from "./limits.ts";
import { unknownMember } from "./lookup.ts";
import { mismatch, toBool, toText } from "./primitives.ts";
import type { Expression, ExpressionOf } from "./syntax/tree.ts";
import { derive, isUnknown } from "./unknown.ts";
import { force, isMapping, isSequence, type Member, namesOf, object, sequence, tuple, type Value } from "./value.ts";
import { isSymbolic, isUncertain } from "./value-stats.ts";

type Loop = ExpressionOf<"for">;

interface Element {
  readonly key: Value;
  readonly value: Member;
  /** It stands for any number of elements. */
  readonly uncertain: boolean;
}

/** One turn of a loop. Where it is not certain to run exactly once, `unknown` stands for all that it gives. */
type Turn = { readonly inner: Context; readonly unknown?: undefined } | { readonly unknown: Value };

export function evaluateFor(loop: Loop, context: Context): Value {
  const collection = evaluateIn(loop.collection, context);
  if (isUnknown(collection)) return overUnknown(loop, collection, context);
  const elements = elementsOf(collection);
  context.scope.budget.spend(elements.length * (isMapping(collection) ? COST.member : COST.turn));
  const turns = elements.flatMap((element) => turnFor(loop, element, context) ?? []);
  if (loop.key) return buildObject(loop, loop.key, turns, context);
  const items = turns.map((turn) => (turn.unknown === undefined ? evaluateIn(loop.value, turn.inner) : turn.unknown));
  const certain = turns.filter(({ unknown }) => unknown === undefined).length;
  const least = isSequence(collection) && !loop.condition ? collection.least : 0;
  const result = sequence("tuple", items, certain < turns.length, Math.max(least, certain));
  return result.partial ? { ...result, certain: turns.map(({ unknown }) => unknown === undefined) } : result;
}

function elementsOf(collection: Value): Element[] {
  if (isMapping(collection)) {
    return namesOf(collection).map((key) => ({ key, value: collection.members.get(key) ?? null, uncertain: false }));
  }
  if (!isSequence(collection)) throw mismatch("a collection to loop over", collection);
  const { kind, items, partial } = collection;
  const firstUncertain = partial ? items.findIndex((_, index) => isUncertain(collection, index)) : -1;
  return items.map((value, index) => {
    const position = firstUncertain < 0 || index < firstUncertain ? index : derive("position", [collection, index]);
    return { key: kind === "set" ? value : position, value, uncertain: isUncertain(collection, index) };
  });
}

function bind({ keyName, valueName }: Loop, key: Value, value: Member, context: Context): Context {
  const outer = keyName === undefined ? context.binding : { name: keyName, value: key, outer: context.binding };
  return { scope: context.scope, tryState: context.tryState, binding: { name: valueName, value, outer } };
}

function turnFor(loop: Loop, { key, value, uncertain }: Element, context: Context): Turn | undefined {
  const inner = bind(loop, key, value, context);
  const condition = loop.condition ? evaluateIn(loop.condition, inner) : true;
  const passes = toBool(condition);
  if (passes === false) return undefined;
  if (passes && !uncertain) return { inner };
  markMayFail(context);
  const [name, result] = tryEach([loop.key, loop.value], inner);
  const keepsShape = passes && !loop.key && result !== undefined && isSymbolic(result);
  return { unknown: keepsShape ? result : derive("for", [condition, uncertain ? force(value) : null, name, result]) };
}

function buildObject(loop: Loop, key: Expression, turns: readonly Turn[], context: Context): Value {
  const members = new Map<string, Member>();
  const groups = new Map<string, Value[]>();
  const unknowns: Value[] = [];
  for (const turn of turns) {
    if (turn.unknown !== undefined) {
      unknowns.push(turn.unknown);
      continue;
    }
    const name = toText(evaluateIn(key, turn.inner));
    if (loop.grouped) {
      const group = groups.get(name) ?? [];
      group.push(evaluateIn(loop.value, turn.inner));
      groups.set(name, group);
    } else if (members.has(name)) throw new HclError("Two items have the same key; add `...` to group them");
    else members.set(name, deferred(loop.value, turn.inner));
  }
  for (const [name, group] of groups) members.set(name, tuple(group));
  const known = object(members);
  if (unknowns.length === 0) return known;
  const whole = derive("for", [tuple(unknowns), known], (inner) => inner);
  const attribute = (name: string) => unknownMember(whole, name, context.scope);
  if (loop.grouped) return whole;
  // A repeated key is an error, so the unknown turns give other names than the known ones.
  const others = derive("for", [tuple(unknowns), object([])], (inner) => inner);
  return { ...known, open: { whole, others, attribute, guesses: true } };
}

/** Runs the body once on a stand-in element, so that the symbol covers what the body does but not what it names. */
function overUnknown(loop: Loop, collection: Value, context: Context): Value {
  markMayFail(context);
  const standIn = (operation: string) => {
    let candidate = derive(operation, [collection]);
    // Nested loops over one collection must not share a stand-in.
    while (isBound(candidate, context)) candidate = derive(operation, [candidate]);
    return candidate;
  };
  const inner = bind(loop, standIn("key"), standIn("element"), context);
  return derive("for", [collection, loop.grouped, ...tryEach([loop.key, loop.value, loop.condition], inner)]);
}

function isBound(value: Value, context: Context): boolean {
  for (let { binding } = context; binding; binding = binding.outer) if (binding.value === value) return true;
  return false;
}

function tryEach(expressions: readonly (Expression | undefined)[], context: Context): (Value | undefined)[] {
  return expressions.map((expression) => (expression ? attempt(() => evaluateIn(expression, context)) : null));
}
