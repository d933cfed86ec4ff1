import type {
  DataLakePrincipal,
  DataLakeSettings,
  Permission,
  PrincipalPermissions,
} from "@aws-sdk/client-lakeformation";
import { groupBy } from "../../../core/collections.ts";
import type { Entry } from "../../../core/entry.ts";
import type { Kind } from "../../../core/kind.ts";
import type { Operation } from "../../../core/operation.ts";
import { edited } from "../../connection/requests.ts";
import { lakeEntry, SETTINGS } from "./model.ts";

const idOf = (principal?: DataLakePrincipal) => principal?.DataLakePrincipalIdentifier ?? "";
const principalOf = (id = ""): DataLakePrincipal => ({ DataLakePrincipalIdentifier: id });

export function settingsEntries(place: string, settings: DataLakeSettings): Entry[] {
  const entry = (kind: Kind, ...item: string[]) => lakeEntry(kind, place, SETTINGS, item);
  const defaults = (type: string, rows: readonly PrincipalPermissions[] = []) =>
    rows.flatMap(({ Principal, Permissions = [] }) =>
      Permissions.map((permission) => entry("lake-default", type, idOf(Principal), permission)),
    );
  return [
    ...(settings.DataLakeAdmins ?? []).map((admin) => entry("lake-admin", idOf(admin))),
    ...(settings.ReadOnlyAdmins ?? []).map((admin) => entry("lake-read-only-admin", idOf(admin))),
    ...(settings.TrustedResourceOwners ?? []).map((account) => entry("lake-trusted-owner", account)),
    ...defaults("database", settings.CreateDatabaseDefaultPermissions),
    ...defaults("table", settings.CreateTableDefaultPermissions),
  ];
}

/** The whole settings after the operations, fields unknown to Latchkey included. Undefined if nothing changes. */
export function editedSettings(
  place: string,
  settings: DataLakeSettings,
  operations: readonly Operation[],
): DataLakeSettings | undefined {
  const line = ({ kind, item }: Entry) => [kind, ...item].join("\n");
  const lines = edited(settingsEntries(place, settings).map(line), operations, line);
  if (!lines) return undefined;
  const rows = lines.map((text) => text.split("\n"));
  const items = (wanted: Kind) => rows.filter(([kind]) => kind === wanted).map(([, ...item]) => item);
  const ids = (kind: Kind) => items(kind).map(([id = ""]) => id);
  const defaults = (wanted: string): PrincipalPermissions[] => {
    const ofType = items("lake-default").filter(([type]) => type === wanted);
    return [...groupBy(ofType, ([, id]) => id)].map(([id, granted]) => ({
      Principal: principalOf(id),
      Permissions: granted.map(([, , permission]) => permission as Permission),
    }));
  };
  return {
    ...settings,
    DataLakeAdmins: ids("lake-admin").map(principalOf),
    ReadOnlyAdmins: ids("lake-read-only-admin").map(principalOf),
    TrustedResourceOwners: ids("lake-trusted-owner"),
    CreateDatabaseDefaultPermissions: defaults("database"),
    CreateTableDefaultPermissions: defaults("table"),
  };
}
