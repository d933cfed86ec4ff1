/**
 * S3's entries. The place is the account that owns the bucket, and the object is `s3/NAME`.
 *
 * | kind             | item               | value                                                 |
 * | ---------------- | ------------------ | ----------------------------------------------------- |
 * | s3-policy        |                    | document                                              |
 * | s3-acl           |                    | the document that would allow the same                |
 * | s3-public-block  |                    | each of `BLOCK_SETTINGS`: `true`, `false` or a symbol |
 * | s3-account-block |                    | the same, on the object `ACCOUNT_OBJECT`              |
 * | s3-ownership     |                    | as `BucketOwnerEnforced`                              |
 * | s3-replica       | destination bucket | its account, or `true` where the rule does not say    |
 */
import { groupBy } from "../../../core/collections.ts";
import { type Entry, type Slot, splitObject } from "../../../core/entry.ts";
import { isObject, type Json } from "../../../core/json.ts";
import type { Kind } from "../../../core/kind.ts";
import type { State } from "../../../core/state.ts";
import { code } from "../../../core/text.ts";
import { parseArn } from "../../../policy/arn.ts";
import type { ServiceModel } from "../../service.ts";
import { affectedByDocument } from "../iam/affected.ts";

/** The four settings of Block Public Access: Terraform's names, and the API's. */
export const BLOCK_SETTINGS = {
  block_public_acls: "BlockPublicAcls",
  block_public_policy: "BlockPublicPolicy",
  ignore_public_acls: "IgnorePublicAcls",
  restrict_public_buckets: "RestrictPublicBuckets",
} as const;

export type BlockSetting = keyof typeof BLOCK_SETTINGS;
export const BLOCK_NAMES = Object.keys(BLOCK_SETTINGS) as BlockSetting[];

export const ACCOUNT_OBJECT = "s3-account/all";

/** All that goes with a bucket when it is deleted. */
export const BUCKET_KINDS: readonly Kind[] = ["s3-policy", "s3-acl", "s3-public-block", "s3-ownership", "s3-replica"];

export function bucketEntry(kind: Kind, account: string, bucket: string, value: Json): Entry {
  return { kind, place: account, on: `s3/${bucket}`, item: [], value };
}

export function bucketPolicy(account: string, bucket: string, document: Json): Entry {
  return bucketEntry("s3-policy", account, bucket, document);
}

/** One entry for each destination. Several rules can have the same one, and any of them may name its owner. */
export function replicas(
  account: string,
  bucket: string,
  destinations: readonly { readonly bucket: string; readonly owner: string | undefined }[],
): Entry[] {
  return [...groupBy(destinations, (to) => parseArn(to.bucket)?.resource ?? to.bucket)].map(([name, rules]) => ({
    ...bucketEntry("s3-replica", account, bucket, rules.find(({ owner }) => owner)?.owner ?? true),
    item: [name],
  }));
}

export function publicBlock(account: string, bucket: string, setting: (name: BlockSetting) => Json): Entry {
  const value = Object.fromEntries(BLOCK_NAMES.map((name) => [name, setting(name)]));
  return bucketEntry("s3-public-block", account, bucket, value);
}

export function accountBlock(account: string, setting: (name: BlockSetting) => Json): Entry {
  return { ...publicBlock(account, "", setting), ...accountBlockSlot({ place: account }) };
}

export function accountBlockSlot({ place }: Pick<Slot, "place">): Slot {
  return { kind: "s3-account-block", place, on: ACCOUNT_OBJECT, item: [] };
}

/** The slot of another kind on the same bucket. */
export function beside({ place, on }: Slot, kind: Kind): Slot {
  return { kind, place, on, item: [] };
}

export function policySlot(slot: Slot): Slot {
  return beside(slot, "s3-policy");
}

export function blockSlot(slot: Slot): Slot {
  return beside(slot, "s3-public-block");
}

export function isOn(block: Entry | undefined, setting: BlockSetting): boolean {
  return isObject(block?.value) && block.value[setting] === true;
}

/** Whether the setting is known to be on for the bucket that the slot is on, or for its whole account. */
export function isBlocking(state: State, slot: Slot, setting: BlockSetting): boolean {
  return [blockSlot(slot), accountBlockSlot(slot)].some((block) => isOn(state.get(block), setting));
}

const WHAT: Partial<Record<Kind, (item: string) => string>> = {
  "s3-policy": () => "the bucket policy",
  "s3-acl": () => "the ACL",
  "s3-ownership": () => "the object ownership setting",
  "s3-replica": (destination) => `replication to ${code(destination)}`,
};

export const s3Model: ServiceModel = {
  describe: ({ kind, on, item: [item = ""] }) => ({
    object: kind === "s3-account-block" ? "the account" : `S3 bucket ${code(splitObject(on)[1])}`,
    what: WHAT[kind]?.(item) ?? "the public access block",
  }),
  requires: () => [],
  affected: (entry, states) => (entry.kind === "s3-policy" ? affectedByDocument(entry, states) : { names: [] }),
  // What S3 gives every new bucket.
  isDefault: (entry) =>
    entry.kind === "s3-public-block"
      ? BLOCK_NAMES.every((name) => isOn(entry, name))
      : entry.kind === "s3-ownership" && entry.value === "BucketOwnerEnforced",
};
