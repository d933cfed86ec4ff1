import { unique } from "../../core/collections.ts";
import { asList, isList, isObject, type Json, type JsonObject, stableJson } from "../../core/json.ts";
import type { Use } from "../../core/resource.ts";
import type { ReferenceTarget } from "../../core/resource-type.ts";
import { hasSymbol, isSymbol, symbol } from "../../core/symbol.ts";
import { code, listOf } from "../../core/text.ts";
import { groupOf } from "../kubernetes/metadata.ts";
import type { ObjectIndex, ProjectObject, Query } from "../kubernetes/object-index.ts";
import { addressOf, describe, namespaceOf } from "../kubernetes/objects.ts";
import { withSymbols } from "../kubernetes/placeholders.ts";
import { at, objectAt, textAt, without } from "../kubernetes/tree.ts";
import { unreadObject } from "../kubernetes/unread-inputs.ts";
import type { UnreadInput } from "../project.ts";
import { referencedObject } from "./identity.ts";
import { definitionOf } from "./kinds.ts";
import type { ClusterContext } from "./providers.ts";

/** One field that a Ref or Selector filled. `field` and `source` are top-level keys. */
export interface Resolution {
  readonly field: string;
  readonly source: string;
  /** Resolved at every reconcile, not only the first. */
  readonly always: boolean;
  readonly uses: readonly Use[];
  readonly unreadInputs: readonly UnreadInput[];
}

const REFERENCE_KEY = /^(.+?)(Ref|Refs|Selector)$/;

/** Replaces Refs and Selectors, at any depth, by the plain fields that the provider would write. */
export function resolveReferences(
  fields: JsonObject,
  referrer: ProjectObject,
  cluster: ClusterContext,
): { fields: JsonObject; resolutions: Resolution[] } {
  const resolutions: Resolution[] = [];
  const targets = new Map(Object.entries(definitionOf(referrer.object.value)?.references ?? {}));

  const visit = (value: Json, holder: string, top?: string): Json => {
    if (isList(value)) return value.map((item) => visit(item, holder, top));
    if (!isObject(value)) return value;
    let result = Object.fromEntries(Object.entries(value).map(([key, item]) => [key, visit(item, key, top ?? key)]));
    for (const stem of unique(Object.keys(value).flatMap((key) => REFERENCE_KEY.exec(key)?.[1] ?? []))) {
      const target = targets.get(top === undefined ? stem : `${holder}.${stem}`);
      if (!target) continue;
      const field = target.list ?? target.field ?? stem;
      result = without(result, `${stem}Ref`, `${stem}Refs`, `${stem}Selector`);
      const choice = decidingKey(value, stem, field);
      if (!choice) continue;
      const place = { field: top ?? field, source: top ?? choice.key };
      const lookup = { referrer, cluster, target, key: choice.key, ...place };
      const results = asList(value[choice.key]).map((reference) => follow(reference, lookup));
      const values = results.flatMap((each) => each.values);
      result = { ...result, [field]: target.list ? values : (values[0] ?? "") };
      const [uses, unreadInputs] = [results.flatMap((each) => each.uses), results.flatMap((each) => each.unreadInputs)];
      // A placeholder may stand for the name that the Ref had, so putting one there is not known to be an edit.
      const isOpen = asList(value[choice.key]).some((reference) => {
        const name = textAt(reference, "name") ?? textAt(reference) ?? "";
        return !hasSymbol(name) && isSymbol(withSymbols(name, referrer.object, choice.key));
      });
      resolutions.push({ ...place, always: choice.always || isOpen, uses, unreadInputs });
    }
    return result;
  };

  return { fields: objectAt(visit(fields, "")), resolutions };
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
  readonly referrer: ProjectObject;
  readonly cluster: ClusterContext;
  readonly target: ReferenceTarget;
  readonly key: string;
  readonly field: string;
  readonly source: string;
}

function follow(
  reference: Json,
  lookup: Lookup,
): { values: readonly string[]; uses: Use[]; unreadInputs: UnreadInput[] } {
  const { referrer, target, key, field, source } = lookup;
  const { values: found, addresses, unresolved, problem } = lookUp(reference, lookup);
  const values = found.map(
    (value) => (unresolved && target.unresolved?.(value, referencedObject(referrer, lookup.cluster))) || value,
  );
  const uses = addresses.map((address) => ({ field, address, attribute: target.attribute }));
  // What a Composition leaves to a composite that is not in the repository is no fault.
  if (problem === undefined || hasSymbol(reference)) return { values, uses, unreadInputs: [] };
  const { object } = referrer;
  const reason = `${code(key)} of ${describe(object)} ${problem}`;
  const topic = `${key} ${textAt(reference, "name") ?? ""}`;
  return { values, uses, unreadInputs: [unreadObject(object, topic, "unknown", reason, object.fieldSpans[source])] };
}

interface LookupResult {
  readonly values: readonly string[];
  /** Of the targets in the referrer's own project. */
  readonly addresses: readonly string[];
  readonly unresolved?: true;
  readonly problem?: string;
}

/** Many objects can share one Selector that matches many objects. */
const lookupResults = new WeakMap<ObjectIndex, Map<string, LookupResult>>();

function lookUp(reference: Json, lookup: Lookup): LookupResult {
  const { referrer, cluster, target } = lookup;
  const { objectIndex } = cluster;
  const query = queryFor(reference, lookup);
  const isOpaque = isSymbol(reference) || isSymbol(at(reference, "matchLabels"));
  const namespace = textAt(reference, "namespace") ?? namespaceOf(referrer.object.value);
  const lookupKey = stableJson([query, namespace, target, isOpaque && reference]);

  const search = (): LookupResult => {
    const many = target.list !== undefined && query.name === undefined;
    const found = isOpaque ? [] : objectIndex[many ? "all" : "nearest"](referrer.project, query);
    const values = unique(found.map((placed) => target.value(referencedObject(placed, cluster))));
    if (values.length === 1 || (many && values.length > 1)) {
      const own = found.filter(({ project }) => project === referrer.project);
      return { values, addresses: own.map(({ object }) => addressOf(object)) };
    }
    const unknown = symbol(`${target.kind} ${query.name ?? "by selector"}`, lookupKey);
    return { values: [unknown], unresolved: true, addresses: [], problem: failure(query, target, found, objectIndex) };
  };
  const known = lookupResults.get(objectIndex) ?? new Map<string, LookupResult>();
  const key = `${referrer.project.id} ${lookupKey}`;
  const result = known.get(key) ?? search();
  lookupResults.set(objectIndex, known.set(key, result));
  return result;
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

function failure(
  query: Query,
  { kind }: ReferenceTarget,
  found: readonly ProjectObject[],
  objectIndex: ObjectIndex,
): string {
  const { name } = query;
  if (found.length > 0) {
    const alternatives = listOf(
      unique(found.map(({ object }) => `${describe(object)} in ${code(object.span.file)}`)),
      3,
    );
    return `needs one ${kind} and matches several: ${alternatives}. Narrow it, or write the value itself.`;
  }
  const what = name === undefined ? `matches no ${kind}` : `names the ${kind} ${code(name)}, which is not`;
  const where = objectIndex.has(query) ? "among the manifests for its cluster" : "in this repository";
  return `${what} ${where}. Declare the ${kind} here, or write the value itself.`;
}
