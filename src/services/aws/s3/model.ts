/**
 * S3's entries. The place is the account that owns the bucket, and the object is `s3/NAME`.
 *
 * | kind            | value                                                 |
 * | --------------- | ----------------------------------------------------- |
 * | s3-policy       | document                                              |
 * | s3-public-block | each of `BLOCK_SETTINGS`: `true`, `false` or a symbol |
 */
import { type Entry, type Slot, splitObject } from "../../../core/entry.ts";
import { isObject, type Json } from "../../../core/json.ts";
import type { State } from "../../../core/state.ts";
import { code } from "../../../core/text.ts";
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

export function bucketPolicy(account: string, bucket: string, document: Json): Entry {
  return { kind: "s3-policy", place: account, on: `s3/${bucket}`, item: [], value: document };
}

export function publicBlock(account: string, bucket: string, setting: (name: BlockSetting) => Json): Entry {
  const value = Object.fromEntries(BLOCK_NAMES.map((name) => [name, setting(name)]));
  return { kind: "s3-public-block", place: account, on: `s3/${bucket}`, item: [], value };
}

export function policySlot({ place, on }: Slot): Slot {
  return { kind: "s3-policy", place, on, item: [] };
}

export function blockSlot({ place, on }: Slot): Slot {
  return { kind: "s3-public-block", place, on, item: [] };
}

/** Whether the setting is known to be on for the bucket that the slot is on. */
export function isBlocking(state: State, slot: Slot, setting: BlockSetting): boolean {
  const value = state.get(blockSlot(slot))?.value;
  return isObject(value) && value[setting] === true;
}

export const s3Model: ServiceModel = {
  describe: ({ kind, on }) => ({
    object: `S3 bucket ${code(splitObject(on)[1])}`,
    what: kind === "s3-policy" ? "the bucket policy" : "the public access block",
  }),
  requires: () => [],
  affected: (entry, states) => (entry.kind === "s3-policy" ? affectedByDocument(entry, states) : { names: [] }),
};
