import { chargeForWalk } from "../context.ts";
import { unified } from "../convert.ts";
import { COST, checkLimit } from "../limits.ts";
import { toText } from "../primitives.ts";
import { mayRepeat, setOf } from "../sets.ts";
import { isUnknown } from "../unknown.ts";
import { list, type Sequence, tuple, type Value } from "../value.ts";
import { fingerprint } from "../value-stats.ts";
import { type Builtins, fixed, items, openSequence, type Site, undecided, variadic } from "./builtin.ts";

const setOrUnknown = (value: Value) => (isUnknown(value) ? list([toText(value)], true) : openSequence(value));

export const SET: Builtins = {
  setintersection: variadic([items], items, ([first], rest, site) => {
    return filterBy([first, ...rest], site, (holders) => holders === rest.length);
  }),
  setproduct: variadic([openSequence, openSequence], openSequence, (first, rest, site) =>
    product([...first, ...rest], site),
  ),
  setsubtract: fixed([items, items], (sets, site) => filterBy(sets, site, (holders) => holders === 0)),
  setunion: variadic([setOrUnknown], setOrUnknown, ([first], rest, { scope }) => {
    const sets = [first, ...rest];
    chargeForWalk(tuple(sets), scope);
    const least = Number(sets.some((set) => set.least > 0));
    return setOf(
      unified(sets.flatMap((set) => set.items)),
      sets.some(({ partial }) => partial),
      least,
    );
  }),
};

/** Keeps the items of the first set by how many of the others hold them. */
function filterBy(sets: readonly (readonly Value[])[], { scope }: Site, keeps: (holders: number) => boolean): Value {
  chargeForWalk(tuple(sets.map((set) => tuple(set))), scope);
  const pool = unified(sets.flat());
  if (sets.slice(1).some((set) => set.length > 0) && mayRepeat(pool, scope.budget)) undecided();
  const [first = [], ...others] = sets.map((set) => pool.splice(0, set.length));
  const holders = new Map<string, number>();
  for (const set of others) {
    for (const print of new Set(set.map(fingerprint))) holders.set(print, (holders.get(print) ?? 0) + 1);
  }
  return setOf(first.filter((item) => keeps(holders.get(fingerprint(item)) ?? 0)));
}

function product(factors: readonly Sequence[], { scope }: Site): Value {
  const columns = factors.map((factor) => {
    chargeForWalk(factor, scope);
    return unified(items(factor));
  });
  const total = columns.some(({ length }) => length === 0) ? 0 : columns.reduce((size, { length }) => size * length, 1);
  checkLimit("valueSize", total * columns.length);
  scope.budget.spend(total * (columns.length + COST.member));
  const rows = Array.from({ length: total }, (_, row) => {
    let stride = total;
    return tuple(
      columns.map((column) => {
        stride /= column.length;
        return column[Math.floor(row / stride) % column.length] ?? null;
      }),
    );
  });
  return factors.some(({ kind }) => kind === "set") ? setOf(rows) : list(rows);
}
