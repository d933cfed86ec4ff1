import { dump } from "js-yaml";
import { DEFAULT_TRUST } from "../stand-ins/clouds.ts";

export const CONFIG = ".github/latchkey.yml";
export const FULL = "AmazonS3FullAccess";
export const READ = "AmazonS3ReadOnlyAccess";
export const QUEUE = "AmazonSQSFullAccess";
export const TOPIC = "AmazonSNSFullAccess";

export const managed = (policy: string) => `arn:aws:iam::aws:policy/${policy}`;

export function manifest(apiVersion: string, kind: string, name: string, forProvider: object) {
  return dump({ apiVersion, kind, metadata: { name }, spec: { forProvider } });
}

/** The community provider's, which forgets the old policy when `policyArn` is edited. */
export function attachment(policy: string, role = "reports", name = `${role}-s3`) {
  const fields = { roleName: role, policyArn: managed(policy) };
  return manifest("iam.aws.crossplane.io/v1beta1", "RolePolicyAttachment", name, fields);
}

export function role(name: string, fields = {}) {
  const assumeRolePolicy = JSON.stringify(DEFAULT_TRUST);
  return manifest("iam.aws.upbound.io/v1beta1", "Role", name, { assumeRolePolicy, ...fields });
}

export function config(mode: string, apply = {}, rest = {}) {
  return { [CONFIG]: dump({ mode, apply, ...rest }) };
}
