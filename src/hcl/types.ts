import { convert } from "./convert.ts";
import { HclError } from "./errors.ts";
import { evaluate } from "./evaluate.ts";
import type { Scope } from "./scope.ts";
import { asNative } from "./syntax/json.ts";
import type { Expression, ObjectItem } from "./syntax/tree.ts";
import type { Value } from "./value.ts";

export type Type =
  | { readonly kind: "any" | "string" | "number" | "bool" }
  | { readonly kind: "list" | "set" | "map"; readonly element: Type }
  | { readonly kind: "tuple"; readonly elements: readonly Type[] }
  | { readonly kind: "object"; readonly attributes: ReadonlyMap<string, AttributeType> };

export interface AttributeType {
  readonly type: Type;
  /** What an optional attribute takes when it is absent or null. A required one has none. */
  readonly fallback?: Value;
}

/** Reads a type constraint such as `map(object({ name = optional(string, "x") }))`. The scope is for the defaults. */
export function parseType(expression: Expression, scope: Scope): Type {
  const node = asNative(expression);
  if (node.kind === "variable") {
    const kind = node.name;
    if (kind === "any" || kind === "string" || kind === "number" || kind === "bool") return { kind };
    if (kind === "list" || kind === "map") return { kind, element: { kind: "any" } };
  }
  if (node.kind === "call" && node.args[0] && node.args.length === 1) {
    const [kind, inner] = [node.name, node.args[0]];
    if (kind === "list" || kind === "set" || kind === "map") return { kind, element: parseType(inner, scope) };
    if (kind === "tuple" && inner.kind === "tuple") {
      return { kind, elements: inner.items.map((item) => parseType(item, scope)) };
    }
    if (kind === "object" && inner.kind === "object") {
      return { kind, attributes: new Map(inner.items.map((item) => parseAttribute(item, scope))) };
    }
  }
  throw invalid("Expected a type, such as `string` or `list(string)`", node, scope);
}

function parseAttribute({ key, value }: ObjectItem, scope: Scope): [string, AttributeType] {
  if (key.kind !== "literal") throw invalid("Expected the name of an attribute", key, scope);
  const [inner, written] = value.kind === "call" && value.name === "optional" ? value.args : [];
  const type = parseType(inner ?? value, scope);
  if (!inner) return [String(key.value), { type }];
  return [String(key.value), { type, fallback: written ? convert(evaluate(written, scope), type) : null }];
}

function invalid(message: string, { range }: Expression, { file }: Scope): HclError {
  return Object.assign(new HclError(message, range), { file });
}
