/**
 * A workload has one entry, whose item is the address of the account that it runs as. It is on `TYPE/PROJECT/REGION/NAME`,
 * where a Dataform workflow config's name is `REPOSITORY/NAME`. The region is empty where it is not known.
 */
import type { Entry } from "../../../core/entry.ts";
import { GOOGLE } from "../../../core/places.ts";
import { lastPart } from "../../../core/text.ts";
import { projectNumber } from "../../dialects/terraform-schema.ts";

export const KIND = "workload-account";

export type WorkloadType = "dataform_repository" | "dataform_workflow" | "workflow";

export interface Workload {
  readonly type: WorkloadType;
  readonly project: string;
  readonly region: string;
  readonly names: readonly string[];
}

export function workloadObject({ type, project, region, names }: Workload): string {
  return [type, project, region, ...names].join("/");
}

export function splitWorkload(on: string): Workload {
  const [type, project = "", region = "", ...names] = on.split("/");
  return { type: type as WorkloadType, project, region, names };
}

export function accountEntry(on: string, account: string): Entry {
  return { kind: KIND, place: GOOGLE, on, item: [lastPart(account)], value: true };
}

/** What a repository that names no account runs as. */
export function dataformAgent(project: string): string {
  return `service-${projectNumber(project)}@gcp-sa-dataform.iam.gserviceaccount.com`;
}
