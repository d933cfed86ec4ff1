import type { LakeFormation } from "@aws-sdk/client-lakeformation";
import { splitPlace } from "../../../core/places.ts";
import { type Calls, callsOf } from "../calls.ts";
import type { AwsSession } from "../session.ts";

export const LAKE_READS = ["getDataLakeSettings", "listPermissions"] as const;
export const LAKE_WRITES = ["batchGrantPermissions", "batchRevokePermissions", "putDataLakeSettings"] as const;

export type LakeReads = Calls<LakeFormation, (typeof LAKE_READS)[number]>;
export type LakeWrites = LakeReads & Calls<LakeFormation, (typeof LAKE_WRITES)[number]>;

async function lakeCalls<Name extends keyof LakeFormation & string>(
  session: AwsSession,
  place: string,
  names: readonly Name[],
) {
  const sdk = await import("@aws-sdk/client-lakeformation");
  const client = new sdk.LakeFormation(session.settings(splitPlace({ place }).region));
  return callsOf("lakeformation", client, names, session.pacer);
}

export function lakeReads(session: AwsSession, place: string): Promise<LakeReads> {
  return lakeCalls(session, place, LAKE_READS);
}

export function lakeWrites(session: AwsSession, place: string): Promise<LakeWrites> {
  return lakeCalls(session, place, [...LAKE_READS, ...LAKE_WRITES]);
}
