import { describe, expect, it } from "vitest";
import { symbol } from "../../src/core/symbol.ts";
import { canApply, expand } from "../../src/policy/catalogue.ts";
import { misspelling } from "../../src/policy/spelling.ts";

describe("the action catalogue", () => {
  it("expands a wildcard, whatever its case, with access levels", async () => {
    const actions = await expand("SQS:*message");
    expect(actions.map(({ name, level }) => `${name} ${level}`).sort()).toEqual([
      "DeleteMessage write",
      "ReceiveMessage read",
      "SendMessage write",
    ]);
  });

  it.each(["../services:x", "__proto__:x", "s3:constructor"])("finds nothing for %s", async (action) => {
    expect(await expand(action)).toEqual([]);
  });

  it.each([
    ["s3:GetObject", "arn:aws:s3:::logs", false],
    ["s3:GetObject", "arn:aws:s3:::logs*", true],
    ["s3:GetObject", `arn:aws:s3:::${symbol("path")}`, true],
    ["s3:GetObject", "arn:aws:s3:eu-west-1:123456789012:accesspoint/a/object/*", true],
    ["s3:ListBucket", "arn:aws:s3:::logs/*", false],
    ["s3:ListAllMyBuckets", "arn:aws:s3:::*", true],
    ["s3:ListAllMyBuckets", "arn:aws:s3:::logs", false],
    ["kms:Decrypt", "arn:aws:s3:::logs/*", false],
    ["sts:AssumeRole", "arn:aws:iam::*:role/x", true],
    ["iam:ChangePassword", "arn:aws:iam::${aws:PrincipalAccount}:user/${aws:username}", true],
    ["logs:CreateLogGroup", "arn:aws:logs:*:*:/aws-glue/*", true],
    ["logs:PutLogEvents", "arn:aws:logs:*:*:log-group:/app:*", true],
  ])("says whether %s can apply to %s", async (name, resource, expected) => {
    const [action] = await expand(name);
    expect(canApply(action, resource)).toBe(expected);
  });

  it.each([
    ["s3:getobject", undefined],
    ["s3:Get*", undefined],
    ["acm:View*", undefined],
    ["s3:GetOjectTagging", { mistake: "typo", nearest: "s3:GetObjectTagging" }],
    ["s3:HeadObject", { mistake: "call", nearest: "s3:GetObject" }],
    ["s3:TeleportEverythingHome", { mistake: "action" }],
    ["s3:Gte*", { mistake: "action" }],
    ["dynamo:GetItem", { mistake: "action", nearest: "dynamodb:GetItem" }],
    ["servicefromnextyear:Run", { mistake: "service" }],
  ])("judges the spelling of %s", async (action, expected) => {
    expect(await misspelling(action)).toEqual(expected);
  });
});
