/**
 * Does the work of each phase of one example's run, through the same planner and executor as `manage` mode. Each object is
 * recorded in the store before it is created, so that cleanup can find it after a crash, and a plan that would write to
 * anything unrecorded is refused.
 */

import { hostname } from "node:os";
import { poll, readSlots } from "../apply/confirm.ts";
import { execute } from "../apply/execute.ts";
import { summaries } from "../apply/gates/plan.ts";
import { operationsFor, shownOf } from "../apply/work.ts";
import { DEFAULT_REPOSITORY_CONFIG } from "../config/defaults.ts";
import type { CloudWriter } from "../core/cloud.ts";
import { uniqueBy } from "../core/collections.ts";
import { keyOf, type Slot, sameValue } from "../core/entry.ts";
import { UserError } from "../core/errors.ts";
import { stableJson } from "../core/json.ts";
import { entryKind } from "../core/kind.ts";
import { GOOGLE } from "../core/places.ts";
import { count, listOf } from "../core/text.ts";
import type { Plan, PlanOptions } from "../plan/index.ts";
import type { Scaffold } from "../services/connection/scaffolding.ts";
import { isDefault, phrase } from "../services/entries.ts";
import { exampleRunsIn, type Inventory } from "../store/examples.ts";
import type { Run } from "../store/journal.ts";
import type { Store } from "../store/store.ts";
import { declaredEntries } from "../tools/claims.ts";
import type { ParsedProject } from "../tools/project.ts";
import { type RunIdentity, tagsOf } from "./isolation/isolate.ts";
import { bucketSlots, foreignTargetFinder } from "./isolation/rules.ts";
import { scopesOf } from "./isolation/select.ts";
import { withoutUserBoundaries, withUserBoundaries } from "./isolation/user-boundaries.ts";
import { BLOCKING_FAMILIES } from "./prepare.ts";
import { RUN_TAG } from "./sandbox.ts";
import type { Clouds } from "./teardown.ts";
import type { Version } from "./version.ts";

export interface RunnerOptions extends RunIdentity {
  readonly store: Store;
  readonly clouds: Clouds;
  readonly plan: (
    base: readonly ParsedProject[],
    head: readonly ParsedProject[],
    options: PlanOptions,
  ) => Promise<Plan>;
  /** For the journal. */
  readonly by: Omit<Run, "id">;
  /** The Google identity that must still be able to delete a bucket afterwards. */
  readonly actors: readonly string[];
  readonly redact: boolean;
  readonly patienceMs: number;
  /** Stops a step between two writes. */
  readonly signal: AbortSignal;
}

const TERMS = { config: { ...DEFAULT_REPOSITORY_CONFIG.apply, maxRemovals: Number.POSITIVE_INFINITY } };
/** The executor has already seen its writes, so a later check waits only this share of its patience. */
const RECHECK_SHARE = 1 / 8;

const scaffoldKey = (own: Scaffold) => stableJson({ ...own, columns: undefined, uniformAccess: undefined });

/** The steps of one run. Each resolves with a few words on what it saw, or rejects with a `UserError`. */
export class ExampleRunner {
  readonly #options: RunnerOptions;
  #inventory: Inventory = { objects: [], scaffolds: [], grants: [] };
  #applies = 0;

  constructor(options: RunnerOptions) {
    this.#options = options;
  }

  /** All that has been recorded, and so all that can exist. */
  get inventory(): Inventory {
    return this.#inventory;
  }

  async make(before: Version | undefined, after: Version): Promise<string> {
    const { objects, scaffolds, grants } = after.inventory;
    const known = new Set([...this.#inventory.objects.map(keyOf), ...this.#inventory.scaffolds.map(scaffoldKey)]);
    const fresh = {
      objects: objects.filter((slot) => !known.has(keyOf(slot))),
      scaffolds: scaffolds.filter((scaffold) => !known.has(scaffoldKey(scaffold))),
    };
    const taken = await this.#present([...fresh.objects, ...bucketSlots(fresh)]);
    if (taken.length > 0) throw new UserError(`This exists already, and was left alone: ${listOf(taken.map(phrase))}.`);
    await this.#record(fresh);
    for (const scaffold of fresh.scaffolds) {
      this.#options.signal.throwIfAborted();
      await this.#options.clouds.scaffolding.create(scaffold, tagsOf(this.#options));
    }
    // Only now are the databases known to be the run's own.
    await this.#record({ grants });
    return count(fresh.scaffolds.length + (await this.#apply(before?.parsed, after.parsed)), "operation");
  }

  /** With `fromScratch` the plan knows no earlier version, as after an import. */
  planIsEmpty({ parsed }: Version, { fromScratch = false } = {}): Promise<void> {
    return this.#eventually(async () => {
      const plan = await this.#plan(fromScratch ? undefined : parsed, parsed, true);
      const [unread] = plan.unchecked;
      // An adoption is the import itself, and writes nothing.
      const operations = operationsFor(plan, "manage").filter(({ action }) => action !== "adopt");
      return unread?.reason ?? (operations.length > 0 ? `The plan is not empty: ${summaries(operations)}.` : undefined);
    });
  }

  /** Reads the cloud itself rather than a plan, which would overlook whatever the update's plan did. */
  async replacedIsGone(before: Version, after: Version): Promise<string> {
    const wanted = new Map(declaredEntries([after.parsed]).map((entry) => [keyOf(entry), entry]));
    const replaced = declaredEntries([before.parsed]).filter(
      (entry) => !sameValue(entry, wanted.get(keyOf(entry))) && !entryKind(entry.kind).readOnly && !isDefault(entry),
    );
    await this.#eventually(async () => {
      const { state } = await this.#readSlots(replaced);
      const kept = replaced.filter((entry) => sameValue(entry, state.get(entry)));
      return kept.length > 0 ? `The update left this in place: ${listOf(kept.map(phrase))}.` : undefined;
    });
    return replaced.length > 0 ? `gone: ${listOf(replaced.map(phrase), 3)}` : "no access was replaced";
  }

  async destroy({ parsed }: Version): Promise<string> {
    const { clouds, runId, signal } = this.#options;
    const { scaffolds } = this.#inventory;
    // A bucket's bindings go with it. Removing them first could shut out whoever has to delete it.
    const resources = parsed.resources.filter((resource) => scopesOf(resource).every(({ place }) => place !== GOOGLE));
    const made = await this.#apply({ ...parsed, resources }, { ...parsed, resources: [] });
    for (const scaffold of scaffolds.toReversed()) {
      signal.throwIfAborted();
      await clouds.scaffolding.delete(scaffold, { [RUN_TAG]: runId });
    }
    return count(made + scaffolds.length, "operation");
  }

  nothingIsLeft(): Promise<void> {
    const { objects, grants } = this.#inventory;
    return this.#eventually(async () => {
      const left = await this.#present([...objects, ...grants, ...bucketSlots(this.#inventory)]);
      return left.length > 0 ? `The deletion left this behind: ${listOf(left.map(phrase))}.` : undefined;
    });
  }

  async #record({ objects = [], scaffolds = [], grants = [] }: Partial<Inventory>): Promise<void> {
    const { store, runId, signal } = this.#options;
    signal.throwIfAborted();
    const old = this.#inventory;
    const inventory = {
      objects: [...old.objects, ...objects],
      scaffolds: [...old.scaffolds, ...scaffolds],
      grants: uniqueBy([...old.grants, ...grants], keyOf),
    };
    await exampleRunsIn(store.database).save({ id: runId, owner: { host: hostname(), pid: process.pid }, inventory });
    this.#inventory = inventory;
  }

  async #readSlots(slots: readonly Slot[]) {
    const seen = await readSlots(this.#options.clouds.reader, slots);
    const unread = slots.filter((slot) => !seen.wasRead(slot));
    if (unread.length > 0) throw new UserError(`The cloud could not be read for ${listOf(unread.map(phrase))}.`);
    return seen;
  }

  async #present(slots: readonly Slot[]): Promise<Slot[]> {
    const { state } = await this.#readSlots(slots);
    return slots.filter((slot) => state.get(slot));
  }

  async #eventually(findProblem: () => Promise<string | undefined>): Promise<void> {
    const { patienceMs, signal } = this.#options;
    let problem: string | undefined;
    await poll({ patienceMs: patienceMs * RECHECK_SHARE, signal }, async () => {
      problem = await findProblem();
      return problem === undefined || undefined;
    });
    if (problem) throw new UserError(problem);
  }

  /** A plan with only those findings and unchecked items that would stop its operations. */
  async #plan(before: ParsedProject | undefined, after: ParsedProject, everything = false): Promise<Plan> {
    const { plan, clouds, actors: ownActors, redact } = this.#options;
    const options = { config: DEFAULT_REPOSITORY_CONFIG, cloud: clouds.reader, ownActors, redact, everything };
    const planned = await plan(before ? [before] : [], [after], options);
    return {
      ...planned,
      operations: withoutUserBoundaries(planned.operations),
      findings: planned.findings.filter(({ family }) => BLOCKING_FAMILIES.includes(family)),
      unchecked: planned.unchecked.filter(({ cause }) => cause === "unreadable"),
    };
  }

  async #apply(before: ParsedProject | undefined, after: ParsedProject): Promise<number> {
    const { store, clouds, runId, by, redact, patienceMs, signal } = this.#options;
    const replan = async () => this.#confined(await this.#plan(before, after));
    const outcome = await execute({
      store,
      run: { ...by, id: `${runId}-${++this.#applies}` },
      replan,
      shown: shownOf(await replan()),
      terms: TERMS,
      reader: clouds.reader,
      writer: writerFor(after, clouds.writer, signal),
      patienceMs,
      signal,
    });
    switch (outcome.status) {
      case "applied":
        return outcome.steps.length;
      case "failed":
        throw new UserError([outcome.reason, redact ? [] : (outcome.cause ?? [])].flat().join(" "));
      case "refused":
        throw new UserError(outcome.refusals.map(({ message }) => message).join(" "));
      case "stale":
        throw new UserError(`Something else is changing the run's objects: ${summaries(outcome.unshown)}.`);
      case "busy":
        throw new UserError("Another run held a policy or role that this one needs for too long.");
    }
  }

  /** The final safety check: whatever the manifests and the planner say, only the run's own objects are written. */
  #confined(plan: Plan): Plan {
    const foreignTarget = foreignTargetFinder(this.#inventory);
    const beyond = operationsFor(plan, "manage").filter(
      ({ action, entry }) => action === "adopt" || foreignTarget(entry),
    );
    if (beyond.length > 0)
      throw new UserError(`A run changes only what it creates, so it did not: ${summaries(beyond)}.`);
    const faults = plan.findings.filter(({ severity }) => severity === "error").map(({ message }) => message);
    const reasons = [...plan.unchecked.map(({ reason }) => reason), ...faults];
    if (reasons.length > 0) throw new UserError(reasons.join(" "));
    return plan;
  }
}

/** Once stopped, it waits for a request under way, so that cleanup sees the result, but tries none again. */
function writerFor(parsed: ParsedProject, writer: CloudWriter, signal: AbortSignal): CloudWriter {
  return {
    batch: (operations) => writer.batch(operations),
    write: (batch, guard) =>
      writer.write(withUserBoundaries(batch, parsed), () => {
        signal.throwIfAborted();
        return guard?.();
      }),
  };
}
