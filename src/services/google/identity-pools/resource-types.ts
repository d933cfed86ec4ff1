import type { Fields } from "../../../core/fields.ts";
import { isObject } from "../../../core/json.ts";
import { hasSymbol } from "../../../core/symbol.ts";
import { code } from "../../../core/text.ts";
import { externalNameOf } from "../../dialects/crossplane.ts";
import { replacedBy } from "../../dialects/terraform.ts";
import type { TerraformType } from "../../dialects/terraform-schema.ts";
import { upjetGroup } from "../../dialects/upjet.ts";
import type { ServiceTypes } from "../../service-types.ts";
import type { PoolProvider } from "../api.ts";
import { poolEntry, poolObject, poolStatus, providerEntry } from "./model.ts";

const [POOL, PROVIDER] = ["workload_identity_pool_id", "workload_identity_pool_provider_id"];
const SORTS = ["oidc", "aws", "saml", "x509"];

function idIn(fields: Fields, field: string): string {
  const id = fields.required(field);
  if (!hasSymbol(id) && !/^(?!gcp-)[a-z0-9-]{4,32}$/.test(id)) {
    const fix = "Use 4 to 32 lower-case letters, digits and hyphens, not starting with `gcp-`.";
    fields.refuse(field, `is ${code(id)}, which Google does not take as an id`, fix);
  }
  return id;
}

const poolOf = (fields: Fields) =>
  poolObject(fields.text("project") || fields.destination.googleProject, idIn(fields, POOL));

const disabledIn = (fields: Fields) =>
  hasSymbol(fields.raw("disabled")) ? fields.text("disabled") : fields.flag("disabled");

function providerIn(fields: Fields): PoolProvider {
  const [oidc, aws, saml, x509] = SORTS.map((sort) => fields.blocks(sort)[0]);
  if (!(oidc || aws || saml || x509)) fields.refuse("oidc", "is missing", "Add it, or `aws`, `saml` or `x509`.");
  const mapping = fields.raw("attribute_mapping");
  if (oidc && !oidc.isUnknown && !hasSymbol(mapping) && !(isObject(mapping) && mapping["google.subject"]))
    fields.refuse("attribute_mapping", "does not map `google.subject`", "Map it, as to `assertion.sub`.");
  const anchors = x509?.blocks("trust_store").flatMap((store) => store.blocks("trust_anchors"));
  return {
    disabled: disabledIn(fields),
    attributeCondition: fields.text("attribute_condition"),
    attributeMapping: mapping,
    oidc: oidc && {
      issuerUri: oidc.required("issuer_uri"),
      allowedAudiences: oidc.texts("allowed_audiences"),
      jwksJson: oidc.text("jwks_json"),
    },
    aws: aws && { accountId: aws.required("account_id") },
    saml: saml && { idpMetadataXml: saml.required("idp_metadata_xml") },
    x509: anchors && {
      trustStore: { trustAnchors: anchors.map((one) => ({ pemCertificate: one.text("pem_certificate") })) },
    },
  };
}

const terraform = {
  google_iam_workload_identity_pool: {
    fieldTypes: { disabled: "bool" },
    unsupportedFields: ["inline_trust_config", "inline_certificate_issuance_config", "attestation_rules"],
    edits: replacedBy(POOL, "project"),
    claims(fields) {
      const on = poolOf(fields);
      return [
        { field: POOL, wants: [poolEntry(on)] },
        { field: "disabled", wants: [poolStatus(on, disabledIn(fields))] },
      ];
    },
  },
  google_iam_workload_identity_pool_provider: {
    blocks: [...SORTS, "trust_store", "trust_anchors"],
    fieldTypes: { disabled: "bool", attribute_mapping: "map" },
    edits: replacedBy(POOL, PROVIDER, "project"),
    claims: (fields) => [
      { field: PROVIDER, wants: [providerEntry(poolOf(fields), idIn(fields, PROVIDER), providerIn(fields))] },
    ],
  },
} satisfies Record<string, TerraformType>;

export const IDENTITY_POOL_TYPES: ServiceTypes = {
  terraform,
  upjet: upjetGroup("iam", "gcp", {
    WorkloadIdentityPool: { terraform: terraform.google_iam_workload_identity_pool, externalName: POOL },
    WorkloadIdentityPoolProvider: {
      terraform: terraform.google_iam_workload_identity_pool_provider,
      externalName: PROVIDER,
      references: { workloadIdentityPoolId: externalNameOf("WorkloadIdentityPool") },
    },
  }),
};
