/**
 * Says what a Terraform type that no service simulates has to do with access. `terraform-types.json` lists every
 * resource type of the AWS and Google providers, by the first two words of its name: `"aws_s3": "object"` is
 * `aws_s3_object`, and `.` stands for no more words. A type that a service comes to simulate can stay listed.
 */
import { isSupported, resourceSchema } from "./resource-types.ts";
import LISTS from "./terraform-types.json" with { type: "json" };

/**
 * - `modelled`: a service simulates it.
 * - `access`: every resource of it grants access, authenticates, or sends data to another account.
 * - `fields`: it does so only in some optional fields.
 * - `inert`: it does none of that.
 * - `unlisted`: it is newer than the lists, or of another provider.
 */
export type TypeClass = "modelled" | "access" | "fields" | "inert" | "unlisted";

type List = Readonly<Record<string, string>>;

function isIn(list: List, type: string): boolean {
  const [, prefix = "", rest = "."] = /^([^_]+_[^_]+)(?:_(.+))?$/.exec(type) ?? [];
  return Object.hasOwn(list, prefix) && ` ${list[prefix]} `.includes(` ${rest} `);
}

function listedFields(type: string): string[] {
  const fields: List = LISTS.accessFields;
  return (Object.hasOwn(fields, type) && fields[type]?.split(" ")) || [];
}

export function classOf(type: string): TypeClass {
  if (isSupported("terraform", type) && !resourceSchema(type).onlyNamed) return "modelled";
  if (isIn(LISTS.access, type)) return "access";
  if (listedFields(type).length > 0) return "fields";
  return isIn(LISTS.inert, type) ? "inert" : "unlisted";
}

const oneOf = (patterns: string) => new RegExp(`^(?:${patterns.trim().split(/\s+/).join("|")})$`);

/** Unlisted types whose name alone says that they hold access. The values of the others decide. */
const NAMED_FOR_ACCESS = oneOf(String.raw`
  aws(cc)?_(iam|ssoadmin|sso|identitystore|lakeformation|rolesanywhere|verifiedpermissions)_\w+
  aws(cc)?_\w+_(resource_policy|access_policy|bucket_policy|permissions?|grant)
  google_iam_\w+ google_\w+_iam_\w+
  azurerm_(role_\w+|\w+_role_assignment|key_vault_access_policy|federated_identity_credential)
  azuread_(\w*role_assignment|group_member|application_federated_identity_credential)
`);
const GRANTS_NOTHING = /^awscc_iam_(instance_profile|server_certificate|service_linked_role)$/;

/** Whether every resource of a Terraform type holds access that no service simulates. */
export function isUnsupportedAccessType(type: string): boolean {
  const found = classOf(type);
  return found === "access" || (found === "unlisted" && NAMED_FOR_ACCESS.test(type) && !GRANTS_NOTHING.test(type));
}

/** The optional fields of a type that hold access and that no service simulates. */
export function unsupportedFieldsOf(type: string): string[] {
  const { accessFields, unsupportedFields = [] } = resourceSchema(type);
  const isSimulated = (field: string) => accessFields?.includes(field) ?? isSupported("terraform", type);
  return [...new Set([...unsupportedFields, ...listedFields(type).filter((field) => !isSimulated(field))])];
}
