import { describe } from "vitest";
import { expression, object, roleArn, tf } from "../../support/manifests.ts";
import { ACCOUNT } from "../../support/plan.ts";
import { AS_WRITTEN, verdicts } from "../../support/verdicts.ts";

const bucket = "ledger";
const acl = (name) => tf("aws_s3_bucket_acl", "a", { bucket, acl: name });
const owned = (by) => tf("aws_s3_bucket_ownership_controls", "o", { bucket }, `rule { object_ownership = "${by}" }`);
const blocked = (settings) => tf("aws_s3_bucket_public_access_block", "b", { bucket, ...settings });
const account = (settings) => tf("aws_s3_account_public_access_block", "a", settings);

describe("an ACL", () => {
  const listed = (grantee) =>
    tf(
      "aws_s3_bucket_acl",
      "a",
      { bucket },
      `access_control_policy {\nowner { id = "${"a".repeat(64)}" }\ngrant {\npermission = "READ"\ngrantee { ${grantee} }\n}\n}`,
    );
  const made = tf("aws_s3_bucket", "b", { bucket });
  const [blocking, ignoring] = [blocked({ block_public_acls: true }), blocked({ ignore_public_acls: true })];
  const everywhere = account({ block_public_acls: true });

  verdicts({}, [
    ["that is private holds no access", "", acl("private")],
    ["is made public", acl("private"), acl("public-read"), "warning public-access", ["`private`"]],
    ["is opened to every AWS account", "", acl("authenticated-read"), "warning public-access"],
    ["for log delivery is not public", "", acl("log-delivery-write")],
    ["lists all users", "", listed('uri = "http://acs.amazonaws.com/groups/global/AllUsers"'), "warning public-access"],
    ["lists its owner", "", listed(`id = "${"a".repeat(64)}"`)],
    ["that is not known is unchecked", "", `variable "v" {}\n${acl(expression("var.v"))}`, "unchecked"],
    ["stays when its resource is deleted", acl("public-read"), "", "error deletion-keeps"],
    ["goes when it is made private", acl("public-read"), acl("private")],
    ["goes with its bucket", made + acl("public-read"), ""],
    ["is refused by the block", blocking, blocking + acl("public-read"), "error public-access-prevention"],
    [
      "is refused by the account's block",
      everywhere,
      everywhere + acl("public-read"),
      "error public-access-prevention",
    ],
    ["is overridden by the block", ignoring, ignoring + acl("public-read"), "warning public-access-prevention"],
    [
      "meets disabled ACLs",
      acl("log-delivery-write"),
      acl("log-delivery-write") + owned("BucketOwnerEnforced"),
      "error uniform-access",
    ],
    ["meets enabled ACLs", acl("log-delivery-write"), acl("log-delivery-write") + owned("BucketOwnerPreferred")],
  ]);
});

describe("an ACL on a new bucket", () => {
  const id = expression("aws_s3_bucket.b.id");
  const [named, generated] = [{ bucket }, { bucket_prefix: "logs-" }].map((fields) => tf("aws_s3_bucket", "b", fields));
  const on = (acl, more = "") => tf("aws_s3_bucket_acl", "a", { bucket: id, acl }, more);
  const controls = (by, bucket = id) =>
    tf("aws_s3_bucket_ownership_controls", "o", { bucket }, `rule { object_ownership = "${by}" }`);
  const [LOGS, WAITING] = [
    on("log-delivery-write"),
    on("log-delivery-write", "depends_on = [aws_s3_bucket_ownership_controls.o]"),
  ];
  const live = [{ kind: "s3-ownership", place: ACCOUNT, on: `s3/${bucket}`, item: [], value: "ObjectWriter" }];

  verdicts({}, [
    ["fails", "", generated + LOGS, "error uniform-access"],
    ["fails though it is private", "", generated + on("private"), "error uniform-access"],
    ["fails unless the bucket was imported by hand", "", named + LOGS, "warning uniform-access", ["imported"]],
    [
      "fails under controls that disable it",
      "",
      named + controls("BucketOwnerEnforced") + on("private"),
      "error uniform-access",
    ],
    ["is reported once under them", "", named + controls("BucketOwnerEnforced") + LOGS, "error uniform-access"],
    ["races the controls", "", named + controls("ObjectWriter") + LOGS, "warning uniform-access", "may be set"],
    ["waits for them", "", named + controls("ObjectWriter") + WAITING],
    [
      "may have them",
      "",
      `variable "v" {}\n${named}${controls("ObjectWriter", expression("var.v"))}${WAITING}`,
      "unchecked",
    ],
    ["not on a bucket that base has", named, named + LOGS],
    ["nor on one that is imported", "", `import {\nto = aws_s3_bucket.b\nid = "${bucket}"\n}\n${named}${LOGS}`],
    ["nor on one that is live", "", named + LOGS, [], [], { live }],
  ]);
});

describe("the account's block", () => {
  const on = account({ block_public_policy: true });
  verdicts({}, [
    ["is deleted", on, "", "warning public-access", "`block_public_policy`"],
    ["loses a setting", on, account({ block_public_acls: true }), "warning public-access"],
    ["gains one", on, account({ block_public_policy: true, block_public_acls: true })],
  ]);
});

describe("replication", () => {
  const to = (destination, status = "Enabled") =>
    tf(
      "aws_s3_bucket_replication_configuration",
      "r",
      { bucket, role: roleArn("copier") },
      `rule {\nstatus = "${status}"\ndestination {\n${destination}\n}\n}`,
    );
  const copies = (owner) => `bucket = "arn:aws:s3:::copies"\n${owner ? `account = "${owner}"` : ""}`;
  const made = tf("aws_s3_bucket", "copies", { bucket: "copies" });

  verdicts({}, [
    ["to another account", "", to(copies("999999999999")), "warning cross-account", "`999999999999`"],
    ["that is disabled", "", to(copies("999999999999"), "Disabled")],
    ["within the account", "", to(copies(ACCOUNT))],
    ["to a bucket of the project", made, made + to("bucket = aws_s3_bucket.copies.arn")],
    ["to a bucket whose owner is not known", "", to(copies()), "unchecked"],
  ]);
});

describe("upjet", () => {
  const s3 = (kind, fields) => object("s3.aws.upbound.io", kind, "x", { region: "eu-west-1", bucket, ...fields });
  const logs = s3("BucketACL", { acl: "log-delivery-write" });
  const owner = (objectOwnership) => s3("BucketOwnershipControls", { rule: [{ objectOwnership }] });
  const replicated = (account) =>
    s3("BucketReplicationConfiguration", {
      rule: [{ status: "Enabled", destination: { bucket: "arn:aws:s3:::copies", account } }],
    });
  const block = s3("BucketPublicAccessBlock", { blockPublicAcls: true });
  const whole = (blockPublicPolicy) =>
    object("s3control.aws.upbound.io", "AccountPublicAccessBlock", "x", { blockPublicPolicy });

  verdicts(AS_WRITTEN, [
    ["a public ACL", logs, s3("BucketACL", { acl: "public-read" }), "warning public-access"],
    ["one that is blocked", block, block + s3("BucketACL", { acl: "public-read" }), "error public-access-prevention"],
    ["an ACL meets disabled ACLs", logs, logs + owner("BucketOwnerEnforced"), "error uniform-access"],
    ["an ACL meets enabled ACLs", logs, logs + owner("ObjectWriter")],
    ["replication to another account", "", replicated("999999999999"), "warning cross-account"],
    ["replication within the account", "", replicated(ACCOUNT)],
    ["the account's block is lifted", whole(true), whole(false), "warning public-access"],
    ["the account's block is set", whole(false), whole(true)],
  ]);
});
