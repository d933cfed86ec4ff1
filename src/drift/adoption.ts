/** The manifest lines that would declare a live grant, in the dialect of the resource that manages its object. */

import { dump } from "js-yaml";
import { type Entry, splitObject } from "../core/entry.ts";
import type { Resource } from "../core/resource.ts";
import type { State } from "../core/state.ts";
import { capitalise } from "../core/text.ts";
import { moduleOf } from "../export/terraform.ts";
import { type Block, Expression, hclText, type Value } from "../hcl/write.ts";
import type { Snippet } from "../report/drift.ts";
import { camelCase } from "../services/dialects/spelling.ts";
import { ExportError, firstItem } from "../services/export/inventory.ts";

interface Manifest {
  readonly apiVersion: string;
  readonly kind: string;
  readonly forProvider: object;
  readonly externalName?: string;
}

const IAM = "iam.aws.upbound.io/v1beta1";
const STORAGE = "storage.gcp.upbound.io/v1beta1";

/** Upjet's kinds are Terraform's types, with their fields in camel case. */
const UPJET_KINDS: Readonly<Record<string, readonly [apiVersion: string, kind: string]>> = {
  aws_iam_role_policy_attachment: [IAM, "RolePolicyAttachment"],
  aws_iam_user_policy_attachment: [IAM, "UserPolicyAttachment"],
  aws_iam_group_policy_attachment: [IAM, "GroupPolicyAttachment"],
  aws_iam_role_policy: [IAM, "RolePolicy"],
  aws_iam_user_group_membership: [IAM, "UserGroupMembership"],
  aws_lakeformation_permissions: ["lakeformation.aws.upbound.io/v1beta1", "Permissions"],
  google_storage_bucket_iam_member: [STORAGE, "BucketIAMMember"],
  google_storage_default_object_access_control: [STORAGE, "DefaultObjectAccessControl"],
};

export function adoption(entries: readonly [Entry, ...Entry[]], beside: Resource, cloud: State): Snippet | undefined {
  const module = terraformFor(entries, beside, cloud);
  const [resource] = module?.resources ?? [];
  if (!module || !resource) return undefined;
  if (beside.dialect === "terraform") {
    return { language: "hcl", text: hclText([...module.dataSources.values(), ...module.resources]).trimEnd() };
  }
  const manifest = beside.dialect === "upjet" ? upjetManifest(resource) : contribManifest(entries[0]);
  if (!manifest) return undefined;
  const { apiVersion, kind, forProvider, externalName } = manifest;
  const name = (resource.labels?.[1] ?? "").replace(/^_/, "").replaceAll("_", "-");
  const metadata = { name, ...(externalName && { annotations: { "crossplane.io/external-name": externalName } }) };
  const text = dump({ apiVersion, kind, metadata, spec: { forProvider } }, { lineWidth: -1 });
  return { language: "yaml", text: text.trimEnd() };
}

function terraformFor(entries: readonly Entry[], { destination: { partition } }: Resource, cloud: State) {
  try {
    return moduleOf({ entries, exclusive: [], partition, cloud, notes: [] });
  } catch (error) {
    if (!(error instanceof ExportError)) throw error;
    return undefined;
  }
}

const plain = (value: Value) => (value instanceof Expression ? JSON.stringify(value.args?.[0], null, 2) : value);

function fieldsOf({ attributes, blocks = [] }: Block): Record<string, unknown> {
  const fields: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(attributes))
    if (value !== undefined) fields[camelCase(name)] = plain(value);
  for (const { type } of blocks) fields[camelCase(type)] = blocks.filter((block) => block.type === type).map(fieldsOf);
  return fields;
}

function upjetManifest(resource: Block): Manifest | undefined {
  const [apiVersion, kind] = UPJET_KINDS[resource.labels?.[0] ?? ""] ?? [];
  const { name, ...forProvider } = fieldsOf(resource);
  if (!apiVersion || !kind) return undefined;
  return { apiVersion, kind, forProvider, externalName: typeof name === "string" ? name : undefined };
}

function contribManifest(entry: Entry): Manifest | undefined {
  const [[type, name], item] = [splitObject(entry.on), firstItem(entry)];
  const apiVersion = "iam.aws.crossplane.io/v1beta1";
  const holder = { [`${type}Name`]: name };
  if (entry.kind === "attachment") {
    return { apiVersion, kind: `${capitalise(type)}PolicyAttachment`, forProvider: { ...holder, policyArn: item } };
  }
  if (entry.kind === "membership") {
    return { apiVersion, kind: "GroupUserMembership", forProvider: { ...holder, userName: item } };
  }
  if (entry.kind !== "inline-policy" || type !== "role") return undefined;
  const forProvider = { ...holder, document: JSON.stringify(entry.value, null, 2) };
  return { apiVersion, kind: "RolePolicy", forProvider, externalName: item };
}
