import { UserError } from "../../core/errors.ts";
import { type ExampleResult, isOver, resultOf } from "../../examples/result.ts";
import { cloudsOf, runExample, type Turn, takeTurn } from "../../examples/run.ts";
import { idsOf, type Sandbox } from "../../examples/sandbox.ts";
import { recoverRuns } from "../../examples/sweep.ts";
import { type Connection, connect } from "../../services/connection/connect.ts";
import { exampleRequestsIn } from "../../store/examples.ts";
import { LeaseLost } from "../../store/heartbeat.ts";
import type { JobContext } from "../app.ts";
import { modulesFor } from "../planning/modules.ts";
import { PoolBusy } from "../planning/pool.ts";
import { publishableReason } from "../publishing/redact.ts";
import { openRepository, type RepositoryContext } from "../repository.ts";
import { type ExamplesPayload, publishExample, publishSummary } from "./publish.ts";
import { sandboxFor } from "./sandboxes.ts";

/** One example of a command, as the store keeps it between attempts. */
interface ExampleProgress {
  result: ExampleResult;
  check?: number;
  /** The check run shows the final result. */
  published?: true;
  /** The run that was last started for it. */
  runId?: string;
}

interface ExampleContext {
  readonly repository: RepositoryContext;
  readonly payload: ExamplesPayload;
  readonly sandbox: Sandbox;
  readonly connection: Connection;
  readonly save: () => Promise<void>;
}

// In multiples of `retryMs`.
const TURN_WAIT = 10;
const SHORTEST_POLL_MS = 100;
/** An example that fails Latchkey itself this often is given up. */
const MOST_ATTEMPTS = 4;

/** Runs one example of a command, and then asks to be run again for the next. */
export async function runExamples(task: JobContext, payload: ExamplesPayload) {
  const { app } = task;
  const repository = await openRepository(task, payload.ref);
  if (!repository) return undefined;
  const requests = exampleRequestsIn<ExampleProgress[]>(app.store.database);
  const request = await requests.get(payload.id);
  const entries =
    request.progress ?? payload.examples.map((path): ExampleProgress => ({ result: resultOf(path, "waiting") }));
  const save = () => {
    task.job.check();
    return requests.saveProgress(payload.id, entries);
  };
  const { sandbox, access } = sandboxFor(app.operator, payload.ref.id);
  const connection = connect({
    ...access,
    session: `latchkey-test-pr${payload.number}`,
    ...app.pacing,
  });
  const work = { repository, payload, sandbox, connection, save };
  // The operator may have taken the sandbox away since the command.
  const cancelled = request.cancelled || idsOf(sandbox).length === 0;

  const next = entries.find(({ result }) => !isOver(result));
  // Publishing comes after this, so that GitHub being down cannot hold up a cleanup.
  const recovered = next?.runId === undefined ? undefined : await recover(work, next.runId);
  if (recovered === "busy") return { againInMs: TURN_WAIT * app.retryMs };
  if (cancelled) {
    for (const entry of entries.filter(({ result }) => !isOver(result))) {
      entry.result = { ...resultOf(entry.result.path, "cancelled"), leftovers: (entry === next && recovered) || [] };
    }
  }
  await publish(work, entries);
  if (!next || cancelled) return undefined;

  const turn = await takeTurn(app.store, sandbox);
  if (!turn) return { againInMs: TURN_WAIT * app.retryMs };
  try {
    const result = await attempt(work, next, turn);
    next.result = { ...result, leftovers: [...result.leftovers, ...(recovered ?? [])] };
  } finally {
    await turn.lease.release();
  }
  await save();
  return { againInMs: 0 };
}

/** Cleans up after an attempt that died, once its lease has lapsed. Resolves with what is left. */
async function recover({ repository, sandbox, connection }: ExampleContext, runId: string): Promise<string[] | "busy"> {
  const recovery = { store: repository.app.store, clouds: cloudsOf(connection), ids: idsOf(sandbox), only: runId };
  const { busy, leftovers } = await recoverRuns(recovery);
  if (busy.length > 0) return "busy";
  if (leftovers.length === 0) return [];
  // The record does not say which of its names are sensitive.
  repository.log.warn({ leftovers }, "An interrupted example left something behind");
  return [`What an interrupted run made under the suffix \`${runId}\`: the server's log names it`];
}

async function publish(
  { repository, payload, save }: ExampleContext,
  entries: readonly ExampleProgress[],
): Promise<void> {
  const due = entries.filter(({ check, published, result }) => check === undefined || (isOver(result) && !published));
  if (due.length === 0) return;
  await publishSummary(
    repository,
    payload,
    entries.map(({ result }) => result),
  );
  for (const entry of due) {
    entry.check = await publishExample(repository, payload.sha, entry.result, entry.check);
    entry.published = isOver(entry.result) || undefined;
    await save();
  }
}

async function attempt(work: ExampleContext, entry: ExampleProgress, turn: Turn): Promise<ExampleResult> {
  const { repository, payload, save } = work;
  const { app, job, log } = repository;
  entry.runId = turn.runId;
  await save();

  const stop = new AbortController();
  const requests = exampleRequestsIn(app.store.database);
  const poll = () =>
    requests.get(payload.id).then(
      ({ cancelled }) => cancelled && stop.abort(),
      () => {},
    );
  const timer = setInterval(poll, Math.max(app.retryMs, SHORTEST_POLL_MS));
  job.signal.addEventListener("abort", () => stop.abort(), { signal: stop.signal });
  try {
    const result = await run(work, entry, turn, stop.signal);
    // A server that is stopping has cleaned up, and leaves the example to the next.
    job.check();
    return result;
  } catch (error) {
    const isFinal = error instanceof UserError || job.attempt >= MOST_ATTEMPTS;
    if (!isFinal || error instanceof PoolBusy || error instanceof LeaseLost || job.signal.aborted) throw error;
    log.error({ err: error }, "Gave an example up");
    return resultOf(entry.result.path, "failed", publishableReason(repository, error));
  } finally {
    clearInterval(timer);
    stop.abort();
  }
}

async function run(
  work: ExampleContext,
  { result: { path }, check }: ExampleProgress,
  turn: Turn,
  signal: AbortSignal,
) {
  const { repository, payload, sandbox, connection } = work;
  const { app, ref, contents, redact, log } = repository;
  const { sha, number, examples, fork, by } = payload;
  const prepared = await app.pool.run(ref.name, "example", {
    path,
    examples,
    sandbox,
    runId: turn.runId,
    expires: turn.expires,
    head: await contents.snapshot(sha),
    base: payload.base === undefined ? undefined : await contents.snapshot(payload.base),
    loadModule: modulesFor(repository, { fork }),
  });
  return runExample({
    store: app.store,
    turn,
    prepared,
    sandbox,
    connection,
    redact,
    signal,
    by: { repository: ref.name, commit: sha, pullRequest: number, actor: by },
    patienceMs: app.settleMs,
    async plan(before, after, options) {
      // Stepping aside for the repository's other plans would mean starting the example over.
      for (;;) {
        try {
          return await app.pool.run(ref.name, "parsedProjects", { ...options, before, after });
        } catch (error) {
          if (!(error instanceof PoolBusy) || signal.aborted) throw error;
        }
      }
    },
    async onProgress(result) {
      await publishExample(repository, sha, result, check).catch((err: unknown) =>
        log.warn({ err }, "An example's progress was not published"),
      );
    },
  });
}
