import type { BatchPermissionsRequestEntry, Permission } from "@aws-sdk/client-lakeformation";
import pLimit, { type LimitFunction } from "p-limit";
import { groupBy, unique } from "../../../core/collections.ts";
import type { Entry } from "../../../core/entry.ts";
import { splitPlace } from "../../../core/places.ts";
import type { Pacer } from "../../connection/pacing.ts";
import type { CloudError } from "../../failure.ts";
import type { Batch } from "../../live.ts";
import { failureOf } from "../calls.ts";
import { awsWriter } from "../live.ts";
import type { LakeWrites } from "./client.ts";
import { LAKE_READS, LAKE_WRITES, lakeApi } from "./client.ts";
import { SETTINGS, targetOf } from "./model.ts";
import { isMissingResource, resourceOf } from "./resource.ts";
import { editedSettings } from "./settings.ts";

/** The service fails writes that overlap, so those of one catalog take turns across the process. */
const turns = new Map<string, LimitFunction>();

/**
 * Each permission is revoked in an entry of its own. The service keeps `SELECT` in a separate row, and its "no
 * permissions revoked" does not say which of several was gone already.
 */
function requestEntries(batch: Batch, granting: boolean): BatchPermissionsRequestEntry[] {
  const rowOf = ({ on, item: [principal, permission] }: Entry) =>
    JSON.stringify([on, principal, granting ? "" : permission]);
  const rows = groupBy(
    batch.map(({ entry }) => entry),
    rowOf,
  );
  return [...rows.values()].map((entries, index) => {
    const [first] = entries;
    const named = (kind: Entry["kind"]) =>
      entries.filter((entry) => entry.kind === kind).map(({ item }) => item[1] as Permission);
    const options = named("lake-grant-option");
    return {
      Id: String(index),
      Principal: { DataLakePrincipalIdentifier: first.item[0] },
      Resource: resourceOf(targetOf(first), splitPlace(first).account),
      // An option is granted only beside its permission, and revoked alone it leaves the permission.
      Permissions: unique([...named("lake-grant"), ...(granting ? options : [])]),
      PermissionsWithGrantOption: options,
    };
  });
}

const isNewPrincipal = ({ message }: CloudError) => /Invalid principal/i.test(message);
const isGone = (error: CloudError) =>
  /No permissions revoked|non-existent column|Cell Filter not found/i.test(error.message) || isMissingResource(error);

/**
 * What the service says until it has caught up with a new role, a newly registered location or the caller's own new
 * rights. They are the errors that the Terraform AWS provider retries.
 */
const LAG: readonly { code: string; says: RegExp; grantsOnly?: true }[] = [
  { code: "InvalidInput", says: /Invalid principal|Grantee has no permissions/i, grantsOnly: true },
  { code: "InvalidInput", says: /register the S3 path/i },
  { code: "AccessDenied", says: /is not authorized to access requested permissions/i },
];

function isLag(error: CloudError, granting: boolean): boolean {
  return LAG.some(
    ({ code, says, grantsOnly }) => error.code === code && says.test(error.message) && (granting || !grantsOnly),
  );
}

async function writeGrants(lake: LakeWrites, pacer: Pacer, batch: Batch): Promise<void> {
  const granting = batch[0].action === "put";
  const call = `lakeformation:Batch${granting ? "Grant" : "Revoke"}Permissions`;
  const send = granting ? lake.batchGrantPermissions : lake.batchRevokePermissions;
  const passing = new Set<CloudError>();
  let pending = requestEntries(batch, granting);

  async function attempt(): Promise<void> {
    const { Failures = [] } = await send({ Entries: pending });
    const failures = Failures.map(({ RequestEntry, Error: detail }) => ({
      id: RequestEntry?.Id,
      error: failureOf(call, detail?.ErrorCode ?? "Error", detail?.ErrorMessage ?? ""),
    })).filter(({ error }) => granting || !isGone(error));
    pending = pending.filter(({ Id }) => failures.some(({ id }) => id === Id));
    for (const { error } of failures) {
      const mayPass = error.kind === "transient" || error.kind === "throttled" || isLag(error, granting);
      if (!mayPass) throw error;
      passing.add(error);
    }
    if (failures[0]) throw failures[0].error;
  }

  await pacer.outlast((error) => passing.has(error) || isLag(error, granting), attempt);
}

/** The service replaces the settings whole and has no version check, so they are read just before. */
async function writeSettings(lake: LakeWrites, batch: Batch): Promise<void> {
  const { DataLakeSettings: current = {} } = await lake.getDataLakeSettings({});
  const DataLakeSettings = editedSettings(batch[0].entry.place, current, batch);
  if (DataLakeSettings) await lake.putDataLakeSettings({ DataLakeSettings });
}

function writeLake(lake: LakeWrites, { pacer }: { pacer: Pacer }, batch: Batch): Promise<void> {
  const { place, on } = batch[0].entry;
  const turn = turns.get(place) ?? pLimit(1);
  turns.set(place, turn);
  return turn(() =>
    on === SETTINGS ? pacer.outlast(isNewPrincipal, () => writeSettings(lake, batch)) : writeGrants(lake, pacer, batch),
  );
}

export const prepareBatch = awsWriter(lakeApi([...LAKE_READS, ...LAKE_WRITES]), writeLake);
