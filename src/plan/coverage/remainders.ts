/**
 * Compares what no reader consumed of each changed file. Where that differs in something that looks like access, or feeds
 * something unread that does, it is unchecked.
 */

import { posix } from "node:path";
import pLimit from "p-limit";
import { groupBy, unique } from "../../core/collections.ts";
import type { Position, Side, Unchecked } from "../../core/finding.ts";
import { hashOf, isList, isObject, type Json, sameJson } from "../../core/json.ts";
import type { Operation } from "../../core/operation.ts";
import { code, listOf } from "../../core/text.ts";
import { type Lines, linesAt } from "../../source/yaml.ts";
import { type ChartValues, newWorkloadAssumption } from "../../tools/project.ts";
import { accessPartOf } from "../../tools/unread/access-part.ts";
import { changedIdentityReferences, chartFedBy, type Edit, fedBy, type Sides } from "../../tools/unread/feeds.ts";
import { newlyGrantedRole } from "../../tools/unread/service-accounts.ts";
import { LANGUAGES } from "../../tools/unread/sources.ts";
import type { Remainder } from "../../tools/unread/unconsumed.ts";
import type { ProjectGroup } from "../diff/project-groups.ts";
import { type ChangedInput, READS_AT_ONCE, wayOut } from "./change.ts";
import { describeChangedTerms } from "./changed-terms.ts";

export interface Remainders {
  /** What was listed already, with the terms that change in each, and an id that covers them. */
  readonly listed: readonly Unchecked[];
  /** `content` is what an entry's id must cover. */
  readonly missed: readonly (Position & { readonly side: Side; readonly reason: string; readonly content: unknown })[];
  /** The files in which something changes that shows no sign of access. */
  readonly searched: readonly string[];
  readonly assumptions: readonly string[];
}

/** Values in these may be sensitive, which only the module that takes them says. */
const isVariableFile = (path: string) =>
  LANGUAGES.some((language) => language.isVariableFile(path)) || /(^|\/)\.env|\.(env|hcl)$/i.test(path);

export async function compareRemainders(
  { request, projects, sides, paths }: ChangedInput,
  listed: readonly Unchecked[],
  operations: readonly Operation[],
): Promise<Remainders> {
  const edits = (await pLimit(READS_AT_ONCE).map(paths, (path) => editsIn(path, sides))).flat();
  const isMoved = moveFinder(edits);
  const byFile = groupBy(listed, ({ file }) => file);
  const isWholeFile = wholeFileFinder(projects);
  const charts = projects.head.flatMap(({ chart }) => chart ?? []);
  const added = new Map<Unchecked, string>();
  const missed: Remainders["missed"][number][] = [];
  const searched: string[] = [];
  const assumptions: string[] = [];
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
    const role = newlyGrantedRole(edit, projects.base, operations);
    if (role) {
      assumptions.push(
        `${code(latest.name)} is taken to be meant to act as ${code(role)}, as this change lets it. What its pods run is not read.`,
      );
      continue;
    }
    const reason = await whyUnchecked(edit, latest, terms, sides, charts);
    const { file, name } = latest;
    if (reason) {
      missed.push({
        file,
        line: firstChangedLine(edit),
        side: edit.head ? "head" : "base",
        reason,
        content: contentOf(edit),
      });
    } else if (edit.head) {
      const references = changedIdentityReferences(edit);
      if (references.length > 0) assumptions.push(newWorkloadAssumption(name, references));
      else searched.push(file);
    }
  }
  const completed = listed.map((item) => ({
    ...item,
    id: hashOf([item.id, covered.get(item)]),
    reason: item.reason + (added.get(item) ?? ""),
  }));
  return { listed: completed, missed, searched: unique(searched), assumptions };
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
  charts: readonly ChartValues[],
): Promise<string | undefined> {
  const subject = code(latest.name || latest.file);
  if (edit.base?.part?.fingerprint !== edit.head?.part?.fingerprint) {
    if (latest.fault) return `${subject} looks like access and cannot be read: ${latest.fault}. Fix the file.${terms}`;
    return `${subject} holds what looks like access, and is not simulated. ${wayOut(latest.file)}${terms}`;
  }
  const references = edit.base ? changedIdentityReferences(edit) : [];
  if (references.length > 0)
    return `${subject} gets another ${listOf(references.map(code))}, and with it other access. ${wayOut(latest.file)}`;
  const chart = chartFedBy(edit, sides, charts);
  if (chart)
    return `${subject} looks like values of chart ${code(chart.folder)}, and sets one that access depends on. Name it under ${code("varFiles")} in the config, or if it is not the chart's, under ${code("ignore")}.`;
  const fed = await fedBy(edit, sides);
  const where = fed?.name ? `${code(fed.name)} in ${code(fed.file)}` : code(fed?.file ?? "");
  return (
    fed &&
    `${subject} feeds ${where}, which holds what looks like access, and the effect is not simulated. ${wayOut(latest.file)}`
  );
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
