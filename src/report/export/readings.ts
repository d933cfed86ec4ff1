import { posix } from "node:path";
import { UserError } from "../../access/errors.ts";
import { hasSymbol } from "../../access/symbol.ts";
import { code, count, listOf } from "../../access/text.ts";
import { matchesAny } from "../../config/projects.ts";
import type { Reading } from "../../manifests/reading.ts";
import { isStandIn, type Resource } from "../../manifests/resource.ts";
import { identify } from "../../plan/live/identities.ts";
import type { Survey } from "../../plan/live/survey.ts";
import { resourceName } from "../../plan/outcome/wording.ts";
import { settingOf } from "../../plan/setting.ts";

interface Choice {
  /** Globs of projects' folders or ids. */
  readonly projects?: readonly string[];
  /** AWS accounts. */
  readonly accounts?: readonly string[];
}

/** The part of a repository that the command line asks for. */
export function chosen(all: readonly Reading[], { projects, accounts = [] }: Choice) {
  const globs = projects?.map((glob) => posix.normalize(glob).replace(/\/$/, ""));
  const matches = ({ project: { id, root } }: Reading, glob: string) =>
    [id, root].some((name) => name === glob || matchesAny(name, [glob]));
  const unmatched = globs?.find((glob) => !all.some((reading) => matches(reading, glob)));
  if (unmatched !== undefined) {
    const ids = listOf(all.map(({ project }) => code(project.id)));
    throw new UserError(`No project matches ${code(unmatched)}.${ids && ` The projects are ${ids}.`}`);
  }
  const isHere = (account?: string) =>
    !account || hasSymbol(account) || accounts.length === 0 || accounts.includes(account);
  const isKept = ({ destination }: Resource) => isHere(destination.account);
  const named = all.filter((reading) => globs?.some((glob) => matches(reading, glob)) ?? true);
  const left = named.flatMap(({ resources }) => resources.filter((resource) => !isKept(resource))).length;
  return {
    readings: named
      .filter(({ project, resources }) => resources.some(isKept) || (resources.length === 0 && isHere(project.account)))
      .map((reading) => ({ ...reading, resources: reading.resources.filter(isKept) })),
    notes: left > 0 ? [`Left out ${count(left, "resource")} for other accounts.`] : [],
  };
}

/** The readings with the names and ids that only the cloud knows filled in. */
export async function identified(readings: readonly Reading[], survey: Survey): Promise<readonly Reading[]> {
  const setting = survey.isOffline ? undefined : settingOf({ base: readings, head: readings }, { everything: true });
  return setting ? (await identify(setting, survey)).world.head : readings;
}

/** Why the resource may not be what is really applied, although its values are known. Has no full stop. */
export function doubtAbout(resource: Resource): string | undefined {
  const { multiplicity, assumed } = resource;
  const name = resourceName(resource);
  if (multiplicity !== undefined) return `How many instances ${name} has is not known`;
  if (isStandIn(resource)) return `${name} is in a Composition that nothing here uses`;
  return (
    assumed && `${name} rests on defaults that may not be the real values. Give its project's variables and workspace`
  );
}
