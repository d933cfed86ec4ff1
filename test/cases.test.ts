import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { DEFAULT_REPOSITORY_CONFIG } from "../src/config/defaults.ts";
import { planChange } from "../src/plan/plan-change.ts";
import { RULES } from "../src/rules/index.ts";
import { directorySnapshot } from "../src/source/directory.ts";
import { ACCOUNT } from "./support/plan.ts";

const CASES = join(import.meta.dirname, "cases");
const cases = readdirSync(CASES)
  .filter((name) => existsSync(join(CASES, name, "case.json")))
  .map((name) => ({ name, ...JSON.parse(readFileSync(join(CASES, name, "case.json"), "utf8")) }));

test.each(cases)("$name: $story", async ({ name, flags, names, actor, anySeverity }) => {
  const plan = await planChange(
    {
      base: await directorySnapshot(join(CASES, name, "base")),
      head: await directorySnapshot(join(CASES, name, "head")),
      config: DEFAULT_REPOSITORY_CONFIG,
      overrides: { account: ACCOUNT, actors: actor ? [actor] : [] },
    },
    RULES,
  );
  const raised = plan.findings.filter(({ introduced, severity }) => introduced && (anySeverity || severity !== "note"));

  expect(raised.map(({ family }) => family).sort()).toEqual(flags.toSorted());
  expect(plan.unchecked).toEqual([]);
  expect(plan.resources).toBeGreaterThan(0);
  const said = raised.map(({ message }) => message.toLowerCase()).join(" ");
  for (const word of names) expect(said).toContain(word.toLowerCase());
  for (const { side, file } of raised) expect(existsSync(join(CASES, name, side, file))).toBe(true);
});
