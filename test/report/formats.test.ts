import sarifSchema from "@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json" with { type: "json" };
import Ajv from "ajv-draft-04";
import addFormats from "ajv-formats";
import { expect, test } from "vitest";
import { renderComment } from "../../src/report/comment.ts";
import { renderJson } from "../../src/report/json.ts";
import { renderSarif } from "../../src/report/sarif.ts";
import { renderText } from "../../src/report/text.ts";
import { finding, plan, planSaying, unchecked } from "./plans.ts";

const plain = (_style, text) => text;

test.each([
  ["text", (input) => renderText(input, plain)],
  ["Markdown", (input) => renderComment(input).body],
  ["JSON", renderJson],
  ["SARIF", (input) => renderSarif(input, "1.0.0")],
])("%s shows no raw value, and nothing that steers a terminal", (_, render) => {
  const output = render(planSaying("a\u001B[2J\u009B\u202E\r\nforged"));
  expect(output).toContain("forged");
  expect(output).not.toMatch(/SECRET|^forged|\u202E/m);
  expect(output.replaceAll("\n", "")).not.toMatch(/\p{Cc}/u);
});

test("JSON gives back odd text exactly", () => {
  const text = "##[error] \u2028 \u009B";
  const json = renderJson(plan({ assumptions: [text] }));
  expect(json).not.toContain("##[");
  expect(JSON.parse(json).assumptions).toEqual([text]);
});

test("text ends with the findings and the verdict, where a terminal stops scrolling", () => {
  const text = renderText(plan({ findings: [finding()], assumptions: ["a"], checkedAgainst: ["123456789012"] }), plain);
  expect(text.split("\n").slice(-4)).toEqual([
    "  iam/reports.yaml:21 edit-leaks 4f2a9c1e",
    "",
    "1 problem",
    "Checked against account `123456789012`. 3 access resources read.",
  ]);
});

test("SARIF validates against the 2.1.0 schema", () => {
  const validate = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(sarifSchema);
  for (const input of [plan(), planSaying("a b/é#[x](y) {0}.tf")]) {
    expect(validate(JSON.parse(renderSarif(input, "1.0.0"))), JSON.stringify(validate.errors)).toBe(true);
  }
});

test("SARIF's results are what the change introduces or leaves unchecked", () => {
  const input = plan({ findings: [finding(), finding({ introduced: false })], unchecked: [unchecked()] });
  const [{ results, tool }] = JSON.parse(renderSarif(input, "1.0.0")).runs;
  expect(results.map(({ ruleId, level }) => `${ruleId} ${level}`)).toEqual(["edit-leaks error", "unchecked warning"]);
  expect(tool.driver.rules.map(({ id }) => id)).toEqual(expect.arrayContaining(["edit-leaks", "unchecked"]));
});
