/**
 * Joins the permission changes of groups that were simulated apart. Environments often have objects of one name, so
 * where those change in different ways, each change says in which projects it happens.
 */
import { groupBy, unique } from "../../core/collections.ts";
import { stableJson } from "../../core/json.ts";
import type { PermissionChange } from "../../core/permission-change.ts";

export interface GroupChanges {
  /** The ids of the projects that the change touches. */
  readonly projects: readonly string[];
  readonly changes: readonly PermissionChange[];
}

export function acrossGroups(groups: readonly GroupChanges[]): PermissionChange[] {
  const all = groups.flatMap((group) => group.changes.map((change) => ({ group, change })));
  if (groups.length < 2) return all.map(({ change }) => change);
  const bySubject = groupBy(all, ({ change }) => subjectOf(change));
  return [...groupBy(all, ({ change }) => stableJson(change)).values()].map((same) => {
    const [{ change }] = same;
    const own = same.flatMap(({ group }) => group.projects);
    const others = (bySubject.get(subjectOf(change)) ?? [])
      .flatMap(({ group }) => group.projects)
      .filter((id) => !own.includes(id));
    if (others.length === 0) return change;
    // A shared project is in several groups, and tells none of them apart.
    const isShared = (id: string) => groups.every(({ projects }) => projects.includes(id));
    return { ...change, onlyIn: unique(own.filter((id) => !isShared(id)).map((id) => shortName(id, others))) };
  });
}

/** Who it is to, and what it is on. */
function subjectOf(change: PermissionChange): string {
  const on = "resources" in change ? change.resources : "role" in change ? change.role : "on" in change && change.on;
  return JSON.stringify([change.principal, on]);
}

/** The parts of a project's folder and environment that set it apart: `prod` of `live/prod/iam`, beside `live/dev/iam`. */
function shortName(id: string, others: readonly string[]): string {
  const nameOf = (project: string) => project.slice(project.indexOf(":") + 1);
  const partsOf = (project: string) => nameOf(project).split(/[/@]/);
  const own = partsOf(id).filter((part) => !others.every((other) => partsOf(other).includes(part)));
  return own.join("/") || nameOf(id);
}
