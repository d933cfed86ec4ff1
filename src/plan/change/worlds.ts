import { groupBy } from "../../access/collections.ts";
import { isObjectEntry, keyOf } from "../../access/entry.ts";
import type { Side } from "../../access/finding.ts";
import { wantedBy } from "../../manifests/claims.ts";
import type { Project, Reading } from "../../manifests/reading.ts";

/** Projects that are rehearsed together, because they can write to the same cloud. */
export interface World {
  readonly base: readonly Reading[];
  readonly head: readonly Reading[];
}

/**
 * Every project meets every other, except its rivals: environments of one root, sibling overlays, and roots that
 * create an object of the same name. Rivals cannot share an account, unless the config says that they do. A project
 * with no rivals is in each world, beside the nearest of each set of rivals.
 */
export function worldsOf({ base, head }: World, isChanged: (id: string) => boolean): World[] {
  const projects = [...new Map([...base, ...head].map(({ project }) => [project.id, project])).values()];
  const marks = groupBy([...marksOf(base, "base"), ...marksOf(head, "head")], ({ id }) => id);
  const marksOfProject = ({ id }: Project) => marks.get(id)?.map(({ mark }) => mark) ?? [];
  const changedFirst = (a: Project, b: Project) => Number(isChanged(b.id)) - Number(isChanged(a.id));
  const placed = new Set<string>();
  const worlds: World[] = [];

  for (const seed of projects.toSorted(changedFirst)) {
    if (placed.has(seed.id)) continue;
    const nearestFirst = (a: Project, b: Project) => likeness(b, seed) - likeness(a, seed) || changedFirst(a, b);
    const candidates = [seed, ...projects.filter((other) => other !== seed).sort(nearestFirst)];
    const ids = new Set(withoutRivals(candidates, marksOfProject).map(({ id }) => id));
    for (const id of ids) placed.add(id);
    const inWorld = ({ project }: Reading) => ids.has(project.id);
    if ([...ids].some(isChanged)) worlds.push({ base: base.filter(inWorld), head: head.filter(inWorld) });
  }
  return worlds;
}

/** Gives a function that finds a project's rivals, on either side. It does no work until it is called. */
export function rivalsIn({ base, head }: World): (project: Project) => Reading[] {
  const found = new Map<string, Reading[]>();
  let marks: ReadonlyMap<string, { mark: string }[]> | undefined;
  const marksOfProject = ({ id }: Project) => {
    marks ??= groupBy([...marksOf(base, "base"), ...marksOf(head, "head")], (marked) => marked.id);
    return marks.get(id)?.map(({ mark }) => mark) ?? [];
  };
  return (project) => {
    const isRival = ({ project: other }: Reading) =>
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
function marksOf(readings: readonly Reading[], side: Side): { id: string; mark: string }[] {
  if (readings.length < 2) return [];
  return readings.flatMap(({ project, resources }) => {
    const created =
      project.tool === "crossplane"
        ? resources.map(({ address }) => address)
        : resources.flatMap(wantedBy).filter(isObjectEntry).map(keyOf);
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
