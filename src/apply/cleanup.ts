import { uniqueBy } from "../core/collections.ts";
import { count, listOf } from "../core/text.ts";
import type { Plan } from "../plan/index.ts";
import type { JournalRow } from "../store/journal.ts";
import { readSlots } from "./confirm.ts";
import { type ApplyRequest, type ExecutionResult, executeAs } from "./execute.ts";
import { summaries } from "./gates/plan.ts";
import { type Refusal, refuseIf } from "./gates/refusal.ts";
import { type Step, stepsOf } from "./steps.ts";
import { operationsFor, pendingGrants } from "./work.ts";

export interface CleanupRequest extends ApplyRequest {
  /** When the wait began, in milliseconds since 1970. The same on every step, so that a restart does not extend it. */
  readonly startedAt: number;
  /** A person asked after the merge, and so vouches that the manifests' owner has applied it. */
  readonly askedAfterMerge: boolean;
  readonly pollMs?: number;
  /** How long a removal is watched. */
  readonly watchMs?: number;
}

/** While there is `againInMs`, take another step after that long. `message` is safe to publish. */
export type CleanupOutcome =
  | Extract<ExecutionResult, { status: "stale" | "refused" | "failed" }>
  | ({ readonly message: string; readonly steps: readonly Step[] } & (
      | { readonly status: "waiting" | "watching"; readonly againInMs: number }
      | { readonly status: "needs-apply" | "timed-out" | "cleaned" | "restored" | "unverified" }
    ));

const MINUTE = 60_000;
/** Upjet's providers look at each resource every ten minutes. */
const DEFAULT_WATCH_MS = 15 * MINUTE;

/**
 * One step of removing what the owner of `cleanup` projects has lost track of. It keeps nothing in memory: the journal
 * says how far the run has come. `replan` must plan the branch's present tip, so that what a later merge declares stays.
 */
export async function cleanupStep(request: CleanupRequest): Promise<CleanupOutcome> {
  const { store, run, shown, askedAfterMerge } = request;
  const earlier = await store.journal.ofRun(run.id);
  const removed = earlier.filter(({ state }) => state === "confirmed");
  const watched = removed.length > 0 ? await watch(request, earlier, removed) : undefined;
  const isFinished = shown.leftovers.every((id) => removed.some(({ operation }) => operation === id));
  if (watched && (isFinished || watched.status === "restored")) return watched;
  if (shown.leftovers.length > 0 && !shown.addsGrants && !askedAfterMerge) {
    const message =
      "This merge adds no grant that would show when its owner has applied it. Once that is done, comment `/apply`.";
    return { status: "needs-apply", message, steps: [] };
  }

  const outcome = await executeAs("cleanup", request, grantGate);
  if (outcome.status === "busy") return wait(request, "Another apply is changing the same access.", []);
  if (outcome.status === "refused" && isTemporary(outcome.refusals)) {
    return wait(request, outcome.refusals.map(({ message }) => message).join(" "), outcome.steps);
  }
  if (outcome.status !== "applied") return outcome;
  const { steps } = outcome;
  if (watched && operationsFor(outcome.plan, "cleanup").length === 0) return { ...watched, steps };
  if (steps.length === 0) return { status: "cleaned", message: "Nothing was left behind.", steps };
  return watching(request, steps, request.watchMs ?? DEFAULT_WATCH_MS);
}

function grantGate(plan: Plan): Refusal[] {
  const pending = pendingGrants(plan);
  return refuseIf(
    pending.length > 0 && operationsFor(plan, "cleanup").length > 0,
    "grants-pending",
    `The cloud does not show this yet: ${summaries(pending)}.`,
  );
}

/** Whether waiting can lift the refusals. A failed read may succeed next time, and so free the operations it stopped. */
function isTemporary(refusals: readonly Refusal[]): boolean {
  const codes = refusals.map(({ code }) => code);
  const temporary = codes.includes("unchecked") ? ["grants-pending", "unchecked", "withheld"] : ["grants-pending"];
  return codes.every((code) => temporary.includes(code));
}

async function wait(request: CleanupRequest, why: string, steps: readonly Step[]): Promise<CleanupOutcome> {
  const { store, startedAt, terms, pollMs = MINUTE / 2 } = request;
  const minutes = terms.config.cleanupTimeoutMinutes;
  const left = startedAt + minutes * MINUTE - (await store.now());
  if (left > 0) return { status: "waiting", message: why, steps, againInMs: Math.min(pollMs, left) };
  const remaining = steps.filter(({ state }) => state !== "done").map(({ summary }) => summary);
  const remains = remaining.length > 0 ? ` Still to do: ${listOf(remaining)}.` : "";
  return { status: "timed-out", message: `Cleanup gave up after ${count(minutes, "minute")}. ${why}${remains}`, steps };
}

async function watch(request: CleanupRequest, journal: readonly JournalRow[], removed: readonly JournalRow[]) {
  const { store, reader, watchMs = DEFAULT_WATCH_MS } = request;
  const steps = stepsOf(journal, []);
  const { state, wasRead } = await readSlots(
    reader,
    removed.map(({ slot }) => slot),
  );
  const back = uniqueBy(
    removed.filter(({ slot }) => state.get(slot)),
    ({ operation }) => operation,
  );
  if (back.length > 0) {
    const message =
      `Something has undone this: ${listOf(back.map(({ summary }) => summary))}. ` +
      "Latchkey will not remove it again. Look for a resource or a controller that still declares it.";
    return { status: "restored", message, steps } as const;
  }
  const left = Math.max(...removed.map(({ at }) => at)) + watchMs - (await store.now());
  if (left > 0) return watching(request, steps, left);
  return removed.every(({ slot }) => wasRead(slot))
    ? ({ status: "cleaned", message: "What was left behind is removed, and has stayed removed.", steps } as const)
    : ({ status: "unverified", message: "The cloud could not be read to see that it stayed removed.", steps } as const);
}

function watching({ pollMs = MINUTE }: CleanupRequest, steps: readonly Step[], left: number) {
  const message = "What was left behind is removed. Latchkey is checking that it stays removed.";
  return { status: "watching", message, steps, againInMs: Math.min(pollMs, left) } as const;
}
