import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { connect } from "../../src/services/connection/connect.ts";
import { plan } from "../support/plan.ts";
import { declaredIn, samplePairs, terraformOf } from "./simulation/generator.ts";
import { rootOf } from "./simulation/opentofu.ts";
import { MOTO_ACCOUNT, startMoto } from "./support/tools.ts";

const PAIRS = Number(process.env.SIMULATION_PAIRS ?? 12);
const SEED = Number(process.env.SIMULATION_SEED ?? 1);
const PAIRS_PER_ROOT = 20;
/** One apply for the merge, two for repairs, and one that must find nothing to do. */
const APPLIES = 4;

let moto = null;
beforeAll(async () => {
  moto = await startMoto();
  for (const [name, value] of Object.entries(moto.env)) vi.stubEnv(name, value);
});
afterAll(() => moto.stop());

/** What a plan says, in the generator's terms. */
function predictionOf({ findings, changes, unchecked }) {
  const raised = findings.filter(({ introduced }) => introduced);
  const keys = (test) =>
    changes
      .filter((row) => row.object.startsWith("role") && /`/.test(row.what) && test(row))
      .map(({ object, what }) => [object, what].map((text) => /(\w+)`$/.exec(text)[1]).join(" "))
      .sort();
  const has = (family) => raised.some((finding) => finding.family === family);
  return {
    unchecked: unchecked.length,
    fails: has("invalid"),
    loops: has("perpetual-diff"),
    varies: keys(({ after }) => after === "varies"),
    leftovers: has("non-detaching") ? keys(({ declared, after }) => declared === "no" && after === "yes") : [],
    losses: has("collateral")
      ? keys(({ now, declared, after }) => now === "yes" && declared === "yes" && after === "no")
      : [],
  };
}

/** What happened, apart from the entries of which the plan said that they can go either way. */
function outcomeOf(name, pair, start, applies, varies) {
  const [base, head] = [declaredIn(pair.base), declaredIn(pair.head)];
  const last = applies.at(-1);
  const had = [...start.held.get(name)].filter((key) => !varies.includes(key)).sort();
  return {
    unchecked: 0,
    fails: applies[0].errors.has(name),
    loops: last.changed.has(name),
    varies,
    leftovers: had.filter((key) => base.has(key) && !head.has(key) && last.held.get(name).has(key)),
    losses: had.filter((key) => head.has(key) && applies.some(({ held }) => !held.get(name).has(key))),
  };
}

async function runBatch(pairs) {
  await moto.reset();
  const byName = new Map(pairs.map((pair, index) => [`c${index}`, pair]));
  const text = (name, side) => terraformOf(byName.get(name)[side], `${name}-`);
  const root = await rootOf(moto, [...byName.keys()]);
  root.write((name) => text(name, "base"));
  const start = await root.apply();
  expect([...start.errors.values()]).toEqual([]);

  const cloud = connect({ aws: [{ account: MOTO_ACCOUNT }], session: "rehearsal" }).reader();
  const predictions = new Map();
  for (const name of byName.keys()) {
    const [offline, live] = [
      await plan(text(name, "base"), text(name, "head")),
      await plan(text(name, "base"), text(name, "head"), { cloud }),
    ];
    expect.soft(predictionOf(live), `live and offline differ\n${text(name, "head")}`).toEqual(predictionOf(offline));
    predictions.set(name, predictionOf(live));
  }

  // A cycle in one case's graph stops the whole root before any write. Latchkey builds no such graph and cannot foresee it.
  const cyclic = new Set();
  const applies = [];
  while (applies.length < APPLIES) {
    root.write((name) => text(name, cyclic.has(name) ? "base" : "head"));
    const apply = await root.apply();
    const refused = [...apply.errors].filter(([name, error]) => error.includes("Cycle:") && !cyclic.has(name));
    for (const [name] of refused) cyclic.add(name);
    if (refused.length === 0) applies.push(apply);
  }
  root.remove();
  return [...byName]
    .filter(([name]) => !cyclic.has(name))
    .map(([name, pair]) => {
      const predicted = predictions.get(name);
      const happened = outcomeOf(name, pair, start, applies, predicted.varies);
      // An apply that fails stops part of the way, and Latchkey says only that it fails.
      if (happened.fails)
        return {
          pair,
          predicted: { fails: predicted.fails },
          happened: { fails: true },
          error: applies[0].errors.get(name),
        };
      return { pair, predicted, happened };
    });
}

test(`leftovers, losses and loops are those of OpenTofu on moto, in ${PAIRS} random changes`, {
  timeout: 3_600_000,
  // Now and then an apply that races ends in an error. A run for the record is never repeated.
  retry: process.env.SIMULATION_PAIRS ? 0 : 1,
}, async () => {
  const pairs = samplePairs(SEED, PAIRS);
  const results = [];
  for (let start = 0; start < PAIRS; start += PAIRS_PER_ROOT)
    results.push(...(await runBatch(pairs.slice(start, start + PAIRS_PER_ROOT))));

  const count = (test) => results.filter(test).length;
  console.table({
    pairs: pairs.length,
    "refused as a cycle": pairs.length - results.length,
    agree: count(({ predicted, happened }) => JSON.stringify(predicted) === JSON.stringify(happened)),
    leftovers: count(({ happened }) => happened.leftovers?.length),
    losses: count(({ happened }) => happened.losses?.length),
    loops: count(({ happened }) => happened.loops),
    failures: count(({ happened }) => happened.fails),
    "either way": count(({ predicted }) => predicted.varies?.length && !predicted.loops),
  });
  expect(results.length).toBeGreaterThan(PAIRS * 0.9);
  for (const { pair, predicted, happened, error = "" } of results)
    expect.soft(predicted, `${JSON.stringify(pair)} ${error}`).toEqual(happened);
});
