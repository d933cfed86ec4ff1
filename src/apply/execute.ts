import type { CloudReader, CloudWriter } from "../core/cloud.ts";
import { unique } from "../core/collections.ts";
import { keyOf } from "../core/entry.ts";
import type { Operation, Shown } from "../core/operation.ts";
import type { Plan } from "../plan/index.ts";
import type { JournalRow, Run } from "../store/journal.ts";
import type { Lease } from "../store/leases.ts";
import type { Store } from "../store/store.ts";
import { poll } from "./confirm.ts";
import type { Failure } from "./failure.ts";
import { type GateTerms, planGates } from "./gates/plan.ts";
import type { Refusal } from "./gates/refusal.ts";
import { type Step, stepsOf } from "./steps.ts";
import { agreedTo, identitiesOf, operationsFor, type WritingMode } from "./work.ts";
import { writeInOrder } from "./write.ts";

export interface ApplyRequest {
  readonly store: Pick<Store, "leases" | "journal" | "now">;
  readonly run: Run;
  /** Plans against the live cloud, afresh on every call. */
  readonly replan: () => Promise<Plan>;
  readonly shown: Shown;
  readonly terms: GateTerms;
  readonly reader: CloudReader;
  readonly writer: CloudWriter;
  /** How long to wait for a lock, and for the cloud to show each group of writes. */
  readonly patienceMs?: number;
  /** Stops the apply between two writes, by rejecting. */
  readonly signal?: AbortSignal;
  readonly onProgress?: (step: string) => void;
}

/** `plan` is the one made under the lock. `steps` has earlier attempts of the run too. */
export type ExecutionResult =
  /** Another apply holds an identity. Nothing was written: try again. */
  | { readonly status: "busy" }
  | ({ readonly plan: Plan; readonly steps: readonly Step[] } & (
      | { readonly status: "applied" }
      /** The code or the cloud now calls for operations that nobody was shown. Nothing was written. */
      | { readonly status: "stale"; readonly unshown: readonly Operation[] }
      | { readonly status: "refused"; readonly refusals: readonly Refusal[] }
      | ({ readonly status: "failed" } & Failure)
    ));

export const DEFAULT_PATIENCE_MS = 120_000;

/**
 * Makes the operations of `manage` projects. Calling it again with the same run resumes. It rejects when the lease is
 * lost, the signal aborts, or the store or `replan` fails; the apply is then unfinished and can be tried again.
 */
export function execute(request: ApplyRequest): Promise<ExecutionResult> {
  return executeAs("manage", request, () => []);
}

export async function executeAs(
  mode: WritingMode,
  request: ApplyRequest,
  extraGate: (plan: Plan) => Refusal[],
): Promise<ExecutionResult> {
  const { store, run, shown, terms, signal, patienceMs = DEFAULT_PATIENCE_MS } = request;
  return underLock(request, async (lease, locked) => {
    const earlier = await store.journal.ofRun(run.id);
    const plan = withoutOwnAdoptions(await request.replan(), earlier);
    const operations = operationsFor(plan, mode);
    const report = async () => ({ plan, steps: stepsOf(await store.journal.ofRun(run.id), operations) });

    const refusals = [...planGates(plan, mode, terms), ...extraGate(plan)];
    if (refusals.length > 0) return { status: "refused", refusals, ...(await report()) };
    const agreed = agreedTo(shown, mode);
    const unshown = operations.filter(({ id }) => !agreed.has(id));
    if (unshown.length > 0) return { status: "stale", unshown, ...(await report()) };
    const needed = identitiesOf(operations);
    if (!needed.every((identity) => locked.has(identity))) return { alsoLock: needed };

    const failure = await writeInOrder({ ...request, lease, polling: { patienceMs, signal } }, operations, earlier);
    return failure ? { status: "failed", ...failure, ...(await report()) } : { status: "applied", ...(await report()) };
  });
}

/** Everything that a plan writes must be locked before it is made. If it needs more locks, this locks and plans again. */
async function underLock(
  { store, shown, signal, patienceMs = DEFAULT_PATIENCE_MS }: ApplyRequest,
  work: (lease: Lease, locked: ReadonlySet<string>) => Promise<ExecutionResult | { alsoLock: string[] }>,
): Promise<ExecutionResult> {
  let identities = shown.identities;
  for (;;) {
    const wanted = identities;
    const lease = await poll({ patienceMs, signal }, () => store.leases.acquire(wanted));
    if (!lease) return { status: "busy" };
    // A lease that cannot be released lapses by itself, and must not hide the result.
    const result = await work(lease, new Set(wanted)).finally(() => lease.release().catch(() => {}));
    if ("status" in result) return result;
    identities = unique([...wanted, ...result.alsoLock]);
  }
}

/** On resuming, the planner offers to adopt the objects that this run has already created. Those need no adoption. */
function withoutOwnAdoptions(plan: Plan, earlier: readonly JournalRow[]): Plan {
  const created = new Set(
    earlier.filter(({ action, state }) => action === "put" && state !== "failed").map(({ slot }) => keyOf(slot)),
  );
  const operations = plan.operations.filter(({ action, entry }) => action !== "adopt" || !created.has(keyOf(entry)));
  return { ...plan, operations };
}
