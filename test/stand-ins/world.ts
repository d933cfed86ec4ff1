import type { Entry, Slot } from "../../src/core/entry.ts";
import { MutableState } from "../../src/core/state.ts";
import type { Reply } from "./http.ts";

export const ACCOUNT = "123456789012";
export const REGION = "us-east-1";
export const PROJECT = "acme-data";
export const PROJECT_NUMBER = "424242";
export const OTHER_PROJECT = "acme-other";
export const OTHER_PROJECT_NUMBER = "2002";

/** A service's refusal. `code` is AWS's error code or Google's `reason`. */
export class Refusal extends Error {
  readonly status: number;
  readonly code: string;

  constructor(status: number, code: string, message: string) {
    super(message);
    this.status = status;
    this.code = code;
  }
}

/** All that the cloud stand-ins hold. Access is kept as entries; a test may change any of it between calls. */
export function emptyWorld() {
  return {
    state: new MutableState(),
    /** The most items on a page, whatever a call asks for. */
    pageSize: 100,
    /** Whose the AWS keys are, until a role is assumed. */
    awsCaller: `arn:aws:sts::${ACCOUNT}:assumed-role/latchkey/stand-in`,
    /** Each `AssumeRole` so far. */
    sessions: [] as { role: string; name: string }[],
    /** The external id that a role demands, by its ARN. */
    externalIds: new Map<string, string>(),
    quotas: {
      AttachedPoliciesPerRoleQuota: 20,
      AssumeRolePolicySizeQuota: 2048,
      PoliciesQuota: 1500,
      RolesQuota: 1000,
    },
    /** By the key of the policy's object. A policy that is not here has the one version `v1`. */
    policyVersions: new Map<string, { all: string[]; current: string }>(),
    /** Data lake settings that are not entries, by place. */
    lakeExtras: new Map<string, object>(),
    /** Errors for the next entries of Lake Formation batches, one each. */
    lakeEntryFaults: [] as { code: string; message?: string }[],
    /** Glue parameters, by the key of the database's or table's entry. */
    glueParameters: new Map<string, object>(),
    /** S3 buckets that are not in the default region. */
    s3Regions: new Map<string, string>(),
    googleCaller: `serviceAccount:latchkey@${PROJECT}.iam.gserviceaccount.com`,
    /** What the Google caller holds on every project. */
    googleRoles: ["roles/editor"],
    /** The only domains whose people an organisation policy lets a bucket name. Empty means that there is no policy. */
    allowedDomains: [] as string[],
    projectNumbers: new Map([
      [PROJECT, PROJECT_NUMBER],
      [OTHER_PROJECT, OTHER_PROJECT_NUMBER],
    ]),
    /** The caller lacks `bigquery.datasets.getIamPolicy`. */
    hidesDatasetAccess: false,
    /** The caller lacks `storage.objects.getIamPolicy`. */
    hidesObjectAcls: false,
    /** Dataform's and Workflows' resources, by their path after `v1/`. */
    workloads: new Map<string, object>(),
    /** The Google APIs that the project has not enabled, such as `dataform`. */
    disabledApis: [] as string[],
    buckets: new Map<
      string,
      {
        project: string;
        metageneration: number;
        labels?: object;
        requesterPays?: boolean;
        location: string;
        objects: Set<string>;
      }
    >(),
  };
}

export type World = ReturnType<typeof emptyWorld>;

export function pageOf<T>(world: World, items: readonly T[], token: string | null | undefined, most = 100) {
  const start = Number(token ?? 0);
  const end = start + Math.min(Number(most), world.pageSize);
  return { items: items.slice(start, end), next: end < items.length ? String(end) : undefined };
}

export function replaceAll(world: World, old: readonly Slot[], entries: readonly Entry[] = []) {
  for (const slot of old) world.state.remove(slot);
  for (const entry of entries) world.state.put(entry);
}

/** Answers with what `work` returns, or with the refusal that it throws. */
export function answering(refuse: (refusal: Refusal) => Reply, work: () => Reply) {
  return () => {
    try {
      return work();
    } catch (error) {
      if (error instanceof Refusal) return refuse(error);
      throw error;
    }
  };
}
