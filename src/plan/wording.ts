import type { Resource } from "../core/resource.ts";
import { code, listOf } from "../core/text.ts";
import type { ResourceChange } from "./diff/resource-change.ts";

/** A resource as its author knows it: a Terraform address, or a Kubernetes kind and name. */
export function resourceName({ dialect, address }: Resource): string {
  return code(dialect === "terraform" ? address : address.slice(address.indexOf("/") + 1));
}

export function nameOf(change: ResourceChange): string {
  return resourceName(change.latest.resource);
}

/** Two names that differ, even for one address in two roots or one kind and name in two API groups. */
export function namesApart(a: ResourceChange, b: ResourceChange): [string, string] {
  if (a === b || nameOf(a) !== nameOf(b)) return [nameOf(a), nameOf(b)];
  const inFull = ({ latest: { resource, project } }: ResourceChange) =>
    project.tool === "terraform" ? `${code(resource.address)} in ${code(project.root)}` : code(resource.address);
  return [inFull(a), inFull(b)];
}

export function applierName({ managed, latest }: ResourceChange): string {
  if (managed) return "Latchkey";
  return latest.project.tool === "terraform" ? "Terraform" : "Crossplane";
}

/** When the tool next repairs what is missing. */
export function nextRunOf(change: ResourceChange): string {
  return applierName(change) === "Crossplane" ? "its next reconcile" : "the next apply";
}

export function fieldList(fields: readonly string[]): string {
  return listOf(fields.map((field) => code(field === "externalName" ? "crossplane.io/external-name" : field)));
}
