import { groupBy, unique } from "../../../access/collections.ts";
import { hashOf, isList, isObject, type Json } from "../../../access/json.ts";
import { canonicalPolicy, documentValue } from "../../../access/policy.ts";
import { code, listOf } from "../../../access/text.ts";
import type { Gap } from "../../reading.ts";
import { shapeOf } from "../config/section.ts";
import type { ModuleCall, Unreachable } from "../evaluation/call.ts";
import type { ModuleInstance } from "../evaluation/module.ts";
import type { Repetition } from "../evaluation/repetition.ts";
import type { ResourceInstance } from "../evaluation/resource.ts";
import { UNTRUSTED_DEFAULTS } from "../evaluation/variables.ts";
import { withoutKeys } from "../moves.ts";
import { ACCESS_FIELDS, unsupportedFields } from "../schema/access-types.ts";
import { unreadFiles } from "./unread-files.ts";

const COSMETIC = ["tags", "labels", "description", "title"];

export function unsupportedGap(instance: ResourceInstance): Gap | undefined {
  const fields = unsupportedFields(instance.block.section);
  if (!fields) return undefined;
  const values = instance.body.json(
    fields === "all" ? instance.body.names().filter((name) => !COSMETIC.includes(name)) : fields,
  );
  if (fields !== "all" && Object.keys(values).length === 0) return undefined;
  const what = fields === "all" ? code(instance.type) : `${listOf(fields.map(code))} of ${code(instance.type)}`;
  return {
    ...gapAt(instance, "unsupported"),
    fingerprint: hashOf([canonical(values), instance.places(), instance.repetition.multiplicity]),
    cause: "unsupported",
    reason: `${what} holds access and is not rehearsed. Review ${code(withoutKeys(instance.address))} by hand`,
  };
}

/** For the imagined instance of a block that has none only because defaults were assumed. See `repetitionCode`. */
export function dormantGap(instance: ResourceInstance, countedBy: string): Gap {
  const { tracer } = instance.repetition.context.module.run;
  const inline = unsupportedFields(instance.block.section);
  const only = [...(ACCESS_FIELDS.get(instance.type) ?? []), ...(inline === "all" ? [] : (inline ?? []))];
  return {
    ...gapAt(instance, "dormant"),
    fingerprint: hashOf([
      countedBy,
      canonical(tracer.collect(() => instance.body.json(only.length > 0 ? only : undefined)).value),
    ]),
    cause: "unknown",
    reason: `${code(withoutKeys(instance.address))} has no instances ${UNTRUSTED_DEFAULTS}`,
  };
}

export function moduleGap(
  parent: ModuleInstance,
  call: ModuleCall,
  repetition: Repetition,
  { fault, found }: Unreachable,
): Gap {
  const files = found && unreadFiles(parent.run, found.snapshot, found.folder);
  const written = (name: string) => {
    const argument = call.section.arguments.get(name);
    return argument ? shapeOf(argument.expression) : null;
  };
  const source = (["source", "version"] as const).map((name) => call.text(name) ?? written(name));
  return {
    ...fault,
    id: `module ${withoutKeys(parent.run.stableAddress(call.address))}`,
    fingerprint: hashOf([
      source,
      written("providers"),
      canonical(call.inputs(repetition)),
      repetition.multiplicity,
      files,
    ]),
    cause: "unreadable",
    hides: { addresses: [call.address] },
  };
}

/** One gap for all instances of a block, whatever their order. */
export function mergeGaps(gaps: Iterable<Gap>): Gap[] {
  return [...groupBy(gaps, ({ id }) => id).values()].map((same) => {
    const addresses = unique(same.flatMap(({ hides }) => (hides === "all" ? [] : (hides?.addresses ?? []))));
    const fingerprint = hashOf(unique(same.map((gap) => gap.fingerprint)).sort());
    return { ...same[0], fingerprint, ...(addresses.length > 0 && { hides: { addresses } }) };
  });
}

function gapAt({ address, block, repetition }: ResourceInstance, kind: string): Pick<Gap, "id" | "file" | "line"> {
  const { module } = repetition.context;
  return { ...module.position(block.section), id: `${kind} ${withoutKeys(module.run.stableAddress(address))}` };
}

/** So that a policy that is only respelled does not show as changed. */
function canonical(value: Json): Json {
  if (isList(value)) return value.map(canonical);
  if (isObject(value)) return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, canonical(item)]));
  const document = typeof value === "string" && value.trimStart().startsWith("{") ? documentValue(value) : value;
  return isObject(document) && "Statement" in document ? canonicalPolicy(document) : document;
}
