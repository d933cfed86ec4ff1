import { uniqueBy } from "../../../core/collections.ts";
import { isList, isObject, type Json } from "../../../core/json.ts";
import { partitionOf, UNKNOWN_ACCOUNT, UNKNOWN_GOOGLE_PROJECT } from "../../../core/places.ts";
import type { Destination, Resource, Span, Use } from "../../../core/resource.ts";
import { hasSymbol, symbol } from "../../../core/symbol.ts";
import { toBool } from "../../../hcl/primitives.ts";
import type { TerraformSchema } from "../../../services/dialects/terraform-schema.ts";
import { resourceSchema } from "../../../services/resource-types.ts";
import { blockType } from "../config/block.ts";
import { credentialsOf } from "../evaluation/credentials.ts";
import type { ResourceInstance } from "../evaluation/resource.ts";
import { type Note, readsBehind, type Traced } from "../evaluation/trace.ts";
import { withoutKeys } from "../moves.ts";
import { explicitDependencies, lifecycleOf } from "./lifecycle.ts";
import { repeatedKeysOf } from "./repeated-keys.ts";

/** The Google types that have a `deletion_policy`, which defaults to the provider block's. The IAM types have none. */
const HAS_DELETION_POLICY = /^google_(?!\w+_iam_(member|binding|policy|audit_config)$)/;

/**
 * Evaluates an instance of a supported type. The caller adds its provider version and what it inherits from module
 * calls.
 */
export function resourceOf(instance: ResourceInstance): Traced<Resource> {
  const { resource, traces, notes: ofProvider } = evaluateFields(instance, []);
  const reads: Use[] = [];
  const notes: Note[] = [];
  for (const { field, traced } of traces) {
    for (const { address, attribute } of readsBehind(traced)) reads.push({ field, address, attribute });
    for (const note of traced.notes) notes.push(note);
  }
  const uses = reads.concat(explicitDependencies(instance.block.configBlock, instance.instanceKey.context));
  const details = {
    uses: uses.length > 1 ? uniqueBy(uses, (use) => `${use.field} ${use.address} ${use.attribute}`) : uses,
    fieldSpans: fieldSpansOf(instance, Object.keys(resource.fields)),
  };
  return { value: Object.assign(resource, details, repeatedKeysOf(instance)), notes: notes.concat(ofProvider) };
}

/** Only what decides which slots the resource claims. Without `withDocuments`, each document is left empty. */
export function identityOf(instance: ResourceInstance, withDocuments: boolean): Resource {
  return evaluateFields(instance, withDocuments ? [] : (resourceSchema(instance.type).documents ?? [])).resource;
}

/** `notes` are those of its provider and lifecycle. */
function evaluateFields(instance: ResourceInstance, omitted: readonly string[]) {
  const { module } = instance.instanceKey.context;
  const { tracer } = module.run;
  const { type, address, block } = instance;
  const { accessFields, generatedField: generated, tagged, fieldTypes } = resourceSchema(type);
  const fields = new Map<string, Json>();
  /** Of the fields whose values have notes. */
  const traces: { field: string; traced: Traced<Json> }[] = [];
  const add = (field: string, compute: () => Json) => {
    const traced = tracer.collect(compute);
    if (traced.notes.length > 0) traces.push({ field, traced });
    if (traced.value !== null) fields.set(field, typed(field, traced.value, fieldTypes));
  };

  for (const name of accessFields ?? instance.body.names())
    add(name, () => (omitted.includes(name) ? {} : fieldOf(instance, name)));
  if (generated && !fields.get(generated)) add(generated, () => instance.text(generated));

  // A wrong default for a tag or a region does not make the access itself doubtful.
  const fromProvider = tracer.collect(() => {
    const tags = tagged ? withDefaults(instance.provider.defaultTags(), fields.get("tags")) : undefined;
    if (tags !== undefined) fields.set("tags", tags);
    const deletionPolicy = HAS_DELETION_POLICY.test(type)
      ? instance.given("deletion_policy") || instance.provider.field("deletion_policy")
      : undefined;
    if (deletionPolicy) fields.set("deletion_policy", deletionPolicy);
    const ignoredTags = tagged ? instance.provider.ignoredTags() : [];
    const lifecycle = { ...lifecycleOf(instance), ...(ignoredTags.length > 0 && { ignoredTags }) };
    const credentials = credentialsOf(instance);
    return { destination: destinationOf(instance), lifecycle, ...(credentials && { credentials }) };
  });

  const resource: Resource = {
    address,
    block: withoutKeys(block.address),
    dialect: "terraform",
    type,
    ...fromProvider.value,
    fields: Object.fromEntries(fields),
    uses: [],
    span: module.span(block.configBlock),
    fieldSpans: {},
  };
  return { resource, traces, notes: fromProvider.notes.filter(({ kind }) => kind === "unread") };
}

/** Nested blocks of unknown number make the whole field unknown. */
function fieldOf({ body, block }: ResourceInstance, name: string): Json {
  const value = body.field(name);
  const isOpen = !block.configBlock.arguments.has(name) && isList(value) && !value.every(isObject);
  return isOpen ? symbol(name, value) : value;
}

/** A field as the provider receives it: nulls dropped, `"true"` or `"1"` a boolean where one is due, and `5` text where text is. */
function typed(name: string, value: Json, types: TerraformSchema["fieldTypes"] = {}): Json {
  if (isList(value)) return value.filter((item) => item !== null).map((item) => typed(name, item, types));
  if (isObject(value)) {
    const inner = name === "tags" || types[name] === "map" ? {} : types;
    const members = Object.entries(value).filter(([, item]) => item !== null);
    return Object.fromEntries(members.map(([key, item]) => [key, typed(key, item, inner)]));
  }
  if (value === null || hasSymbol(value)) return value;
  if (types[name] === "bool") return toBool(value) === true;
  return types[name] === "number" ? Number(value) : String(value);
}

function withDefaults(defaults: Json, own: Json | undefined): Json | undefined {
  if (defaults === null || (isObject(defaults) && Object.keys(defaults).length === 0)) return own;
  const tags = own ?? {};
  return isObject(defaults) && isObject(tags)
    ? typed("tags", { ...defaults, ...tags })
    : symbol("tags", [defaults, tags]);
}

function destinationOf(instance: ResourceInstance): Destination {
  if (instance.type.startsWith("google_"))
    return {
      account: UNKNOWN_ACCOUNT,
      region: instance.place("region"),
      partition: "aws",
      googleProject: instance.place("googleProject"),
    };
  const region = instance.place("region");
  return {
    account: instance.place("account"),
    region,
    partition: partitionOf(region),
    googleProject: UNKNOWN_GOOGLE_PROJECT,
  };
}

/** Several nested blocks of one type span from the first to the last. */
function fieldSpansOf(
  { block: { configBlock }, instanceKey }: ResourceInstance,
  names: readonly string[],
): Record<string, Span> {
  const { module } = instanceKey.context;
  if (module.mount) return {};
  const spans: [string, Span][] = [];
  for (const name of names) {
    const blocks = configBlock.blocks.filter((block) => blockType(block) === name);
    const first = configBlock.arguments.get(name) ?? blocks[0];
    if (!first) continue;
    const { file, line } = module.span(first);
    spans.push([name, { file, line, endLine: (blocks.at(-1) ?? first).range.endLine }]);
  }
  return Object.fromEntries(spans);
}
