import { beforeAll, describe, expect, test } from "vitest";
import { groupBy } from "../../src/core/collections.ts";
import { phrase } from "../../src/services/entries.ts";
import { KNOWN_CHANGES } from "./providers/cases.ts";
import { compare, verdictOf } from "./providers/compare.ts";
import { planAndApply } from "./providers/run.ts";
import { sampleChanges } from "./providers/sample.ts";

const PAIRS = Number(process.env.PROVIDER_PAIRS ?? 16);
const SEED = Number(process.env.PROVIDER_SEED ?? 1);
const SAMPLE = sampleChanges(SEED, PAIRS);

const runs = new Map();
beforeAll(async () => {
  for (const run of await planAndApply([...KNOWN_CHANGES, ...SAMPLE])) runs.set(run.name, run);
}, 3_600_000);

const held = (entries) => entries.map(phrase).join("\n");

function expectAgreement(run, modes = ["offline", "live"]) {
  const errors = run.applies.map(({ error = "" }) => error).join("");
  for (const mode of modes) {
    const { predicted, happened } = compare(run[mode], run);
    expect.soft(predicted, `${mode}\n${run.base}\n${run.head}\n${errors}`).toEqual(happened);
  }
}

describe("a known case happens as it says", () => {
  test.each(KNOWN_CHANGES.filter(({ flags }) => !flags.includes("collateral")))("$name", ({ name, flags, names }) => {
    const run = runs.get(name);
    const verdict = ["lockout", "invalid", "perpetual-diff"].find((family) => flags.includes(family)) ?? "converges";
    expect(verdictOf(run), run.applies.at(-1).error).toBe(verdict);
    if (flags.includes("non-detaching")) expect(held(run.applies.at(-1).held)).toContain(names[0]);
    expectAgreement(run);
  });

  test("a first binding of roles/editor strips the service agent", () => {
    const run = runs.get("verdicts/tf-editor-binding-strips-service-agent");
    expect(held(run.start)).toContain("cloudservices");
    expect(held(run.applies[0].held)).not.toContain("cloudservices");
    expect(run.offline.findings.map(({ message }) => message).join()).toContain("cloudservices");
    expectAgreement(run, ["live"]);
  });

  test("a relabelled bucket loses its objects, and the next one has the default bindings", () => {
    const { start, applies, objectsLeft } = runs.get("verdicts/tf-recreated-bucket-defaults-come-back");
    expect(objectsLeft).toBe(0);
    // The creation races the deletion. If it comes first it fails, and the bucket is gone until the next apply.
    if (applies[0].error) expect([applies[0].error, applies[0].held]).toEqual([expect.stringContaining("409"), []]);
    else expect(held(applies.at(-1).held)).toBe(held(start));
  });
});

describe(`the real providers do what Latchkey says, in ${PAIRS} random changes`, () => {
  test.each(SAMPLE)("$name, $provider $version", ({ name }) => expectAgreement(runs.get(name)));

  test("that end in several ways", () => {
    const byVerdict = groupBy(SAMPLE, ({ name }) => verdictOf(runs.get(name)));
    console.table(Object.fromEntries([...byVerdict].map(([verdict, { length }]) => [verdict, length])));
    expect(byVerdict.size).toBeGreaterThan(1);
  });
});
