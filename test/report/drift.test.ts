import { micromark } from "micromark";
import { gfm, gfmHtml } from "micromark-extension-gfm";
import { expect, test } from "vitest";
import { renderDriftIssue } from "../../src/report/drift-issue.ts";
import { renderDriftJson, renderDriftText } from "../../src/report/drift-text.ts";

const place = { file: "iam/secret-file.tf", line: 3 };
const grant = (more = {}) => ({
  what: "`secret-policy` on role `reports`",
  ...place,
  effects: [{ principal: "role `secret-role`", gains: ["every action on `*`"], losses: [] }],
  remove: "aws iam secret-command",
  adopt: { language: "hcl", text: "secret-snippet" },
  origin: { commit: "5ec4e7c0".repeat(5), title: "secret-title", date: "2026-01-31", pullRequest: 12 },
  trail: { slots: [], paths: ["secret-trail"] },
  ...more,
});
const drift = (undeclared) => ({
  checkedAgainst: ["secret-account"],
  resources: 1,
  undeclared,
  missing: [{ what: "role `secret-role`", effects: [], ...place }],
  different: [],
  findings: [],
  unchecked: [{ ...place, cause: "unreadable", reason: "secret-reason" }],
  otherAccounts: ["secret-project"],
});
const repository = { url: "https://github.example/acme/infra", branch: "main" };
const issue = (report, redact = false) => renderDriftIssue(report, { redact, repository });

test("in public, every format only counts", () => {
  const report = drift([grant()]);
  for (const text of [
    issue(report, true),
    renderDriftText(report, (_, plain) => plain, true),
    renderDriftJson(report, true),
  ]) {
    expect(text).not.toMatch(/secret|5ec4e7c|reports/);
    expect(text).toMatch(/1 undeclared grant, 1 missing entry|"undeclared": 1/);
  }
});

test("the issue links each part, and warns of what was not read", () => {
  const text = issue(drift([grant()]));
  expect(text).toContain("- Role `secret-role` gains every action on `*`");
  expect(text).toContain("by [pull request 12 (`5ec4e7c`)](https://github.example/acme/infra/pull/12): secret-title");
  expect(text).toContain(
    "- role `secret-role` · [`iam/secret-file.tf:3`](https://github.example/acme/infra/blob/main/iam/secret-file.tf#L3)",
  );
  expect(text).toContain("Look there before removing any");
  expect(text).toContain("- secret-reason");
});

test("a commit's title and a live document stay text", () => {
  const text = "x\n```\n<img src=x>\n````\n# heading";
  const origin = { commit: "a".repeat(40), date: "2026-01-31", title: "<img src=x> [a](https://example.com) @team" };
  const body = issue(drift([grant({ origin, adopt: { language: "yaml", text } })]));
  const html = micromark(body, { allowDangerousHtml: true, extensions: [gfm()], htmlExtensions: [gfmHtml()] });
  expect(html).not.toMatch(/<img|<h1|href="https:\/\/example.com/);
  expect(html).toContain("<code>@team</code>");
});

test("a long report fits an issue, and says what it left out", () => {
  const body = issue(
    drift(Array.from({ length: 300 }, () => grant({ adopt: { language: "hcl", text: "x".repeat(9000) } }))),
  );
  expect(Buffer.byteLength(body)).toBeLessThan(65_536);
  expect(body).toMatch(/_\d+ more did not fit here/);
});
