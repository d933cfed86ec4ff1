/** Where AWS checks other actions than the one that a call is named after. */
export const CHECKED_AS = {
  "s3:GetPublicAccessBlock": ["s3:GetBucketPublicAccessBlock"],
  "s3:GetBucketReplication": ["s3:GetReplicationConfiguration"],
  "s3control:GetPublicAccessBlock": ["s3:GetAccountPublicAccessBlock"],
  "iam:AddRoleToInstanceProfile": ["iam:AddRoleToInstanceProfile", "iam:PassRole"],
  "s3:ListBuckets": ["s3:ListAllMyBuckets"],
  "lakeformation:BatchGrantPermissions": [
    "lakeformation:BatchGrantPermissions",
    "lakeformation:GrantPermissions",
    "glue:GetDatabase",
    "glue:GetTable",
  ],
  "lakeformation:BatchRevokePermissions": ["lakeformation:BatchRevokePermissions", "lakeformation:RevokePermissions"],
};
