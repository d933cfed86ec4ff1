import { expect, it } from "vitest";
import { plan } from "../support/plan.ts";

const PROVIDER = 'provider "aws" {\n  region = "eu-west-1"\n}\n';

export function planOf(base, head, options = {}) {
  return plan(PROVIDER + base, PROVIDER + head, options);
}

/** Each introduced finding as "severity rule", less the note on a cloud's own defaults, and "unchecked" for each thing left so. */
export function verdictOf({ findings, unchecked }) {
  const introduced = findings.filter(
    ({ introduced, severity, rule }) => introduced && `${severity} ${rule}` !== "note undeclared-stripped",
  );
  return [...introduced.map(({ severity, rule }) => `${severity} ${rule}`).sort(), ...unchecked.map(() => "unchecked")];
}

/** Rows are a reason, base, head, then for a hazard its whole verdict and words of its title. */
export function verdicts(options, rows) {
  it.each(rows)("%s", async (_, base, head, verdict = [], words = "") => {
    const result = await planOf(base, head, options);
    expect(
      verdictOf(result),
      JSON.stringify([result.findings.map(({ message }) => message), result.unchecked]),
    ).toEqual([verdict].flat());
    expect(result.findings.map(({ title }) => title).join()).toContain(words);
  });
}
