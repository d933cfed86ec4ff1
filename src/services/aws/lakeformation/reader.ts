import type { ListPermissionsRequest, PrincipalResourcePermissions } from "@aws-sdk/client-lakeformation";
import type { Entry, Scope } from "../../../core/entry.ts";
import { stableJson } from "../../../core/json.ts";
import type { Kind } from "../../../core/kind.ts";
import { splitPlace } from "../../../core/places.ts";
import { MutableState } from "../../../core/state.ts";
import { allPages, shared } from "../../connection/requests.ts";
import { OutOfReach } from "../../failure.ts";
import { awsReader, type ReadContext } from "../live.ts";
import { isListedAs } from "./admins.ts";
import type { LakeReads } from "./client.ts";
import { LAKE_READS, lakeApi } from "./client.ts";
import { lakeEntry, SETTINGS, targetObject, targetOf } from "./model.ts";
import { isMissingResource, resourceOf, targetOfResource } from "./resource.ts";
import { settingsEntries } from "./settings.ts";

const TARGET_KINDS: readonly Kind[] = ["lake-target", "lake-grant", "lake-grant-option"];
/** Past this many targets, one listing of the whole catalog takes the place of a listing for each. */
const MANY_TARGETS = 25;
const EVERYTHING = "{}";
const NO_ADMINISTRATOR =
  "Lake Formation lists every grant only to an administrator or a read-only administrator, and these credentials are neither";

function rowEntries(place: string, row: PrincipalResourcePermissions): Entry[] {
  const target = targetOfResource(row.Resource ?? {});
  // A grant under a condition is not the plain grant that a manifest declares.
  if (!target || row.Condition?.Expression) return [];
  const on = targetObject(place, target);
  const principal = row.Principal?.DataLakePrincipalIdentifier ?? "";
  const each = (kind: Kind, permissions: readonly string[] = []) =>
    permissions.map((permission) => lakeEntry(kind, place, on, [principal, permission]));
  return [
    lakeEntry("lake-target", place, on, []),
    ...each("lake-grant", row.Permissions),
    ...each("lake-grant-option", row.PermissionsWithGrantOption),
  ];
}

/** Never names a principal, since that would list effective permissions and not grants. */
function filterFor(place: string, on: string): string {
  const target = targetOf({ on });
  const isPart = target.type === "columns" || target.type === "cells-filter";
  const request: ListPermissionsRequest = {
    Resource: resourceOf(isPart ? { ...target, type: "table" } : target, splitPlace({ place }).account),
    IncludeRelated: target.type === "cells-filter" ? "TRUE" : undefined,
  };
  return stableJson(request);
}

function lakeReader(lake: LakeReads, { place, actor: caller, scopes }: ReadContext) {
  const settings = shared(async () =>
    settingsEntries(place, (await lake.getDataLakeSettings({})).DataLakeSettings ?? {}),
  );

  /** Undefined if the resource in the filter does not exist. */
  const list = shared(async (filter) => {
    const request = JSON.parse(filter) as ListPermissionsRequest;
    try {
      const pages = await allPages(
        (NextToken) => lake.listPermissions({ ...request, MaxResults: 1000, NextToken }),
        (page) => page.NextToken,
      );
      const rows = pages.flatMap((page) => page.PrincipalResourcePermissions ?? []);
      return new MutableState(rows.flatMap((row) => rowEntries(place, row)));
    } catch (error) {
      if (filter !== EVERYTHING && isMissingResource(error)) return undefined;
      throw error;
    }
  });

  const targets = new Set(scopes.filter(({ kind }) => TARGET_KINDS.includes(kind)).map(({ on }) => on));
  const listsAll = targets.has(undefined) || targets.size > MANY_TARGETS;

  return async (scope: Scope): Promise<readonly Entry[]> => {
    const { kind, on } = scope;
    if (!TARGET_KINDS.includes(kind)) return settings(SETTINGS);
    if (on === SETTINGS) return [];
    // Anyone else gets a filtered listing with no sign that it is one, in which a live grant would look revoked.
    if (!isListedAs(["lake-admin", "lake-read-only-admin"], await settings(SETTINGS), caller)) {
      throw new OutOfReach("denied", NO_ADMINISTRATOR);
    }
    const found = (await list(listsAll || on === undefined ? EVERYTHING : filterFor(place, on)))?.within(scope) ?? [];
    if (kind !== "lake-target" || on === undefined || found.length > 0) return found;
    return (await list(filterFor(place, on))) ? [lakeEntry(kind, place, on, [])] : [];
  };
}

export const reader = awsReader(lakeApi(LAKE_READS), lakeReader);
