/** KMS grants. Each is held as the statement of a key policy that would allow the same. */
import type { Fields } from "../../../core/fields.ts";
import { isObject, type Json, type JsonObject } from "../../../core/json.ts";
import { isSymbol } from "../../../core/symbol.ts";
import { parseArn, shortName } from "../../../policy/arn.ts";
import { replacedBy } from "../../dialects/terraform.ts";
import type { TerraformType } from "../../dialects/terraform-schema.ts";
import { allow, type ConditionRow, principalOf } from "../resource-policy/statements.ts";
import { typeBuilders } from "../resource-policy/types.ts";

interface Grant {
  readonly grantee: string;
  readonly operations: readonly string[];
  /** The encryption context that a request must have exactly, and the one that it must include. */
  readonly equals?: Json;
  readonly subset?: Json;
}

function contextConditions(context: Json | undefined): ConditionRow[] {
  const pairs = isObject(context) ? Object.entries(context) : isSymbol(context) ? [[context, context]] : [];
  return pairs.map(([key, value]) => ["StringEquals", `kms:EncryptionContext:${key}`, value]);
}

export function grantStatement({ grantee, operations, equals, subset }: Grant): JsonObject {
  const onlyKeys = isObject(equals) && Object.keys(equals).length > 0 ? Object.keys(equals) : undefined;
  return allow(
    principalOf(grantee, parseArn(grantee)?.partition ?? "aws"),
    operations.map((operation) => (isSymbol(operation) ? operation : `kms:${operation}`)),
    "*",
    [
      ...contextConditions(equals),
      ...contextConditions(subset),
      ["ForAllValues:StringEquals", "kms:EncryptionContextKeys", onlyKeys],
    ],
  );
}

function declaredGrant(fields: Fields): JsonObject {
  const [constraints] = fields.blocks("constraints");
  const grant = {
    grantee: fields.required("grantee_principal"),
    operations: fields.requiredTexts("operations"),
    equals: constraints?.raw("encryption_context_equals"),
    subset: constraints?.raw("encryption_context_subset"),
  };
  if ([grant.equals, grant.subset].every((context) => isObject(context) && Object.keys(context).length > 0))
    fields.refuse("constraints", "sets both kinds of encryption context", "Keep one.");
  return grantStatement(grant);
}

const grant = typeBuilders({ kind: "key-grant", objectType: "key", place: "region" }).statementResource({
  namedBy: ["key_id"],
  name: (fields) => shortName(fields.required("key_id")),
  id: "grant_id",
  field: "grantee_principal",
  statement: declaredGrant,
});

export const KMS_GRANT: TerraformType = {
  basis: "observed",
  ...grant,
  // The API cannot edit a grant.
  edits: replacedBy("key_id", "grantee_principal", "operations", "constraints"),
  generatedField: "grant_id",
  nameFromImportId: (id) => id.slice(id.lastIndexOf(":") + 1),
  blocks: ["constraints"],
  fieldTypes: { encryption_context_equals: "map", encryption_context_subset: "map" },
};
