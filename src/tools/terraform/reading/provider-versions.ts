import type { Body, Expression } from "../../../hcl/syntax/tree.ts";
import { blockIn, literalText } from "../config/block.ts";
import type { ModuleConfig } from "../config/module.ts";
import { highestAllowed } from "../versions.ts";

/** By provider name: the locked version, or else the highest that the constraints of all modules together allow. */
export function providerVersions(modules: Iterable<ModuleConfig>, lockFile: Body | undefined): Map<string, string> {
  const constraints = new Map<string, string>();
  const constrain = (name: string, constraint: string | undefined) =>
    constraints.set(name, `${constraints.get(name) ?? ""},${constraint ?? ""}`);
  for (const { unnamed, providers } of modules) {
    for (const [name, { expression }] of unnamed.flatMap((configBlock) => [
      ...(blockIn(configBlock, "required_providers")?.arguments ?? []),
    ]))
      constrain(name, literalText(expression) ?? member(expression, "version"));
    for (const {
      labels: [name = ""],
      arguments: given,
    } of providers.values())
      constrain(name, literalText(given.get("version")?.expression));
  }

  const versions = new Map<string, string>();
  for (const [name, constraint] of constraints) {
    const highest = highestAllowed(constraint);
    if (highest) versions.set(name, highest);
  }
  for (const {
    labels: [source = ""],
    body,
  } of lockFile?.blocks ?? []) {
    const locked = literalText(body.attributes.find(({ name }) => name === "version")?.expression);
    const [, name] = /\/(?:hashicorp|opentofu)\/([^/]+)$/.exec(source) ?? [];
    if (name && locked) versions.set(name, locked);
  }
  return versions;
}

function member(expression: Expression, name: string): string | undefined {
  if (expression.kind !== "object") return undefined;
  return literalText(expression.items.find(({ key }) => literalText(key) === name)?.value);
}
