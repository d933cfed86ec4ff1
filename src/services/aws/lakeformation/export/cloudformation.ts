import { splitPlace } from "../../../../core/places.ts";
import { firstItem } from "../../../export/inventory.ts";
import { unlessEmpty } from "../../../export/objects.ts";
import type { Stack, Value } from "../../../export/stack.ts";
import { defaultPermissions, lakeGrantsOf, settingsPlaces } from "../grants.ts";
import { type LakeTarget, SETTINGS } from "../model.ts";
import { resourceOf } from "../resource.ts";

const principalOf = (stack: Stack, id: string) => ({ DataLakePrincipalIdentifier: stack.arn(id) });

export function addLakeFormation(stack: Stack): void {
  const { inventory } = stack;
  for (const place of settingsPlaces([...inventory.access.entries, ...inventory.owned()])) addSettings(stack, place);
  const grants = lakeGrantsOf([...inventory.takeAll("lake-grant"), ...inventory.takeAll("lake-grant-option")]);
  for (const { entry, target, principal, permissions, grantable, title } of grants) {
    stack.add("LakeFormation::PrincipalPermissions", title, {
      Catalog: target.type === "catalog" ? target.catalog : undefined,
      Principal: principalOf(stack, principal),
      Resource: resourceIn(target, splitPlace(entry).account),
      Permissions: permissions,
      PermissionsWithGrantOption: grantable,
    });
  }
}

/** The template's shapes are the API's, except that each must name its catalog and the catalog itself cannot. */
function resourceIn(target: LakeTarget, account: string): Value {
  if (target.type === "catalog") return { Catalog: {} };
  return resourceOf({ ...target, catalog: target.catalog ?? account }, account) as Value;
}

function addSettings(stack: Stack, place: string): void {
  const { inventory } = stack;
  const settings = { place, on: SETTINGS };
  const list = (kind: "lake-admin" | "lake-read-only-admin" | "lake-trusted-owner") => {
    const ids = inventory.take(kind, settings).map(firstItem);
    return inventory.owns({ kind, ...settings, item: [] }) ? ids : unlessEmpty(ids);
  };
  const defaults = (type: string) => {
    const grants = defaultPermissions(inventory.take("lake-default", settings, type)).map(
      ({ principal, permissions }) => ({ Principal: principalOf(stack, principal), Permissions: permissions }),
    );
    return inventory.owns({ kind: "lake-default", ...settings, item: [type] }) ? grants : unlessEmpty(grants);
  };
  stack.notes.push("The stack replaces all data lake settings with those that it lists.");
  stack.add("LakeFormation::DataLakeSettings", "", {
    MutationType: "REPLACE",
    Admins: list("lake-admin")?.map((id) => principalOf(stack, id)),
    ReadOnlyAdmins: list("lake-read-only-admin")?.map((id) => principalOf(stack, id)),
    TrustedResourceOwners: list("lake-trusted-owner"),
    CreateDatabaseDefaultPermissions: defaults("database"),
    CreateTableDefaultPermissions: defaults("table"),
  });
}
