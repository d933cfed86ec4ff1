import fc from "fast-check";
import { expect } from "vitest";
import { execute } from "../../src/apply/execute.ts";
import { planGates } from "../../src/apply/gates/plan.ts";
import { operationsFor, shownOf } from "../../src/apply/work.ts";
import { DEFAULT_REPOSITORY_CONFIG } from "../../src/config/defaults.ts";
import { keyOf, sameValue } from "../../src/core/entry.ts";
import { entryKind } from "../../src/core/kind.ts";
import { MutableState } from "../../src/core/state.ts";
import { planChange } from "../../src/plan/plan-change.ts";
import { RULES } from "../../src/rules/index.ts";
import { memorySnapshot } from "../../src/source/memory.ts";
import { openStore } from "../../src/store/store.ts";
import { connection } from "../services/connection/support.ts";
import { PROJECT } from "../stand-ins/world.ts";
import { designs, entriesOf, filesOf, owns, SURROUNDINGS } from "./manifests.ts";
import { ACCOUNT, applyConfig, RUN } from "./support.ts";

const scenarios = fc.record({
  base: designs,
  head: designs,
  /** What others have put in the cloud. */
  foreign: designs,
  /** Which of base's grants someone has taken away. */
  lost: fc.uniqueArray(fc.nat(12), { maxLength: 3 }),
  /** The apply dies after this many writes, and is resumed. */
  diesAfter: fc.nat(6),
});

function seed(clouds, { base, foreign, lost }) {
  const declared = entriesOf(base);
  clouds.reset();
  clouds.seed([...SURROUNDINGS, ...entriesOf(foreign), ...declared]);
  const isGrant = ({ kind }) => entryKind(kind).nature === "access" && !["trust", "policy-document"].includes(kind);
  clouds.remove(declared.filter(isGrant).filter((_, index) => lost.includes(index)));
}

/** Resolves with undefined when the plan deletes a role or policy that others still use. */
async function applyWithOneCrash({ base, head, diesAfter }, afterEachWrite) {
  const [reader, writer] = [connection().reader(), connection().writer()];
  const overrides = { mode: "manage", account: ACCOUNT, googleProject: PROJECT };
  const sides = { base: memorySnapshot(filesOf(base)), head: memorySnapshot(filesOf(head)) };
  const replan = () =>
    planChange({ ...sides, overrides, config: DEFAULT_REPOSITORY_CONFIG, cloud: reader, everything: true }, RULES);

  const plan = await replan();
  expect(plan.unchecked).toEqual([]);
  const invalid = plan.findings.filter(({ family }) => family === "invalid");
  expect(invalid.filter(({ rule }) => rule !== "delete-conflict")).toEqual([]);
  if (invalid.length > 0) return undefined;
  const config = applyConfig({ maxRemovals: 100 });
  const terms = { config, accepted: planGates(plan, "manage", { config }).map(({ accept }) => accept) };

  let writes = 0;
  const write = async (batch) => {
    await writer.write(batch);
    afterEachWrite();
    if (++writes === diesAfter) throw new Error("killed");
  };
  const store = await openStore({ path: ":memory:" });
  const request = { store, run: RUN, replan, shown: shownOf(plan), terms, reader, patienceMs: 0 };
  const attempt = () => execute({ ...request, writer: { ...writer, write } });
  const {
    plan: _,
    steps,
    ...outcome
  } = await attempt()
    .catch((error) => (error.message === "killed" ? attempt() : Promise.reject(error)))
    .finally(store.close);
  expect(outcome).toEqual({ status: "applied" });
  expect(steps.filter(({ state }) => state !== "done")).toEqual([]);
  return replan();
}

/** Resolves with how many of the scenarios could be applied. The others must be deletions that IAM would refuse. */
export async function checkConvergence(clouds, numRuns) {
  let applied = 0;
  const property = fc.asyncProperty(scenarios, async (scenario) => {
    seed(clouds, scenario);
    const before = new MutableState(clouds.entries());
    const [base, head] = [scenario.base, scenario.head].map((design) => new MutableState(entriesOf(design)));
    const isClaimed = (entry) =>
      base.get(entry) || head.get(entry) || owns(scenario.base, entry) || owns(scenario.head, entry);
    const mustStay = [...before].filter((entry) => head.get(entry) || !isClaimed(entry));

    const next = await applyWithOneCrash(scenario, () =>
      expect(mustStay.filter((kept) => !clouds.has(kept))).toEqual([]),
    );
    if (!next) return;
    applied++;
    const after = new MutableState(clouds.entries());
    const differing = (entries) => [...entries].filter((entry) => !sameValue(entry, after.get(entry))).map(keyOf);
    expect(
      operationsFor(next, "manage").map(({ summary }) => summary),
      "the next plan",
    ).toEqual([]);
    expect(differing(head), "declared and not there").toEqual([]);
    expect(differing([...before].filter((entry) => !isClaimed(entry))), "unclaimed and changed").toEqual([]);
    const isUnwanted = (entry) =>
      !head.get(entry) && (base.get(entry) || owns(scenario.head, entry) || !before.get(entry));
    expect([...after].filter(isUnwanted).map(keyOf), "unwanted and there").toEqual([]);
  });
  await fc.assert(property, { seed: 20_261_231, numRuns });
  return applied;
}
