export type Service = "iam" | "lakeformation" | "google" | "s3" | "kms" | "logs";

/**
 * - `object`: says that a role, bucket or the like exists. Other entries on it go when it goes.
 * - `access`: decides what someone may do.
 * - `detail`: is compared and written, and grants nothing.
 * - `fact`: is only ever read.
 */
export type Nature = "object" | "access" | "detail" | "fact";

export interface KindInfo {
  readonly service: Service;
  readonly nature: Nature;
  /** The value is a policy document, compared in canonical form. */
  readonly document?: true;
  /** Latchkey reviews these and leaves writing them to another tool. */
  readonly readOnly?: true;
  /** Manifests declare these with resource types that Latchkey does not read, so another tool may remove them unseen. */
  readonly unmodelled?: true;
}

/** Each service's `model.ts` says what `on`, `item` and `value` hold for its kinds, and builds them. */
const TABLE = {
  role: { service: "iam", nature: "object" },
  user: { service: "iam", nature: "object" },
  group: { service: "iam", nature: "object" },
  policy: { service: "iam", nature: "object" },
  "oidc-provider": { service: "iam", nature: "object" },
  trust: { service: "iam", nature: "access", document: true },
  "policy-document": { service: "iam", nature: "access", document: true },
  "inline-policy": { service: "iam", nature: "access", document: true },
  attachment: { service: "iam", nature: "access" },
  boundary: { service: "iam", nature: "access" },
  membership: { service: "iam", nature: "access" },
  audience: { service: "iam", nature: "access" },
  thumbprint: { service: "iam", nature: "detail" },
  "role-setting": { service: "iam", nature: "detail" },
  tag: { service: "iam", nature: "detail" },
  "instance-profile": { service: "iam", nature: "fact" },
  "policy-holder": { service: "iam", nature: "fact" },
  credential: { service: "iam", nature: "fact", unmodelled: true },
  quota: { service: "iam", nature: "fact" },
  "lake-target": { service: "lakeformation", nature: "object", readOnly: true },
  "lake-grant": { service: "lakeformation", nature: "access" },
  "lake-grant-option": { service: "lakeformation", nature: "access" },
  "lake-admin": { service: "lakeformation", nature: "access" },
  "lake-read-only-admin": { service: "lakeformation", nature: "access" },
  "lake-default": { service: "lakeformation", nature: "access" },
  "lake-trusted-owner": { service: "lakeformation", nature: "access" },
  bucket: { service: "google", nature: "object", readOnly: true },
  "bucket-setting": { service: "google", nature: "detail", readOnly: true },
  "bucket-binding": { service: "google", nature: "access" },
  "default-object-acl": { service: "google", nature: "access" },
  "google-binding": { service: "google", nature: "access", readOnly: true },
  "s3-policy": { service: "s3", nature: "access", document: true, readOnly: true },
  "s3-public-block": { service: "s3", nature: "access", readOnly: true },
  "kms-key": { service: "kms", nature: "object", readOnly: true },
  "kms-alias": { service: "kms", nature: "fact" },
  "key-policy": { service: "kms", nature: "access", document: true, readOnly: true },
  "log-policy": { service: "logs", nature: "access", document: true, readOnly: true },
} as const satisfies Record<string, KindInfo>;

export type Kind = keyof typeof TABLE;
export const KINDS: Readonly<Record<Kind, KindInfo>> = TABLE;
