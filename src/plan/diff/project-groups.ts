import { groupBy } from "../../core/collections.ts";
import type { Side } from "../../core/finding.ts";
import { toolOf } from "../../tools/index.ts";
import type { ParsedProject, Project } from "../../tools/project.ts";

/** Projects that are rehearsed together, because they can write to the same cloud. */
export interface ProjectGroup {
  readonly base: readonly ParsedProject[];
  readonly head: readonly ParsedProject[];
}

/**
 * Every project meets every other, except its rivals: environments of one root, sibling overlays, and roots that
 * create an object of the same name. Rivals cannot share an account, unless the config says that they do. A project
 * with no rivals is in each world, beside the nearest of each set of rivals.
 */
export function groupProjects({ base, head }: ProjectGroup, isChanged: (id: string) => boolean): ProjectGroup[] {
  const projects = [...new Map([...base, ...head].map(({ project }) => [project.id, project])).values()];
  const marks = groupBy([...marksOf(base, "base"), ...marksOf(head, "head")], ({ id }) => id);
  const marksOfProject = ({ id }: Project) => marks.get(id)?.map(({ mark }) => mark) ?? [];
  const changedFirst = (a: Project, b: Project) => Number(isChanged(b.id)) - Number(isChanged(a.id));
  const placed = new Set<string>();
  const worlds: ProjectGroup[] = [];

  for (const seed of projects.toSorted(changedFirst)) {
    if (placed.has(seed.id)) continue;
    const nearestFirst = (a: Project, b: Project) => likeness(b, seed) - likeness(a, seed) || changedFirst(a, b);
    const candidates = [seed, ...projects.filter((other) => other !== seed).sort(nearestFirst)];
    const ids = new Set(withoutRivals(candidates, marksOfProject).map(({ id }) => id));
    for (const id of ids) placed.add(id);
    const inWorld = ({ project }: ParsedProject) => ids.has(project.id);
    if ([...ids].some(isChanged)) worlds.push({ base: base.filter(inWorld), head: head.filter(inWorld) });
  }
  return worlds;
}

/** Gives a function that finds a project's rivals, on either side. It does no work until it is called. */
export function rivalsIn({ base, head }: ProjectGroup): (project: Project) => ParsedProject[] {
  const found = new Map<string, ParsedProject[]>();
  let marks: ReadonlyMap<string, { mark: string }[]> | undefined;
  const marksOfProject = ({ id }: Project) => {
    marks ??= groupBy([...marksOf(base, "base"), ...marksOf(head, "head")], (marked) => marked.id);
    return marks.get(id)?.map(({ mark }) => mark) ?? [];
  };
  return (project) => {
    const isRival = ({ project: other }: ParsedProject) =>
      other.id !== project.id && withoutRivals([project, other], marksOfProject).length === 1;
    const rivals = found.get(project.id) ?? [...head, ...base].filter(isRival);
    found.set(project.id, rivals);
    return rivals;
  };
}

/** Keeps each candidate that is no rival of one kept before it. */
function withoutRivals(candidates: readonly Project[], marksOfProject: (project: Project) => string[]): Project[] {
  const members: Project[] = [];
  const holders = new Map<string, Project>();
  for (const project of candidates) {
    const isRival = (member: Project | undefined) => member !== undefined && !(member.bound && project.bound);
    const marks = marksOfProject(project);
    if (marks.some((mark) => isRival(holders.get(mark)))) continue;
    if (members.some((member) => inOtherEnvironments(member, project) && isRival(member))) continue;
    members.push(project);
    for (const mark of marks) holders.set(mark, project);
  }
  return members;
}

/** Two projects with a mark in common are rivals. Marks are by side, so a move between projects makes none. */
function marksOf(parsedProjects: readonly ParsedProject[], side: Side): { id: string; mark: string }[] {
  if (parsedProjects.length < 2) return [];
  return parsedProjects.flatMap((parsed) => {
    const { project } = parsed;
    const created = toolOf(project).addressing.conflictKeys(parsed);
    const root = project.id.replace(/@[^@]*$/, "");
    return [root, ...project.includes, ...created].map((mark) => ({ id: project.id, mark: `${side} ${mark}` }));
  });
}

function inOtherEnvironments(a: Project, b: Project): boolean {
  return a.environment !== undefined && b.environment !== undefined && a.environment !== b.environment;
}

/** How many folder names two projects share, so that `prod/iam` meets `prod/app` rather than `staging/app`. */
function likeness(a: Project, b: Project): number {
  const names = b.root.split("/");
  return a.root.split("/").filter((name) => names.includes(name)).length;
}
