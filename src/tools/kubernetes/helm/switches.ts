/**
 * Charts keep their cloud objects behind switches that are off by default, so a guess prints nothing of them. An edit of
 * such a template matters to whoever turns it on, and the chart is rendered for them too.
 */
import { uniqueBy } from "../../../core/collections.ts";
import type { JsonObject } from "../../../core/json.ts";
import { at } from "../tree.ts";
import type { Template } from "./chart.ts";
import { type Branch, valuePathsIn } from "./outline.ts";
import { inRelease } from "./template-inputs.ts";
import type { ValuePath } from "./values.ts";

/** `if .Values.a` or `if and .Values.a .Values.b`, once parentheses are gone. */
const ALL_TRUE = /^if\s+(and\s+)?(\$?\.Values[\w.]+\s*)+$/;

/**
 * For each group of objects in the template, the values that are `false` and have to be true for it to be printed:
 * those of the `if`s around it, and the conditions and tags of the dependency that it is in. They are those of the
 * first environment, and are left out if some environment has none.
 */
export function switchesOff(template: Template, environments: readonly JsonObject[]): ValuePath[][] {
  const all = environments.map((values) => offIn(template, values));
  return (all[0] ?? []).filter((_, group) => all.every((groups) => groups[group]?.length));
}

function offIn(template: Template, values: JsonObject): ValuePath[][] {
  const ifOff = (places: readonly ValuePath[]) => {
    const place = places.find((each) => at(values, ...each) !== undefined);
    return place && at(values, ...place) === false ? [place] : [];
  };
  const visit = ({ literals, branches }: Branch, around: ValuePath[]): ValuePath[][] => [
    ...(literals.some((text) => /^kind:/m.test(text)) ? [uniqueBy(around, String)] : []),
    ...branches.flatMap((branch) => {
      const condition = branch.conditions.join();
      if (!ALL_TRUE.test(condition.replace(/[()]/g, ""))) return [];
      const own = valuePathsIn(condition).flatMap((path) => ifOff(inRelease(path, template)));
      return visit(branch, [...around, ...own]);
    }),
  ];
  return visit(
    template.outline.body,
    template.switches.flatMap((path) => ifOff([path])),
  );
}
