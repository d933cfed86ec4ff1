import { unique } from "../../core/collections.ts";
import { isObject, type JsonObject } from "../../core/json.ts";
import type { Resource } from "../../core/resource.ts";
import { isSymbol, symbol } from "../../core/symbol.ts";
import { code, listOf } from "../../core/text.ts";
import { prerequisiteFor } from "../../services/resource-types.ts";
import { annotationOf, nameOf } from "../kubernetes/metadata.ts";
import type { ProjectObject } from "../kubernetes/object-index.ts";
import { addressOf, describe, type KubeObject } from "../kubernetes/objects.ts";
import { withSymbols } from "../kubernetes/placeholders.ts";
import { at, objectAt, textAt, withoutNulls } from "../kubernetes/tree.ts";
import { unreadObject } from "../kubernetes/unread-inputs.ts";
import type { DeclaredPrerequisite, UnreadInput } from "../project.ts";
import { referencedObject, writtenExternalName } from "./identity.ts";
import { managedType, supportedType } from "./kinds.ts";
import { lifecycleOf } from "./lifecycle.ts";
import { misspeltInput } from "./misspelt.ts";
import { type ClusterContext, connectionOf, providerVersion } from "./providers.ts";
import { resolveReferences } from "./references.ts";
import { unsupportedInput } from "./unread-inputs.ts";

export interface Interpretation {
  readonly resource?: Resource;
  readonly actor?: string;
  readonly unreadInputs: readonly UnreadInput[];
}

/** A placeholder in these decides nothing about access. */
const DETAILS = ["description", "tags", "labels"];

/** What one object means for access: a resource, unread inputs, both or nothing. */
export function interpret(placed: ProjectObject, cluster: ClusterContext): Interpretation {
  const { object, project } = placed;
  if (isObservedMock(object) && !at(object.value, "spec")) return { unreadInputs: [] };
  const type = supportedType(object.value);
  const refusal = type ? malformed(object) : (misspeltInput(object) ?? unsupportedInput(object));
  if (!type || refusal) return { unreadInputs: refusal ? [refusal] : [] };

  const part = (name: string) => objectAt(withoutNulls(objectAt(object.value, "spec", name)));
  const [forProvider, initProvider] = [part("forProvider"), part("initProvider")];
  const { fields: resolved, resolutions } = resolveReferences({ ...initProvider, ...forProvider }, placed, cluster);
  const { fields, unreadInputs } = fillPlaceholders({ ...resolved, externalName: writtenExternalName(object) }, object);

  const setOnce = Object.fromEntries([
    ...Object.keys(initProvider)
      .filter((field) => Object.hasOwn(fields, field) && !Object.hasOwn(forProvider, field))
      .map((field) => [field, "initProvider"]),
    ...resolutions.filter(({ always }) => !always).map(({ field }) => [field, "reference"]),
  ]);
  const referenceSpans = resolutions.map(({ field, source }) => [field, object.fieldSpans[source] ?? object.span]);
  const { destination, credentials, actor } = connectionOf(placed, cluster);
  const version = providerVersion(type, project, cluster.objectIndex);
  const resource: Resource = {
    address: addressOf(object),
    block: object.composed?.block ?? addressOf(object),
    dialect: type.dialect,
    type: type.type,
    ...(version && { version }),
    destination,
    ...(credentials && { credentials }),
    fields,
    ...(Object.keys(setOnce).length > 0 && { setOnce }),
    ...((object.composed?.isIncomplete || isObservedMock(object)) && { incomplete: true }),
    lifecycle: lifecycleOf(object.value),
    uses: resolutions.flatMap(({ uses }) => uses),
    span: object.span,
    fieldSpans: { ...object.fieldSpans, ...Object.fromEntries(referenceSpans) },
  };
  return {
    resource,
    actor,
    unreadInputs: [...resolutions.flatMap((resolution) => resolution.unreadInputs), ...unreadInputs],
  };
}

/** A field that a Ref or a Selector fills is unknown. */
export function prerequisiteOf(placed: ProjectObject, cluster: ClusterContext): DeclaredPrerequisite | undefined {
  const { type = "" } = managedType(placed.object.value) ?? {};
  const fields = prerequisiteFor(type)?.fields;
  if (!fields || lifecycleOf(placed.object.value).inertBy) return undefined;
  const object = referencedObject(placed, cluster);
  const read = (field: string) => (field === "externalName" ? object.externalName() : object.field(field));
  return { type, values: fields.map((field) => read(field) ?? symbol(field)) };
}

/**
 * What `crossplane render --observed-resources` takes: a status, and only as much of a spec as some function reads.
 * The spec is still read, so that adding a status cannot hide a real manifest.
 */
function isObservedMock({ value, composed }: KubeObject): boolean {
  return (
    !composed && isObject(value.status) && annotationOf(value, "crossplane.io/composition-resource-name") !== undefined
  );
}

function malformed(object: KubeObject): UnreadInput | undefined {
  const { value, composed, span } = object;
  if (!composed && !nameOf(value) && !textAt(value, "metadata", "generateName")) {
    const reason = `A ${code(textAt(value, "kind") ?? "")} has no ${code("metadata.name")}. Give it one.`;
    return { ...unreadObject(object, "name", "unreadable", reason), hides: { files: [span.file] } };
  }
  const odd = [at(value, "spec"), at(value, "spec", "forProvider")].find((part) => part != null && !isObject(part));
  if (odd === undefined) return undefined;
  const [cause, fault] = isSymbol(odd)
    ? (["unknown", "is not known"] as const)
    : (["unreadable", "is not a mapping"] as const);
  const reason = `${code("spec.forProvider")} of ${describe(object)} ${fault}. Write its fields out.`;
  return { ...unreadObject(object, "spec", cause, reason), hides: { addresses: [addressOf(object)] } };
}

function fillPlaceholders(
  written: JsonObject,
  object: KubeObject,
): { fields: JsonObject; unreadInputs: UnreadInput[] } {
  const found: { field: string; text: string }[] = [];
  const entries = Object.entries(written).map(([field, value]) => [
    field,
    withSymbols(value, object, field, (text) => DETAILS.includes(field) || found.push({ field, text })),
  ]);
  const fields = Object.fromEntries(entries);
  const [first] = found;
  if (!first) return { fields, unreadInputs: [] };
  const texts = unique(found.map(({ text }) => code(text)));
  const noun = texts.length > 1 ? "placeholders" : "placeholder";
  const reason = `${describe(object)} holds the ${noun} ${listOf(texts)}, which another tool fills in. Plan the filled-in manifests to check it in full.`;
  return {
    fields,
    unreadInputs: [unreadObject(object, "placeholder", "unknown", reason, object.fieldSpans[first.field])],
  };
}
