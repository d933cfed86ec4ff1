/**
 * The workspaces of a root that keeps its settings by workspace. Terraform evaluates every local, so this root can be
 * applied in `dev` and `prod` and nowhere else:
 *
 *     locals {
 *       settings = { dev = { … }, prod = { … } }
 *       current  = local.settings[terraform.workspace]
 *     }
 */
import type { InferredEnvironment } from "../../../config/discover.ts";
import { staticPath } from "../../../hcl/references.ts";
import type { Expression } from "../../../hcl/syntax/tree.ts";
import { literalText } from "../config/block.ts";
import { backendOf } from "../config/module.ts";
import type { ModuleCache } from "../config/module-cache.ts";
import type { ModuleOutline } from "../config/outline.ts";

export async function listedWorkspaces(
  outline: ModuleOutline | undefined,
  moduleCache: ModuleCache,
): Promise<InferredEnvironment[]> {
  // A `cloud` block says which workspaces there are.
  if (!outline?.picksByWorkspace || backendOf(outline)?.type === "cloud") return [];
  const { locals } = await moduleCache.module(outline.snapshot, outline.folder).promise;
  const maps = [...locals.values()].flatMap(({ expression }) => {
    const [namespace, name, ...rest] = pickedFrom(expression) ?? [];
    const map = namespace === "local" && rest.length === 0 ? locals.get(String(name)) : undefined;
    if (map?.expression.kind !== "object") return [];
    const keys = map.expression.items.map(({ key }) => literalText(key));
    return keys.every((key) => key !== undefined) ? [{ keys, source: map.file }] : [];
  });
  const [first] = maps;
  return (first?.keys ?? [])
    .filter((name) => maps.every(({ keys }) => keys.includes(name)))
    .map((name) => ({ root: outline.folder, name, workspace: name, varFiles: [], source: first?.source }));
}

/** The path of the map in `MAP[terraform.workspace]…` or `lookup(MAP, terraform.workspace)`, which fail without that key. */
function pickedFrom(node: Expression): ReturnType<typeof staticPath> {
  const isWorkspace = (key: Expression | undefined) => key && staticPath(key)?.join(".") === "terraform.workspace";
  if (node.kind === "call") {
    const [map, key, fallback] = node.args;
    return node.name === "lookup" && map && isWorkspace(key) && !fallback ? staticPath(map) : undefined;
  }
  if (node.kind !== "traversal") return undefined;
  const at = node.steps.findIndex((step) => step.kind === "index" && isWorkspace(step.key));
  return at < 0 ? undefined : staticPath({ ...node, steps: node.steps.slice(0, at) });
}
