import { shortName } from "../../../policy/arn.ts";
import { contribGroup } from "../../dialects/contrib.ts";
import { externalNameOf, iamArnOf } from "../../dialects/crossplane.ts";
import { defaultsTo, keptWhenOmitted, withFixedSettings } from "../../dialects/fixed-settings.ts";
import { placeOf, replacedBy } from "../../dialects/terraform.ts";
import { regionalArn, type TerraformType } from "../../dialects/terraform-schema.ts";
import { upjetGroup } from "../../dialects/upjet.ts";
import type { ServiceTypes } from "../../service-types.ts";
import { resourcePolicyClaim } from "../policy-rewrites.ts";
import { KMS_GRANT } from "./grants.ts";
import { aliasEntry, defaultKeyPolicy, keyEntry, keyObject, keyPolicy } from "./model.ts";

const FIXED_SETTINGS = {
  key_usage: defaultsTo("ENCRYPT_DECRYPT"),
  customer_master_key_spec: defaultsTo("SYMMETRIC_DEFAULT"),
  multi_region: keptWhenOmitted("false"),
  custom_key_store_id: defaultsTo(""),
  xks_key_id: defaultsTo(""),
};

const terraform = {
  aws_kms_key: withFixedSettings(
    {
      attributes: { key_id: "{id}", arn: regionalArn("kms", "key/{id}") },
      generatedField: "id",
      nameFromImportId: (id) => (id.startsWith("arn:") ? shortName(id) : id),
      accessFields: ["policy", "bypass_policy_lockout_safety_check"],
      fieldTypes: { bypass_policy_lockout_safety_check: "bool" },
      edits: {},
      // The key is an entry, so what is on it goes with that.
      parent: () => ({
        scopes: [],
        contents: "the means to decrypt what it encrypted",
      }),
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
    FIXED_SETTINGS,
  ),

  aws_kms_key_policy: {
    fieldTypes: { bypass_policy_lockout_safety_check: "bool" },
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

  aws_kms_grant: KMS_GRANT,

  // An alias grants nothing. It is read because it tells which live key a manifest means.
  aws_kms_alias: {
    attributes: { id: "{name}", arn: regionalArn("kms", "{name}") },
    hasDataSource: true,
    generatedField: "name",
    accessFields: ["name", "target_key_id"],
    edits: replacedBy("name"),
    claims(fields) {
      const name = fields.text("name");
      return name
        ? [{ field: "name", wants: [aliasEntry(placeOf(fields), name, fields.required("target_key_id"))] }]
        : [];
    },
  },
} satisfies Record<string, TerraformType>;

const HOLDS_POLICY = { unsupportedFields: ["policy"] };
const NAMED_BY_ID = { externalName: "id", cloudAssignsId: true } as const;

export const KMS_TYPES: ServiceTypes = {
  terraform,
  related: {
    aws_kms_external_key: HOLDS_POLICY,
    aws_kms_replica_external_key: HOLDS_POLICY,
    aws_kms_replica_key: HOLDS_POLICY,
  },
  upjet: upjetGroup("kms", "aws", {
    Key: { terraform: terraform.aws_kms_key, ...NAMED_BY_ID },
    Grant: {
      terraform: KMS_GRANT,
      ...NAMED_BY_ID,
      references: { keyId: externalNameOf("Key"), granteePrincipal: iamArnOf("Role") },
    },
  }),
  contrib: contribGroup("kms", {
    Key: { claims: terraform.aws_kms_key.claims, edits: { externalName: "leaked" }, ...NAMED_BY_ID },
  }),
};
