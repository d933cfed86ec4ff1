import { chargeForWalk } from "../context.ts";
import { convert } from "../convert.ts";
import { attempt } from "../errors.ts";
import { memberOf, UNDECIDED, unknownMember } from "../lookup.ts";
import { mismatch, toText } from "../primitives.ts";
import { commonType } from "../unify.ts";
import { derive, isUnknown } from "../unknown.ts";
import {
  entriesOf,
  force,
  isMapping,
  lazy,
  list,
  type Mapping,
  type Member,
  namesOf,
  object,
  sequence,
  tuple,
  type Value,
} from "../value.ts";
import {
  anything,
  type Builtins,
  fail,
  fixed,
  items,
  mapping,
  ordered,
  type Site,
  text,
  undecided,
  variadic,
} from "./builtin.ts";

export const MAP: Builtins = {
  keys: fixed([mapping], ([source]) => sequence(sequenceKind(source), namesOf(source))),
  lookup: variadic(
    [anything, toText],
    anything,
    ([source, key], [fallback], site) => lookup(source, key, fallback, site),
    1,
  ),
  merge: variadic([], anything, (_, values, site) =>
    merge(
      values.filter((value) => value !== null),
      site,
    ),
  ),
  transpose: fixed([mapping], ([source], { scope }) => {
    chargeForWalk(source, scope);
    const owners = new Map<string, string[]>();
    for (const [name, values] of entriesOf(source)) {
      for (const value of items(values).map(text)) {
        const names = owners.get(value) ?? [];
        names.push(name);
        owners.set(value, names);
      }
    }
    return object(
      [...owners].map(([value, names]) => [value, list(names)]),
      "map",
    );
  }),
  values: fixed([mapping], ([source]) =>
    sequence(
      sequenceKind(source),
      entriesOf(source).map(([, value]) => value),
    ),
  ),
  zipmap: fixed([items, ordered], ([names, values]) => {
    if (names.length !== values.items.length) fail("The keys and the values must be equally many");
    const members = names.map((name, index): [string, Value] => [toText(name), values.items[index] ?? null]);
    return object(members, values.kind === "list" ? "map" : "object");
  }),
};

function sequenceKind({ kind }: Mapping): "list" | "tuple" {
  return kind === "map" ? "list" : "tuple";
}

function lookup(source: Value, key: string, fallback: Value | undefined, { scope }: Site): Value {
  const map = isMapping(source) ? source : mapping(source);
  const found = memberOf(map, key, scope);
  if (found === UNDECIDED) undecided();
  if (found !== undefined) return found;
  if (fallback === undefined) fail("The map has no such key");
  const [sample] = map.kind === "map" && typeof fallback !== "string" ? map.members.values() : [];
  const type = commonType([fallback, attempt(() => force(sample ?? null)) ?? null]);
  return type?.kind === "string" ? convert(fallback, type) : fallback;
}

function merge(values: readonly Value[], { scope }: Site): Value {
  const misfit = values.find((value) => !isMapping(value) && !isUnknown(value));
  if (misfit !== undefined) throw mismatch("a map", misfit);
  const filled = values.filter((value) => isUnknown(value) || (isMapping(value) && value.members.size > 0));
  if (filled.length === 1 && isUnknown(filled[0])) return filled[0] ?? null;
  const members = new Map<string, Member>();
  for (const value of filled) {
    if (isUnknown(value)) {
      scope.budget.spend(members.size);
      for (const [name, member] of members)
        members.set(
          name,
          lazy(() => overridden(name, member, value)),
        );
    }
    if (isMapping(value)) for (const [name, member] of value.members) members.set(name, member);
  }
  const isMap = values.length > 0 && values.every((value) => isMapping(value) && value.kind === "map");
  const merged = object(members, isMap ? "map" : "object");
  if (!filled.some(isUnknown)) return merged;
  const whole = lazy(() => derive("merge", [tuple(filled)]));
  const [source, ...others] = filled.filter(isUnknown);
  const only = others.length === 0 && isMapping(source) ? source.open : undefined;
  const open = {
    get whole() {
      return whole();
    },
    attribute: (name: string) => (only ? only.attribute(name) : unknownMember(whole(), name, scope)),
    guesses: only ? only.guesses : true,
  };
  return { ...merged, open };
}

function overridden(name: string, member: Member, later: Value): Value {
  return derive("merge", [later, name, force(member)]);
}
