import type { IAM } from "@aws-sdk/client-iam";
import { allPages } from "../../connection/requests.ts";
import { unless } from "../../failure.ts";
import type { Calls } from "../calls.ts";
import type { AwsApi } from "../live.ts";

export const IAM_READS = [
  "getAccountAuthorizationDetails",
  "getAccountSummary",
  "getGroup",
  "getGroupPolicy",
  "getInstanceProfile",
  "getLoginProfile",
  "getOpenIDConnectProvider",
  "getPolicy",
  "getPolicyVersion",
  "getRole",
  "getRolePolicy",
  "getUser",
  "getUserPolicy",
  "listAccessKeys",
  "listAttachedGroupPolicies",
  "listAttachedRolePolicies",
  "listAttachedUserPolicies",
  "listEntitiesForPolicy",
  "listGroupPolicies",
  "listGroupsForUser",
  "listInstanceProfilesForRole",
  "listMFADevices",
  "listOpenIDConnectProviders",
  "listRolePolicies",
  "listRoles",
  "listSSHPublicKeys",
  "listServiceSpecificCredentials",
  "listSigningCertificates",
  "listUserPolicies",
] as const;

export const IAM_WRITES = [
  "addClientIDToOpenIDConnectProvider",
  "addRoleToInstanceProfile",
  "addUserToGroup",
  "attachGroupPolicy",
  "attachRolePolicy",
  "attachUserPolicy",
  "createGroup",
  "createInstanceProfile",
  "createOpenIDConnectProvider",
  "createPolicy",
  "createPolicyVersion",
  "createRole",
  "createUser",
  "deleteGroup",
  "deleteGroupPolicy",
  "deleteInstanceProfile",
  "deleteOpenIDConnectProvider",
  "deletePolicy",
  "deletePolicyVersion",
  "deleteRole",
  "deleteRolePermissionsBoundary",
  "deleteRolePolicy",
  "deleteUser",
  "deleteUserPermissionsBoundary",
  "deleteUserPolicy",
  "detachGroupPolicy",
  "detachRolePolicy",
  "detachUserPolicy",
  "listPolicyVersions",
  "putGroupPolicy",
  "putRolePermissionsBoundary",
  "putRolePolicy",
  "putUserPermissionsBoundary",
  "putUserPolicy",
  "removeClientIDFromOpenIDConnectProvider",
  "removeRoleFromInstanceProfile",
  "removeUserFromGroup",
  "tagOpenIDConnectProvider",
  "tagPolicy",
  "tagRole",
  "tagUser",
  "untagOpenIDConnectProvider",
  "untagPolicy",
  "untagRole",
  "untagUser",
  "updateAssumeRolePolicy",
  "updateOpenIDConnectProviderThumbprint",
  "updateRole",
] as const;

export type IamReads = Calls<IAM, (typeof IAM_READS)[number]>;
export type IamWrites = IamReads & Calls<IAM, (typeof IAM_WRITES)[number]>;

export function iamApi<Name extends keyof IAM & string>(calls: readonly Name[]): AwsApi<IAM, Name> {
  return { prefix: "iam", calls, client: async (settings) => new (await import("../sdk.ts")).IAM(settings) };
}

/** Undefined for what does not exist. A name that IAM would not accept names nothing either. */
export function ifPresent<T>(result: Promise<T>): Promise<T | undefined> {
  return unless(["NoSuchEntity", "ValidationError"], result);
}

export interface Paging {
  readonly Marker: string | undefined;
  readonly MaxItems: number;
}

export function iamPages<Page extends { IsTruncated?: boolean; Marker?: string }>(
  load: (paging: Paging) => Promise<Page>,
): Promise<Page[]> {
  return allPages(
    (Marker) => load({ Marker, MaxItems: 1000 }),
    (page) => (page.IsTruncated ? page.Marker : undefined),
  );
}
