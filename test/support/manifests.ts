import { ACCOUNT } from "./plan.ts";

export const awsPolicy = (name) => `arn:aws:iam::aws:policy/${name}`;
export const ownPolicy = (name) => `arn:aws:iam::${ACCOUNT}:policy/${name}`;
export const roleArn = (name) => `arn:aws:iam::${ACCOUNT}:role/${name}`;

export const allowing = (...Action) => ({
  Version: "2012-10-17",
  Statement: [{ Effect: "Allow", Action, Resource: "*" }],
});
export const trusting = (Principal) => ({
  Version: "2012-10-17",
  Statement: [{ Effect: "Allow", Action: "sts:AssumeRole", Principal }],
});
export const TRUST = trusting({ Service: "ec2.amazonaws.com" });

/** Marks text as an HCL expression rather than a string. */
export const expression = (text) => ({ expression: text });
export const encoded = (document) => expression(`jsonencode(${JSON.stringify(document)})`);

function hcl(value) {
  if (Array.isArray(value)) return `[${value.map(hcl).join(", ")}]`;
  return value?.expression ?? JSON.stringify(value);
}

/** A Terraform resource. `more` holds its nested blocks, as text. */
export function tf(type, name, attributes = {}, more = "") {
  const lines = Object.entries(attributes).flatMap(([key, value]) =>
    value === undefined ? [] : [`  ${key} = ${hcl(value)}\n`],
  );
  return `resource "${type}" "${name}" {\n${lines.join("")}${more && `${more}\n`}}\n`;
}

export const tfRole = (name, attributes = {}, more = "") =>
  tf("aws_iam_role", name, { name, assume_role_policy: encoded(TRUST), ...attributes }, more);
export const tfPolicy = (name, attributes = {}) =>
  tf("aws_iam_policy", name, { name, policy: encoded(allowing("s3:GetObject")), ...attributes });
export const tfAttachment = (name, role, policy_arn, more = "") =>
  tf("aws_iam_role_policy_attachment", name, { role, policy_arn }, more);
export const pinned = (provider, version) =>
  `terraform {\n  required_providers {\n    ${provider} = { source = "hashicorp/${provider}", version = "${version}" }\n  }\n}\n`;

/** A Crossplane object, as one YAML document. */
export function object(group, kind, name, forProvider, { metadata = {}, ...spec } = {}) {
  const lines = (values, indent) =>
    Object.entries(values)
      .flatMap(([key, value]) => (value === undefined ? [] : [`${indent}${key}: ${JSON.stringify(value)}\n`]))
      .join("");
  return `---\napiVersion: ${group}/v1beta1\nkind: ${kind}\nmetadata:\n  name: ${name}\n${lines(metadata, "  ")}spec:\n${lines(spec, "  ")}  forProvider:\n${lines(forProvider, "    ") || "    {}\n"}`;
}

export const contrib = (...rest) => object("iam.aws.crossplane.io", ...rest);
export const upjet = (...rest) => object("iam.aws.upbound.io", ...rest);
export const externalName = (name) => ({ metadata: { annotations: { "crossplane.io/external-name": name } } });

/** For tests of what is not simulated. These hold access, and belong to a service that AWS has closed. */
export const UNSUPPORTED = {
  terraform: "aws_media_store_container_policy",
  upjet: { apiVersion: "mediastore.aws.upbound.io/v1beta1", kind: "ContainerPolicy" },
};

/** For tests of what `manage` does not write. It holds no access. */
export const UNWRITTEN = {
  terraform: tf("aws_iam_account_alias", "web", { account_alias: "web" }),
  upjet: { kind: "AccountAlias" },
};
