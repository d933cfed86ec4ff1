import { unique } from "../../access/collections.ts";
import { asList, isList, isObject, type Json, type JsonObject } from "../../access/json.ts";
import { hasSymbol, isSymbol, symbol } from "../../access/symbol.ts";
import { code, listOf } from "../../access/text.ts";
import type { Gap } from "../reading.ts";
import type { Use } from "../resource.ts";
import type { Catalog, Placed, Query } from "./catalog.ts";
import { objectGap } from "./gaps.ts";
import { addressOf, describe, groupOf, kindOf, namespaceOf } from "./objects.ts";
import type { Surroundings } from "./providers.ts";
import { ATTRIBUTES, type Target, targetOf } from "./reference-targets.ts";
import { at, objectAt, textAt, without } from "./tree.ts";

/** One field that a Ref or Selector filled. `field` and `source` are top-level keys. */
export interface Resolution {
  readonly field: string;
  readonly source: string;
  /** Resolved at every reconcile, not only the first. */
  readonly always: boolean;
  readonly uses: readonly Use[];
  readonly gaps: readonly Gap[];
}

const REFERENCE_KEY = /^(.+?)(Ref|Refs|Selector)$/;

/** Replaces Refs and Selectors, at any depth, by the plain fields that the provider would write. */
export function resolveReferences(
  fields: JsonObject,
  referrer: Placed,
  surroundings: Surroundings,
): { fields: JsonObject; resolutions: Resolution[] } {
  const resolutions: Resolution[] = [];

  const visit = (value: Json, holder: string, top?: string): Json => {
    if (isList(value)) return value.map((item) => visit(item, holder, top));
    if (!isObject(value)) return value;
    let result = Object.fromEntries(Object.entries(value).map(([key, item]) => [key, visit(item, key, top ?? key)]));
    for (const stem of unique(Object.keys(value).flatMap((key) => REFERENCE_KEY.exec(key)?.[1] ?? []))) {
      const target = targetOf(holder, stem, top === undefined);
      if (!target) continue;
      const field = target.list ?? stem;
      result = without(result, `${stem}Ref`, `${stem}Refs`, `${stem}Selector`);
      const choice = decidingKey(value, stem, field);
      if (!choice) continue;
      const place = { field: top ?? field, source: top ?? choice.key };
      const lookup = { referrer, surroundings, target, key: choice.key, ...place };
      const answers = asList(value[choice.key]).map((reference) => follow(reference, lookup));
      const values = answers.flatMap((answer) => answer.values);
      result = { ...result, [field]: target.list ? values : (values[0] ?? "") };
      const [uses, gaps] = [answers.flatMap((a) => a.uses), answers.flatMap((a) => a.gaps)];
      resolutions.push({ ...place, always: choice.always, uses, gaps });
    }
    return result;
  };

  return { fields: objectAt(visit(fields, kindOf(referrer.object.value))), resolutions };
}

/** A literal beats a Ref and a Ref beats a Selector, unless the policy is Always. A Selector's policy comes first. */
function decidingKey(holder: JsonObject, stem: string, field: string): { key: string; always: boolean } | undefined {
  const isSet = (key: string) => asList(holder[key]).some((item) => item !== "");
  const isAlways = (key: string) => asList(holder[key]).some((item) => textAt(item, "policy", "resolve") === "Always");
  const selector = [`${stem}Selector`].find(isSet);
  const reference = [`${stem}Ref`, `${stem}Refs`].find(isSet);
  const governing = selector ?? reference;
  if (governing === undefined) return undefined;
  if (isAlways(governing)) return { key: governing, always: true };
  return isSet(field) ? undefined : { key: reference ?? governing, always: false };
}

interface Lookup {
  readonly referrer: Placed;
  readonly surroundings: Surroundings;
  readonly target: Target;
  readonly key: string;
  readonly field: string;
  readonly source: string;
}

function follow(reference: Json, lookup: Lookup): { values: string[]; uses: Use[]; gaps: Gap[] } {
  const { referrer, surroundings, target, key, field, source } = lookup;
  const { object, project } = referrer;
  const query = queryFor(reference, lookup);
  const many = target.list !== undefined && query.name === undefined;
  const isOpaque = isSymbol(reference) || isSymbol(at(reference, "matchLabels"));
  const found = isOpaque ? [] : surroundings.catalog[many ? "all" : "nearest"](project, query);
  const values = unique(found.map((placed) => ATTRIBUTES[target.attribute](placed, surroundings)));
  if (values.length === 1 || (many && values.length > 1)) {
    const own = found.filter((placed) => placed.project === project);
    const uses = own.map((placed) => ({ field, address: addressOf(placed.object), attribute: target.attribute }));
    return { values, uses, gaps: [] };
  }

  const { groupKind, name, labels, composite } = query;
  const namespace = textAt(reference, "namespace") ?? namespaceOf(object.value);
  const label = `${target.kind} ${name ?? "by selector"}`;
  const unknown = symbol(label, [groupKind, namespace, isOpaque ? reference : labels, composite, target.attribute]);
  // What a Composition leaves to a composite that is not in the repository is no fault.
  if (hasSymbol(reference)) return { values: [unknown], uses: [], gaps: [] };
  const reason = `${code(key)} of ${describe(object)} ${failure(query, target, found, surroundings.catalog)}`;
  const gap = objectGap(object, `${key} ${name ?? ""}`, "unknown", reason, object.fieldSpans[source]);
  return { values: [unknown], uses: [], gaps: [gap] };
}

function queryFor(reference: Json, { referrer: { object }, target, key }: Lookup): Query {
  const own = groupOf(object.value);
  const isOld = own.startsWith("identity.");
  const group = target.service && !isOld ? own.replace(/^\w+/, target.service) : own;
  const ownNamespace = namespaceOf(object.value);
  const namespace = ownNamespace && (textAt(reference, "namespace") ?? ownNamespace);
  const query: Query = {
    groupKind: `${group}/${isOld ? "IAM" : ""}${target.kind}`,
    where: (found) => namespaceOf(found.value) === namespace,
  };
  if (!key.endsWith("Selector")) return { ...query, name: textAt(reference, "name") ?? textAt(reference) ?? "" };
  // An object with no controller has the same controller as nothing.
  const composite = at(reference, "matchControllerRef") === true ? (object.composed?.composite ?? "") : undefined;
  return { ...query, labels: objectAt(reference, "matchLabels"), composite };
}

function failure(query: Query, { kind }: Target, found: readonly Placed[], catalog: Catalog): string {
  const { name } = query;
  if (found.length > 0) {
    const rivals = listOf(unique(found.map(({ object }) => `${describe(object)} in ${code(object.span.file)}`)), 3);
    return `needs one ${kind} and matches several: ${rivals}. Narrow it, or write the value itself.`;
  }
  const what = name === undefined ? `matches no ${kind}` : `names the ${kind} ${code(name)}, which is not`;
  const where = catalog.has(query) ? "among the manifests for its cluster" : "in this repository";
  return `${what} ${where}. Declare the ${kind} here, or write the value itself.`;
}
