import { memoize, unique } from "../../../core/collections.ts";
import type { Resource } from "../../../core/resource.ts";
import { references, repeatedKeys } from "../../../hcl/references.ts";
import type { Argument } from "../config/block.ts";
import type { ResourceInstance } from "../evaluation/resource.ts";

type Locals = ReadonlyMap<string, Argument>;

/** A block's instances share its arguments. So does each commit with the same file, whose locals may differ. */
const finderFor = memoize((locals: Locals) => memoize((argument: Argument) => keysBehind(argument, locals)));

/** A long chain of locals is followed with a list, since it could overflow the stack. */
function keysBehind(argument: Argument, locals: Locals): readonly string[] {
  const reached = new Set([argument]);
  for (const { expression } of reached) {
    for (const { path } of references(expression)) {
      // A local of which only a part is used may repeat a key elsewhere.
      const local = path.length === 2 && path[0] === "local" ? locals.get(String(path[1])) : undefined;
      if (local) reached.add(local);
    }
  }
  return unique([...reached].flatMap(({ expression }) => repeatedKeys(expression)));
}

/** The keys that a policy's expression, or a local behind it, writes twice in one object. */
export function repeatedKeysOf({ block, instanceKey }: ResourceInstance): Pick<Resource, "repeatedKeys"> {
  const keysIn = finderFor(instanceKey.context.module.config.locals);
  const fields: [string, readonly string[]][] = [];
  block.configBlock.arguments.forEach((argument, name) => {
    const keys = name.endsWith("policy") ? keysIn(argument) : [];
    if (keys.length > 0) fields.push([name, keys]);
  });
  return fields.length > 0 ? { repeatedKeys: Object.fromEntries(fields) } : {};
}
