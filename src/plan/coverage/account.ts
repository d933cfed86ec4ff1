/**
 * Accounts for every changed file, whatever its format. The readers say what they consumed, and that part was simulated
 * or is among their own unread inputs. Each search here looks for what they missed. What may bear on access is unchecked,
 * and what is only taken to have no bearing is an assumption.
 */

import { posix } from "node:path";
import { REPOSITORY_CONFIG_PATH } from "../../config/defaults.ts";
import { isIgnored } from "../../config/projects.ts";
import { isRenderedSource } from "../../config/rendered.ts";
import { unique, uniqueBy } from "../../core/collections.ts";
import type { Unchecked } from "../../core/finding.ts";
import { changedPaths } from "../../source/file-lists.ts";
import { chartsOfDeployers, type Sides } from "../../tools/unread/feeds.ts";
import { declaresNothing, isTextOrArchive } from "../../tools/unread/sources.ts";
import { findStaleSources } from "../../tools/unread/stale-output.ts";
import { Unconsumed } from "../../tools/unread/unconsumed.ts";
import type { ProjectGroup } from "../diff/project-groups.ts";
import type { Plan } from "../plan.ts";
import type { PlanRequest } from "../request.ts";
import { identified } from "../unchecked-ids.ts";
import { aboutFiles, type ChangedInput, type Found } from "./change.ts";
import { findPassedValues } from "./passed-values.ts";
import { compareRemainders } from "./remainders.ts";
import { findUnopened } from "./unopened.ts";
import { findUnreached } from "./unreached.ts";

/** What the readers and the simulation listed, with what changed in each, and then all that they missed. */
export async function accountForChange(
  request: Pick<PlanRequest, "base" | "head" | "config" | "only">,
  projects: ProjectGroup,
  { unchecked: listed, operations }: Pick<Plan, "unchecked" | "operations">,
): Promise<{ unchecked: Unchecked[]; assumptions: string[] }> {
  const { base, head, config, only } = request;
  const changed = changedPaths(base, head)
    .filter((path) => !isIgnored(config, path))
    .sort();
  const bears = (path: string) => path !== REPOSITORY_CONFIG_PATH && !declaresNothing(path) && !isIgnored(config, path);
  const sides: Sides = {
    base: new Unconsumed(base, projects.base),
    head: new Unconsumed(head, projects.head),
    counts: (path) => bears(path) && !isRenderedSource(config, path),
  };
  const paths = uniqueBy(changed.filter(sides.counts), (path) => (head.files.has(path) ? head : base).realPath(path));
  const input = { request, projects, sides, paths };

  const remainders = await compareRemainders(input, listed, operations);
  const missed = remainders.missed.map(({ content, ...item }) =>
    identified({ ...item, cause: "unsupported", project: projectAround(item.file, projects) }, content),
  );
  const found = [
    await findUnopened(input),
    await checkRenderedSources(input, changed.filter(bears)),
    await findUnreached(input, listed),
    await findPassedValues(input),
  ];
  const named = new Set([...listed, ...missed].map(({ file }) => file));
  for (const { file, line, reason } of found.flatMap(({ unchecked = [] }) => unchecked)) {
    if (named.has(file)) continue;
    named.add(file);
    const [side, project] = [head.files.has(file) ? "head" : "base", projectAround(file, projects)] as const;
    missed.push(
      identified({ file, line, side, cause: "unknown", reason, project }, [base.files.get(file), head.files.get(file)]),
    );
  }

  const isUnlisted = (file: string) => !named.has(file);
  const assumptions = [
    ...found.flatMap(({ assumptions = [] }) => assumptions),
    ...remainders.assumptions,
    ...assumedOfUnreadInputs(projects),
    ...(await assumedOfFiles(input, remainders.searched.filter(isUnlisted), changed.filter(isUnlisted))),
  ];
  return {
    unchecked: [...remainders.listed, ...missed.filter(({ project }) => only?.includes(project) ?? true)],
    assumptions: unique(assumptions),
  };
}

async function checkRenderedSources({ request }: ChangedInput, changed: readonly string[]): Promise<Found> {
  const stale = await findStaleSources({ ...request, changed });
  const sources = changed.filter(
    (path) => isRenderedSource(request.config, path) && !stale.some(({ file }) => file === path),
  );
  return {
    unchecked: stale.map((source) => ({ ...source, line: 1 })),
    assumptions: aboutFiles(
      sources,
      (names) => `The rendered output is taken to show all that the edit of ${names} does.`,
    ),
  };
}

/** What is taken for granted about the changed files that are not listed as unchecked. */
async function assumedOfFiles(
  { request, sides }: ChangedInput,
  searched: readonly string[],
  changed: readonly string[],
): Promise<string[]> {
  const unsearched = changed.filter(
    (path) => isTextOrArchive(path) && request.head.files.has(path) && !sides.head.isConsumedWhole(path),
  );
  return [
    ...aboutFiles(
      await chartsOfDeployers(searched, sides.head),
      (names) =>
        `The Flux or Argo CD objects that chart ${names} prints are not followed, and are taken to deploy the same access as before.`,
    ),
    ...aboutFiles(
      searched,
      (names) =>
        `What changes in ${names} was only searched for words of access. Access that is put together from parts, encoded or encrypted would be missed.`,
    ),
    ...aboutFiles(
      unsearched,
      (names) =>
        `Plain text and archives are not searched, so access in ${names} is seen only if a chart's templates print it.`,
    ),
  ];
}

function assumedOfUnreadInputs({ base, head }: ProjectGroup): string[] {
  return head
    .filter((parsed) => !base.includes(parsed))
    .flatMap(({ project, unreadInputs }) => {
      const earlier = base.find((parsed) => parsed.project.id === project.id);
      return unreadInputs.flatMap(({ id, surroundings, assumption }) => {
        if (!assumption || earlier?.unsetInputs?.includes(id)) return [];
        const old = earlier?.unreadInputs.find((other) => other.id === id);
        if (assumption.whenEdited === undefined) return old ? [] : assumption.text;
        // One whose surroundings change is unchecked.
        const isEdited =
          old && old.surroundings === surroundings && old.assumption?.whenEdited !== assumption.whenEdited;
        return isEdited ? assumption.text : [];
      });
    });
}

function projectAround(file: string, { base, head }: ProjectGroup): string {
  const around = [...head, ...base].filter(({ project: { root } }) => root === "." || file.startsWith(`${root}/`));
  const [nearest] = around.toSorted((a, b) => b.project.root.length - a.project.root.length);
  // No tool applies a file that nothing reads, so in `manage` it is no part of what Latchkey was to write.
  return nearest && nearest.project.mode !== "manage" ? nearest.project.id : `files:${posix.dirname(file)}`;
}
