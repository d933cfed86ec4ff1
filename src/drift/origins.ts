import { unique } from "../core/collections.ts";
import type { Slot } from "../core/entry.ts";
import { passOverUserError } from "../core/errors.ts";
import { symbolsIn } from "../core/symbol.ts";
import type { Drift, Origin, Undeclared } from "../report/drift.ts";
import type { Commit, History } from "../source/history.ts";
import { declaredAmong } from "./declarations.ts";

/** Each commit that is examined costs an evaluation of the whole repository, so these bound the search. */
const MOST_EVALUATIONS = 100;
const MOST_COMMITS_OF_PATH = 30;
const MOST_PATHS = 60;
const MOST_MILLISECONDS = 120_000;

type Declares = (slot: Slot) => boolean;

/** A slot with an unknown name could match any grant, so it proves nothing. A generated name still matches by its prefix. */
const isEvidence = ({ on, item }: Slot) => symbolsIn([on, item]).every(({ kind }) => kind === "generated");

/**
 * Names, for each undeclared grant, a commit whose parent declared it and which does not. Manifests are evaluated and
 * not searched as text, so an edited variable, patch or loop is found too.
 */
export async function withOrigins(
  drift: Drift,
  history: History,
  declaredAt: (commit: string) => Promise<readonly Slot[]>,
): Promise<Drift> {
  const origins = new Map<Undeclared, Origin>();
  const byCommit = new Map<string, Declares | undefined>();
  const deadline = Date.now() + MOST_MILLISECONDS;
  const isSpent = () => byCommit.size >= MOST_EVALUATIONS || Date.now() > deadline;

  /** Undefined for a commit that cannot be read, such as the parent of a shallow clone's first. */
  async function read(commit: string): Promise<Declares | undefined> {
    if (!byCommit.has(commit)) {
      const slots = await declaredAt(commit).catch(passOverUserError);
      byCommit.set(commit, slots ? declaredAmong(slots.filter(isEvidence)) : undefined);
    }
    return byCommit.get(commit);
  }

  async function examine(commit: Commit, parent: string): Promise<void> {
    const before = await read(parent);
    const held = drift.undeclared.filter((grant) => !origins.has(grant) && before && grant.trail.slots.some(before));
    const after = held.length > 0 ? await read(commit.sha) : undefined;
    const dropped = held.filter(({ trail }) => after && trail.slots.some((slot) => before?.(slot) && !after(slot)));
    if (dropped.length === 0) return;
    const { sha, title, date } = commit;
    const origin = { commit: sha, title, date, pullRequest: await history.pullRequestOf(commit) };
    for (const grant of dropped) origins.set(grant, origin);
  }

  for (const path of nearestFirst(drift.undeclared).slice(0, MOST_PATHS)) {
    const isWanted = () =>
      !isSpent() && drift.undeclared.some((one) => !origins.has(one) && one.trail.paths.includes(path));
    for (const commit of isWanted() ? await history.touching(path, MOST_COMMITS_OF_PATH) : []) {
      if (commit.parent && isWanted()) await examine(commit, commit.parent);
    }
  }
  const undeclared = drift.undeclared.map((grant): Undeclared => {
    const origin = origins.get(grant);
    return origin ? { ...grant, origin } : { ...grant, isUntraced: true };
  });
  return { ...drift, undeclared };
}

/** Every grant's first path, then every grant's second, so that no one grant uses up the search. */
function nearestFirst(grants: readonly Undeclared[]): string[] {
  const ranked = grants.flatMap(({ trail }) => trail.paths.map((path, rank) => ({ path, rank })));
  return unique(ranked.sort((a, b) => a.rank - b.rank).map(({ path }) => path));
}
