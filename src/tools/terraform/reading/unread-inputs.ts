import { groupBy, unique } from "../../../core/collections.ts";
import type { Position } from "../../../core/finding.ts";
import { documentValue, hashOf, isList, isObject, type Json, sameJson } from "../../../core/json.ts";
import { code, listOf } from "../../../core/text.ts";
import { canonicalPolicy } from "../../../policy/document.ts";
import { resourceSchema } from "../../../services/resource-types.ts";
import { notWritten, type UnreadInput } from "../../project.ts";
import { type ConfigBlock, shapeOf } from "../config/block.ts";
import type { ModuleCall, Unreachable } from "../evaluation/call.ts";
import type { InstanceKey } from "../evaluation/instance-key.ts";
import type { ModuleInstance } from "../evaluation/module.ts";
import type { ResourceInstance } from "../evaluation/resource.ts";
import { untrustedDefaults } from "../evaluation/variables.ts";
import { withoutKeys } from "../moves.ts";
import { isSupportedBlock, unsupportedFields } from "../schema/access-types.ts";
import { outsideEdits } from "./outside-edits.ts";
import { unreadFiles } from "./unread-files.ts";

const COSMETIC = ["tags", "labels", "description", "title"];

export function unsupportedInput(instance: ResourceInstance): UnreadInput | undefined {
  const fields = unsupportedFields(instance.block.configBlock);
  if (!fields) return undefined;
  const values = instance.body.json(
    fields === "all" ? instance.body.names().filter((name) => !COSMETIC.includes(name)) : fields,
  );
  if (fields !== "all" && Object.keys(values).length === 0) return undefined;
  if (resourceSchema(instance.type).grantsNothing?.(values) || sameJson(values, { acl: "private" })) return undefined;
  const what = fields === "all" ? code(instance.type) : `${listOf(fields.map(code))} of ${code(instance.type)}`;
  return {
    ...unreadInputAt(instance, "unsupported"),
    fingerprint: hashOf([canonical(values), instance.places(), instance.instanceKey.multiplicity]),
    content: [{ resource: instance.type }, values],
    ...outsideEdits(instance),
    cause: "unsupported",
    reason: `${what} holds access and is not simulated. Review ${code(withoutKeys(instance.address))} by hand`,
  };
}

/** These exist only in Terraform's state. */
const STATE_ONLY = /^(random|time)_/;
const STATE_ONLY_FIELDS = ["force_destroy", "deletion_policy", "deletion_window_in_days"];

/**
 * Whether a block declares something besides access, which `manage` mode would not write. Unsupported access is
 * reported separately.
 */
export function mayBeUnwritten(configBlock: ConfigBlock): boolean {
  const [type = ""] = configBlock.labels;
  if (configBlock.type !== "resource" || STATE_ONLY.test(type) || unsupportedFields(configBlock) === "all")
    return false;
  return !isSupportedBlock(configBlock) || resourceSchema(type).accessFields !== undefined;
}

export function unwrittenInput(instance: ResourceInstance): UnreadInput | undefined {
  const { type, body, address, instanceKey } = instance;
  const { plannedFields, accessFields } = resourceSchema(type);
  const planned = plannedFields ?? accessFields;
  const fields = body.names().filter((name) => !planned?.includes(name) && !STATE_ONLY_FIELDS.includes(name));
  if (planned && fields.length === 0) return undefined;
  const block = code(withoutKeys(address));
  return {
    ...unreadInputAt(instance, "unwritten"),
    fingerprint: hashOf([canonical(body.json(fields)), instanceKey.multiplicity]),
    cause: "unsupported",
    reason: notWritten(planned ? `${listOf(fields.map(code), 3)} of ${block}` : block),
  };
}

/**
 * Reports a block that has no instances only because variable defaults were assumed. `instance` is a hypothetical one,
 * and `countedBy` is its `instanceCountFingerprint`.
 */
export function unreadDormantBlock(instance: ResourceInstance, countedBy: string): UnreadInput {
  const { module } = instance.instanceKey.context;
  const { tracer } = module.run;
  const inline = unsupportedFields(instance.block.configBlock);
  const only = [...(resourceSchema(instance.type).accessFields ?? []), ...(inline === "all" ? [] : (inline ?? []))];
  const values = tracer.collect(() => instance.body.json(only.length > 0 ? only : undefined)).value;
  return {
    ...unreadInputAt(instance, "dormant"),
    fingerprint: hashOf([countedBy, canonical(values)]),
    content: [{ resource: instance.type }, values],
    cause: "unknown",
    reason: `${code(withoutKeys(instance.address))} has no instances ${untrustedDefaults(module)}`,
  };
}

export function unreadModule(
  parent: ModuleInstance,
  call: ModuleCall,
  instanceKey: InstanceKey,
  { fault, found }: Unreachable,
): UnreadInput {
  const files = found && unreadFiles(parent.run, found.snapshot, found.folder);
  const written = (name: string) => {
    const argument = call.configBlock.arguments.get(name);
    return argument ? shapeOf(argument.expression) : null;
  };
  const source = (["source", "version"] as const).map((name) => call.text(name) ?? written(name));
  return {
    ...fault,
    id: `module ${withoutKeys(parent.run.stableAddress(call.address))}`,
    fingerprint: hashOf([
      source,
      written("providers"),
      canonical(call.inputs(instanceKey)),
      instanceKey.multiplicity,
      files,
    ]),
    values: call.inputs(instanceKey),
    cause: "unreadable",
    hides: { addresses: [call.address] },
  };
}

export function unreadKeyedRemoval(position: Position, from: string): UnreadInput {
  return {
    ...position,
    id: `removed ${withoutKeys(from)}`,
    fingerprint: hashOf(from),
    cause: "unreadable",
    reason: `Terraform refuses a ${code("removed")} block for one instance, such as ${code(from)}. Move the instance to an address of its own with a ${code("moved")} block, and remove that`,
  };
}

/** Merges the unread inputs of a block's instances into one, whatever their order. */
export function mergeUnreadInputs(unreadInputs: Iterable<UnreadInput>): UnreadInput[] {
  return [...groupBy(unreadInputs, ({ id }) => id).values()].map((same) => {
    const addresses = unique(same.flatMap(({ hides }) => (hides === "all" ? [] : (hides?.addresses ?? []))));
    const merged = (key: "fingerprint" | "surroundings" | "onlyEdits") =>
      hashOf(unique(same.map((unreadInput) => unreadInput[key])).sort());
    const { assumption } = same[0];
    const values = same.flatMap(({ values }) => (values === undefined ? [] : [values]));
    const contents = same.flatMap(({ content }) => (content === undefined ? [] : [content]));
    return {
      ...same[0],
      fingerprint: merged("fingerprint"),
      ...(same.some(({ surroundings }) => surroundings) && { surroundings: merged("surroundings") }),
      ...(same[0].onlyEdits && { onlyEdits: merged("onlyEdits") }),
      ...(assumption?.whenEdited && {
        assumption: {
          ...assumption,
          whenEdited: hashOf(unique(same.map((each) => each.assumption?.whenEdited)).sort()),
        },
      }),
      ...(values.length > 0 && { values: values.includes(null) ? null : values }),
      ...(contents.length > 0 && { content: contents }),
      ...(addresses.length > 0 && { hides: { addresses } }),
    };
  });
}

export function unreadInputAt(
  { address, block, instanceKey }: ResourceInstance,
  kind: string,
): Pick<UnreadInput, "id" | "file" | "line"> {
  const { module } = instanceKey.context;
  return { ...module.position(block.configBlock), id: unreadInputId(module, address, kind) };
}

export function unreadInputId({ run }: ModuleInstance, address: string, kind: string): string {
  return `${kind} ${withoutKeys(run.stableAddress(address))}`;
}

/** Puts policies in canonical form, so that one that is only reformatted does not show as changed. */
function canonical(value: Json): Json {
  if (isList(value)) return value.map(canonical);
  if (isObject(value)) return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, canonical(item)]));
  const document = typeof value === "string" && value.trimStart().startsWith("{") ? documentValue(value) : value;
  return isObject(document) && "Statement" in document ? canonicalPolicy(document) : document;
}
