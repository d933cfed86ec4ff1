/** Lake Formation's grants and administrators by principal. */
import type { Slot } from "../../../core/entry.ts";
import type { Grant, ServicePermissions } from "../../permissions.ts";
import { ALL_TABLES, lakeModel, targetObject, targetOf } from "./model.ts";

const MANAGES = { level: "permissions management" } as const;
const LEVELS = new Map<string, Pick<Grant, "level" | "readsData">>([
  ["ALL", { level: "all" }],
  ["SUPER_USER", { level: "all" }],
  ["SELECT", { level: "read", readsData: true }],
  ["DESCRIBE", { level: "list" }],
  ["GRANT_WITH_LF_TAG_EXPRESSION", MANAGES],
]);

const levelOf = (permission: string) => LEVELS.get(permission) ?? { level: "write" };

/** `ALL` holds every permission, a table holds its columns, and the wildcard holds every table of its database. */
function widerGrants(slot: Slot): Slot[] {
  const [target, [principal = "", permission = ""]] = [targetOf(slot), slot.item];
  const tables =
    target.type === "table" || target.type === "columns"
      ? [target.table, ALL_TABLES].map((table) =>
          targetObject(slot.place, { type: "table", catalog: target.catalog, database: target.database, table }),
        )
      : [];
  return [slot.on, ...tables].flatMap((on) =>
    [permission, "ALL"].map((held) => ({ ...slot, on, item: [principal, held] })),
  );
}

export const lakePermissions: ServicePermissions = {
  grantOf(entry) {
    const [principal = "", name = "", third = ""] = entry.item;
    const on = () => lakeModel.describe(entry).object;
    switch (entry.kind) {
      case "lake-grant":
        return { principal, name, ...levelOf(name), on: on(), impliedBy: widerGrants(entry) };
      case "lake-grant-option":
        return { principal, name, level: "grant", on: on(), impliedBy: widerGrants(entry) };
      case "lake-admin":
        return { principal, title: "administrator", level: "all", on: "the data lake" };
      case "lake-read-only-admin":
        return { principal, title: "read-only administrator", level: "read", on: "the data lake" };
      case "lake-trusted-owner":
        return { principal, title: "trusted resource owner", on: "the data lake" };
      case "lake-default":
        return { principal: name, name: third, ...levelOf(third), on: `each new ${principal}` };
      default:
        return undefined;
    }
  },
};
