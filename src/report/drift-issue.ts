import type { Position } from "../core/finding.ts";
import { fenceFor } from "../core/text.ts";
import {
  type Difference,
  type Drift,
  driftHeadline,
  effectLines,
  isPartlyUnread,
  NOT_COMPARED,
  tallyOf,
  UNTRACED,
} from "./drift.ts";
import { pathInUrl } from "./markdown.ts";
import { render, renderLargest, sectionOf } from "./render.ts";

export interface IssueContext {
  readonly redact: boolean;
  /** `/plan` on the issue would post a plan that reconciles some of the drift. */
  readonly mayReconcile?: boolean;
  /** Without one there are no links. */
  readonly repository?: { readonly url: string; readonly branch: string };
}

const MOST_IN_SECTION = 200;

function fenced(language: string, text: string): string {
  const fence = fenceFor(text);
  return `${fence}${language}\n${text}\n${fence}`;
}

/** It names no commit or time of its own, so the same drift gives the same text and the issue is left alone. */
export function renderDriftIssue(drift: Drift, { redact, repository, mayReconcile }: IssueContext): string {
  const headline = driftHeadline(tallyOf(drift));
  if (redact) return render("drift/counts", { headline, mayReconcile });

  const linkTo = (path: string) => repository && `${repository.url}/${path}`;
  const placed = <T extends Position>(item: T) => ({
    ...item,
    place: `${item.file}:${item.line}`,
    link: linkTo(`blob/${pathInUrl(`${repository?.branch}/${item.file}`)}#L${item.line}`),
  });
  const explained = <T extends Difference>(item: T) => ({ ...placed(item), effects: effectLines(item) });
  const sections = {
    undeclared: drift.undeclared.map(({ origin, adopt, remove, ...grant }) => ({
      ...explained(grant),
      origin: origin && {
        ...origin,
        short: origin.commit.slice(0, 7),
        link: linkTo(origin.pullRequest ? `pull/${origin.pullRequest}` : `commit/${origin.commit}`),
      },
      untraced: grant.isUntraced && UNTRACED,
      advice: typeof adopt === "string" ? adopt : undefined,
      snippet: typeof adopt === "object" ? fenced(adopt.language, adopt.text) : undefined,
      command: remove && fenced("sh", remove),
    })),
    missing: drift.missing.map(explained),
    different: drift.different.map(explained),
    findings: drift.findings.map(placed),
    unchecked: drift.unchecked.map(placed),
  };
  const longest = Math.max(1, ...Object.values(sections).map(({ length }) => length));
  return renderLargest(Math.min(longest, MOST_IN_SECTION), (most) => {
    const cut = Object.entries(sections).map(([name, items]) => [name, sectionOf(items, most)]);
    return render("drift/issue", {
      ...drift,
      ...Object.fromEntries(cut),
      headline,
      caution: isPartlyUnread(drift),
      notCompared: NOT_COMPARED,
    });
  }).body;
}
