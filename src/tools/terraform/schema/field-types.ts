import { isList, isObject, type Json } from "../../../core/json.ts";
import { hasSymbol } from "../../../core/symbol.ts";

const BOOLEAN = /^(wildcard|catalog_resource|force_\w+|allow_\w+|bypass_\w+|uniform_bucket_level_access)$/;
const NUMBER = /^max_session_duration$/;
const MAP = /^(tags|parameters)$/;

/** A field as the provider receives it: nulls dropped, `"true"` a boolean where one is due, and `5` text where text is. */
export function typed(name: string, value: Json): Json {
  if (isList(value)) return value.filter((item) => item !== null).map((item) => typed(name, item));
  if (isObject(value)) {
    const members = Object.entries(value).filter(([, item]) => item !== null);
    return Object.fromEntries(members.map(([key, item]) => [key, typed(MAP.test(name) ? "" : key, item)]));
  }
  if (value === null || hasSymbol(value)) return value;
  if (BOOLEAN.test(name)) return String(value) === "true";
  return NUMBER.test(name) ? Number(value) : String(value);
}
