/**
 * KMS's entries. The place is `ACCOUNT/REGION`, and a key's object is `key/ID`. A key that a manifest creates has a
 * `generated` symbol for its id until an alias or an import tells which live key it is.
 *
 * | kind       | on           | value      |
 * | ---------- | ------------ | ---------- |
 * | kms-key    | key          | true       |
 * | key-policy | key          | document   |
 * | key-grant  | key          | document; the item is the grant's id |
 * | kms-alias  | `alias/NAME` | the key id |
 */
import { type Entry, type Slot, splitObject } from "../../../core/entry.ts";
import type { Json } from "../../../core/json.ts";
import type { Kind } from "../../../core/kind.ts";
import { partitionOf, splitPlace } from "../../../core/places.ts";
import { code } from "../../../core/text.ts";
import { shortName } from "../../../policy/arn.ts";
import { losesAccess } from "../../../policy/document.ts";
import type { ServiceModel } from "../../service.ts";
import { affectedByDocument } from "../iam/affected.ts";

export function keyObject(idOrArn: string): string {
  return `key/${shortName(idOrArn)}`;
}

export function keyEntry(place: string, on: string): Entry {
  return { kind: "kms-key", place, on, item: [], value: true };
}

export function keyPolicy(place: string, on: string, document: Json): Entry {
  return { kind: "key-policy", place, on, item: [], value: document };
}

export function aliasEntry(place: string, alias: string, keyIdOrArn: string): Entry {
  return { kind: "kms-alias", place, on: alias, item: [], value: shortName(keyIdOrArn) };
}

/** What KMS gives a key that is created with no policy: the account may do everything. */
export function defaultKeyPolicy(partition: string, account: string): Json {
  const Principal = { AWS: `arn:${partition}:iam::${account}:root` };
  return {
    Version: "2012-10-17",
    Statement: [{ Sid: "Enable IAM User Permissions", Effect: "Allow", Principal, Action: "kms:*", Resource: "*" }],
  };
}

function defaultPolicyOf(key: Slot): Entry {
  const { account, region = "" } = splitPlace(key);
  return keyPolicy(key.place, key.on, defaultKeyPolicy(partitionOf(region), account));
}

const WHAT: Partial<Record<Kind, string>> = { "key-policy": "the key policy", "key-grant": "a grant" };

export const kmsModel: ServiceModel = {
  describe: ({ kind, on }) => ({
    object: `KMS key ${code(splitObject(on)[1])}`,
    what: WHAT[kind] ?? "exists",
  }),
  requires: ({ kind, place, on }) => (kind in WHAT ? [keyEntry(place, on)] : []),
  affected: (entry, states) => (entry.kind in WHAT ? affectedByDocument(entry, states) : { names: [] }),
  defaults: (key) => [defaultPolicyOf(key)],
  isDefault: (entry) => entry.kind === "key-policy" && !losesAccess(entry.value, defaultPolicyOf(entry).value),
};
