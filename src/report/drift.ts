import type { Slot } from "../core/entry.ts";
import type { Finding, Position, Unchecked } from "../core/finding.ts";
import { capitalise, count } from "../core/text.ts";
import type { DriftedEntry } from "../plan/index.ts";
import type { Snippet } from "../services/drift.ts";
import type { PrincipalSummary } from "./permissions.ts";
import { EXIT } from "./verdict.ts";

/** Placed at the resource that declares the entry, or for an undeclared one at a resource that manages its object. */
export interface Difference extends Position {
  /** "`AmazonS3FullAccess` on role `reports`" */
  readonly what: string;
  /** Who has more and less in the cloud than the manifests say, because of it. */
  readonly effects: readonly PrincipalSummary[];
}

/** The commit that took a grant out of the manifests. */
export interface Origin {
  readonly commit: string;
  readonly title: string;
  /** As YYYY-MM-DD. */
  readonly date: string;
  readonly pullRequest?: number;
}

export interface Undeclared extends Difference {
  /** The lines to add, or else a sentence that names the list which owns it. */
  readonly adopt?: string | Snippet;
  /** Quoted for a POSIX shell. */
  readonly remove?: string;
  readonly origin?: Origin;
  /** The history was searched, as far as the limits on that allow, and has no `origin`. */
  readonly isUntraced?: true;
  /** What to look for in the history, and in which files and folders. Never shown. */
  readonly trail: { readonly slots: readonly Slot[]; readonly paths: readonly string[] };
}

/** How the cloud differs from one snapshot. Plain data. It names what is live, so a public place gets its `Tally`. */
export interface Drift {
  readonly checkedAgainst: readonly string[];
  /** The access resources that were compared. */
  readonly resources: number;
  readonly undeclared: readonly Undeclared[];
  readonly missing: readonly Difference[];
  readonly different: readonly Difference[];
  /** Perpetual diffs and lockouts that hold today. */
  readonly findings: readonly Finding[];
  readonly unchecked: readonly Pick<Unchecked, "file" | "line" | "cause" | "reason">[];
  /** The projects that are, wholly or in part, for an account that was not read. */
  readonly otherAccounts: readonly string[];
  /** What `manage` projects declare and the cloud lacks, and what they own and do not declare. Never shown. */
  readonly managed: readonly DriftedEntry[];
}

const SECTIONS = {
  undeclared: ["undeclared grant"],
  missing: ["missing entry", "missing entries"],
  different: ["changed entry", "changed entries"],
  findings: ["standing problem"],
  unchecked: ["part not checked", "parts not checked"],
} as const;

type SectionName = keyof typeof SECTIONS;
export type Tally = Readonly<Record<SectionName, number>>;

const SECTION_NAMES = Object.keys(SECTIONS) as SectionName[];

export function tallyOf(drift: Drift): Tally {
  return Object.fromEntries(SECTION_NAMES.map((name) => [name, drift[name].length])) as Tally;
}

export function hasDrifted({ undeclared, missing, different, findings }: Tally): boolean {
  return undeclared + missing + different + findings > 0;
}

/** "2 undeclared grants, 1 missing entry" */
export function driftHeadline(tally: Tally): string {
  const parts = SECTION_NAMES.filter((name) => tally[name] > 0).map((name) => {
    const [singular, plural] = SECTIONS[name];
    return count(tally[name], singular, plural);
  });
  return parts.join(", ") || "no drift";
}

export function driftStatus(tally: Tally, { allowUnchecked = false } = {}): number {
  if (hasDrifted(tally)) return EXIT.failed;
  return tally.unchecked > 0 && !allowUnchecked ? EXIT.unchecked : EXIT.fine;
}

export const UNTRACED =
  "No recent commit dropped it. It was never declared, or was dropped before the history that is searched.";
export const NOT_COMPARED =
  "Objects that the manifests no longer mention are not compared, nor are IAM paths and policy descriptions.";

const MOST_EFFECTS = 6;

/** "Role `etl` gains every action on `*`", and so on. */
export function effectLines({ effects }: Pick<Difference, "effects">): string[] {
  const lines = effects.flatMap(({ principal, gains, losses }) => [
    ...gains.map((gain) => `${capitalise(principal)} gains ${gain}`),
    ...losses.map((loss) => `${capitalise(principal)} loses ${loss}`),
  ]);
  return lines.length > MOST_EFFECTS
    ? [...lines.slice(0, MOST_EFFECTS), `And ${lines.length - MOST_EFFECTS} more`]
    : lines;
}

/** What could not be read may declare a grant that looks undeclared. */
export function isPartlyUnread({ unchecked }: Drift): boolean {
  return unchecked.some(({ cause }) => cause === "unreadable");
}
