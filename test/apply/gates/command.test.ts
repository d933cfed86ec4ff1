import { expect, test } from "vitest";
import { armGates } from "../../../src/apply/gates/command.ts";
import { applyConfig, codes } from "../support.ts";

const person = { login: "maintainer", canWrite: true };
const posted = { sha: "a1", digest: "0123456789abcdef", postedAt: 1000, changed: false };
const facts = { config: applyConfig(), person, commandAt: 2000, headSha: "a1", posted };
const changed = { ...posted, changed: true };
const config = applyConfig({ teams: ["security", "platform"] });

test.each([
  ["a writer arms the plan that was on show", {}, []],
  ["a reader arms nothing", { person: { ...person, canWrite: false } }, ["no-write-access"]],
  ["a bot arms nothing, even with write access", { person: { ...person, isBot: true } }, ["not-a-person"]],
  ["a writer outside the teams arms nothing", { config, person: { ...person, teams: ["web"] } }, ["not-in-team"]],
  ["one of the teams is enough", { config, person: { ...person, teams: ["platform"] } }, []],
  ["there is nothing to arm before a plan", { posted: undefined }, ["no-plan"]],
  ["a push after the comment leaves it unbound", { headSha: "b2" }, ["plan-outdated"]],
  [
    "a push whose plan is posted before the comment is handled leaves it unbound",
    { headSha: "b2", posted: { ...posted, sha: "b2", postedAt: 3000 } },
    ["plan-after-command"],
  ],
  ["a plan that changed under one commit needs its digest", { posted: changed }, ["digest-needed"]],
  ["a prefix of the digest will do", { posted: changed, typedDigest: "0123456789AB" }, []],
  ["a prefix short enough to match by luck will not", { posted: changed, typedDigest: "01" }, ["digest-mismatch"]],
  ["an old digest is refused", { typedDigest: "fedcba9876543210" }, ["digest-mismatch"]],
])("%s", (_, changes, expected) => {
  expect(codes(armGates({ ...facts, ...changes }))).toEqual(expected);
});

test("a refusal gives the command to type", () => {
  expect(armGates({ ...facts, posted: changed })[0].message).toContain("`/apply 0123456789abcdef`");
});
