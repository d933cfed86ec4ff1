import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { planGates } from "../../../src/apply/gates/plan.ts";
import { REASON_CODES } from "../../../src/apply/gates/refusal.ts";
import { RULE_IDS } from "../../../src/core/rule-ids.ts";
import { iamEntry } from "../../../src/services/aws/iam/model.ts";
import { bucketEntry } from "../../../src/services/google/model.ts";
import { ACCOUNT, applyConfig, attached, codes, operation, PROJECT, planOf, project } from "../support.ts";

const grant = operation("put", attached("New"));
const removal = operation("remove", attached("Old"));
const leftover = { ...removal, mode: "cleanup", leftover: true };
const refusals = (plan, terms = {}) => planGates(plan, plan.projects[0].mode, { config: applyConfig(), ...terms });
const gate = (plan, terms = {}) => codes(refusals(plan, terms));

test("a plain change passes, unless it was planned offline", () => {
  expect(gate(planOf([grant, removal]))).toEqual([]);
  expect(gate(planOf([grant], { checkedAgainst: [] }))).toEqual(["offline-plan"]);
});

test("one withheld operation stops the rest, unless it is another tool's to make", () => {
  const withheld = { ...grant, withheld: "Its name is unknown." };
  expect(gate(planOf([removal, withheld]))).toEqual(["withheld"]);
  expect(gate(planOf([removal, { ...withheld, mode: "review" }]))).toEqual([]);
  expect(gate(planOf([removal, { ...withheld, entry: bucketEntry("bucket/assets") }]))).toEqual([]);
});

describe("findings", () => {
  const found = (rule, changes = {}) => {
    const { family, severity } = RULE_IDS[rule];
    const finding = {
      id: "f1",
      rule,
      family,
      severity,
      introduced: true,
      title: "T",
      message: "M",
      projects: [PROJECT],
    };
    return planOf([grant], { findings: [{ ...finding, ...changes }] });
  };

  test.each([
    ["a lockout blocks", found("bucket-lockout"), ["unaccepted-error"]],
    ["a warning does not", found("public-access"), []],
    ["nor does an error in a project that another tool applies", found("quota", { projects: ["other"] }), []],
    ["nor the leftover that the apply removes", found("quota", { family: "non-detaching" }), []],
    ["nor an old misspelling", found("unknown-action", { introduced: false }), []],
    ["an old contradiction does", found("writers-fight", { introduced: false }), ["unaccepted-error"]],
  ])("%s", (_, plan, expected) => expect(gate(plan)).toEqual(expected));

  test("accepting lifts an error, but never makes Latchkey a second writer of Terraform state", () => {
    expect(gate(found("bucket-lockout"), { accepted: ["f1"] })).toEqual([]);
    expect(gate(found("manage-refused"), { accepted: ["f1"] })).toEqual(["manage-refused"]);
  });
});

test.each([
  ["unreadable", PROJECT, grant, ["unchecked"]],
  ["unknown", PROJECT, undefined, ["unchecked"]],
  ["unsupported", PROJECT, grant, []],
  ["unreadable", "other", grant, []],
  ["unsupported", PROJECT, removal, ["unchecked"]],
  ["unreadable", "other", leftover, ["unchecked"]],
])("what is %s in %s blocks only what may depend on it (%#)", (cause, project, planned, expected) => {
  const unchecked = [{ file: "a.yaml", line: 1, side: "head", cause, project, reason: "R" }];
  expect(gate(planOf(planned ? [planned] : [], { unchecked }))).toEqual(expected);
});

describe("removals", () => {
  const many = (length, entryOf) => planOf(Array.from({ length }, (_, n) => operation("remove", entryOf(`P${n}`))));

  test("ten pass by default and eleven do not, but tags are not access", () => {
    expect(gate(many(10, attached))).toEqual([]);
    expect(gate(many(11, attached))).toEqual(["too-many-removals"]);
    expect(gate(many(11, (key) => iamEntry("tag", ACCOUNT, "role/reports", [key])))).toEqual([]);
  });

  test("none is made while another repository's declarations are unknown", () => {
    expect(gate(planOf([removal]), { unreadRepositories: 1 })).toEqual(["others-unknown"]);
    expect(gate(planOf([grant]), { unreadRepositories: 1 })).toEqual([]);
  });

  test("cleanup never acts on assumed values", () => {
    const projects = [project({ mode: "cleanup", assumed: true })];
    expect(gate(planOf([leftover], { projects }))).toEqual(["assumed-values"]);
  });

  test.each([
    ["project-vanished", { vanished: true }],
    ["project-reconfigured", { settings: "s2" }],
  ])("%s needs consent, which covers that one change", (code, changes) => {
    const applied = new Map([[PROJECT, { settings: "s1" }]]);
    const plan = planOf([removal], { projects: [project(changes)] });
    expect(gate(plan, { applied })).toEqual([code]);
    const accepted = [refusals(plan, { applied })[0].accept];
    expect(gate(plan, { applied, accepted })).toEqual([]);
    expect(gate({ ...plan, projects: [project({ ...changes, settings: "s3" })] }, { applied, accepted })).toEqual([
      code,
    ]);
    expect(gate({ ...plan, operations: [grant] }, { applied })).toEqual([]);
  });
});

test("every reason code is documented", () => {
  const page = readFileSync(new URL("../../../docs/applying.md", import.meta.url), "utf8");
  expect(REASON_CODES.filter((code) => !page.includes(`| \`${code}\` `))).toEqual([]);
});
