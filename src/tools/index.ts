import type { Resource } from "../core/resource.ts";
import type { Snapshot } from "../source/snapshot.ts";
import { crossplane } from "./crossplane/index.ts";
import type { ParsedProject, Project, ReadOptions } from "./project.ts";
import { terraform } from "./terraform/index.ts";
import type { plannedValues } from "./terraform/plan-file/match.ts";
import type { Tool } from "./tool.ts";

export { declaredEntries } from "./claims.ts";
export type { ModuleLoader, ModuleRequest, ParsedProject, ReadOptions } from "./project.ts";
export { moduleLoader } from "./terraform/modules/loader.ts";
export type { GivenPlan } from "./terraform/plan-file/match.ts";

export const TOOLS: readonly Tool[] = [terraform, crossplane];

/** The tool that applies a project or a resource. */
export function toolOf(subject: Pick<Project, "tool"> | Pick<Resource, "dialect">): Tool {
  const tool = TOOLS.find(({ id, dialects }) =>
    "tool" in subject ? id === subject.tool : dialects.includes(subject.dialect),
  );
  if (!tool) throw new Error(`No tool in TOOLS reads ${"tool" in subject ? subject.tool : subject.dialect}`);
  return tool;
}

/** The space in which a project's addresses are unique. */
export function addressScopeOf(project: Project): string {
  return toolOf(project).addressing.scope(project);
}

export function isStandIn(resource: Resource): boolean {
  return toolOf(resource).addressing.isStandIn(resource);
}

/** What the plans that Terraform made add to head's projects. Few runs have one, so the code is loaded on use. */
export const readPlanFiles: typeof plannedValues = async (...args) =>
  (await import("./terraform/plan-file/match.ts")).plannedValues(...args);

/** Every project in the snapshot, of every tool. */
export async function readProjects(snapshot: Snapshot, options: ReadOptions): Promise<ParsedProject[]> {
  return (await Promise.all(TOOLS.map((tool) => tool.read(snapshot, options)))).flat();
}
