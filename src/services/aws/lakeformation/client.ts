import type { LakeFormation } from "@aws-sdk/client-lakeformation";
import type { Calls } from "../calls.ts";
import type { AwsApi } from "../live.ts";

export const LAKE_READS = ["getDataLakeSettings", "listPermissions"] as const;
export const LAKE_WRITES = ["batchGrantPermissions", "batchRevokePermissions", "putDataLakeSettings"] as const;

export type LakeReads = Calls<LakeFormation, (typeof LAKE_READS)[number]>;
export type LakeWrites = LakeReads & Calls<LakeFormation, (typeof LAKE_WRITES)[number]>;

export function lakeApi<Name extends keyof LakeFormation & string>(
  calls: readonly Name[],
): AwsApi<LakeFormation, Name> {
  return {
    prefix: "lakeformation",
    calls,
    client: async (settings) => new (await import("@aws-sdk/client-lakeformation")).LakeFormation(settings),
  };
}
