import { expect, test } from "vitest";
import { maskAccounts } from "../../src/core/mask-accounts.ts";
import { clip } from "../../src/report/markdown.ts";

const ACCOUNT = "123456789012";
const IDS = [ACCOUNT, "acme-prod"];

test("masks the listed accounts and projects in any field, and no others", () => {
  const data = (account, project) => ({
    checkedAgainst: [account, project, "999999999999"],
    findings: [{ line: 3, title: `\`arn:aws:iam::${account}:root\` is account ${account}.` }],
    assumptions: [`The actor is an Editor of \`${project}\`, and owns \`acme-prod-logs\`.`],
  });
  expect(maskAccounts(data(ACCOUNT, "acme-prod"), IDS)).toEqual(data("XXXXXXXXXXXX", "XXXXXX"));
});

test("leaves the repository's own paths and lines whole", () => {
  const data = {
    projects: [{ id: "acme-prod", root: ACCOUNT }],
    findings: [{ file: `a b ${ACCOUNT}`, suggestion: { text: `account = "${ACCOUNT}"` } }],
    reason: `\`accounts/${ACCOUNT}/main.tf\` cannot be read.`,
  };
  expect(maskAccounts(data, IDS)).toEqual(data);
});

test("leaves no part of an account in a message that is then shortened", () => {
  expect(clip(maskAccounts(`account ${ACCOUNT} is read-only`, IDS), 20)).toBe("account XXXXXXXXXX…");
});
