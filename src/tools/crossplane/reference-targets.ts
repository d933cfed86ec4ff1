import { symbol } from "../../core/symbol.ts";
import { addressOf } from "../kubernetes/objects.ts";
import type { Placed } from "./catalog.ts";
import { externalNameOf, fieldOf, iamArnOf } from "./identity.ts";
import { connectionOf, type Surroundings } from "./providers.ts";

/** What `xRef`, `xRefs` and `xSelector` point at, and what they take from it. */
export interface Target {
  readonly kind: string;
  /** The first part of its API group, when that is not the referrer's own. */
  readonly service?: string;
  readonly attribute: keyof typeof ATTRIBUTES;
  /** The list field that is filled. Without it, the field is `x` and takes one value. */
  readonly list?: string;
}

export const ATTRIBUTES = {
  name: externalNameOf,
  arn: iamArnOf,
  location: (target: Placed) => fieldOf(target, "arn") ?? symbol("arn", addressOf(target.object)),
  projectId: (target: Placed) => fieldOf(target, "projectId") ?? externalNameOf(target),
  serviceAccountId: (target: Placed, surroundings: Surroundings) => {
    const project = fieldOf(target, "project") ?? connectionOf(target, surroundings).destination.googleProject;
    return `projects/${project}/serviceAccounts/${externalNameOf(target)}@${project}.iam.gserviceaccount.com`;
  },
} satisfies Record<string, (target: Placed, surroundings: Surroundings) => string>;

const named = (kind: string, service?: string): Target => ({ kind, service, attribute: "name" });
const arn = (kind: string): Target => ({ kind, service: "iam", attribute: "arn" });

/** Keyed by the field that holds the reference, or at the top by the kind or by nothing, then by `x`. */
const TARGETS = new Map<string, Target>([
  [".role", named("Role")],
  [".roleName", named("Role")],
  [".user", named("User")],
  [".userName", named("User")],
  [".group", named("Group")],
  [".groupName", named("Group")],
  [".bucket", named("Bucket")],
  [".bucketName", named("Bucket")],
  [".policyArn", arn("Policy")],
  [".permissionsBoundary", arn("Policy")],
  [".managedPolicyArns", { ...arn("Policy"), list: "managedPolicyArns" }],
  [".admins", { ...arn("User"), list: "admins" }],
  [".project", { kind: "Project", service: "cloudplatform", attribute: "projectId" }],
  [".serviceAccountId", { kind: "ServiceAccount", service: "cloudplatform", attribute: "serviceAccountId" }],
  ["GroupMembership.user", { ...named("User"), list: "users" }],
  ["GroupMembership.users", { ...named("User"), list: "users" }],
  ["UserGroupMembership.group", { ...named("Group"), list: "groups" }],
  ["UserGroupMembership.groups", { ...named("Group"), list: "groups" }],
  ["database.name", named("CatalogDatabase", "glue")],
  ["table.name", named("CatalogTable", "glue")],
  ["table.databaseName", named("CatalogDatabase", "glue")],
  ["tableWithColumns.name", named("CatalogTable", "glue")],
  ["tableWithColumns.databaseName", named("CatalogDatabase", "glue")],
  ["dataLocation.arn", { kind: "Resource", attribute: "location" }],
  ["awsPrincipals.iamRoleArn", arn("Role")],
  ["awsPrincipals.iamUserArn", arn("User")],
]);

export function targetOf(holder: string, stem: string, isTop: boolean): Target | undefined {
  return TARGETS.get(`${holder}.${stem}`) ?? (isTop ? TARGETS.get(`.${stem}`) : undefined);
}
