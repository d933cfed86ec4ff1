import { isList, isObject, type Json, type JsonObject } from "../../../core/json.ts";
import { symbol } from "../../../core/symbol.ts";
import { groupKindOf, groupOf, kindOf, labelsOf, nameOf } from "../../kubernetes/metadata.ts";
import { addressOf, type KubeObject, lastName } from "../../kubernetes/objects.ts";
import { at, listAt, objectAt, textAt, without } from "../../kubernetes/tree.ts";
import type { Source } from "./patch.ts";

/** A composite resource as its Composition sees it. */
export interface Composite extends Source {
  readonly address: string;
  /** The claim or composite that it comes from. A symbolic one has none. */
  readonly origin?: KubeObject;
  /** Its XRD is not in the repository, so a field that it leaves out may have a default. */
  readonly lacksDefaults?: boolean;
}

const OWNER_LABELS = ["crossplane.io/composite", "crossplane.io/claim-name", "crossplane.io/claim-namespace"] as const;
const [COMPOSITE_LABEL, CLAIM_NAME_LABEL, CLAIM_NAMESPACE_LABEL] = OWNER_LABELS;

/** The labels that Crossplane hands down to everything that a composite makes. */
export function ownerLabels({ value }: Composite): JsonObject {
  return Object.fromEntries(
    Object.entries(labelsOf(value)).filter(([key]) => OWNER_LABELS.some((label) => label === key)),
  );
}

/** The composite of a claim or of itself, with the defaults of its XRD `definition`. */
export function compositeOf(origin: KubeObject, definition: JsonObject | undefined): Composite {
  const value = objectAt(withDefaults(without(origin.value, "status"), schemaOf(definition, origin.value)));
  const kind = textAt(definition, "spec", "names", "kind") ?? kindOf(value);
  const isClaim = kind !== kindOf(value);
  const written = textAt(value, "metadata", "namespace");
  const isNamespaced = definition ? scopeOf(definition) === "Namespaced" : written !== undefined;
  const namespace = isClaim || isNamespaced ? (written ?? "default") : undefined;
  const address = origin.composed?.address ?? [groupKindOf(value), namespace, nameOf(value)].filter(Boolean).join("/");

  const generated = (what: string) => symbol(what, address, "generated");
  const name = isClaim ? `${nameOf(value)}-${generated("suffix")}` : nameOf(value) || generated(kind);
  const claimRef = {
    apiVersion: value.apiVersion ?? null,
    kind: kindOf(value),
    name: nameOf(value),
    namespace: namespace ?? null,
  };
  const claimLabels = { [CLAIM_NAME_LABEL]: claimRef.name, [CLAIM_NAMESPACE_LABEL]: claimRef.namespace };
  const metadata = {
    ...objectAt(value, "metadata"),
    name,
    namespace: isClaim ? null : (namespace ?? null),
    uid: generated("uid"),
    labels: { [COMPOSITE_LABEL]: name, ...labelsOf(value), ...(isClaim && claimLabels) },
  };
  return {
    address,
    origin,
    lacksDefaults: definition === undefined,
    value: { ...value, kind, metadata, spec: { ...objectAt(value, "spec"), ...(isClaim && { claimRef }) } },
    beyond: (path) => (path[0] === "status" ? symbol(`${lastName(address)}.${path.join(".")}`, address) : undefined),
  };
}

/** A composite with unknown fields, used to render a Composition that has no composite in the repository. */
export function symbolicComposite(composition: KubeObject): Composite {
  const type = objectAt(composition.value, "spec", "compositeTypeRef");
  const address = `${groupOf(type)}/${kindOf(type)}/*${nameOf(composition.value)}`;
  const unknown = (label: string) => symbol(label, addressOf(composition));
  const labels = Object.fromEntries(OWNER_LABELS.map((label) => [label, unknown(label.replace(/.*\//, ""))]));
  return {
    address,
    value: { ...type, metadata: { uid: symbol("uid", address, "generated"), labels, annotations: {} } },
    beyond: (path) => unknown(path.join(".")),
  };
}

function scopeOf(definition: JsonObject): string {
  return (
    textAt(definition, "spec", "scope") ??
    (textAt(definition, "apiVersion")?.endsWith("/v2") ? "Namespaced" : "Cluster")
  );
}

function schemaOf(definition: JsonObject | undefined, value: JsonObject): Json | undefined {
  const name = textAt(value, "apiVersion")?.split("/").at(-1);
  const version = listAt(definition, "spec", "versions").find((candidate) => textAt(candidate, "name") === name);
  return at(version, "schema", "openAPIV3Schema");
}

/** As the API server does it: a default fills an absent field of an object that is there. */
function withDefaults(written: Json | undefined, schema: Json | undefined): Json | undefined {
  const value = written ?? at(schema, "default");
  if (schema === undefined) return value;
  if (isList(value)) return value.map((item) => withDefaults(item, at(schema, "items")) ?? null);
  if (!isObject(value)) return value;
  const properties = objectAt(schema, "properties");
  const entries = Object.keys({ ...properties, ...value }).flatMap((key) => {
    const filled = withDefaults(at(value, key), at(properties, key) ?? at(schema, "additionalProperties"));
    return filled === undefined ? [] : [[key, filled]];
  });
  return Object.fromEntries(entries);
}
