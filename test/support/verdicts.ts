import { expect, it } from "vitest";
import { plan } from "./plan.ts";

const PROVIDER = 'provider "aws" {\n  region = "eu-west-1"\n}\n';

/** The option for manifests that get no AWS provider block put before them. */
export const AS_WRITTEN = { asWritten: true };

export function planOf(base, head, { asWritten = false, ...options } = {}) {
  return asWritten ? plan(base, head, options) : plan(PROVIDER + base, PROVIDER + head, options);
}

/** Each introduced finding as "severity rule", less the note on a cloud's own defaults, then "unchecked" for each such item. */
export function verdictOf({ findings, unchecked }) {
  const introduced = findings.filter(
    ({ introduced, severity, rule }) => introduced && `${severity} ${rule}` !== "note undeclared-stripped",
  );
  return [...introduced.map(({ severity, rule }) => `${severity} ${rule}`).sort(), ...unchecked.map(() => "unchecked")];
}

/**
 * One test for each row: `[reason, base, head, verdict, words, options]`. The change must have exactly that verdict,
 * which by default is empty. `words` is a text that a title holds, or a list of texts that the messages hold.
 */
export function verdicts(shared, rows) {
  it.each(rows.map(([reason, ...row]) => [reason, row]))(
    "%s",
    async (_, [base, head, verdict = [], words = [], own = {}]) => {
      const result = await planOf(base, head, { ...shared, ...own });
      const messages = result.findings.filter(({ introduced }) => introduced).map(({ message }) => message);
      expect(verdictOf(result).sort(), JSON.stringify([messages, result.unchecked])).toEqual([verdict].flat().sort());
      if (typeof words === "string") expect(result.findings.map(({ title }) => title).join()).toContain(words);
      else for (const word of words) expect(messages.join(" ")).toContain(word);
    },
  );
}
