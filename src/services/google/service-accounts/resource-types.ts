import type { Fields } from "../../../core/fields.ts";
import { hasSymbol } from "../../../core/symbol.ts";
import { code, lastPart } from "../../../core/text.ts";
import { configConnectorKind } from "../../dialects/config-connector.ts";
import { defaultsTo, differs, withFixedSettings } from "../../dialects/fixed-settings.ts";
import { replacedBy } from "../../dialects/terraform.ts";
import type { TerraformType } from "../../dialects/terraform-schema.ts";
import { upjetGroup } from "../../dialects/upjet.ts";
import type { ServiceTypes } from "../../service-types.ts";
import { PROJECT_ID, serviceAccountId } from "../iam/resource-types.ts";
import { accountEntry, accountObject, DISABLED, ENABLED, keyEntry, statusEntry } from "./model.ts";

const ACCOUNT_ID = /^[a-z][-a-z0-9]{4,28}[a-z0-9]$/;

const emailOf = (id: string, project: string) => `${id}@${project}.iam.gserviceaccount.com`;

/** A key names its account by path, by address, or by `account_id` in the provider's project. */
function accountOfKey(fields: Fields): string {
  const given = fields.required("service_account_id");
  const name = lastPart(given);
  return accountObject(ACCOUNT_ID.test(given) ? emailOf(given, fields.destination.googleProject) : name);
}

const terraform = {
  google_service_account: {
    fieldTypes: { disabled: "bool", create_ignore_already_exists: "bool" },
    edits: replacedBy("account_id", "project"),
    claims(fields) {
      const id = fields.required("account_id");
      if (!hasSymbol(id) && !ACCOUNT_ID.test(id)) {
        const fix = "Use 6 to 30 lower-case letters, digits and inner hyphens, starting with a letter.";
        fields.refuse("account_id", `is ${code(id)}, which Google does not take as an account's id`, fix);
      }
      const on = accountObject(emailOf(id, fields.text("project") || fields.destination.googleProject));
      const disabled = fields.text("disabled") ?? "false";
      const status = hasSymbol(disabled) ? disabled : fields.flag("disabled") ? DISABLED : ENABLED;
      const adoptsExisting = fields.mayBeSet("create_ignore_already_exists") || undefined;
      return [
        { field: "account_id", wants: [accountEntry(on)], adoptsExisting },
        { field: "disabled", wants: [statusEntry(on, status)] },
      ];
    },
  },

  google_service_account_key: withFixedSettings(
    {
      generatedField: "id",
      // Who holds the private half of an uploaded key cannot be told.
      unsupportedFields: ["public_key_data"],
      edits: replacedBy("service_account_id"),
      claims: (fields) => [
        { field: "service_account_id", wants: [keyEntry(accountOfKey(fields), fields.required("id"))] },
      ],
    },
    {
      keepers: differs((fields, field) => fields.raw(field) ?? {}),
      key_algorithm: defaultsTo("KEY_ALG_RSA_2048"),
      private_key_type: defaultsTo("TYPE_GOOGLE_CREDENTIALS_FILE"),
      public_key_type: defaultsTo("TYPE_X509_PEM_FILE"),
    },
  ),
} satisfies Record<string, TerraformType>;

export const SERVICE_ACCOUNT_TYPES: ServiceTypes = {
  terraform,
  configConnector: configConnectorKind("IAMServiceAccount", {
    claims: terraform.google_service_account.claims,
    id: "account_id",
    immutable: ["resourceID", "project"],
  }),
  upjet: upjetGroup("cloudplatform", "gcp", {
    ServiceAccount: {
      terraform: terraform.google_service_account,
      externalName: "account_id",
      references: { project: PROJECT_ID },
    },
    ServiceAccountKey: {
      terraform: terraform.google_service_account_key,
      externalName: "id",
      cloudAssignsId: true,
      references: { serviceAccountId },
    },
  }),
};
