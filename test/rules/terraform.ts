/** Terraform text in few words. Values are written as JSON, which HCL reads, so `${…}` in a string is a reference. */
import { encoded, tf } from "../support/manifests.ts";
import { ACCOUNT } from "../support/plan.ts";

export const arn = (resource) => `arn:aws:iam::${ACCOUNT}:${resource}`;
export const DEPLOYER = arn("role/deployer");
export const ROBOT = "deployer@acme-data.iam.gserviceaccount.com";

export const document = (...Statement) => encoded({ Version: "2012-10-17", Statement });
export const allow = (Action, Resource = "*", others = {}) => ({ Effect: "Allow", Action, Resource, ...others });
export const deny = (Action, Resource = "*", others = {}) => ({ ...allow(Action, Resource, others), Effect: "Deny" });
export const trusts = (Principal, Condition) => ({ Effect: "Allow", Action: "sts:AssumeRole", Principal, Condition });
export const variables = (...names) => names.map((name) => `variable "${name}" {}\n`).join("");

export const GITHUB = "token.actions.githubusercontent.com";

export function trustsTokens(claims, issuer = GITHUB) {
  const tests = Object.fromEntries(Object.entries(claims).map(([claim, value]) => [`${issuer}:${claim}`, value]));
  const Condition = Object.keys(tests).length > 0 ? { StringLike: tests } : undefined;
  return {
    ...trusts({ Federated: arn(`oidc-provider/${issuer}`) }, Condition),
    Action: "sts:AssumeRoleWithWebIdentity",
  };
}

export const role = (name, trust = [trusts({ Service: "ec2.amazonaws.com" })], fields = {}) =>
  tf("aws_iam_role", name, { name, assume_role_policy: document(...trust), ...fields });
export const inline = (holder, name, ...statements) =>
  tf("aws_iam_role_policy", `${holder}_${name}`, { name, role: holder, policy: document(...statements) });
export const policy = (name, ...statements) => tf("aws_iam_policy", name, { name, policy: document(...statements) });
export const attach = (holder, policy_arn, name = `${holder}_${policy_arn.split("/").at(-1)}`, blocks = "") =>
  tf("aws_iam_role_policy_attachment", name, { role: holder, policy_arn }, blocks);

export const S3 = "arn:aws:s3:::logs";
export const bucketPolicy = (...statements) =>
  tf("aws_s3_bucket_policy", "logs", { bucket: "logs", policy: document(...statements) });
export const key = (...statements) => tf("aws_kms_key", "data", { policy: document(...statements) });
export const OWN_KEY = allow("kms:*", "*", { Principal: { AWS: arn("root") } });

export const bucket = (fields = {}) =>
  tf("google_storage_bucket", "assets", { name: "assets", project: "acme-data", location: "EU", ...fields });
const assets = "${google_storage_bucket.assets.name}";
export const acl = (fields) => tf("google_storage_bucket_acl", "assets", { bucket: assets, ...fields });
export const bucketMember = (name, member, blocks = "") =>
  tf("google_storage_bucket_iam_member", "one", { bucket: assets, role: name, member }, blocks);
export const bindings = (byRole) =>
  encoded({ bindings: Object.entries(byRole).map(([name, member]) => ({ role: name, members: [member] })) });
export const wholePolicy = (byRole) =>
  tf("google_storage_bucket_iam_policy", "assets", { bucket: assets, policy_data: bindings(byRole) });
export const projectMember = (name, member) =>
  tf("google_project_iam_member", name.replace(/\W/g, "_"), { project: "acme-data", role: name, member });
