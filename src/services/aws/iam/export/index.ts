import { type Entry, type Scope, splitObject } from "../../../../core/entry.ts";
import type { Kind } from "../../../../core/kind.ts";
import { capitalise } from "../../../../core/text.ts";
import { firstItem } from "../../../export/inventory.ts";
import { OBJECT_KINDS } from "../../../export/objects.ts";
import type { Exporter, LiveType, Manifest } from "../../../export.ts";
import { objectSlot, pathOf } from "../model.ts";
import { addIam as cloudFormation } from "./cloudformation.ts";
import { addIam as terraform } from "./terraform.ts";

const UPJET = "iam.aws.upbound.io/v1beta1";
const CONTRIB = "iam.aws.crossplane.io/v1beta1";
const POLICIES: readonly Kind[] = ["attachment", "inline-policy"];
const AWS_MANAGED_PATH = /^\/aws-(service-role|reserved)\//;

/** Terraform writes these with their object, and clears those that its resource does not have. */
const WRITTEN_WITH: Partial<Record<Kind, readonly Kind[]>> = {
  role: ["boundary", "role-setting", "tag"],
  user: ["boundary", "tag"],
  policy: ["tag"],
  "oidc-provider": ["tag"],
};

const scopesOn = ({ place, on }: Entry, kinds: readonly Kind[]) =>
  kinds.map((kind): Scope => ({ kind, place, on, item: [] }));

function liveType(listedBy: Kind, parts: readonly Kind[]): LiveType {
  const groupsOf = ({ kind, place, on }: Entry): Scope[] =>
    kind === "user" ? [{ kind: "membership", place, item: [splitObject(on)[1]] }] : [];
  return {
    serviceName: "IAM",
    place: "account",
    listedBy: [listedBy],
    partsOf: (found) => [...scopesOn(found, parts), ...groupsOf(found)],
    isCloudManaged: (found) => AWS_MANAGED_PATH.test(pathOf(found)),
  };
}

function contribManifest(entry: Entry): Manifest | undefined {
  const [[type, name], item] = [splitObject(entry.on), firstItem(entry)];
  const manifest = (kind: string, fields: object): Manifest => ({
    apiVersion: CONTRIB,
    kind,
    forProvider: { [`${type}Name`]: name, ...fields },
  });
  if (entry.kind === "attachment") return manifest(`${capitalise(type)}PolicyAttachment`, { policyArn: item });
  if (entry.kind === "membership") return manifest("GroupUserMembership", { userName: item });
  if (entry.kind !== "inline-policy" || type !== "role") return undefined;
  return { ...manifest("RolePolicy", { document: JSON.stringify(entry.value, null, 2) }), externalName: item };
}

const KINDS: readonly Kind[] = [
  ...OBJECT_KINDS,
  ...POLICIES,
  ...(["trust", "policy-document", "boundary", "membership", "audience", "thumbprint", "role-setting", "tag"] as const),
];

export const exporter: Exporter = {
  kinds: KINDS,
  terraform,
  cloudFormation,
  upjetKinds: {
    aws_iam_role_policy_attachment: [UPJET, "RolePolicyAttachment"],
    aws_iam_user_policy_attachment: [UPJET, "UserPolicyAttachment"],
    aws_iam_group_policy_attachment: [UPJET, "GroupPolicyAttachment"],
    aws_iam_role_policy: [UPJET, "RolePolicy"],
    aws_iam_user_group_membership: [UPJET, "UserGroupMembership"],
  },
  contribManifest,
  overwritten: (entries) => entries.flatMap((entry) => scopesOn(entry, WRITTEN_WITH[entry.kind] ?? [])),
  importScopes: ({ kind, place, on }) => (on && KINDS.includes(kind) ? [objectSlot(place, on)] : []),
  liveTypes: {
    role: liveType("role", ["trust", "role-setting", "boundary", "tag", ...POLICIES]),
    user: liveType("user", ["boundary", "tag", ...POLICIES]),
    group: liveType("group", ["membership", ...POLICIES]),
    // Policies are listed fastest by their documents.
    policy: liveType("policy-document", ["policy", "tag"]),
    "oidc-provider": liveType("oidc-provider", ["audience", "thumbprint", "tag"]),
  },
};
