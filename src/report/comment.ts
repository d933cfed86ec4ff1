import { groupBy, unique } from "../core/collections.ts";
import type { Finding, Position, Side } from "../core/finding.ts";
import { RULE_IDS, SEVERITIES } from "../core/rule-ids.ts";
import { capitalise, code, listOf } from "../core/text.ts";
import type { Change, Plan } from "../plan/index.ts";
import { differsFromCode, inReadingOrder, outcomeOf } from "./changes.ts";
import { clip, pathInUrl } from "./markdown.ts";
import { pathDiagram } from "./path-diagram.ts";
import { type PrincipalSummary, summariseByPrincipal } from "./permissions.ts";
import { render, renderLargest, type Section, sectionOf } from "./render.ts";
import { summariseForComment } from "./summary.ts";
import {
  basisOf,
  conclusionOf,
  foldUnchecked,
  headlineOf,
  isLatchkeys,
  isWorthReporting,
  openFindings,
  openUnchecked,
} from "./verdict.ts";

/** The first line of the comment, by which it is found again. */
export const COMMENT_MARKER = "<!-- latchkey:plan -->";

/** The line above the one that says whether the plan will be applied. */
const STATUS_MARKER = "<!-- latchkey:status -->";

/** A rendered comment with another status line, for when there is no plan to render it from. `status` is Markdown. */
export function withStatus(body: string, status: string): string {
  const lines = body.split("\n");
  const marked = lines.lastIndexOf(STATUS_MARKER);
  return marked < 0 ? body : lines.with(marked + 1, status).join("\n");
}

/** Every text is a message in the form that `code` in core/text.ts describes, and is escaped here. */
export interface CommentContext {
  /** Such as `https://github.com/acme/infra`. With `commits`, it makes positions links. */
  readonly repositoryUrl?: string;
  /** The commits whose lines the plan counts. */
  readonly commits?: Readonly<Partial<Record<Side, string>>>;
  /** The commit that the footer names, if it is not `commits.head`. */
  readonly headSha?: string;
  /** The App is listening, so slash commands are offered. */
  readonly commands?: boolean;
  /** An Actions job posts this, and reads `/accept` comments only when it runs. */
  readonly fromJob?: boolean;
  readonly merged?: boolean;
  /** The login of whoever armed this plan. */
  readonly armedBy?: string;
  /** Stands in place of the line about `/apply`. */
  readonly status?: string;
  /** Shown under the heading, such as a mistake in an edited config. */
  readonly notices?: readonly string[];
}

export interface Comment {
  readonly body: string;
  /** False when operations that Latchkey would make did not fit. Nobody was shown those, so the plan must not be armed. */
  readonly showsAllOperations: boolean;
}

/** What is seen without opening a fold. */
const UNFOLDED = { findings: 3, unchecked: 3, changes: 8, writes: 10 };
const MAX_OPEN_DETAIL = 400;
const MAX_PHRASES = 20;
const MAX_LINK_LENGTH = 2000;
const MAX_NOTICES = 10;
const MAX_NOTICE_LENGTH = 300;
/** No line is shorter than about 20 bytes, so more than this can never fit. */
const MAX_ITEMS = 3000;

export function renderComment(plan: Plan, context: CommentContext = {}): Comment {
  const located = <T extends Position & { side: Side }>(item: T) => ({ ...item, ...placeOf(item, context) });
  const findings = variedFirst(openFindings(plan)).map(located).map(withFoldedDetail);
  const writes = plan.operations.filter(isLatchkeys);
  const { rows, sentence } = summariseForComment(plan.permissionChanges);
  const openFirst = [...openUnchecked(plan), ...plan.unchecked.filter(({ accepted }) => accepted)];
  // When the comment is too long, it loses items from the end of this list.
  const lists = {
    findings,
    unchecked: foldUnchecked(openFirst).map((group) => ({ ...group, places: group.places.map(located) })),
    writes,
    kept: (plan.kept ?? []).map((item) => ({ ...item, what: capitalise(item.what) })),
    summary: rows,
    assumptions: plan.assumptions,
    details: findings.slice(UNFOLDED.findings),
    permissions: summariseByPrincipal(plan.permissionChanges).map(summaryView),
    accepted: plan.findings.filter(({ introduced, accepted }) => introduced && accepted).map(located),
    changes: inReadingOrder(plan.changes).map(changeView),
    operations: plan.operations.filter((operation) => !isLatchkeys(operation)),
    existing: plan.findings.filter(({ introduced }) => !introduced).map(located),
  };
  const fixed = {
    ...context,
    marker: COMMENT_MARKER,
    statusMarker: STATUS_MARKER,
    conclusion: conclusionOf(plan),
    headline: headlineOf(plan),
    isAcceptable: findings.length > 0 || conclusionOf(plan) === "action_required",
    where: projectNames(plan),
    sentence: sentence && capitalise(sentence),
    basis: basisOf(plan),
    sha: (context.headSha ?? context.commits?.head)?.slice(0, 7),
    digest: plan.digest,
    notices: context.notices?.slice(0, MAX_NOTICES).map((notice) => clip(notice, MAX_NOTICE_LENGTH)),
    unfolded: UNFOLDED,
    tally: [...groupBy(findings, ({ rule }) => rule)].map(([rule, { length }]) => ({ ...RULE_IDS[rule], length })),
    isNeutral:
      isWorthReporting(plan) &&
      [plan.findings.filter(({ introduced }) => introduced), plan.unchecked, lists.kept, rows].every(
        ({ length }) => length === 0,
      ),
    // Findings and the summary say it better, where there are any.
    showChanges: plan.changes.length <= UNFOLDED.changes && findings.length + rows.length === 0,
  };
  const total = Object.values(lists).reduce((sum, list) => sum + list.length, 0);
  const { items, body } = renderLargest(Math.min(total, MAX_ITEMS), (room) =>
    render("plan", { ...fixed, ...share(lists, room) }),
  );
  return { body, showsAllOperations: share(lists, items).writes?.omitted === 0 };
}

/** The roots and environments that the change touches. A project's id is its tool, a colon, and that. */
function projectNames({ projects }: Plan): string {
  const names = unique(projects.map(({ id }) => id.slice(id.indexOf(":") + 1))).filter((name) => name !== ".");
  return listOf(names.map(code), 2);
}

/** Within a severity the rules take turns, so that fifty findings of one rule do not push a lockout out of sight. */
function variedFirst(findings: readonly Finding[]): Finding[] {
  return [...groupBy(findings, ({ rule, severity }) => `${rule} ${severity}`).values()]
    .flatMap((group) => group.map((finding, turn) => ({ finding, turn, rank: SEVERITIES.indexOf(finding.severity) })))
    .sort((a, b) => a.rank - b.rank || a.turn - b.turn)
    .map(({ finding }) => finding);
}

/** Splits a detail into its first sentences and the rest. A rule that has been explained above is not explained again. */
function withFoldedDetail<T extends Finding>(finding: T, index: number, all: readonly T[]) {
  const { rule, detail } = finding;
  const isRepeat = all.slice(0, Math.min(index, UNFOLDED.findings)).some((other) => other.rule === rule);
  const ends = [...detail.matchAll(/`[^`]*`|\.(?= |$)/g)].flatMap((found) => (found[0] === "." ? found.index + 1 : []));
  const fitting =
    detail.length <= MAX_OPEN_DETAIL ? detail.length : (ends.findLast((end) => end <= MAX_OPEN_DETAIL) ?? ends[0]);
  const cut = isRepeat ? 0 : (fitting ?? detail.length);
  const diagram = isRepeat ? undefined : pathDiagram(finding.path);
  return { ...finding, diagram, open: detail.slice(0, cut), folded: detail.slice(cut).trim() };
}

/** Cuts the lists to `room` items in all, filling them in order. */
function share(lists: Readonly<Record<string, readonly unknown[]>>, room: number): Record<string, Section> {
  let left = room;
  return Object.fromEntries(
    Object.entries(lists).map(([name, list]) => {
      const section = sectionOf(list, left);
      left -= section.items.length;
      return [name, section];
    }),
  );
}

function placeOf({ file, line, side }: Position & { side: Side }, { repositoryUrl, commits }: CommentContext) {
  const commit = commits?.[side];
  const link = repositoryUrl && commit && `${repositoryUrl}/blob/${commit}/${pathInUrl(file)}#L${line}`;
  if (!link || link.length > MAX_LINK_LENGTH) return { place: `${file}:${line}` };
  // The link has the whole path.
  const names = file.split("/");
  return { place: `${names.length > 3 ? `…/${names.slice(-2).join("/")}` : file}:${line}`, link };
}

function summaryView({ principal, gains, losses }: PrincipalSummary) {
  const capped = (phrases: readonly string[]) =>
    phrases.length > MAX_PHRASES ? [...phrases.slice(0, MAX_PHRASES), `${phrases.length - MAX_PHRASES} more`] : phrases;
  return { principal: capitalise(principal), gains: capped(gains), losses: capped(losses) };
}

function changeView(change: Change, index: number, rows: readonly Change[]) {
  return {
    ...change,
    repeatsObject: rows[index - 1]?.object === change.object,
    surprise: differsFromCode(change),
    outcome: outcomeOf(change),
  };
}
