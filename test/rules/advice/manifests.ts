import { iamEntry } from "../../../src/services/aws/iam/model.ts";
import { awsPolicy, contrib, object, pinned, roleArn, TRUST, tf, upjet } from "../../support/manifests.ts";
import { ACCOUNT } from "../../support/plan.ts";
import { bucket } from "../terraform.ts";

/** A version whose plan `raises` something by design, or is made with other `options`. */
export const step = (files, { raises = [], options = {} }) => ({ files, raises, options });

export const [FULL, READ, QUEUE] = ["AmazonS3FullAccess", "AmazonS3ReadOnlyAccess", "AmazonSQSFullAccess"].map(
  awsPolicy,
);
export const ORPHAN = { deletionPolicy: "Orphan" };
export const GOOGLE_BUCKET = pinned("google", "7.33.0") + bucket();
export const TEAMS = ["OWNER:project-owners-1", "OWNER:project-editors-1", "READER:project-viewers-1"];
export const ORDERS = 'table {\ndatabase_name = "sales"\nname = "orders"\n}';

export const removed = (from) => `removed {\nfrom = ${from}\nlifecycle {\ndestroy = false\n}\n}\n`;
export const moved = (from, to) => `moved {\nfrom = ${from}\nto = ${to}\n}\n`;
export const lifecycle = (setting) => `lifecycle {\n${setting}\n}`;
export const documentOf = (...Statement) => ({ Version: "2012-10-17", Statement });
export const liveRole = (name) => [
  iamEntry("role", ACCOUNT, `role/${name}`, [], { path: "/" }),
  iamEntry("trust", ACCOUNT, `role/${name}`, [], TRUST),
];

export const lakeGrant = (name, permissions, target = ORDERS, fields = {}) =>
  tf("aws_lakeformation_permissions", name, { principal: roleArn("analyst"), permissions, ...fields }, target);
export const lakeAdmins = (...names) =>
  tf("aws_lakeformation_data_lake_settings", "lake", { admins: names.map(roleArn) });
export const issuer = (fields) =>
  tf("aws_iam_openid_connect_provider", "ci", { url: "https://ci.example.com", client_id_list: ["a"], ...fields });
export const publicBlock = (isOn, bucket = "logs") =>
  tf("aws_s3_bucket_public_access_block", "logs", { bucket, block_public_policy: isOn, restrict_public_buckets: isOn });

export const contribRole = (fields = {}, trust = TRUST, name = "app") =>
  contrib("Role", name, { assumeRolePolicyDocument: JSON.stringify(trust), ...fields });
export const upjetRole = (fields = {}, name = "app") =>
  upjet("Role", name, { assumeRolePolicy: JSON.stringify(TRUST), ...fields });
export const contribAttachment = (name, policyArn, spec = {}) =>
  contrib("RolePolicyAttachment", name, { roleName: "app", policyArn }, spec);
export const upjetAttachment = (name, policyArn, spec = {}) =>
  upjet("RolePolicyAttachment", name, { role: "app", policyArn }, spec);
export const namespacedAttachment = (name, policyArn, spec = {}) =>
  object(
    "iam.aws.m.upbound.io",
    "RolePolicyAttachment",
    name,
    { role: "app", policyArn },
    { metadata: { namespace: "apps" }, ...spec },
  );
