import type { Snapshot } from "../source/snapshot.ts";
import { crossplane } from "./crossplane/index.ts";
import type { ParsedProject, Project, ReadOptions } from "./project.ts";
import { terraform } from "./terraform/index.ts";
import type { Tool } from "./tool.ts";

export const TOOLS: readonly Tool[] = [terraform, crossplane];

export function toolOf({ tool: id }: Pick<Project, "tool">): Tool {
  const tool = TOOLS.find((candidate) => candidate.id === id);
  if (!tool) throw new Error(`The tool ${id} is not in TOOLS`);
  return tool;
}

/** Every project in the snapshot, of every tool. */
export async function readProjects(snapshot: Snapshot, options: ReadOptions): Promise<ParsedProject[]> {
  return (await Promise.all(TOOLS.map((tool) => tool.read(snapshot, options)))).flat();
}
