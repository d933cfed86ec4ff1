import type { Claim, Quirk } from "../../../core/claim.ts";
import type { Fields } from "../../../core/fields.ts";
import type { Kind } from "../../../core/kind.ts";
import { regionalPlace } from "../../../core/places.ts";
import type { ReadBack } from "../../../core/resource-type.ts";
import { hasSymbol, lowerCase } from "../../../core/symbol.ts";
import { code } from "../../../core/text.ts";
import { shortName } from "../../../policy/arn.ts";
import { entryIn, exclusive, replacedBy } from "../../dialects/terraform.ts";
import type { TerraformType } from "../../dialects/terraform-schema.ts";
import { isSamePrincipal } from "../iam/model.ts";
import { type LakeTarget, SETTINGS, targetObject, targetOf } from "./model.ts";
import { lakeTarget, TARGET_FIELDS } from "./terraform-targets.ts";

const MERGES_SELECT_ROW_SINCE = "3.49.0";

/** Lake Formation lists names in lower case. The provider looks for a table's rows by name, and SELECT's by the table's alone. */
function upperCaseName(target: LakeTarget, permissions: readonly string[]): Quirk | undefined {
  if (!("database" in target)) return undefined;
  const table = "table" in target ? target.table : "";
  const columns = target.type === "columns" ? target.columns : [];
  const name = [table, target.database, ...columns].find((text) => lowerCase(text) !== text);
  if (name === undefined) return undefined;
  const fails =
    target.type === "table" && (name === table || !(permissions.includes("SELECT") || hasSymbol(permissions)));
  return {
    reason: `Lake Formation lists ${code(name)} as ${code(lowerCase(name))}, and the provider ${fails ? "does not find the grant that it has just made" : "takes that for another target"}`,
    fix: "Write it in lower case.",
    respell: { from: name, to: lowerCase(name) },
    fails,
  };
}

function grantClaims(fields: Fields): Claim[] {
  const target = lakeTarget(fields);
  if (!target) return [];
  const place = regionalPlace(fields.destination.account, fields.destination.region);
  const on = targetObject(place, target);
  const principal = fields.required("principal");
  const permissions = fields.requiredTexts("permissions");
  const grantable = fields.texts("permissions_with_grant_option");

  // A refresh reads the union of the principal's rows on the target. A wildcard on columns reads the SELECT row alone.
  const onlySelectRow = target.type === "columns" && targetOf({ on }).type === "table";
  const claim = (field: string, kind: Kind, names: readonly string[]) => {
    const scope = { kind, place, on, item: [principal] };
    const wants = names.map((name) => entryIn(scope, [name]));
    return exclusive(field, onlySelectRow ? { ...scope, item: [principal, "SELECT"] } : scope, wants);
  };

  const unread =
    target.type === "table" && permissions.includes("SELECT") && fields.providerOlderThan(MERGES_SELECT_ROW_SINCE);
  const perpetualDiff = {
    reason:
      "Lake Formation lists `SELECT` as a separate row on the table's columns, which this provider version does not read",
    fix: `Upgrade the AWS provider to ${MERGES_SELECT_ROW_SINCE} or later.`,
  };
  const claims: Claim[] = [
    {
      ...claim("permissions", "lake-grant", permissions),
      addsFirst: true,
      perpetualDiff: upperCaseName(target, permissions) ?? (unread ? perpetualDiff : undefined),
    },
  ];
  if (grantable) {
    const option = claim("permissions_with_grant_option", "lake-grant-option", grantable);
    claims.push({ ...option, addsFirst: true, staysWhenOmitted: true });
  }
  return claims;
}

const adminSlots = (claim: Claim) =>
  (claim.owns ?? [])
    .filter(({ kind }) => kind === "lake-grant")
    .map(({ place, item }) => ({ kind: "lake-admin", place, on: SETTINGS, item: item.slice(0, 1) }) as const);

const IMPLICIT_RIGHTS: ReadBack = {
  needs: adminSlots,
  mismatch(claim, { cloud, resource, actors }) {
    const [slot] = adminSlots(claim);
    const [principal = ""] = slot?.item ?? [];
    const createsTarget = resource.uses.some(({ address }) =>
      /(^|\.)aws_glue_catalog_(database|table)\./.test(address),
    );
    const isCreator = createsTarget && actors.some((actor) => isSamePrincipal(actor, principal));
    if (!slot || !(cloud.get(slot) || isCreator)) return undefined;
    return {
      reason: `${code(shortName(principal))} ${isCreator ? "creates the target" : "is a Lake Formation administrator"}, and its implicit rights are listed as if they had been granted`,
      fix: "Grant to another role, or remove this grant.",
    };
  },
};

function settingsClaims(fields: Fields): Claim[] {
  const { account, region } = fields.destination;
  const place = regionalPlace(fields.text("catalog_id") ?? account, region);
  const setting = (field: string, kind: Kind, prefix: string[], items: string[][] | undefined): Claim => {
    const scope = { kind, place, on: SETTINGS, item: prefix };
    const claim = exclusive(field, scope, items?.map((item) => entryIn(scope, item)) ?? []);
    // Creation sends the whole settings object, so it clears what is not set. After that an unset field is unmanaged.
    return { ...claim, staysWhenOmitted: true, unset: items ? undefined : true };
  };
  const list = (field: string, kind: Kind) =>
    setting(
      field,
      kind,
      [],
      fields.texts(field)?.map((id) => [id]),
    );
  const defaults = (type: string) => {
    const field = `create_${type}_default_permissions`;
    const blocks = fields.blocks(field);
    const items = blocks.flatMap((block) =>
      (block.texts("permissions") ?? []).map((name) => [block.text("principal") ?? "", name]),
    );
    return setting(field, "lake-default", [type], blocks.length > 0 ? items : undefined);
  };
  return [
    list("admins", "lake-admin"),
    list("read_only_admins", "lake-read-only-admin"),
    list("trusted_resource_owners", "lake-trusted-owner"),
    defaults("database"),
    defaults("table"),
  ];
}

export const LAKE_TERRAFORM_TYPES = {
  aws_lakeformation_permissions: {
    basis: "observed",
    blocks: [
      "database",
      "table",
      "table_with_columns",
      "data_location",
      "lf_tag",
      "lf_tag_policy",
      "expression",
      "data_cells_filter",
    ],
    fieldTypes: { catalog_resource: "bool", wildcard: "bool" },
    edits: replacedBy("catalog_id", "principal", "permissions", "permissions_with_grant_option", ...TARGET_FIELDS),
    onDifference: "replaces",
    readBack: IMPLICIT_RIGHTS,
    claims: grantClaims,
  },
  aws_lakeformation_data_lake_settings: {
    basis: "observed",
    blocks: ["create_database_default_permissions", "create_table_default_permissions"],
    fieldTypes: {
      allow_external_data_filtering: "bool",
      allow_full_table_external_data_access: "bool",
      parameters: "map",
    },
    edits: replacedBy("catalog_id"),
    grantsFirst: true,
    claims: settingsClaims,
  },
} satisfies Record<string, TerraformType>;
