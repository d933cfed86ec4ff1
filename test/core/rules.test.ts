import { describe, expect, it } from "vitest";
import { RULE_IDS } from "../../src/core/rule-ids.ts";
import { codeBlocks, sectionOf } from "../support/manual.ts";

const families = [...new Set(Object.values(RULE_IDS).map(({ family }) => family))];

describe.each(families)("docs/rules.md on %s", (family) => {
  const sections = sectionOf("rules", family).split(/^### /m).slice(1);
  const rules = Object.entries(RULE_IDS).filter(([, rule]) => rule.family === family);

  it("has the family's rules and no others", () => {
    expect(sections.map((text) => text.split("\n")[0]).sort()).toEqual(rules.map(([name]) => name).sort());
  });

  it.each(rules)("gives %s its severity, an example and a fix", (name, { severity }) => {
    const section = sections.find((text) => text.startsWith(`${name}\n`));
    expect(section.toLowerCase()).toContain(`${name}\n\n${severity}`);
    expect(codeBlocks(section, "diff")).toHaveLength(1);
    expect(section).toContain("**Fix:**");
  });
});
