import { symbol, withLabels } from "../../src/core/symbol.ts";
import { evaluate } from "../../src/hcl/evaluate.ts";
import { toJson } from "../../src/hcl/json.ts";
import { Budget } from "../../src/hcl/limits.ts";
import { parseExpression } from "../../src/hcl/syntax/parse.ts";
import { lazy, object } from "../../src/hcl/value.ts";

export const SYMBOLS = { x: symbol("x"), y: symbol("y"), id: symbol("id", null, "generated") };

/** `files` maps paths to their text. */
export function scopeWith(names = {}, files = {}) {
  const known = new Map(Object.entries({ ...SYMBOLS, ...names }));
  return {
    resolve: (name) => known.get(name),
    budget: new Budget(),
    secrets: new Set<string>(),
    files: {
      read: (path) => (Object.hasOwn(files, path) ? Buffer.from(files[path]) : undefined),
      exists: (path) => Object.hasOwn(files, path),
      fingerprint: () => JSON.stringify(files),
      list: (directory) => {
        const prefix = directory === "." ? "" : `${directory}/`;
        return Object.keys(files).flatMap((path) => (path.startsWith(prefix) ? [path.slice(prefix.length)] : []));
      },
    },
  };
}

export function lazyObject(names, compute) {
  return object(names.map((name) => [name, lazy(() => compute(name))]));
}

export function valueFor(source, scope = scopeWith()) {
  return evaluate(parseExpression(source), scope);
}

export function run(source, scope = scopeWith()) {
  return toJson(valueFor(source, scope));
}

/** The result with its symbols spelled as `${label}`. */
export function shown(source, scope = scopeWith()) {
  return JSON.parse(withLabels(JSON.stringify(run(source, scope))));
}

export function errorFrom(action) {
  try {
    action();
  } catch (error) {
    return error;
  }
  throw new Error("It did not fail");
}
