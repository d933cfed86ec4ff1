import { getOrCompute } from "../../../core/collections.ts";
import { hasSymbol, symbol } from "../../../core/symbol.ts";
import { inlineName, named, nameOfSymbol } from "../../../core/symbol-names.ts";
import { HclError } from "../../../hcl/errors.ts";
import { toJson } from "../../../hcl/json.ts";
import { asBool } from "../../../hcl/primitives.ts";
import { derive, isUnknown } from "../../../hcl/unknown.ts";
import {
  attributeOf,
  describe,
  isMapping,
  isSequence,
  type Member,
  namesOf,
  object,
  tuple,
  type Value,
} from "../../../hcl/value.ts";
import { blockIn, type ConfigBlock } from "../config/block.ts";
import { type Context, openObject } from "./context.ts";

/** One instance of a block. */
export interface InstanceKey {
  readonly key?: string | number;
  /** What its address ends in: nothing, `[0]`, `["a"]`, or `[*]` for one that stands for any number. */
  readonly suffix: string;
  readonly context: Context;
  /** The symbol that decides how many there really are. */
  readonly multiplicity?: string;
}

export interface Element {
  readonly key: Value;
  readonly value: Member;
  readonly multiplicity?: string;
}

/**
 * When instance keys are unknown, `collectionOf` gives a placeholder object. This maps it to the elements that it
 * represents.
 */
const elementsBehind = new WeakMap<object, readonly Element[]>();

export function keySuffix(key: string | number): string {
  return `[${JSON.stringify(key)}]`;
}

/** The instances that `count`, `for_each` or OpenTofu's `enabled` ask for. One that cannot be evaluated is unknown. */
export function instanceKeysOf(configBlock: ConfigBlock, context: Context): InstanceKey[] {
  const { run } = context.module;
  const [count, forEach] = [configBlock.arguments.get("count"), configBlock.arguments.get("for_each")];
  const enabled = blockIn(configBlock, "lifecycle")?.arguments.get("enabled");
  if (forEach) {
    const { value, notes } = run.tracer.collect(() =>
      context.orSymbol("for_each", forEach, (value) => instancesOf(run.tracer.traced(value))),
    );
    run.tracer.note(...notes);
    const elements = typeof value === "string" ? [anyElement(value)] : value;
    run.count("instances of blocks", elements.length);
    return elements.map((element) => {
      const each = iterator(element, () => run.tracer.note(...notes));
      const [key, { multiplicity }] = [String(element.key), element];
      const suffix = multiplicity && key === anyElement(multiplicity).key ? "[*]" : keySuffix(key);
      if (suffix !== "[*]") run.keyedSteps.add(`${configBlock.labels.at(-1)}${suffix}`);
      return { key, suffix, context: context.with("each", each), multiplicity };
    });
  }
  if (count) {
    const amount = context.orSymbol("count", count, amountOf);
    const numbered = (index: Value) => context.with("count", object([["index", index]]));
    if (typeof amount === "string")
      return [{ suffix: "[*]", context: numbered(symbol("count.index")), multiplicity: amount }];
    run.count("instances of blocks", amount);
    return Array.from({ length: amount }, (_, key) => ({ key, suffix: keySuffix(key), context: numbered(key) }));
  }
  run.count("instances of blocks", 1);
  const exists = enabled ? context.orSymbol("enabled", enabled, toJson) : true;
  if (typeof exists === "string" && hasSymbol(exists)) return [{ suffix: "", context, multiplicity: exists }];
  return asBool(exists) === false ? [] : [{ suffix: "", context }];
}

/** A hypothetical instance of a block that has none, evaluated to tell whether its code has changed. */
export function imagined(context: Context): InstanceKey {
  const each = iterator(anyElement(symbol("each")));
  return {
    suffix: "[*]",
    context: context.with("each", each).with("count", object([["index", symbol("count.index")]])),
  };
}

/** A fingerprint of the code that decides how many instances a block has. */
export function instanceCountFingerprint(configBlock: ConfigBlock, context: Context): string {
  const argument =
    configBlock.arguments.get("count") ??
    configBlock.arguments.get("for_each") ??
    blockIn(configBlock, "lifecycle")?.arguments.get("enabled");
  return argument ? context.module.run.tracer.collect(() => context.written(argument)).value : "";
}

export function iterator({ key, value }: Element, onUse = () => {}): Value {
  const used = (member: Member) => () => {
    onUse();
    return typeof member === "function" ? member() : member;
  };
  return object([
    ["key", used(key)],
    ["value", used(value)],
  ]);
}

export function anyElement(collection: string): Element {
  const whole = inlineName(nameOfSymbol(collection));
  const each = (part: string) => named(symbol(`each.${part}`, collection), { noun: `each ${part} of`, name: whole });
  return { key: each("key"), value: each("value"), multiplicity: collection };
}

/** What a `dynamic` block goes over: any collection. */
export function elementsOf(collection: Value): readonly Element[] {
  const behind = isMapping(collection) && elementsBehind.get(collection);
  if (behind) return behind;
  if (isSequence(collection)) {
    const whole = collection.partial ? derive("for_each", [collection]) : undefined;
    return collection.items.map((value, index) => ({
      key: collection.kind === "set" ? value : whole ? symbol("each.key", [whole, index]) : index,
      value,
      multiplicity: whole && hasSymbol(toJson(value)) ? whole : undefined,
    }));
  }
  if (isMapping(collection)) {
    const certain = namesOf(collection).map((key) => ({ key, value: () => attributeOf(collection, key) ?? null }));
    return collection.open ? [...certain, anyElement(collection.open.others ?? collection.open.whole)] : certain;
  }
  if (isUnknown(collection)) return [anyElement(String(collection))];
  throw new HclError(`A collection is needed here, not ${describe(collection)}`);
}

function instancesOf(collection: Value): readonly Element[] {
  if (!isSequence(collection)) return elementsOf(collection);
  const isSet = collection.kind === "set" || collection.partial || collection.items.length === 0;
  if (!isSet || collection.items.some((item) => typeof item !== "string"))
    throw new HclError("A map or a set of strings is needed here");
  return elementsOf({ ...collection, kind: "set" });
}

function amountOf(value: Value): number | string {
  if (typeof value === "string" && hasSymbol(value)) return value;
  const amount = typeof value === "string" && value !== "" ? Number(value) : value;
  if (typeof amount === "number" && Number.isInteger(amount) && amount >= 0) return amount;
  throw new HclError("A whole number, zero or more, is needed here");
}

/** What a reference to the whole block gives: one instance, a tuple of them, or an object of them by key. */
export function collectionOf(
  configBlock: ConfigBlock,
  instances: readonly { instanceKey: InstanceKey; value: Value }[],
): Value {
  const unknown = instances.find(({ instanceKey }) => instanceKey.multiplicity);
  if (configBlock.arguments.has("count"))
    return tuple(
      instances.map(({ value }) => value),
      unknown !== undefined,
    );
  if (!configBlock.arguments.has("for_each")) return instances[0]?.value ?? null;
  const byKey = new Map(instances.map(({ instanceKey, value }) => [String(instanceKey.key), value]));
  if (!unknown) return object(byKey);
  const whole = () => derive("instances", [unknown.instanceKey.multiplicity ?? null, unknown.value]);
  // Under any other key is an instance that is not the one evaluated, so only symbols can be given for it.
  const collection = openObject(whole, (key) => getOrCompute(byKey, key, () => derive("index", [whole(), key])));
  const elements = instances.map(({ instanceKey: { key = "", multiplicity }, value }) => ({
    key,
    value,
    multiplicity,
  }));
  elementsBehind.set(collection, elements);
  return collection;
}
