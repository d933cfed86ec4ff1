import { type Entry, splitObject } from "../../access/entry.ts";
import type { Json } from "../../access/json.ts";
import { code } from "../../access/text.ts";
import type { ServiceModel } from "../model.ts";

/** A bucket has one policy. The place is the account that owns it, and the object is `s3/NAME`. */
export function bucketPolicy(account: string, bucket: string, document: Json): Entry {
  return { kind: "s3-policy", place: account, on: `s3/${bucket}`, item: [], value: document };
}

export const s3Model: ServiceModel = {
  describe: ({ on }) => ({ object: `S3 bucket ${code(splitObject(on)[1])}`, what: "the bucket policy" }),
  requires: () => [],
};
