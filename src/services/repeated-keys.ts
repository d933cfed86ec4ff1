import { unique } from "../core/collections.ts";
import type { Cause } from "../core/rule.ts";

/** The keys that the document in the cause's field has twice in one object, in its expression or in its JSON text. */
export function repeatedKeysIn({ resource: { fields, repeatedKeys }, field = "" }: Cause): string[] {
  const text = fields[field];
  return unique([...(repeatedKeys?.[field] ?? []), ...(typeof text === "string" ? repeatedInJson(text) : [])]);
}

function repeatedInJson(text: string): string[] {
  const objects: Set<string>[] = [];
  const repeated: string[] = [];
  for (const [token, key = "", colon] of text.matchAll(/"([^"\\]*(?:\\.[^"\\]*)*)"?(\s*:)?|[{}]/gs)) {
    if (token === "{") objects.push(new Set());
    else if (token === "}") objects.pop();
    else if (colon && objects.at(-1)?.has(key)) repeated.push(key);
    else if (colon) objects.at(-1)?.add(key);
  }
  return repeated;
}
