/**
 * A bucket's ACL, held as the bucket policy that would allow the same. The owner's own grant is left out, so a private
 * ACL is no entry at all.
 */
import type { Entry } from "../../../core/entry.ts";
import type { Fields } from "../../../core/fields.ts";
import type { Json } from "../../../core/json.ts";
import { symbol } from "../../../core/symbol.ts";
import { replacedBy } from "../../dialects/terraform.ts";
import type { TerraformType } from "../../dialects/terraform-schema.ts";
import { allow, documentOf } from "../resource-policy/statements.ts";
import { bucketEntry } from "./model.ts";

/** `grantee` is a canonical user id, an email address or a group's URI. */
export type AclGrant = readonly [grantee: string, permission: string];

const GROUPS = "http://acs.amazonaws.com/groups/";
const ALL_USERS = `${GROUPS}global/AllUsers`;
/** Anyone can open an AWS account, so this group is as open as the other. */
const AUTHENTICATED_USERS = `${GROUPS}global/AuthenticatedUsers`;
const LOG_DELIVERY = `${GROUPS}s3/LogDelivery`;

const PRINCIPALS = new Map<string, Json>([
  [ALL_USERS, "*"],
  [AUTHENTICATED_USERS, "*"],
  [LOG_DELIVERY, { Service: "logging.s3.amazonaws.com" }],
]);

/** By permission, the action that it stands for, and what follows the bucket's ARN in its resource. */
const PERMISSIONS = {
  READ: ["s3:ListBucket", ""],
  WRITE: ["s3:PutObject", "/*"],
  READ_ACP: ["s3:GetBucketAcl", ""],
  WRITE_ACP: ["s3:PutBucketAcl", ""],
} as const;

const to = (grantee: string, ...permissions: string[]) => permissions.map((each): AclGrant => [grantee, each]);

const CANNED = new Map<string, readonly AclGrant[]>([
  ["private", []],
  ["public-read", to(ALL_USERS, "READ")],
  ["public-read-write", to(ALL_USERS, "READ", "WRITE")],
  ["authenticated-read", to(AUTHENTICATED_USERS, "READ")],
  ["log-delivery-write", to(LOG_DELIVERY, "WRITE", "READ_ACP")],
]);

const aclEntry = (account: string, bucket: string, value: Json) => bucketEntry("s3-acl", account, bucket, value);

export function bucketAcl(
  { partition, account }: { readonly partition: string; readonly account: string },
  bucket: string,
  grants: readonly AclGrant[],
): Entry[] {
  if (grants.some(([, permission]) => permission !== "FULL_CONTROL" && !Object.hasOwn(PERMISSIONS, permission)))
    return [aclEntry(account, bucket, symbol("ACL", grants))];
  const statements = grants.flatMap(([grantee, permission]) =>
    Object.entries(PERMISSIONS)
      .filter(([name]) => permission === name || permission === "FULL_CONTROL")
      .map(([, [action, objects]]) =>
        allow(
          PRINCIPALS.get(grantee) ?? { CanonicalUser: grantee },
          action,
          `arn:${partition}:s3:::${bucket}${objects}`,
        ),
      ),
  );
  return statements.length > 0 ? [aclEntry(account, bucket, documentOf(...statements))] : [];
}

function listedGrants(policy: Fields): AclGrant[] {
  const owner = policy.blocks("owner")[0]?.text("id");
  return policy.blocks("grant").flatMap((grant): AclGrant[] => {
    const [grantee] = grant.blocks("grantee");
    const id = grantee?.text("uri") || grantee?.text("email_address") || grantee?.required("id");
    return id && id !== owner ? [[id, grant.required("permission")]] : [];
  });
}

export const BUCKET_ACL: TerraformType = {
  basis: "observed",
  attributes: { id: "{bucket}" },
  blocks: ["access_control_policy", "owner", "grant", "grantee"],
  edits: replacedBy("bucket"),
  claims(fields) {
    const { destination } = fields;
    const bucket = fields.required("bucket");
    const [policy] = fields.blocks("access_control_policy");
    const canned = fields.text("acl");
    // A bucket cannot be without an ACL, so the provider's delete makes no call.
    const claim = { owns: [aclEntry(destination.account, bucket, null)], onDelete: "nothing" } as const;
    if (policy && !canned)
      return [
        { ...claim, field: "access_control_policy", wants: bucketAcl(destination, bucket, listedGrants(policy)) },
      ];
    // The provider never reads a canned ACL back.
    const name = fields.required("acl");
    return [
      {
        ...claim,
        field: "acl",
        wants: bucketAcl(destination, bucket, CANNED.get(name) ?? [["", name]]),
        writeOnly: true,
      },
    ];
  },
};
