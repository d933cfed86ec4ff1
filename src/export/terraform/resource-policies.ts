import { splitObject } from "../../core/entry.ts";
import { isObject } from "../../core/json.ts";
import { parseArn, shortName } from "../../policy/arn.ts";
import { type Module, regionOf } from "../../services/export/module.ts";

export function addResourcePolicies(module: Module): void {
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
  for (const entry of module.inventory.takeAll("log-policy")) {
    const [, name] = splitObject(entry.on);
    const named = parseArn(name) ? { resource_arn: name } : { policy_name: name };
    const attributes = { region: regionOf(entry), ...named, policy_document: module.document(entry) };
    module.add({ type: "aws_cloudwatch_log_resource_policy", name: shortName(name), attributes, holds: [entry] });
  }
  for (const entry of module.inventory.takeAll("key-policy")) {
    const [[, id], region] = [splitObject(entry.on), regionOf(entry)];
    module.add({
      type: "aws_kms_key_policy",
      name: `key ${id}`,
      attributes: { region, key_id: id, policy: module.document(entry) },
      holds: [entry],
      importId: region ? `${id}@${region}` : id,
    });
  }
}
