import { expect, test } from "vitest";
import { iamEntry } from "../../src/services/aws/iam/model.ts";
import { lakeEntry, SETTINGS, targetObject } from "../../src/services/aws/lakeformation/model.ts";
import {
  awsPolicy,
  expression,
  ownPolicy,
  roleArn,
  TRUST,
  tf,
  tfAttachment,
  tfPolicy,
  tfRole,
  upjet,
} from "../support/manifests.ts";
import { ACCOUNT, plan } from "../support/plan.ts";
import { AS_WRITTEN, verdicts } from "../support/verdicts.ts";

const READ = awsPolicy("AmazonS3ReadOnlyAccess");
const BAD = ["error bad-field"];
const provider = (url, more = {}) =>
  tf("aws_iam_openid_connect_provider", "p", { url, client_id_list: ["sts"], ...more });
const lake = (attributes, target = 'database { name = "sales" }') =>
  tf(
    "aws_lakeformation_permissions",
    "a",
    { principal: roleArn("r"), permissions: ["DESCRIBE"], ...attributes },
    target,
  );
const ROLE = [iamEntry("role", ACCOUNT, "role/r", [], { path: "/" }), iamEntry("trust", ACCOUNT, "role/r", [], TRUST)];
const CREATE_FIRST = "lifecycle { create_before_destroy = true }";

verdicts(AS_WRITTEN, [
  ["an issuer needs its scheme", "", provider("ci.example.com"), BAD, ["https://"]],
  [
    "a thumbprint is 40 hex digits",
    "",
    provider("https://ci.example.com", { thumbprint_list: ["ab:12"] }),
    BAD,
    ["ab:12"],
  ],
  ["a role needs a trust policy", "", upjet("Role", "r", {}), BAD, ["assumeRolePolicy"]],
  ["a role's name has at most 64 characters", "", tfRole("r", { name: "a".repeat(65) }), BAD],
  ["a session lasts at most twelve hours", "", tfRole("r", { max_session_duration: 86_400 }), BAD],
  [
    "an attachment names its role, not the role's ARN",
    "",
    tfRole("r") + tfAttachment("a", expression("aws_iam_role.r.arn"), READ),
    BAD,
    ["name alone"],
  ],
  ["an attachment names its policy by ARN", "", tfAttachment("a", "r", "ReadOnlyAccess"), BAD],
  ["a grant has a target", "", lake({}, ""), BAD, ["no target"]],
  [
    "buckets do not take an object's predefined ACL",
    "",
    tf("google_storage_bucket_acl", "a", { bucket: "b", predefined_acl: "bucketOwnerRead" }),
    BAD,
  ],
  [
    "a Google member has a type",
    "",
    tf("google_storage_bucket_iam_member", "a", {
      bucket: "b",
      role: "roles/storage.objectViewer",
      member: "web@example.com",
    }),
    BAD,
  ],
  [
    "two roles cannot have one name, whatever its case",
    tfRole("r"),
    tfRole("r") + tfRole("s", { name: "R" }),
    ["error already-exists"],
  ],
  [
    "two policies cannot have one name on different paths",
    tfPolicy("p"),
    tfPolicy("p") + tfPolicy("q", { name: "p", path: "/team/" }),
    ["error already-exists"],
  ],
  [
    "a replacement cannot be made first under the same name",
    ...["/", "/team/"].map(
      (path) => tfRole("r", { path }, CREATE_FIRST) + tfAttachment("a", expression("aws_iam_role.r.id"), READ),
    ),
    ["error already-exists"],
  ],
  [
    "a replacement can be made first under a generated name",
    ...["/", "/team/"].map(
      (path) =>
        tfRole("r", { path, name: undefined, name_prefix: "r-" }, CREATE_FIRST) +
        tfAttachment("a", expression("aws_iam_role.r.name"), READ),
    ),
    [],
  ],
  [
    "prevent_destroy stops a replacement",
    ...["/", "/team/"].map((path) => tfRole("r", { path }, "lifecycle { prevent_destroy = true }")),
    ["error delete-conflict"],
  ],
  [
    "a new role's name may be taken in the cloud",
    "",
    tfRole("r"),
    ["warning already-exists"],
    ["import"],
    { live: ROLE },
  ],
  [
    "an imported role may exist",
    "",
    `${tfRole("r")}import {\n  to = aws_iam_role.r\n  id = "r"\n}\n`,
    [],
    [],
    { live: ROLE },
  ],
  [
    "a policy that the cloud lacks cannot be attached",
    "",
    tfAttachment("a", "r", ownPolicy("typo")),
    ["error missing-object"],
    ["typo"],
    { live: ROLE },
  ],
  ["offline, what is referred to exists", "", tfAttachment("a", "r", ownPolicy("typo")), []],
  [
    "a policy that the change deletes cannot be attached",
    tfPolicy("p"),
    tfAttachment("a", "r", ownPolicy("p")),
    ["error missing-object"],
    ["deletes it"],
  ],
]);

test("Latchkey does not try to revoke an administrator's implicit rights", async () => {
  const place = `${ACCOUNT}/eu-west-1`;
  const on = targetObject(place, { type: "database", database: "sales" });
  const live = [
    ...ROLE,
    lakeEntry("lake-target", place, on, []),
    lakeEntry("lake-admin", place, SETTINGS, [roleArn("r")]),
    lakeEntry("lake-grant", place, on, [roleArn("r"), "DESCRIBE"]),
  ];
  const { operations } = await plan("", lake({ permissions: ["ALTER"], region: "eu-west-1" }), {
    live,
    mode: "manage",
  });
  expect(operations.map(({ summary }) => summary)).toEqual(["Add `ALTER` for `r` to database `sales`"]);
});
