import { matchesAny, type ProjectSettings } from "../config/projects.ts";
import { groupBy, unique } from "../core/collections.ts";
import { hashOf } from "../core/json.ts";
import { accountOf } from "../core/places.ts";
import { hasSymbol } from "../core/symbol.ts";
import { code } from "../core/text.ts";
import { changedPaths } from "../source/file-lists.ts";
import { toolOf } from "../tools/index.ts";
import { claimedScopes } from "./diff/neighbours.ts";
import type { ProjectGroup } from "./diff/project-groups.ts";
import { causeOf, type ResourceChange } from "./diff/resource-change.ts";
import type { ComparedViolation } from "./findings.ts";
import type { Plan, PlannedProject } from "./plan.ts";
import type { PlanRequest } from "./request.ts";

export function accountsOf(change: ResourceChange): string[] {
  const accounts = claimedScopes(change).map((scope) => accountOf(scope, change.latest.resource.destination));
  return unique(accounts).filter((account) => !hasSymbol(account));
}

export function settingsHash({
  mode,
  account,
  googleProject,
  varFiles,
  variables,
  workspace,
}: ProjectSettings): string {
  return hashOf([mode, account, googleProject, varFiles, variables, workspace]);
}

export function summariseProjects(touched: readonly ResourceChange[], { head }: ProjectGroup): PlannedProject[] {
  const atHead = new Set(head.map(({ project }) => project.id));
  return [...groupBy(touched, ({ latest }) => latest.project.id)].map(([id, changes]) => {
    const { project } = changes[0].latest;
    return {
      id,
      root: project.root,
      mode: project.mode,
      accounts: unique(changes.flatMap(accountsOf)),
      settings: settingsHash(project),
      vanished: !atHead.has(id),
      assumed: changes.some(({ base, head }) => base?.resource.assumed || head?.resource.assumed),
    };
  });
}

/** A pattern that matches nothing is passed over, so a project's variable files can change while its settings do not. */
export function withChangedVarFiles(plan: Plan, sides: ProjectGroup, { base, head }: PlanRequest): Plan {
  const oneSided = changedPaths(base, head).filter((path) => base.files.has(path) !== head.files.has(path));
  const projects = plan.projects.map((planned): PlannedProject => {
    const globs = sides.head.find(({ project }) => project.id === planned.id)?.project.varFiles ?? [];
    const changedVarFiles = oneSided.filter((path) => globs.includes(path) || matchesAny(path, globs)).sort();
    return changedVarFiles.length > 0 ? { ...planned, changedVarFiles } : planned;
  });
  const deleted = unique(projects.flatMap(({ changedVarFiles = [] }) => changedVarFiles))
    .filter((path) => !head.files.has(path))
    .map((path) => `The variable file ${code(path)} is deleted, and its project is taken to be applied without it.`);
  return { ...plan, projects, assumptions: [...plan.assumptions, ...deleted] };
}

/** Refuses `manage` for a project whose own tool keeps state, which Latchkey's writes would make stale. */
export function checkModes(touched: readonly ResourceChange[]): ComparedViolation[] {
  return [...groupBy(touched, ({ latest }) => latest.project.id).values()].flatMap(([change]): ComparedViolation[] => {
    const { id, root, mode, backend } = change.latest.project;
    if (mode !== "manage" || !backend) return [];
    const { name } = toolOf(change.latest.resource);
    const cause = causeOf(change);
    const resource = { ...cause.resource, block: "backend", span: { ...backend, endLine: backend.line } };
    return [
      {
        rule: "manage-refused",
        introduced: true,
        subject: id,
        cause: { ...cause, resource },
        title: `Latchkey will not manage ${code(root)}, which keeps ${name} state`,
        detail: `Two writers would undo each other's work. Use ${code("review")} or ${code("cleanup")} mode, or stop applying it with ${name} and remove the block.`,
      },
    ];
  });
}
