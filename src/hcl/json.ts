import { isList, isObject, type Json } from "../core/json.ts";
import { checkLimit } from "./limits.ts";
import { entriesOf, isSequence, object, tuple, type Value } from "./value.ts";
import { measure } from "./value-stats.ts";

/** Computes every member, so it throws what they throw. An open object becomes its symbol. */
export function toJson(value: Value): Json {
  if (typeof value !== "object" || value === null) return value;
  measure(value);
  if (isSequence(value)) return value.items.map(toJson);
  return value.open?.whole ?? Object.fromEntries(entriesOf(value).map(([name, item]) => [name, toJson(item)]));
}

/** Arrays become tuples and objects become objects, as with `jsondecode`. */
export function fromJson(json: Json): Value {
  let elements = 0;
  const build = (part: Json, level: number): Value => {
    checkLimit("valueSize", ++elements);
    checkLimit("nesting", level);
    if (isList(part)) return tuple(part.map((item) => build(item, level + 1)));
    return isObject(part) ? object(Object.entries(part).map(([name, item]) => [name, build(item, level + 1)])) : part;
  };
  return build(json, 0);
}
