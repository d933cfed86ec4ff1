import { describe, expect, it } from "vitest";
import { symbol } from "../../src/core/symbol.ts";
import { documentSize, validatePolicy } from "../../src/policy/validate.ts";

const statement = { Effect: "Allow", Action: "s3:GetObject", Resource: "*" };
const identity = (fields) => ({ Version: "2012-10-17", Statement: { ...statement, ...fields } });
const trust = (fields) => ({ Statement: [{ Effect: "Allow", Action: "sts:AssumeRole", Principal: "*", ...fields }] });
const FORMS = {
  identity: { type: "identity" },
  trust: { type: "trust" },
  bucket: { type: "resource", needsResource: true, needsArns: true },
  key: { type: "resource", needsResource: false, needsArns: false },
};
const unknown = symbol("x");

describe("well-formedness", () => {
  it.each([
    ["is not a JSON object", "{ broken", "identity"],
    ["has no statement", { Statement: [] }, "identity"],
    ["unknown version", { ...identity(), Version: "2012-10-18" }, "identity"],
    ["effect `allow`", identity({ Effect: "allow" }), "identity"],
    ["unknown element `Conditions`", identity({ Conditions: {} }), "identity"],
    ["no `Resource`", identity({ Resource: [] }), "identity"],
    ["both `Action` and `NotAction`", identity({ NotAction: "s3:*" }), "identity"],
    ["has a `Principal`", identity({ Principal: "*" }), "identity"],
    ["`GetObject`", identity({ Action: "GetObject" }), "identity"],
    ["not an ARN", identity({ Resource: "logs/*" }), "identity"],
    ["not alphanumeric", identity({ Sid: "read logs" }), "identity"],
    ["twice", { Statement: [1, 2].map(() => ({ ...statement, Sid: "A" })) }, "identity"],
    ["`StringEqual`", identity({ Condition: { StringEqual: { a: "b" } } }), "identity"],
    ["no `Principal`", identity(), "bucket"],
    ["has a `Resource`", trust({ Resource: "*" }), "trust"],
    ["wildcard in the principal", trust({ Principal: { AWS: "arn:aws:iam::*:root" } }), "trust"],
    ["no account or ARN", trust({ Principal: { AWS: "deployer" } }), "trust"],
  ])("reports: %s", (fault, document, usage) => {
    expect(validatePolicy(document, FORMS[usage])).toEqual([expect.stringContaining(fault)]);
  });

  it.each([
    ["an unknown document", unknown, "identity"],
    ["unknown statements", { Statement: unknown }, "identity"],
    ["unknown elements", identity({ Sid: unknown, Effect: unknown, Action: unknown, Resource: unknown }), "identity"],
    ["an unknown principal", trust({ Principal: unknown }), "trust"],
    ["a qualified operator", identity({ Condition: { "ForAllValues:StringNotLikeIfExists": { a: "b" } } }), "identity"],
    ["spaces in a key policy's Sid", identity({ Sid: "Enable IAM", Principal: "*" }), "key"],
  ])("accepts %s", (_, document, usage) => {
    expect(validatePolicy(document, FORMS[usage])).toEqual([]);
  });

  it("counts neither whitespace nor symbols towards a size", () => {
    expect(documentSize({ a: `b c${unknown}` })).toBe('{"a":"bc"}'.length);
  });
});
