import { posix } from "node:path";
import { matchesAny } from "../config/projects.ts";
import { UserError } from "../core/errors.ts";
import type { Resource } from "../core/resource.ts";
import { hasSymbol } from "../core/symbol.ts";
import { code, count, listOf } from "../core/text.ts";
import type { LiveState } from "../plan/index.ts";
import { diffProjectGroup, identify, resourceName } from "../plan/index.ts";
import { isStandIn } from "../tools/index.ts";
import type { ParsedProject } from "../tools/project.ts";

interface Choice {
  /** Globs of projects' folders or ids. */
  readonly projects?: readonly string[];
  /** AWS accounts. */
  readonly accounts?: readonly string[];
}

/** The part of a repository that the command line asks for. */
export function chosen(all: readonly ParsedProject[], { projects, accounts = [] }: Choice) {
  const globs = projects?.map((glob) => posix.normalize(glob).replace(/\/$/, ""));
  const matches = ({ project: { id, root } }: ParsedProject, glob: string) =>
    [id, root].some((name) => name === glob || matchesAny(name, [glob]));
  const unmatched = globs?.find((glob) => !all.some((parsed) => matches(parsed, glob)));
  if (unmatched !== undefined) {
    const ids = listOf(all.map(({ project }) => code(project.id)));
    throw new UserError(`No project matches ${code(unmatched)}.${ids && ` The projects are ${ids}.`}`);
  }
  const isHere = (account?: string) =>
    !account || hasSymbol(account) || accounts.length === 0 || accounts.includes(account);
  const isKept = ({ destination }: Resource) => isHere(destination.account);
  const named = all.filter((parsed) => globs?.some((glob) => matches(parsed, glob)) ?? true);
  const left = named.flatMap(({ resources }) => resources.filter((resource) => !isKept(resource))).length;
  return {
    parsedProjects: named
      .filter(({ project, resources }) => resources.some(isKept) || (resources.length === 0 && isHere(project.account)))
      .map((parsed) => ({ ...parsed, resources: parsed.resources.filter(isKept) })),
    notes: left > 0 ? [`Left out ${count(left, "resource")} for other accounts.`] : [],
  };
}

/** The projects with the names and ids that only the cloud knows filled in. */
export async function identified(
  parsedProjects: readonly ParsedProject[],
  liveState: LiveState,
): Promise<readonly ParsedProject[]> {
  const input = liveState.isOffline
    ? undefined
    : diffProjectGroup({ base: parsedProjects, head: parsedProjects }, { everything: true });
  return input ? (await identify(input, liveState)).projectGroup.head : parsedProjects;
}

/** Why the resource may not be what is really applied, although its values are known. Has no full stop. */
export function whyUncertain(resource: Resource): string | undefined {
  const { multiplicity, assumed } = resource;
  const name = resourceName(resource);
  if (multiplicity !== undefined) return `How many instances ${name} has is not known`;
  if (isStandIn(resource)) return `${name} is in a Composition that nothing here uses`;
  return (
    assumed && `${name} rests on defaults that may not be the real values. Give its project's variables and workspace`
  );
}
