import { attempt } from "../../../hcl/errors.ts";
import { addressIn } from "./address.ts";
import { instanceKeysOf } from "./instance-key.ts";
import type { ModuleInstance } from "./module.ts";

/** The id that a resource is imported by, if it can be evaluated. */
export type Import = () => string | undefined;

/** The root's `import` blocks by the address they are aimed at. */
export function importsOf(root: ModuleInstance): () => ReadonlyMap<string, Import> {
  const { tracer } = root.run;
  let imports: Map<string, Import> | undefined;
  const gather = (found: Map<string, Import>) => {
    for (const configBlock of root.config.unnamed.filter(({ type }) => type === "import")) {
      for (const { context } of instanceKeysOf(configBlock, root.context("import"))) {
        const [to, id] = [addressIn(configBlock.arguments.get("to"), context), configBlock.arguments.get("id")];
        if (!to || !id) continue;
        found.set(to, () => {
          const value = attempt(() => context.evaluate(id));
          return typeof value === "string" ? value : undefined;
        });
      }
    }
  };
  return () => {
    if (!imports) {
      // Set first, since a `for_each` here may refer to a resource that asks whether it is imported.
      const found = new Map<string, Import>();
      imports = found;
      tracer.collect(() => gather(found));
    }
    return imports;
  };
}
