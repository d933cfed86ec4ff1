/** The Terraform types of a bucket's ownership controls and replication. */
import type { Claim } from "../../../core/claim.ts";
import type { Fields } from "../../../core/fields.ts";
import { exclusive, replacedBy } from "../../dialects/terraform.ts";
import type { TerraformType } from "../../dialects/terraform-schema.ts";
import { bucketEntry, replicas } from "./model.ts";

const ON_BUCKET = { attributes: { id: "{bucket}" }, edits: replacedBy("bucket") };

export const OWNERSHIP_CONTROLS: TerraformType = {
  basis: "observed",
  ...ON_BUCKET,
  blocks: ["rule"],
  claims(fields) {
    const ownership = fields.blocks("rule")[0]?.required("object_ownership") ?? fields.required("rule");
    const entry = bucketEntry("s3-ownership", fields.destination.account, fields.required("bucket"), ownership);
    return [{ field: "rule", wants: [entry] }];
  },
};

function replicationClaim(fields: Fields): Claim {
  const [{ account }, bucket] = [fields.destination, fields.required("bucket")];
  const destinations = fields
    .blocks("rule")
    .filter((rule) => rule.text("status") !== "Disabled")
    .flatMap((rule) => rule.blocks("destination"))
    .map((destination) => ({ bucket: destination.required("bucket"), owner: destination.text("account") }));
  return exclusive("rule", bucketEntry("s3-replica", account, bucket, true), replicas(account, bucket, destinations));
}

/** A bucket has one configuration, so a resource owns all its destinations. */
export const REPLICATION: TerraformType = {
  basis: "observed",
  ...ON_BUCKET,
  blocks: ["rule", "destination"],
  claims: (fields) => [replicationClaim(fields)],
};
