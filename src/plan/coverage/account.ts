/**
 * Accounts for every changed file, whatever its format. The readers say what they consumed, and that part was simulated
 * or is among their own unread inputs. The remainder is compared between base and head. Where it differs in something
 * that looks like access, or feeds something unread that does, it is unchecked. Otherwise it has no bearing.
 */

import { posix } from "node:path";
import pLimit from "p-limit";
import { REPOSITORY_CONFIG_PATH } from "../../config/defaults.ts";
import { isIgnored } from "../../config/projects.ts";
import { isRenderedSource } from "../../config/rendered.ts";
import { groupBy, unique, uniqueBy } from "../../core/collections.ts";
import { fault, UserError } from "../../core/errors.ts";
import type { Unchecked } from "../../core/finding.ts";
import { hashOf, isList, isObject, type Json, sameJson } from "../../core/json.ts";
import { code, listOf } from "../../core/text.ts";
import { changedPaths } from "../../source/file-lists.ts";
import { type Lines, linesAt } from "../../source/yaml.ts";
import type { GuessedChart } from "../../tools/project.ts";
import { accessPartOf } from "../../tools/unread/access-part.ts";
import { changedIdentityReferences, chartFedBy, type Edit, fedBy, type Sides } from "../../tools/unread/feeds.ts";
import { declaresNothing, LANGUAGES } from "../../tools/unread/sources.ts";
import { findStaleSources } from "../../tools/unread/stale-output.ts";
import { type Remainder, Unconsumed } from "../../tools/unread/unconsumed.ts";
import type { ProjectGroup } from "../diff/project-groups.ts";
import type { PlanRequest } from "../request.ts";
import { identified } from "../unchecked-ids.ts";
import { describeChangedTerms } from "./changed-terms.ts";
import { findPassedVariables } from "./passed-variables.ts";
import { findUnreached } from "./unreached.ts";

const READS_AT_ONCE = 16;
/** Most submodules that no manifest refers to hold build tools or libraries. Only the path says what one is for. */
const INFRASTRUCTURE_PATH =
  /iam|access|polic|role|infra|iac|terra|cloud|crossplane|helm|chart|manifest|k8s|kube|deploy/i;
/** Values in these may be sensitive, which only the module that takes them says. */
const isVariableFile = (path: string) =>
  LANGUAGES.some((language) => language.isVariableFile(path)) || /(^|\/)\.env|\.(env|hcl)$/i.test(path);

/** `listed`, which the readers and the simulation gave, with what changed in each, and then all that they missed. */
export async function accountForChange(
  request: Pick<PlanRequest, "base" | "head" | "config" | "only">,
  projects: ProjectGroup,
  listed: readonly Unchecked[],
): Promise<Unchecked[]> {
  const { base, head, config, only } = request;
  const bears = (path: string) => path !== REPOSITORY_CONFIG_PATH && !declaresNothing(path) && !isIgnored(config, path);
  const changed = changedPaths(base, head).filter(bears).sort();
  const sides: Sides = {
    base: new Unconsumed(base, projects.base),
    head: new Unconsumed(head, projects.head),
    counts: (path) => bears(path) && !isRenderedSource(config, path),
  };
  const paths = uniqueBy(changed.filter(sides.counts), (path) => (head.files.has(path) ? head : base).realPath(path));
  const limit = pLimit(READS_AT_ONCE);
  const edits = (await limit.map(paths, (path) => editsIn(path, sides))).flat();

  const isMoved = moveFinder(edits);
  const byFile = groupBy(listed, ({ file }) => file);
  const isWholeFile = wholeFileFinder(projects);
  const charts = projects.head.flatMap(({ guessedChart }) => guessedChart ?? []);
  const added = new Map<Unchecked, string>();
  const missed: Unchecked[] = [];
  // No reader has a fingerprint of these, so their ids cover each document's value, or else the file's hash.
  const contentOf = (edit: Edit) =>
    (["base", "head"] as const).map(
      (side) => edit[side] && (edit[side].value ?? request[side].files.get(edit[side].file)),
    );
  const covered = new Map<Unchecked, unknown[]>();
  for (const edit of edits) {
    const latest = edit.head ?? edit.base;
    if (!latest || isMoved(edit) || onlyReportsAccess(edit)) continue;
    const terms = isVariableFile(latest.file) ? "" : describeChangedTerms(edit.base?.part, edit.head?.part);
    const known = byFile.get(latest.file)?.find((item) => isAbout(item, edit, isWholeFile(item)));
    if (known) {
      if (isWholeFile(known) && !added.get(known)) added.set(known, terms);
      covered.set(known, [...(covered.get(known) ?? []), contentOf(edit)]);
      continue;
    }
    const reason = await whyUnchecked(edit, latest, terms, sides, charts);
    const project = projectAround(latest.file, projects);
    if (!reason || (only && !only.includes(project))) continue;
    const side = edit.head ? "head" : "base";
    const line = firstChangedLine(edit);
    missed.push(identified({ file: latest.file, line, side, cause: "unsupported", reason, project }, contentOf(edit)));
  }
  const listFile = ({ file, line = 1, reason }: { file: string; line?: number; reason: string }) => {
    const project = projectAround(file, projects);
    if (byFile.has(file) || (only && !only.includes(project))) return;
    const side = head.files.has(file) ? "head" : "base";
    const content = [base.files.get(file), head.files.get(file)];
    missed.push(identified({ file, line, side, cause: "unknown", reason, project }, content));
  };
  for (const unopened of await limit.map(paths, (path) => whyUnopened(path, sides.head)))
    if (unopened) listFile(unopened);
  for (const stale of await findStaleSources({ base, head, changed, config })) listFile(stale);
  // A right that no result shows may lie in something unchecked of the same project, which is listed already.
  const partlyUnchecked = projects.head.filter(({ project }) => listed.some((item) => item.project === project.id));
  for (const unreached of await findUnreached(paths, sides, projects))
    if (!partlyUnchecked.some(({ inputs }) => inputs.some((input) => isNamedBy(input, unreached.file))))
      listFile(unreached);
  const unlisted = paths.filter((path) => !missed.some(({ file }) => file === head.realPath(path)));
  for (const passed of await findPassedVariables(unlisted, sides, request)) listFile(passed);
  const completed = listed.map((item) => ({
    ...item,
    id: hashOf([item.id, covered.get(item)]),
    reason: item.reason + (added.get(item) ?? ""),
  }));
  return [...completed, ...missed];
}

/** What cannot be opened cannot be shown to have no bearing. A reader that took it as an input has said so itself. */
async function whyUnopened(file: string, side: Unconsumed): Promise<{ file: string; reason: string } | undefined> {
  const { snapshot } = side;
  if (side.isConsumedWhole(file)) return undefined;
  if (snapshot.brokenLinks.has(file) && INFRASTRUCTURE_PATH.test(file))
    return { file, reason: `${code(file)} is a submodule or a link whose content is not read. ${wayOut(file)}` };
  const content = snapshot.files.has(file) && (await snapshot.read(file).catch(fault));
  return content instanceof UserError ? { file, reason: `${content.message}. ${wayOut(file)}` } : undefined;
}

function wayOut(file: string): string {
  return `Review it by hand, or if it cannot affect access, add ${code(file)} to ${code("ignore")} in the config.`;
}

/** Pairs a file's documents by name, and those that share a name by their order. */
async function editsIn(path: string, sides: Sides): Promise<Edit[]> {
  const [base, head] = await Promise.all([sides.base.in(path), sides.head.in(path)]);
  const isSame = (a: Remainder) => (b: Remainder) => a.value !== undefined && sameJson(a.value, b.value);
  const [before, after] = [groupBy(base, ({ name }) => name), groupBy(head, ({ name }) => name)];
  return unique([...after.keys(), ...before.keys()]).flatMap((name) => {
    const [earlier = [], later = []] = [before.get(name), after.get(name)];
    const gone = earlier.filter((remainder) => !later.some(isSame(remainder)));
    const come = later.filter((remainder) => !earlier.some(isSame(remainder)));
    return Array.from({ length: Math.max(gone.length, come.length) }, (_, at) => ({ base: gone[at], head: come[at] }));
  });
}

/** What goes from one file to another in the same folder is applied as before. Another folder may be another cluster. */
function moveFinder(edits: readonly Edit[]): (edit: Edit) => boolean {
  const key = (remainder: Remainder | undefined) =>
    remainder?.part && `${posix.dirname(remainder.file)} ${remainder.name} ${remainder.part.fingerprint}`;
  const gone = new Set(edits.map(({ base, head }) => !head && key(base)));
  const come = new Set(edits.map(({ base, head }) => !base && key(head)));
  return ({ base, head }) => {
    const moved = base && head ? undefined : key(base ?? head);
    return moved !== undefined && gone.has(moved) && come.has(moved);
  };
}

/**
 * An object that comes or goes with access in its `status` alone, such as a mock for `crossplane render`. Kubernetes
 * ignores a `status` that is applied. One that is edited by hand is listed, since something else must be reading it.
 */
function onlyReportsAccess({ base, head }: Edit): boolean {
  const { name, value, part } = (base && head ? undefined : (base ?? head)) ?? {};
  return !!name && part !== undefined && isObject(value) && !accessPartOf({ ...value, status: null });
}

/** A reader that could not evaluate a file at all, such as a template, has no values of it to compare. */
function wholeFileFinder({ base, head }: ProjectGroup): (item: Unchecked) => boolean {
  const places = new Set(
    [...base, ...head]
      .flatMap(({ unreadInputs }) => unreadInputs)
      .filter(({ content, values }) => content === undefined && values === undefined)
      .map(({ file, line }) => `${file}:${line}`),
  );
  return ({ file, line }) => places.has(`${file}:${line}`);
}

function isAbout({ side, line }: Unchecked, edit: Edit, isWholeFile: boolean): boolean {
  const remainder = edit[side];
  return isWholeFile || (remainder !== undefined && line >= remainder.line && line <= remainder.endLine);
}

async function whyUnchecked(
  edit: Edit,
  latest: Remainder,
  terms: string,
  sides: Sides,
  charts: readonly GuessedChart[],
): Promise<string | undefined> {
  const subject = code(latest.name || latest.file);
  if (edit.base?.part?.fingerprint !== edit.head?.part?.fingerprint) {
    if (latest.fault) return `${subject} looks like access and cannot be read: ${latest.fault}. Fix the file.${terms}`;
    return `${subject} holds what looks like access, and is not simulated. ${wayOut(latest.file)}${terms}`;
  }
  const references = changedIdentityReferences(edit);
  if (references.length > 0)
    return `${subject} gets another ${listOf(references.map(code))}, and with it other access. ${wayOut(latest.file)}`;
  const chart = chartFedBy(edit, sides, charts);
  if (chart)
    return `${subject} looks like values of chart ${code(chart.folder)}, and edits one that access depends on. Name it under ${code("varFiles")} in the config, or if it is not the chart's, under ${code("ignore")}.`;
  const fed = await fedBy(edit, sides);
  const where = fed?.name ? `${code(fed.name)} in ${code(fed.file)}` : code(fed?.file ?? "");
  return (
    fed &&
    `${subject} feeds ${where}, which holds what looks like access, and the effect is not simulated. ${wayOut(latest.file)}`
  );
}

function projectAround(file: string, { base, head }: ProjectGroup): string {
  const around = [...head, ...base].filter(({ project: { root } }) => root === "." || file.startsWith(`${root}/`));
  const [nearest] = around.toSorted((a, b) => b.project.root.length - a.project.root.length);
  // No tool applies a file that nothing reads, so in `manage` it is no part of what Latchkey was to write.
  return nearest && nearest.project.mode !== "manage" ? nearest.project.id : `files:${posix.dirname(file)}`;
}

function firstChangedLine({ base, head }: Edit): number {
  const descend = (before: Json | undefined, after: Json | undefined, lines: Lines): number => {
    if (!(isList(after) || isObject(after)) || !(isList(before) || isObject(before))) return lines.line;
    const earlier = new Map(Object.entries(before));
    const changed = Object.entries(after).filter(([key, item]) => !sameJson(earlier.get(key), item));
    const [key, item] = changed.find(([name, value]) => accessPartOf({ [name]: value })) ?? changed[0] ?? [];
    return key === undefined ? lines.line : descend(earlier.get(key), item, linesAt(lines, [key]));
  };
  return head?.lines ? descend(base?.value, head.value, head.lines) : ((head ?? base)?.line ?? 1);
}

/** An input that is a file, or the folder of code that the file is in. */
function isNamedBy(input: string, file: string): boolean {
  return input === file || input === `${posix.dirname(file)}/`.replace(/^\.\//, "");
}
