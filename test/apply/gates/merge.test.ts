import { expect, test } from "vitest";
import { mergeGates } from "../../../src/apply/gates/merge.ts";
import { applyConfig, codes } from "../support.ts";

const writer = (login) => ({ login, canWrite: true });
const review = (state = "APPROVED", by = writer("reviewer"), sha = "a1") => ({ by, sha, state });
const arm = { by: writer("author"), sha: "a1", afterMerge: false };
const facts = {
  config: applyConfig(),
  branch: "main",
  defaultBranch: "main",
  author: "author",
  headSha: "a1",
  reviews: [review()],
  arm,
  hasBaseline: true,
};
const merged = { by: writer("author"), postedSha: "a1" };
const auto = { config: applyConfig({ autoApply: true }), arm: undefined, merged };
const byBot = { ...merged, by: { login: "queue[bot]", isBot: true, canWrite: false } };
const UNAPPROVED = ["approvals-missing"];

test.each([
  ["an armed and approved merge is applied", {}, []],
  ["only the default branch is applied by default", { branch: "dev" }, ["branch-not-applied"]],
  ["a listed branch is applied", { branch: "env/prod", config: applyConfig({ branches: ["env/*"] }) }, []],
  ["listing branches leaves out the default one", { config: applyConfig({ branches: ["x"] }) }, ["branch-not-applied"]],
  ["a merge alone applies nothing", { arm: undefined, merged }, ["not-armed"]],
  ["a push disarms", { arm: { ...arm, sha: "a0" } }, ["disarmed"]],
  [
    "an arm dies with its giver's access",
    { arm: { ...arm, by: { login: "x", canWrite: false } } },
    ["no-write-access"],
  ],
  ["an /apply confirms the baseline of an empty store", { hasBaseline: false }, []],
  ["an approval of an older commit is none", { reviews: [review("APPROVED", writer("r"), "a0")] }, UNAPPROVED],
  ["a reader's approval is none", { reviews: [review("APPROVED", { login: "r", canWrite: false })] }, UNAPPROVED],
  ["a bot's approval is none", { reviews: [review("APPROVED", { ...writer("r"), isBot: true })] }, UNAPPROVED],
  ["the author's approval is none, in any case", { reviews: [review("APPROVED", writer("Author"))] }, UNAPPROVED],
  ["asking for changes withdraws an approval", { reviews: [review(), review("CHANGES_REQUESTED")] }, UNAPPROVED],
  ["a later comment does not", { reviews: [review(), review("COMMENTED")] }, []],
  [
    "one person counts once",
    {
      config: applyConfig({ approvals: 2 }),
      reviews: [review(), review()],
      arm: { ...arm, by: writer("reviewer"), afterMerge: true },
    },
    UNAPPROVED,
  ],
  [
    "another's /apply after the merge approves",
    { reviews: [], arm: { ...arm, by: writer("r"), afterMerge: true } },
    [],
  ],
  ["another's /apply before the merge does not", { reviews: [], arm: { ...arm, by: writer("r") } }, UNAPPROVED],
  ["the author's /apply after the merge does not", { reviews: [], arm: { ...arm, afterMerge: true } }, UNAPPROVED],
  ["a sole maintainer can ask for none", { reviews: [], config: applyConfig({ approvals: 0 }) }, []],
  ["autoApply needs no command", auto, []],
  ["autoApply still needs approval", { ...auto, reviews: [] }, UNAPPROVED],
  [
    "autoApply waits while a writer requests changes, even of an older commit",
    { ...auto, reviews: [review("CHANGES_REQUESTED", writer("r"), "a0"), review()] },
    ["disarmed"],
  ],
  ["autoApply goes on once they approve", { ...auto, reviews: [review("CHANGES_REQUESTED"), review()] }, []],
  [
    "autoApply does not wait for a reader",
    { ...auto, reviews: [review("CHANGES_REQUESTED", { login: "r", canWrite: false }), review()] },
    [],
  ],
  ["autoApply waits for a baseline", { ...auto, hasBaseline: false }, ["no-baseline"]],
  [
    "autoApply needs the plan to have been shown",
    { ...auto, merged: { ...merged, postedSha: "a0" } },
    ["plan-outdated"],
  ],
  [
    "autoApply keeps to the teams",
    { ...auto, config: applyConfig({ autoApply: true, teams: ["t"] }) },
    ["not-in-team"],
  ],
  ["a bot may merge what a person approved", { ...auto, merged: byBot }, []],
  [
    "a bot may not merge what no person had to see",
    { ...auto, merged: byBot, config: applyConfig({ autoApply: true, approvals: 0 }) },
    ["not-a-person"],
  ],
])("%s", (_, changes, expected) => {
  expect(codes(mergeGates({ ...facts, ...changes }))).toEqual(expected);
});

test("the refusal tells a sole maintainer what to set", () => {
  expect(mergeGates({ ...facts, reviews: [] })[0].message).toContain(
    "`apply.approvals` to 0 in `.github/latchkey.yml`",
  );
});
