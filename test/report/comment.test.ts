import fc from "fast-check";
import { micromark } from "micromark";
import { gfm, gfmHtml } from "micromark-extension-gfm";
import { expect, test } from "vitest";
import { code } from "../../src/core/text.ts";
import { renderCheckRun } from "../../src/report/check.ts";
import { COMMENT_MARKER, renderComment } from "../../src/report/comment.ts";
import { toMarkdown } from "../../src/report/markdown.ts";
import { renderResult } from "../../src/report/result.ts";
import { actions, gained, lost, object } from "../support/permissions.ts";
import { finding, operation, plan, planSaying, unchecked } from "./plans.ts";

const CONTEXT = {
  repositoryUrl: "https://github.com/acme/infra",
  commits: { base: "b".repeat(40), head: "a".repeat(40) },
};
const html = (markdown) =>
  micromark(markdown, { allowDangerousHtml: true, extensions: [gfm()], htmlExtensions: [gfmHtml()] });
const many = (length, make) => Array.from({ length }, (_, index) => make(index));
const bodyOf = (fields, context = {}) => renderComment(plan(fields), { ...CONTEXT, ...context }).body;

test("a finding comes first, links to its line and shows its id", () => {
  const body = bodyOf({ findings: [finding({ file: "a (1)/b#.yaml" })] }, { commands: true });
  expect(body.split("\n").slice(0, 2)).toEqual([COMMENT_MARKER, "### ❌ Latchkey: 1 problem"]);
  expect(html(body)).toContain(`href="https://github.com/acme/infra/blob/${"a".repeat(40)}/a%20%281%29/b%23.yaml#L21"`);
  expect(body).toMatch(/id 4f2a9c1e.*`\/accept ID REASON`/s);
});

test("a finding about a deleted resource links to the base", () => {
  expect(bodyOf({ findings: [finding({ side: "base" })] })).toContain(`/blob/${"b".repeat(40)}/`);
});

test("a path of several hops is drawn once, and its names cannot end the diagram", () => {
  const path = many(3, (n) => ({
    from: `r${n}`,
    to: "```\n@team",
    label: "`sts:AssumeRole`",
    how: "",
    opened: n === 0,
  }));
  const body = bodyOf({ findings: many(2, () => finding({ rule: "escalation", path })) });
  expect(body.match(/```\w*/g)).toEqual(["```mermaid", "```"]);
  expect(body).not.toContain("@team");
});

test("with no hazard, gains and losses are open and the rest is folded", () => {
  const body = bodyOf({
    permissionChanges: [
      gained(object("role", "reports"), actions("s3", "write", ["PutObject"], ["*"])),
      lost(object("role", "reports"), actions("sqs", "read", ["ReceiveMessage"], ["*"])),
    ],
    findings: [finding({ introduced: false })],
    operations: [operation()],
    assumptions: ["Deleted files are pruned."],
  });
  const open = body.replace(/<details>.*?<\/details>/gs, "");
  expect(open).toMatch(/✅ Latchkey: no problems.*can now write \(`s3:PutObject`\).*can no longer read/s);
  for (const folded of ["stays attached", "Put inline policy", "pruned"]) {
    expect([body.includes(folded), open.includes(folded)]).toEqual([true, false]);
  }
});

test.each([
  [{ commands: true }, "manage", "`/apply d1e2f3a4` makes 1 operation after the merge."],
  [{ commands: true, merged: true }, "manage", "makes 1 operation now."],
  [{ commands: true, armedBy: "octocat" }, "manage", "**Armed** by `octocat`"],
  [{ commands: true, status: "Applied." }, "manage", "\nApplied.\n"],
])("the last line follows the state %j", (context, mode, line) => {
  expect(bodyOf({ operations: [operation({ mode })] }, context)).toContain(line);
});

test.each([
  [{}, { mode: "manage" }],
  [{ commands: true }, { mode: "review" }],
  [{ commands: true }, { mode: "cleanup" }],
  [{ commands: true }, { mode: "manage", withheld: "Its name is unknown." }],
])("/apply is not offered where it would do nothing: %j %j", (context, fields) => {
  expect(bodyOf({ operations: [operation(fields)] }, context)).not.toContain("/apply");
});

test("two hundred findings all survive, at the cost of everything else", () => {
  const findings = many(200, (n) => finding({ id: `id${n}x`, detail: "é".repeat(400) }));
  const body = bodyOf({ findings, operations: many(2000, () => operation()), unchecked: [unchecked()] });
  expect(Buffer.byteLength(body)).toBeLessThanOrEqual(65_000);
  expect(findings.filter(({ id }) => !body.includes(id))).toEqual([]);
  expect(body).toMatch(/Helm templates.*2000 did not fit/s);
  expect(body.match(/<details/g).length).toBe(body.match(/<\/details>/g).length);
});

test("one lockout among fifty other errors is seen without unfolding", () => {
  const lockout = finding({ rule: "iam-lockout", title: "The deployer is locked out" });
  const open = bodyOf({ findings: [...many(50, () => finding()), lockout] }).replace(/<details>.*?<\/details>/gs, "");
  expect(open).toMatch(/The deployer is locked out.*50 ×.*1 ×/s);
});

test("a plan whose operations cannot all be shown cannot be armed", () => {
  const comment = (amount) =>
    renderComment(plan({ operations: many(amount, () => operation({ mode: "manage" })) }), { commands: true });
  expect(comment(100).showsAllOperations).toBe(true);
  expect(comment(2000)).toEqual({ showsAllOperations: false, body: expect.not.stringContaining("/apply") });
});

test("enormous text in every field still fits, with the first finding", () => {
  const text = code("|".repeat(100_000));
  const { body } = renderComment(planSaying(text), { ...CONTEXT, notices: many(50, () => text), status: text });
  expect(Buffer.byteLength(body)).toBeLessThanOrEqual(65_000);
  expect(body).toContain("4f2a9c1e");
});

const PIECES = [
  ..."`*_~|\\[]()<>&#!@$:-+=. \n\r1a",
  "```",
  "<details>",
  "<!--",
  "&amp;",
  "@team",
  "#12",
  "GH-1",
  "www.a.com",
  "http://a.b",
  ":tada:",
  "---",
];
const hostile = fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 8 }).map((pieces) => pieces.join(""));
/** What GitHub would act on: every tag but `code`, and live words outside code. */
const structureOf = (markdown) =>
  html(markdown)
    .replace(/<code>.*?<\/code>/gs, "")
    .replace(/href="[^"]*"/g, "")
    .match(/<[^>]*>|@\w|#\d|GH-\d|:tada:/g);

test("no text can change the comment's structure, mention anyone or refer to an issue", () => {
  const render = (text) => renderComment(planSaying(text), { ...CONTEXT, notices: [text], status: text }).body;
  const harmless = structureOf(render("a"));
  const property = fc.property(hostile, fc.boolean(), (text, quoted) => {
    fc.pre(text.trim() !== "");
    expect(structureOf(render(quoted ? code(text) : text))).toEqual(harmless);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test("a name reads exactly as written, in a table too", () => {
  const name = hostile.filter((text) => !/[`\n\r]/.test(text) && text === text.trim());
  const decode = (text) => text.replace(/&(lt|gt|amp);/g, (_, entity) => ({ lt: "<", gt: ">", amp: "&" })[entity]);
  const property = fc.property(name, (text) => {
    const cell = /<td><code>(.*)<\/code><\/td>/.exec(html(`| a |\n|-|\n| ${toMarkdown(code(text))} |`));
    expect(decode(cell[1])).toBe(text);
  });
  fc.assert(property, { seed: 1, numRuns: 150 });
});

test("a check annotates the open findings and unchecked parts of head, fifty at most", () => {
  const findings = [
    finding(),
    finding({ side: "base" }),
    finding({ introduced: false }),
    finding({ accepted: { by: "a", reason: "b" } }),
  ];
  const { conclusion, output } = renderCheckRun(
    plan({ findings, unchecked: many(60, (n) => unchecked({ id: `id${n}` })) }),
  );
  expect([conclusion, output.title]).toEqual(["failure", "2 problems, 60 unchecked changes, 1 accepted finding"]);
  expect(output.annotations.map(({ annotation_level }) => annotation_level)).toEqual([
    "failure",
    ...many(49, () => "warning"),
  ]);
  expect(output.annotations[0]).toMatchObject({ path: "iam/reports.yaml", start_line: 21, end_line: 21 });
});

test("a failed apply shows why, then what was not done, then what was", () => {
  const done = many(5000, (n) => ({ summary: `Attach policy number ${n}` }));
  const body = renderResult({
    outcome: "failed",
    reasons: ["IAM said no."],
    done,
    notDone: [{ summary: "Detach `a`" }],
  });
  expect(body).toMatch(/failed.*IAM said no.*Not done.*Detach `a`.*Done.*number 0\n.*more/s);
  expect(Buffer.byteLength(body)).toBeLessThanOrEqual(65_000);
});
