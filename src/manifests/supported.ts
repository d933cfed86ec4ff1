import type { Dialect } from "./resource.ts";

/** Whether a behaviour row exists for the type, spelled as in `Resource.type`. */
export function isSupported(dialect: Dialect, type: string): boolean {
  if (dialect === "terraform")
    return /^(aws_iam_(role|user|group|policy|(role|user|group)_(policy|policy_attachment|policies_exclusive|policy_attachments_exclusive)|policy_attachment|(user_)?group_membership|openid_connect_provider)|aws_lakeformation_(permissions|data_lake_settings)|aws_s3_bucket(_policy)?|aws_kms_(key|key_policy|alias)|google_storage_(bucket|bucket_acl|bucket_access_control|default_object_acl|default_object_access_control)|google_\w+_iam_(policy|binding|member))$/.test(
      type,
    );
  return /^(iam\.aws\.\w+\.io\/(Role|User|Group|Policy|RolePolicy|(Role|User|Group)PolicyAttachment|GroupUserMembership|GroupMembership|UserGroupMembership|OpenIDConnectProvider)|s3\.aws\.\w+\.io\/BucketPolicy|s3\.aws\.crossplane\.io\/Bucket|kms\.aws\.\w+\.io\/Key|lakeformation\.aws\.upbound\.io\/(Permissions|DataLakeSettings)|storage\.gcp\.upbound\.io\/(Bucket|BucketACL|BucketAccessControl|BucketIAMMember|BucketIAMPolicy|DefaultObjectACL|DefaultObjectAccessControl)|cloudplatform\.gcp\.upbound\.io\/ProjectIAMMember)$/.test(
    type,
  );
}
