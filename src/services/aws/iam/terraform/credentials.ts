/** What lets someone act as a role or a user: instance profiles, access keys and console passwords. */
import { defaultsTo, withFixedSettings } from "../../../dialects/fixed-settings.ts";
import { entryIn, exclusive, replacedBy, scopeOn } from "../../../dialects/terraform.ts";
import type { TerraformType } from "../../../dialects/terraform-schema.ts";
import { iamEntry, keySuffix, profileRoles } from "../model.ts";
import { pathAttributes } from "./attributes.ts";
import { checkedName } from "./names.ts";
import { checkedPath } from "./objects.ts";

export const IAM_CREDENTIAL_TYPES = {
  aws_iam_instance_profile: {
    basis: "observed",
    attributes: pathAttributes("instance-profile"),
    generatedField: "name",
    accessFields: ["name", "name_prefix", "path", "role"],
    edits: replacedBy("name", "path"),
    strips: () => ["instance-profile"],
    claims(fields) {
      const [{ account }, name] = [fields.destination, checkedName(fields, "name")];
      const profile = iamEntry("profile", account, `instance-profile/${name}`, [], { path: checkedPath(fields) });
      const roles = fields.text("role") ? [`role/${checkedName(fields, "role", 64)}`] : [];
      const held = roles.map((role) => iamEntry("instance-profile", account, role, [name]));
      return [{ field: "name", wants: [profile] }, exclusive("role", profileRoles(profile), held)];
    },
  },

  aws_iam_access_key: withFixedSettings(
    {
      basis: "observed",
      generatedField: "id",
      nameFromImportId: keySuffix,
      edits: replacedBy("user"),
      claims(fields) {
        const scope = scopeOn(fields, `user/${checkedName(fields, "user", 64)}`, "access-key");
        const key = entryIn(scope, [keySuffix(fields.required("id"))], fields.text("status") ?? "Active");
        return [{ field: "user", wants: [key] }];
      },
    },
    { pgp_key: defaultsTo("") },
  ),

  aws_iam_user_login_profile: {
    basis: "observed",
    attributes: { id: "{user}" },
    edits: replacedBy("user"),
    claims: (fields) => [
      {
        field: "user",
        wants: [entryIn(scopeOn(fields, `user/${checkedName(fields, "user", 64)}`, "login-profile"), [])],
      },
    ],
  },
} satisfies Record<string, TerraformType>;
