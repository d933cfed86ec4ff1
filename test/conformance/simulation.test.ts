import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { afterAll, expect, test, vi } from "vitest";
import { groupBy } from "../../src/core/collections.ts";
import { connect } from "../../src/services/connection/connect.ts";
import { plan } from "../support/plan.ts";
import { compare, predictionOf } from "./simulation/comparison.ts";
import { sampleDependencyPairs, sampleOverlappingPairs, samplePairs } from "./simulation/generator.ts";
import { terraformOf } from "./simulation/manifests.ts";
import { startOpenTofu } from "./simulation/opentofu.ts";
import { MOTO_ACCOUNT } from "./support/tools.ts";

const PAIRS = Number(process.env.SIMULATION_PAIRS ?? 12);
const SEED = Number(process.env.SIMULATION_SEED ?? 1);
/** A folder in which to keep what OpenTofu did, so that a later run compares again without it. */
const RECORDS = process.env.SIMULATION_RECORDS;
const PAIRS_PER_ROOT = 50;

let openTofu = null;
afterAll(() => openTofu?.stop());

const recordPath = (name) => join(RECORDS, `${SEED}-${name}.json`);

function recorded(name, files) {
  const record = RECORDS && existsSync(recordPath(name)) && JSON.parse(readFileSync(recordPath(name), "utf8"));
  return isDeepStrictEqual(record?.files, files) ? record : undefined;
}

/** While the cloud holds base, it also checks that a plan which reads it says what the offline plan says. */
async function observe(batch) {
  openTofu ??= await startOpenTofu();
  for (const [name, value] of Object.entries(openTofu.moto.env)) vi.stubEnv(name, value);
  const observed = await openTofu.observe(batch, async () => {
    const cloud = connect({ aws: [{ account: MOTO_ACCOUNT }], session: "simulation" }).reader();
    for (const { base, head } of batch.values()) {
      const [live, offline] = [await plan(base, head, { cloud }), await plan(base, head)];
      expect.soft(predictionOf(live), `live and offline differ\n${head["main.tf"]}`).toEqual(predictionOf(offline));
    }
  });
  if (RECORDS) {
    mkdirSync(RECORDS, { recursive: true });
    for (const [name, seen] of observed)
      writeFileSync(recordPath(name), JSON.stringify({ files: batch.get(name), ...seen }));
  }
  return observed;
}

test.for([
  { about: "grants", sample: samplePairs, first: 0 },
  { about: "dependencies", sample: sampleDependencyPairs, first: 10_000 },
  { about: "overlapping grants", sample: sampleOverlappingPairs, first: 20_000 },
])(
  `${PAIRS} random changes of $about end as they do with OpenTofu on moto`,
  { timeout: 3_600_000 },
  async ({ sample, first }) => {
    const pairs = sample(SEED, PAIRS).map((pair, index) => {
      const name = `c${first + index}`;
      const files = { base: terraformOf(pair.base, `${name}-`), head: terraformOf(pair.head, `${name}-`) };
      return { name, pair, files, observed: recorded(name, files) };
    });
    const unseen = pairs.filter(({ observed }) => !observed);
    for (let start = 0; start < unseen.length; start += PAIRS_PER_ROOT) {
      const batch = unseen.slice(start, start + PAIRS_PER_ROOT);
      const observed = await observe(new Map(batch.map(({ name, files }) => [name, files])));
      for (const each of batch) each.observed = observed.get(each.name);
    }

    const results = [];
    for (const { name, pair, files, observed } of pairs) {
      const result = compare(pair, observed, predictionOf(await plan(files.base, files.head)));
      expect.soft(result.predicted, `${name} ${JSON.stringify({ pair, observed })}`).toEqual(result.happened);
      results.push(result);
    }
    const count = (test) => results.filter(test).length;
    console.table({
      pairs: results.length,
      agree: count(({ predicted, happened }) => isDeepStrictEqual(predicted, happened)),
      ...Object.fromEntries([...groupBy(results, ({ kind }) => kind)].map(([kind, own]) => [kind, own.length])),
      leftovers: count(({ happened }) => happened.leftovers?.length),
      losses: count(({ happened }) => happened.losses?.length),
      loops: count(({ happened }) => happened.loops),
    });
  },
);
