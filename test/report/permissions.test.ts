import { expect, test } from "vitest";
import { mapNames } from "../../src/core/permission-change.ts";
import { summariseByPrincipal } from "../../src/report/permissions.ts";
import { actions, assume, gained, lost, object } from "../support/permissions.ts";

const app = object("role", "app");
const anyone = { type: "anyone" };
const subject = { key: "sub", operator: "StringLike", matches: true, values: ["repo:a/b:*"] };

test.each([
  [
    actions("s3", "read", ["GetObjectTagging", "GetObjectAcl"], ["bb", "c"]),
    "s3 read: `GetObjectAcl` and `GetObjectTagging` on `c` and `bb`",
  ],
  [actions("s3", "all", ["*"], [{ pattern: "*", kept: [{ pattern: "a" }] }]), "s3: every action on `*` beyond `a`"],
  [actions(undefined, undefined, [{ pattern: "*", except: ["iam:*"] }], ["*"]), "every action but `iam:*` on `*`"],
  [actions("kms", "write", [null, null], [null]), "kms write: 2 actions on a resource that the manifests do not name"],
  [actions("kms", "write", ["Decrypt"], [object("KMS key", "k")]), "kms write: `Decrypt` on KMS key `k`"],
  [
    { ...actions("s3", "read", ["GetObject"], ["a"]), byDeny: true },
    "exemption from the deny of s3 read: `GetObject` on `a`",
  ],
  [assume("ci", [subject]), "assume role `ci` when `sub` is `repo:a/b:*`"],
  [{ type: "policies", names: [null, null] }, "2 policies that the manifests do not name"],
  [{ type: "policies", names: ["a`\nb"] }, "policy `a' b`"],
])("words a permission (%#)", (permission, text) => {
  expect(summariseByPrincipal([gained(app, permission)])).toEqual([
    { principal: "role `app`", gains: [text], losses: [] },
  ]);
});

test("anyone under conditions is not shown as the public", () => {
  const summaries = summariseByPrincipal([gained(anyone, assume("ci", [subject])), lost(anyone, assume("ci"))]);
  expect(summaries.map(({ principal }) => principal)).toEqual(["whoever meets the conditions", "anyone (`*`)"]);
});

test("redaction reaches every name of every type of permission", () => {
  const name = "hush";
  const conditions = [{ key: name, operator: name, values: [name] }];
  const patterns = [name, { pattern: "*", except: [name], kept: [{ pattern: name, short: "bucket `hush`" }] }];
  const permissions = [
    actions("s3", "read", patterns, [...patterns, object("role", name)], {
      conditions,
      unless: [conditions],
      keptWhen: [conditions],
      via: name,
    }),
    { type: "grant", name, on: "table `hush`", condition: name },
    { ...assume(name), allows: [{ type: "policies", names: [name] }] },
    assume(name, conditions),
    { type: "policies", names: [name] },
    ...["outside-boundary", "unknown-statement", "restricted-by-setting"].map((type) => ({ type, name })),
  ];
  const principals = [object("role", name), { type: "anyone", except: [{ type: "account", name }] }];
  const changes = principals.flatMap((principal) => permissions.map((permission) => gained(principal, permission)));
  expect(JSON.stringify(changes.map((change) => mapNames(change, () => "x")))).not.toContain(name);
});
