import { documentValue, isList, isObject, type Json } from "./json.ts";
import { isSymbol } from "./symbol.ts";

/** What is shown in place of a sensitive value. */
export const SENSITIVE = "(sensitive)";

/** A sensitive text, and what may be shown of it: `hush-reader` and `(sensitive)-reader`. */
export interface Secret {
  readonly text: string;
  readonly shown: string;
}

/** Condition keys ignore case. `Null` takes true or false, and a bare wildcard or an unknown gives no id away. */
export function isExternalId(operator: string, key: string, value: string): boolean {
  return (
    key.trim().toLowerCase() === "sts:externalid" && operator !== "Null" && !/^[*?]*$/.test(value) && !isSymbol(value)
  );
}

/** Replaces each external id in a document, under whichever operator it stands. */
export function mapExternalIds(document: Json, replace: (id: string) => Json): Json {
  const visit = (value: Json, operator: string, key: string): Json => {
    if (isList(value)) return value.map((item) => visit(item, operator, key));
    if (isObject(value))
      return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, visit(item, key, name)]));
    return value !== null && isExternalId(operator, key, String(value)) ? replace(String(value)) : value;
  };
  return visit(document, "", "");
}

export function externalIdsIn(document: Json): string[] {
  const ids: string[] = [];
  mapExternalIds(document, (id) => ids.push(id));
  return ids;
}

/** The text of a value without its external ids. In a document that does not parse, they could be anywhere. */
export function withoutExternalIds(text: string): string {
  const document = documentValue(text);
  if (typeof document === "string") return /sts:externalid/i.test(text) ? SENSITIVE : text;
  return externalIdsIn(document).length > 0 ? JSON.stringify(mapExternalIds(document, () => SENSITIVE)) : text;
}
