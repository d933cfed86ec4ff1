import { expect, test } from "vitest";
import { renderComment } from "../../src/report/comment.ts";
import { renderJson } from "../../src/report/json.ts";
import { renderSarif } from "../../src/report/sarif.ts";
import { renderText } from "../../src/report/text.ts";
import { EMPTY_SNAPSHOT } from "../../src/source/memory.ts";
import { finding, operation, plan, planSaying, unchecked } from "./plans.ts";

const plain = (_style, text) => text;

test.each([
  ["text", (input) => renderText(input, plain)],
  ["Markdown", (input) => renderComment(input).body],
  ["JSON", renderJson],
  ["SARIF", (input) => renderSarif(input, "1.0.0", { base: EMPTY_SNAPSHOT, head: EMPTY_SNAPSHOT })],
])("%s shows no raw value, and nothing that steers a terminal", async (_, render) => {
  const output = await render(planSaying("a\u001B[2J\u009B\u202E\r\nforged"));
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

test("text gives one line to the places that share an id and a reason", () => {
  const alike = [..."aabcde"].map((file) => unchecked({ file, id: "1", reason: "Same." }));
  const others = [
    unchecked({ file: "f", id: "2", reason: "Same." }),
    unchecked({ file: "g", id: "1", reason: "Other." }),
  ];
  expect(renderText(plan({ unchecked: [...alike, ...others] }), plain)).toContain(
    "Not checked\n  a:1, b:1, c:1 and 2 more: Same. 1\n  f:1: Same. 2\n  g:1: Other. 1\n",
  );
});

test("text counts the operations that read alike, but spells out each of Latchkey's own", () => {
  const textOf = (mode) =>
    renderText(plan({ operations: [..."aab"].map((summary) => operation({ summary, mode })) }), plain);
  expect(textOf("review")).toContain("\n  a (2 times)\n  b\n");
  expect(textOf("manage")).toContain("\n  a\n  a\n  b\n");
});
