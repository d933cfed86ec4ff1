/**
 * What each declaration depends on, as Terraform sees it: from the text alone, whichever branch is taken and whichever
 * instance is picked. The nodes are addresses without instance keys:
 *
 *     module.a.aws_iam_role.r   module.a.local.x   module.a.var.x   module.a.output.x
 *     module.a (expand)         its `count`, `for_each` and `depends_on`, for which all that is in it waits
 *     module.a                  the whole module, which waits for all that is in it
 */
import { memoize, unique, uniqueBy } from "../../../core/collections.ts";
import { type Graph, reachableFrom } from "../../../core/graph.ts";
import type { Resource } from "../../../core/resource.ts";
import { type Path, references } from "../../../hcl/references.ts";
import { type Argument, blockIn, type ConfigBlock } from "../config/block.ts";
import type { ModuleConfig } from "../config/module.ts";
import type { ModuleInstance } from "../evaluation/module.ts";
import { withoutKeys } from "../moves.ts";
import { flag } from "./lifecycle.ts";

/** These name providers and attributes, in the syntax of a reference. */
const NOT_REFERENCES = ["provider", "providers", "ignore_changes"];
/** In these a block may name itself. */
const MAY_NAME_ITSELF = ["depends_on", "lifecycle", "provisioner", "connection"];

const prefixOf = ({ caller }: ModuleInstance) => (caller ? `${withoutKeys(caller.address)}.` : "");

export function dependenciesOf(modules: readonly ModuleInstance[]): Graph {
  const graph = new Map<string, string[]>();
  for (const module of uniqueBy(modules, prefixOf)) {
    const { config, caller } = module;
    const prefix = prefixOf(module);
    const call = prefix.slice(0, -1);
    const members: string[] = [];
    const declare = (name: string, needs: readonly string[]) => {
      members.push(prefix + name);
      graph.set(prefix + name, unique(caller ? [...needs, `${call} (expand)`] : needs));
    };
    for (const [name, local] of config.locals) declare(`local.${name}`, namedBy([local], module));
    for (const [name, output] of config.outputs) declare(`output.${name}`, namedBy(argumentsIn(output), module));
    for (const [name, block] of config.resources) {
      const named = nodesAt(pathsIn(block), module);
      const others = named.filter((node) => node !== prefix + name);
      const isSelfReferential =
        others.length < named.length && namedBy(argumentsIn(block, MAY_NAME_ITSELF), module).includes(prefix + name);
      declare(name, isSelfReferential ? [...others, prefix + name] : others);
    }
    for (const [name, block] of config.calls) {
      const meta = ["count", "for_each", "depends_on"].flatMap((key) => block.arguments.get(key) ?? []);
      declare(`module.${name} (expand)`, namedBy(meta, module));
      // A module that is read has this replaced by its members.
      declare(`module.${name}`, [`${prefix}module.${name} (expand)`]);
    }
    if (!caller) continue;
    for (const name of config.variables.keys()) {
      const given = caller.configBlock.arguments.get(name);
      declare(`var.${name}`, namedBy(given ? [given] : [], caller.context.module));
    }
    graph.set(call, [`${call} (expand)`, ...members]);
  }
  return graph;
}

function argumentsIn(block: ConfigBlock, except: readonly string[] = []): Argument[] {
  return [
    ...[...block.arguments].flatMap(([name, argument]) =>
      NOT_REFERENCES.includes(name) || except.includes(name) ? [] : argument,
    ),
    ...block.blocks.flatMap((inner) => (except.includes(inner.type) ? [] : argumentsIn(inner))),
  ];
}

const pathsOf = (written: readonly Argument[]) =>
  written.flatMap(({ expression }) => references(expression)).map(({ path }) => path);

const pathsIn = memoize((block: ConfigBlock) => pathsOf(argumentsIn(block)));

function namedBy(written: readonly Argument[], module: ModuleInstance): string[] {
  return nodesAt(pathsOf(written), module);
}

function nodesAt(paths: readonly Path[], module: ModuleInstance): string[] {
  return paths
    .map((path) => nodeAt(path, module.config))
    .filter((node) => node !== undefined)
    .map((node) => prefixOf(module) + node);
}

function nodeAt(path: Path, config: ModuleConfig): string | undefined {
  const [root, name, ...rest] = path[0] === "resource" ? path.slice(1) : path;
  if (root === "var" || root === "local") return `${root}.${name}`;
  if (root !== "module") {
    const address = root === "data" || root === "ephemeral" ? `${root}.${name}.${rest[0]}` : `${root}.${name}`;
    return config.resources.has(address) ? address : undefined;
  }
  const given = config.calls.get(String(name))?.arguments;
  const output = rest[given?.has("count") || given?.has("for_each") ? 1 : 0];
  return output === undefined ? `module.${name}` : `module.${name}.output.${output}`;
}

/** Terraform turns `create_before_destroy` on for all that a block with it depends on, whatever that block's type. */
export function withInheritedOrder(
  resources: readonly Resource[],
  modules: readonly ModuleInstance[],
  dependencies: Graph,
): readonly Resource[] {
  const asking = uniqueBy(modules, prefixOf).flatMap((module) =>
    [...module.config.resources]
      .filter(([name, block]) => {
        const lifecycle = blockIn(block, "lifecycle");
        return lifecycle && flag(lifecycle, "create_before_destroy", module.context(name));
      })
      .map(([name]) => prefixOf(module) + name),
  );
  const inheriting = reachableFrom(dependencies, asking);
  return resources.map((resource) =>
    inheriting.has(resource.block)
      ? { ...resource, lifecycle: { ...resource.lifecycle, createBeforeDestroy: true } }
      : resource,
  );
}
