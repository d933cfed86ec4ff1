import { unique } from "../../../core/collections.ts";
import type { Resource } from "../../../core/resource.ts";
import { references, repeatedKeys } from "../../../hcl/references.ts";
import type { Argument } from "../config/block.ts";
import type { ResourceInstance } from "../evaluation/resource.ts";

/** A block's instances share its arguments, and blocks share locals. */
const found = new WeakMap<Argument, readonly string[]>();

/** A long chain of locals is followed with a list, since it could overflow the stack. */
function keysBehind(argument: Argument, locals: ReadonlyMap<string, Argument>): readonly string[] {
  const known = found.get(argument);
  if (known) return known;
  const reached = new Set([argument]);
  for (const { expression } of reached) {
    for (const { path } of references(expression)) {
      // A local of which only a part is used may repeat a key elsewhere.
      const local = path.length === 2 && path[0] === "local" ? locals.get(String(path[1])) : undefined;
      if (local) reached.add(local);
    }
  }
  const keys = unique([...reached].flatMap(({ expression }) => repeatedKeys(expression)));
  found.set(argument, keys);
  return keys;
}

/** The keys that a policy's expression, or a local behind it, writes twice in one object. */
export function repeatedKeysOf({ block, instanceKey }: ResourceInstance): Pick<Resource, "repeatedKeys"> {
  const { locals } = instanceKey.context.module.config;
  const fields: [string, readonly string[]][] = [];
  block.configBlock.arguments.forEach((argument, name) => {
    const keys = name.endsWith("policy") ? keysBehind(argument, locals) : [];
    if (keys.length > 0) fields.push([name, keys]);
  });
  return fields.length > 0 ? { repeatedKeys: Object.fromEntries(fields) } : {};
}
