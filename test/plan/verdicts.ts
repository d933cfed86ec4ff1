import { expect, test } from "vitest";
import { plan, raised } from "../support/plan.ts";

/**
 * One test for each case: `[reason, base, head, verdicts, words, options]`. The change must raise exactly `verdicts`,
 * in messages that hold each of `words`, and leave nothing unchecked.
 */
export function verdicts(cases) {
  test.each(cases.map(([reason, ...inputs]) => [reason, inputs]))(
    "%s",
    async (_, [base, head, expected, words = [], options = {}]) => {
      const result = await plan(base, head, options);
      expect(result.unchecked).toEqual([]);
      expect(raised(result).sort()).toEqual(expected.toSorted());
      const said = result.findings
        .filter(({ introduced }) => introduced)
        .map(({ message }) => message)
        .join(" ");
      for (const word of words) expect(said).toContain(word);
    },
  );
}
