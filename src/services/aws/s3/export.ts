import { splitObject } from "../../../core/entry.ts";
import { isObject } from "../../../core/json.ts";
import type { Exporter } from "../../export.ts";

export const exporter: Exporter = {
  kinds: ["s3-policy", "s3-public-block"],
  terraform(module) {
    for (const entry of module.inventory.takeAll("s3-policy")) {
      const [, bucket] = splitObject(entry.on);
      const attributes = { bucket, policy: module.document(entry) };
      module.add({ type: "aws_s3_bucket_policy", name: bucket, attributes, holds: [entry], importId: bucket });
    }
    for (const entry of module.inventory.takeAll("s3-public-block")) {
      const [, bucket] = splitObject(entry.on);
      const attributes = { bucket, ...(isObject(entry.value) && entry.value) };
      module.add({
        type: "aws_s3_bucket_public_access_block",
        name: bucket,
        attributes,
        holds: [entry],
        importId: bucket,
      });
    }
  },
  cloudFormation(stack) {
    for (const entry of stack.inventory.takeAll("s3-policy")) {
      const [, bucket] = splitObject(entry.on);
      stack.add("S3::BucketPolicy", bucket, { Bucket: bucket, PolicyDocument: stack.document(entry) });
    }
  },
};
