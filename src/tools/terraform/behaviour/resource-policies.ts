import type { Claim } from "../../../core/claim.ts";
import type { Fields } from "../../../core/fields.ts";
import { regionalPlace } from "../../../core/places.ts";
import type { ResourceType } from "../../../core/resource-type.ts";
import { isSymbol } from "../../../core/symbol.ts";
import { aliasEntry, defaultKeyPolicy, keyEntry, keyObject, keyPolicy } from "../../../services/aws/kms/model.ts";
import { logPolicy } from "../../../services/aws/logs/model.ts";
import { resourcePolicyClaim } from "../../../services/aws/policy-rewrites.ts";
import { bucketPolicy, publicBlock } from "../../../services/aws/s3/model.ts";
import { replacedBy } from "../../../services/dialects/terraform.ts";

const placeOf = ({ destination }: Fields) => regionalPlace(destination.account, destination.region);

function bucketPolicyClaim(fields: Fields): Claim {
  return resourcePolicyClaim(
    "policy",
    bucketPolicy(fields.destination.account, fields.required("bucket"), fields.document("policy")),
  );
}

export const RESOURCE_POLICY_ROWS = {
  aws_s3_bucket: {
    edits: replacedBy("bucket"),
    claims: (fields) => (fields.raw("policy") ? [{ ...bucketPolicyClaim(fields), staysWhenOmitted: true }] : []),
  },

  aws_s3_bucket_policy: { edits: replacedBy("bucket"), claims: (fields) => [bucketPolicyClaim(fields)] },

  aws_s3_bucket_public_access_block: {
    edits: replacedBy("bucket"),
    claims(fields) {
      const setting = (name: string) => (isSymbol(fields.raw(name)) ? fields.required(name) : fields.flag(name));
      return [
        { field: "bucket", wants: [publicBlock(fields.destination.account, fields.required("bucket"), setting)] },
      ];
    },
  },

  aws_cloudwatch_log_resource_policy: {
    edits: replacedBy("policy_name", "resource_arn"),
    claims(fields) {
      const name = fields.text("resource_arn") || fields.required("policy_name");
      const policy = logPolicy(placeOf(fields), name, fields.document("policy_document"));
      return [{ field: "policy_document", wants: [policy] }];
    },
  },

  aws_kms_key: {
    edits: {},
    claims(fields) {
      const [place, on] = [placeOf(fields), keyObject(fields.required("id"))];
      const key = { field: "id", wants: [keyEntry(place, on)] };
      if (!fields.raw("policy")) return [key];
      return [
        key,
        { ...resourcePolicyClaim("policy", keyPolicy(place, on, fields.document("policy"))), staysWhenOmitted: true },
      ];
    },
  },

  aws_kms_key_policy: {
    edits: { key_id: "ignored" },
    claims(fields) {
      const [place, on] = [placeOf(fields), keyObject(fields.required("key_id"))];
      const restores = [
        keyPolicy(place, on, defaultKeyPolicy(fields.destination.partition, fields.destination.account)),
      ];
      const onDelete = fields.flag("bypass_policy_lockout_safety_check") ? "nothing" : { restores };
      return [{ ...resourcePolicyClaim("policy", keyPolicy(place, on, fields.document("policy"))), onDelete }];
    },
  },

  // An alias grants nothing. It is read because it tells which live key a manifest means.
  aws_kms_alias: {
    edits: replacedBy("name"),
    claims(fields) {
      const name = fields.text("name");
      return name
        ? [{ field: "name", wants: [aliasEntry(placeOf(fields), name, fields.required("target_key_id"))] }]
        : [];
    },
  },
} satisfies Record<string, ResourceType>;
