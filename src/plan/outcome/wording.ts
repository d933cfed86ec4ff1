import { code, listOf } from "../../access/text.ts";
import type { Resource } from "../../manifests/resource.ts";
import type { Agent } from "../rehearsal/agent.ts";

/** A resource as its author knows it: a Terraform address, or a Kubernetes kind and name. */
export function resourceName({ dialect, address }: Resource): string {
  return code(dialect === "terraform" ? address : address.slice(address.indexOf("/") + 1));
}

export function nameOf(agent: Agent): string {
  return resourceName(agent.party.resource);
}

/** Two names that differ, even for one address in two roots or one kind and name in two API groups. */
export function namesApart(a: Agent, b: Agent): [string, string] {
  if (a === b || nameOf(a) !== nameOf(b)) return [nameOf(a), nameOf(b)];
  const inFull = ({ party: { resource, project } }: Agent) =>
    project.tool === "terraform" ? `${code(resource.address)} in ${code(project.root)}` : code(resource.address);
  return [inFull(a), inFull(b)];
}

export function toolOf({ managed, party }: Agent): string {
  if (managed) return "Latchkey";
  return party.project.tool === "terraform" ? "Terraform" : "Crossplane";
}

/** When the tool next repairs what is missing. */
export function nextRunOf(agent: Agent): string {
  return toolOf(agent) === "Crossplane" ? "its next reconcile" : "the next apply";
}

export function fieldList(fields: readonly string[]): string {
  return listOf(fields.map((field) => code(field === "externalName" ? "crossplane.io/external-name" : field)));
}
