import { matchesAny } from "../config/projects.ts";
import type { RepositoryConfig } from "../config/repository.ts";
import { groupBy, unique, uniqueBy } from "../core/collections.ts";
import type { Finding, Position } from "../core/finding.ts";
import { hashOf } from "../core/json.ts";
import { fieldSpan } from "../core/resource.ts";
import type { Cause, Violation } from "../core/rule.ts";
import { RULE_IDS, SEVERITIES, type Severity } from "../core/rule-ids.ts";
import { toolOf } from "../tools/index.ts";

const ID_LENGTH = 8;
const MOST_TITLES_IN_DETAIL = 12;

export interface ComparedViolation extends Violation {
  readonly introduced: boolean;
}

/** A finding, and the violations that it stands for. */
export interface TracedFinding {
  readonly finding: Finding;
  readonly violations: readonly [ComparedViolation, ...ComparedViolation[]];
}

export function positionOf({ resource, field }: Pick<Cause, "resource" | "field">): Position {
  const { file, line } = fieldSpan(resource, field) ?? resource.span;
  return { file, line };
}

export function markIntroduced(violations: readonly Violation[], baseline: readonly Violation[]): ComparedViolation[] {
  const identity = ({ rule, subject, fingerprint }: Violation) => `${rule} ${subject} ${fingerprint}`;
  const existing = new Set(baseline.map(identity));
  return violations.map((violation) => ({ ...violation, introduced: !existing.has(identity(violation)) }));
}

/** One finding for each cause, however many instances, entries and environments it has. */
export function buildFindings(violations: readonly ComparedViolation[], config: RepositoryConfig): TracedFinding[] {
  const groups = groupBy(violations, ({ rule, introduced, together, cause: { resource } }) =>
    [rule, introduced, together ?? `${resource.span.file} ${resource.block}`].join("\n"),
  );
  const found = [...groups.values()].flatMap((group): TracedFinding[] => {
    group.sort((a, b) => rank(severityOf(a)) - rank(severityOf(b)));
    const [first] = group;
    const position = positionOf(first.cause);
    const configured = config.rules.findLast(
      ({ rule, paths }) => rule === first.rule && matchesAny(position.file, paths),
    );
    const severity = group.some(guardsOwnWrite) ? "error" : (configured?.severity ?? severityOf(first));
    if (severity === "off") return [];
    const finding: Finding = {
      id: hashOf([first.rule, unique(group.map(({ subject }) => subject)).sort()], ID_LENGTH),
      rule: first.rule,
      family: RULE_IDS[first.rule].family,
      severity,
      introduced: first.introduced,
      side: first.cause.side,
      ...position,
      ...writeMessage(group),
      ...(first.path && { path: first.path }),
      projects: unique(group.map(({ cause }) => cause.project)),
    };
    return [{ finding, violations: group }];
  });
  // Two resources can be to blame for one thing, such as a leftover that both declared.
  const distinct = uniqueBy(found, ({ finding }) => finding.id);
  return distinct.sort(
    ({ finding: a }, { finding: b }) =>
      Number(b.introduced) - Number(a.introduced) || rank(a.severity) - rank(b.severity),
  );
}

/**
 * An error that stops a write of Latchkey's own, because it would lock an actor out or could not finish. The gates read
 * findings, so the config's `rules` must not lower it.
 */
function guardsOwnWrite(violation: ComparedViolation): boolean {
  const { family } = RULE_IDS[violation.rule];
  const stopsWrite = family === "lockout" || (family === "invalid" && violation.introduced);
  return stopsWrite && violation.cause.mode === "manage" && severityOf(violation) === "error";
}

const rank = (severity: Severity) => SEVERITIES.indexOf(severity);

function severityOf({
  rule,
  severity = RULE_IDS[rule].severity,
  cause: { resource, side, mode },
}: Violation): Severity {
  // No apply fails or leaves anything behind, but each copy starts with what a scaffold exposes.
  if (resource.isScaffold && RULE_IDS[rule].family !== "exposure") return "note";
  const assumesDeletion = side === "base" && toolOf(resource).deletion.assumption(resource) !== undefined;
  const isAssumed = resource.assumed || resource.multiplicity !== undefined || assumesDeletion;
  // In `manage` what is assumed is also what gets applied.
  return severity === "error" && isAssumed && mode !== "manage" ? "warning" : severity;
}

function writeMessage([first, ...others]: readonly [Violation, ...Violation[]]): Pick<
  Finding,
  "title" | "detail" | "message"
> {
  const more = unique(others.map(({ title }) => title)).filter((title) => title !== first.title);
  const shown = more
    .slice(0, MOST_TITLES_IN_DETAIL)
    .map((title) => ` ${title}.`)
    .join("");
  const omitted = more.length > MOST_TITLES_IN_DETAIL ? ` And ${more.length - MOST_TITLES_IN_DETAIL} more.` : "";
  const title = more.length > 0 ? `${first.title} (and ${more.length} more)` : first.title;
  const edits = unique([first, ...others].flatMap(({ ownEdit }) => ownEdit ?? []));
  const advice = [first.detail, ...(edits.length > 1 ? [`It takes ${edits.length} edits.`] : []), ...edits].join(" ");
  const detail = more.length > 0 ? `${advice} For the same reason:${shown}${omitted}` : advice;
  return { title, detail, message: `${title}. ${detail}` };
}
