import { describe, expect, it } from "vitest";
import { parsePolicy } from "../../src/policy/document.ts";
import { evaluate } from "../../src/policy/evaluate.ts";

const caller = "arn:aws:iam::123456789012:role/ci/deployer";
const request = { caller, action: "iam:PutRolePolicy", resource: caller };
const policy = (...Statement) => parsePolicy({ Statement });
const allow = (fields = {}) => ({ Effect: "Allow", Action: "iam:*", Resource: "*", ...fields });
const deny = (fields = {}) => allow({ Effect: "Deny", ...fields });
const denyWhen = (operator, key, value) => [allow(), deny({ Condition: { [operator]: { [key]: value } } })];

describe("the evaluator", () => {
  it.each([
    ["ignores the case of actions", [allow({ Action: "IAM:putrole*" })], "yes"],
    ["keeps the case of resources", [allow({ Resource: caller.replace("ci", "CI") })], "no"],
    ["denies what nothing allows", [allow({ Action: "iam:Get*" })], "no"],
    ["lets a deny win", [allow(), deny()], "no"],
    ["allows what NotAction leaves out", [allow({ Action: undefined, NotAction: "s3:*" })], "yes"],
    ["does not allow what NotAction lists", [allow({ Action: undefined, NotAction: "iam:*" })], "no"],
    ["spares what NotResource lists", [allow(), deny({ Resource: undefined, NotResource: "arn:*:role/ci/*" })], "yes"],
    ["knows the caller's ARN", denyWhen("ArnNotLike", "aws:PrincipalARN", "arn:aws:iam::*:role/ci/*"), "yes"],
    ["takes a star under StringNotEquals as a character", denyWhen("StringNotEquals", "aws:PrincipalArn", "*"), "no"],
    ["knows that calls use TLS", denyWhen("Bool", "aws:SecureTransport", false), "yes"],
    ["compares numbers", denyWhen("NumericLessThan", "s3:TlsVersion", 1.2), "yes"],
    ["lets IfExists hold for an absent key", denyWhen("StringEqualsIfExists", "aws:SourceAccount", "1"), "no"],
    ["lets ForAnyValue fail for an absent key", denyWhen("ForAnyValue:StringNotEquals", "aws:CalledVia", "x"), "yes"],
    ["tests absence with Null", denyWhen("Null", "aws:SourceArn", "true"), "no"],
    ["cannot decide a network condition", denyWhen("NotIpAddress", "aws:SourceIp", "192.0.2.0/24"), "maybe"],
    ["does not spare a role that a NotPrincipal names alone", [allow(), deny({ NotPrincipal: { AWS: caller } })], "no"],
    ["does not spare it for naming its account", [allow(), deny({ NotPrincipal: { AWS: "123456789012" } })], "no"],
  ])("%s", (_, statements, expected) => {
    expect(evaluate({ policies: [policy(...statements)], boundaries: [] }, request)).toBe(expected);
  });

  it.each([
    ["caps rights at the boundary", [policy(allow())], [policy(allow({ Action: "s3:*" }))], "no"],
    ["gets no rights from a boundary", [], [policy(allow())], "no"],
    ["leaves open what an unread policy allows", [undefined], [], "maybe"],
    ["needs no unread policy when another allows", [undefined, policy(allow())], [], "yes"],
  ])("%s", (_, policies, boundaries, expected) => {
    expect(evaluate({ policies, boundaries }, request)).toBe(expected);
  });
});
