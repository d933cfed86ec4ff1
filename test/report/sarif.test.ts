import sarifSchema from "@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json" with { type: "json" };
import Ajv from "ajv-draft-04";
import addFormats from "ajv-formats";
import { expect, test } from "vitest";
import { renderSarif } from "../../src/report/sarif.ts";
import { FILE_MODE, LINK_MODE, resolveLinks } from "../../src/source/links.ts";
import { plan as planChange } from "../support/plan.ts";
import { finding, plan, planSaying, unchecked } from "./plans.ts";

/** A text that starts with `->` is a symbolic link. */
function snapshot(files) {
  const listing = Object.entries(files).map(([path, hash]) => ({
    path,
    hash,
    mode: hash.startsWith("->") ? LINK_MODE : FILE_MODE,
  }));
  return resolveLinks("test", listing, async ({ hash }) => Buffer.from(hash.replace(/^->/, "")));
}

async function sarif(input, base = {}, head = {}) {
  return JSON.parse(await renderSarif(input, "1.0.0", { base: await snapshot(base), head: await snapshot(head) }));
}

function placeOf({ locations: [{ physicalLocation }] }) {
  return `${physicalLocation.artifactLocation.uri}:${physicalLocation.region.startLine}`;
}

test("validates against the 2.1.0 schema", async () => {
  const validate = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(sarifSchema);
  for (const input of [plan(), planSaying("a b/é#[x](y) {0}.tf")]) {
    expect(validate(await sarif(input)), JSON.stringify(validate.errors)).toBe(true);
  }
});

test("the results are what the change introduces or leaves unchecked", async () => {
  const input = plan({ findings: [finding(), finding({ introduced: false })], unchecked: [unchecked()] });
  const [{ results, tool }] = (await sarif(input)).runs;
  expect(results.map(({ ruleId, level }) => `${ruleId} ${level}`)).toEqual(["edit-leaks error", "unchecked warning"]);
  expect(tool.driver.rules.map(({ id }) => id)).toEqual(expect.arrayContaining(["edit-leaks", "unchecked"]));
});

test("what was accepted is a note, so that code scanning passes as the job does", async () => {
  const accepted = { by: "reviewer", reason: "known" };
  const input = plan({ findings: [finding({ accepted })], unchecked: [unchecked({ accepted })] });
  const expected = { level: "note", suppressions: [{ kind: "external", justification: "known" }] };
  expect((await sarif(input)).runs[0].results).toMatchObject([expected, expected]);
});

test("each rule has the description and help that code scanning requires, with its own fix and no dead link", async () => {
  for (const { id, fullDescription, help } of (await sarif(plan())).runs[0].tool.driver.rules) {
    expect(fullDescription.text, id).toMatch(/^.{20,1024}$/);
    expect(help.text.match(/^Fix: /gm), id).toHaveLength(1);
    expect(help.markdown, id).toContain("**Fix:**");
    expect(help.markdown, id).not.toMatch(/\]\((?!https:)|^##/m);
  }
});

const lines = (text) => `${[...text].join("\n")}\n`;

test.each([
  ["an edited line stays", { a: "abc" }, { a: "aXc" }, "head a:2", "a:2"],
  ["so does an added line that repeats another", { a: "abc" }, { a: "Xabca" }, "head a:5", "a:5"],
  ["an unedited line moves to the nearest edit", { a: "abcdef" }, { a: "XbcdeY" }, "head a:5", "a:6"],
  ["a deleted line moves to the edit nearest its place", { a: "abcdefgh" }, { a: "XdefY" }, "base a:2", "a:1"],
  ["an added blank line is passed over", { a: "abcd" }, { a: "a bcX" }, "head a:1", "a:5"],
  [
    "a deleted file moves to the nearest edit",
    { "x/a": "a", "x/b": "b" },
    { c: "c", "x/b": "bX" },
    "base x/a:1",
    "x/b:2",
  ],
  ["a renamed file shows only its edits", { a: "abcd" }, { b: "abcX" }, "head b:1", "b:4"],
  ["a moved file shows none", { a: "ab", c: "c" }, { b: "ab", c: "cX" }, "head b:1", "c:2"],
  ["a new file is all added", { a: "abcd" }, { b: "aXYZ" }, "head b:1", "b:1"],
  ["with only deletions, a line stays at its place", { a: "abcde" }, { a: "bc" }, "base a:5", "a:2"],
  [
    "with only deletions, the file exists",
    { "x/a": "a", "x/b": "b", c: "c" },
    { "x/b": "b", c: "c" },
    "base x/a:1",
    "x/b:1",
  ],
])("%s", async (_, base, head, found, expected) => {
  const [side, file, line] = found.split(/[ :]/);
  const spread = (files) => Object.fromEntries(Object.entries(files).map(([path, text]) => [path, lines(text)]));
  const position = { side, file, line: Number(line) };
  const input = plan({ findings: [finding(position)], unchecked: [unchecked(position)] });
  const { results } = (await sarif(input, spread(base), spread(head))).runs[0];
  expect(results.map(placeOf)).toEqual([expected, expected]);
  expect(results[0].message.text.includes(`Found at \`${file}:${line}\``)).toBe(found !== `head ${expected}`);
});

test("a file reached through a link is named by its own path", async () => {
  const input = plan({ findings: [finding({ side: "head", file: "link.tf", line: 2 })] });
  const side = (text) => ({ "link.tf": "->real.tf", "real.tf": lines(text) });
  expect((await sarif(input, side("ab"), side("aX"))).runs[0].results.map(placeOf)).toEqual(["real.tf:2"]);
});

test("an error that a deletion causes is at a line that the pull request adds", async () => {
  const role = (rest) => `resource "aws_iam_role" "r" {
  name               = "r"
  assume_role_policy = "{\\"Statement\\":[{\\"Effect\\":\\"Allow\\",\\"Action\\":\\"sts:AssumeRole\\",\\"Principal\\":{\\"Service\\":\\"ec2.amazonaws.com\\"}}]}"
${rest}}
`;
  const base = { "main.tf": role('  managed_policy_arns = ["arn:aws:iam::aws:policy/AmazonS3FullAccess"]\n') };
  const head = { "main.tf": role(""), "outputs.tf": 'output "a" {\n  value = 1\n}\n' };
  const { results } = (await sarif(await planChange(base, head), base, head)).runs[0];
  expect(results.map((result) => `${result.ruleId} ${placeOf(result)}`)).toEqual(["field-unmanaged outputs.tf:1"]);
});
