import { isList, isObject, type Json, type JsonObject } from "../../core/json.ts";
import type { Dialect } from "../../core/resource.ts";
import type { ResourceType } from "../../core/resource-type.ts";
import { isSupported, resourceTypeFor } from "../../services/resource-types.ts";
import { groupOf, kindOf } from "../kubernetes/objects.ts";
import { at } from "../kubernetes/tree.ts";

export interface ManagedType {
  readonly dialect: Dialect;
  readonly type: string;
  readonly service: string;
  readonly cloud: string;
  readonly kind: string;
}

/** The type of a managed resource of a Crossplane cloud provider, supported or not. */
export function managedType(value: Json | undefined): ManagedType | undefined {
  const [, written, cloud, domain] = /^(\w+)\.(aws|gcp)(?:\.m)?\.(upbound|crossplane)\.io$/.exec(groupOf(value)) ?? [];
  if (!written || !cloud) return undefined;
  // Old releases of the community provider had `identity.aws.crossplane.io/IAMRole`.
  const old = written === "identity";
  const [service, kind] = old ? ["iam", kindOf(value).replace(/^IAM/, "")] : [written, kindOf(value)];
  const dialect = domain === "upbound" ? "upjet" : "contrib";
  return { dialect, type: `${service}.${cloud}.${domain}.io/${kind}`, service, cloud, kind };
}

export function supportedType(value: Json | undefined): ManagedType | undefined {
  const managed = managedType(value);
  return managed && isSupported(managed.dialect, managed.type) ? managed : undefined;
}

export function definitionOf(value: Json | undefined): ResourceType | undefined {
  const managed = managedType(value);
  return managed && resourceTypeFor(managed.dialect, managed.type);
}

const CLOUD_GROUP =
  /\.(?:(?:aws|gcp|azure)(?:\.m|\.jet)?\.(?:upbound|crossplane)\.io|services\.k8s\.aws|cnrm\.cloud\.google\.com)$/;
const ACCESS_SERVICE = /^(iam|identity|lakeformation|ssoadmin|authorization)\./;
const GRANTS_NOTHING = /^(AccountAlias|InstanceProfile|\w*Certificate|VirtualMfaDevice|IAMServiceAccount|LFTag)$/;
const ACCESS_KIND = new RegExp(
  [
    "IAM(?!Audit)|AccessControl|(Bucket|Object)ACL|PublicAccessBlock|Permissions?$|Grant$|AccessEntry|PodIdentity",
    "PolicyAttachment$|^Role(Policy)?$",
    "(Access|AccessPoint|Bucket|Bus|Domain|Endpoint|FileSystem|Queue|Registry|Repository|Resource|Secret|Topic|Vault)Policy",
  ].join("|"),
);

/** Whether an object of any cloud controller, supported or not, decides who may do something. */
export function isAccess(value: Json | undefined): boolean {
  const [group, kind] = [groupOf(value), kindOf(value)];
  // A misspelt group must not make an object look deleted.
  const isNearMiss =
    at(value, "spec", "forProvider") !== undefined && /(^|\.)(iam|lakeformation|aws|gcp)(\.|$)/.test(group);
  if (!CLOUD_GROUP.test(group) && !isNearMiss) return false;
  if (supportedType(value)) return true;
  if (GRANTS_NOTHING.test(kind) || /Lifecycle|Scaling|OriginAccess|SnapshotCopy/.test(kind)) return false;
  const policy = at(value, "spec", "forProvider", "policy") ?? at(value, "spec", "policy");
  return ACCESS_SERVICE.test(group) || ACCESS_KIND.test(kind) || String(JSON.stringify(policy)).includes("Statement");
}

const API_VERSION = /apiVersion\\?["']?\s{0,9}[:=]\s{0,9}\\?["']?([\w.-]{1,253})\//g;
const KIND = /kind\\?["']?\s{0,9}[:=]\s{0,9}\\?["']?(\w{1,63})/g;
const TERRAFORM_ACCESS = /resource\s{1,9}\\?"(aws_iam_|aws_lakeformation_|aws_s3_bucket_policy|google_\w{1,80}_iam_)/;
const ACCESS_GROUP =
  /\b(iam|identity|lakeformation)\.(aws|gcp|services|cnrm)\.(m\.)?(upbound\.io|crossplane\.io|k8s\.aws|cloud\.google)/;
/** How a function in KCL, Python or Go imports a provider's models. */
const ACCESS_IMPORT = /\bupbound[./](m[./])?(aws|gcp)m?[./](iam|lakeformation)\b/;

/** The API groups that a text gives an `apiVersion` of. It need not be valid YAML. */
export function groupsIn(text: string): Set<string> {
  return new Set([...text.matchAll(API_VERSION)].map(([, group = ""]) => group));
}

/** Whether a text that cannot be parsed, such as a template, looks as if it declares access. */
export function mentionsAccess(text: string): boolean {
  if (ACCESS_GROUP.test(text) || TERRAFORM_ACCESS.test(text) || ACCESS_IMPORT.test(text)) return true;
  const groups = [...groupsIn(text)].filter((group) => CLOUD_GROUP.test(group)).slice(0, 200);
  const kinds = [...new Set([...text.matchAll(KIND)].map(([, kind = ""]) => kind))].slice(0, 200);
  return groups.some((group) => kinds.some((kind) => isAccess({ apiVersion: `${group}/v1`, kind })));
}

/** Whether a value holds a manifest of access somewhere inside, as an object or as text. */
export function embedsAccess(value: Json | undefined): boolean {
  if (typeof value === "string") return /\s/.test(value) && mentionsAccess(value);
  if (isList(value)) return value.some(embedsAccess);
  return isObject(value) && (isAccessManifest(value) || Object.values(value).some(embedsAccess));
}

function isAccessManifest(value: JsonObject): boolean {
  return isObject(value.spec) && isAccess(value);
}
