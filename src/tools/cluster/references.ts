import { getOrCompute, memoize, unique } from "../../core/collections.ts";
import { type Json, stableJson } from "../../core/json.ts";
import type { Use } from "../../core/resource.ts";
import { hasSymbol, symbol } from "../../core/symbol.ts";
import { named } from "../../core/symbol-names.ts";
import { code, listOf } from "../../core/text.ts";
import type { ObjectIndex, ProjectObject, Query } from "../kubernetes/object-index.ts";
import { addressOf, describe, namespaceOf } from "../kubernetes/objects.ts";
import { textAt } from "../kubernetes/tree.ts";
import { unreadObject } from "../kubernetes/unread-inputs.ts";
import type { UnreadInput } from "../project.ts";

/** One field that references filled. `field` and `source`, where they are written, are top-level keys. */
export interface Resolution {
  readonly field: string;
  readonly source: string;
  readonly uses: readonly Use[];
  readonly unreadInputs: readonly UnreadInput[];
}

/** A reference from one object to others in its cluster. */
export interface Reference extends Pick<Resolution, "field" | "source"> {
  readonly referrer: ProjectObject;
  /** The key that it is written under, at any depth. */
  readonly key: string;
  readonly written: Json;
  /** The kind of its target, as messages name it. */
  readonly kind: string;
  readonly query: Query;
  /** Equal for references of one project that have the same targets. */
  readonly identity: string;
  /** Too little of it is known to search. */
  readonly isOpaque?: boolean;
  readonly takesMany?: boolean;
  /** What `read` gives, such as `name` or `arn`. */
  readonly attribute: string;
  read(found: ProjectObject): string;
  /** What is known of the value when there is no single target. */
  unresolved?(unknown: string): string | undefined;
}

/** The part of a reference that is written as `{name, namespace}`, where the namespace is by default the referrer's. */
export function namedIn(
  referrer: ProjectObject,
  written: Json,
  group: string,
  kind: string,
): Pick<Reference, "referrer" | "written" | "kind" | "query" | "identity"> {
  const [groupKind, name] = [`${group}/${kind}`, textAt(written, "name") ?? ""];
  const namespace = textAt(written, "namespace") ?? namespaceOf(referrer.object.value);
  const query: Query = { groupKind, name, where: (found) => namespaceOf(found.value) === namespace };
  return { referrer, written, kind, query, identity: stableJson([groupKind, namespace, name || written]) };
}

export interface Followed extends Resolution {
  readonly values: readonly string[];
}

/** A reference with no single target gives one unknown value, and an unread input. */
export function followReference(objectIndex: ObjectIndex, reference: Reference): Followed {
  const { referrer, written, key, field, source, attribute } = reference;
  const { values: found, addresses, problem } = lookUp(objectIndex, reference);
  const values = found.map((value) => (problem && reference.unresolved?.(value)) || value);
  const followed = { field, source, values, uses: addresses.map((address) => ({ field, address, attribute })) };
  // What a Composition leaves to a composite that is not in the repository is no fault.
  if (problem === undefined || hasSymbol(written)) return { ...followed, unreadInputs: [] };
  const { object } = referrer;
  const reason = `${code(key)} of ${describe(object)} ${problem}`;
  const topic = `${key} ${textAt(written, "name") ?? ""}`;
  return { ...followed, unreadInputs: [unreadObject(object, topic, "unknown", reason, object.fieldSpans[source])] };
}

interface LookupResult {
  readonly values: readonly string[];
  /** Of the targets in the referrer's own project. */
  readonly addresses: readonly string[];
  readonly problem?: string;
}

/** Many objects can share one Selector that matches many objects. */
const lookupResults = memoize((_: ObjectIndex) => new Map<string, LookupResult>());

function lookUp(objectIndex: ObjectIndex, reference: Reference): LookupResult {
  const { referrer, kind, query, identity, isOpaque, takesMany } = reference;
  const search = (): LookupResult => {
    const found = isOpaque ? [] : objectIndex[takesMany ? "all" : "nearest"](referrer.project, query);
    const values = unique(found.map(reference.read));
    if (values.length === 1 || (takesMany && values.length > 1)) {
      const own = found.filter(({ project }) => project === referrer.project);
      return { values, addresses: own.map(({ object }) => addressOf(object)) };
    }
    const unknown = unknownTarget(reference);
    return { values: [unknown], addresses: [], problem: failure(query, kind, found, objectIndex) };
  };
  return getOrCompute(lookupResults(objectIndex), `${referrer.project.id} ${reference.attribute} ${identity}`, search);
}

/** Stands for the target of a reference that has no single one. */
export function unknownTarget({ kind, query, identity }: Pick<Reference, "kind" | "query" | "identity">): string {
  const name = `${kind} ${query.name ?? "by selector"}`;
  return named(symbol(name, identity), { name });
}

function failure(query: Query, kind: string, found: readonly ProjectObject[], objectIndex: ObjectIndex): string {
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
