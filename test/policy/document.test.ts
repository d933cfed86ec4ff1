import { expect, test } from "vitest";
import { canonicalPolicy, losesAccess } from "../../src/policy/document.ts";

const policy = (...Statement) => ({ Version: "2012-10-17", Statement });
const read = { Effect: "Allow", Action: "s3:GetObject", Resource: "*" };
const write = { ...read, Action: "s3:PutObject" };
const when = (value, key = "aws:SecureTransport") => ({ ...read, Condition: { Bool: { [key]: value } } });

test.each([
  ["the order of statements", policy(read, write), policy(write, read)],
  ["a list of one", policy(read), { ...policy(), Statement: { ...read, Action: ["s3:GetObject"] } }],
  ["the case of an action", policy(read), policy({ ...read, Action: "S3:getobject" })],
  ["an empty Sid", policy(read), policy({ ...read, Sid: "" })],
  ["a boolean as text, and the case of its key", policy(when(true)), policy(when("true", "aws:securetransport"))],
  [
    "an account as its root ARN",
    ...["123456789012", "arn:aws:iam::123456789012:root"].map((AWS) => policy({ ...read, Principal: { AWS } })),
  ],
])("the canonical form ignores %s", (_, a, b) => {
  expect(canonicalPolicy(a)).toBe(canonicalPolicy(b));
});

test.each([
  [
    "the case of a resource",
    policy({ ...read, Resource: "arn:aws:s3:::a" }),
    policy({ ...read, Resource: "arn:aws:s3:::A" }),
  ],
  ["NotAction", policy(read), policy({ Effect: "Allow", NotAction: "s3:GetObject", Resource: "*" })],
  ["a condition's value", policy(when(true)), policy(when(false))],
])("the canonical form keeps %s", (_, a, b) => {
  expect(canonicalPolicy(a)).not.toBe(canonicalPolicy(b));
});

test("adding an action or merging statements loses no access, and dropping one does", () => {
  const both = policy({ ...read, Action: ["s3:GetObject", "s3:PutObject"] });
  expect([
    losesAccess(policy(read), both),
    losesAccess(policy(read, write), both),
    losesAccess(both, policy(read)),
  ]).toEqual([false, false, true]);
});
