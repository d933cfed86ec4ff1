/** The parts of Cloud Storage's and Resource Manager's JSON that Latchkey uses. */
import type { JsonObject } from "../../core/json.ts";

export interface AclEntry {
  readonly entity: string;
  readonly role: string;
}

export interface Bucket {
  readonly name: string;
  readonly projectNumber?: string;
  readonly metageneration?: string;
  readonly labels?: Readonly<Record<string, string>>;
  readonly acl?: readonly AclEntry[];
  readonly defaultObjectAcl?: readonly AclEntry[];
  readonly iamConfiguration?: {
    readonly uniformBucketLevelAccess?: { readonly enabled?: boolean };
    readonly publicAccessPrevention?: string;
  };
}

export interface Binding {
  readonly role: string;
  readonly members?: readonly string[];
  readonly condition?: JsonObject;
}

export interface IamPolicy {
  readonly version?: number;
  readonly etag?: string;
  readonly bindings?: readonly Binding[];
}

export interface GoogleRequest {
  /** The permission that it needs. */
  readonly call: string;
  readonly method?: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  readonly service?: "cloudresourcemanager";
  /** The bucket that the request is on. */
  readonly bucket?: string;
  /** From the service's root. */
  readonly path: string;
  readonly query?: Readonly<Record<string, string | number | undefined>>;
  readonly body?: object;
}

export type Send = <Answer>(request: GoogleRequest) => Promise<Answer>;

/** Below version 3, bindings with conditions are disguised or refused. */
export const POLICY_VERSION = 3;

const BUCKETS = "storage/v1/b";
const onBucket = (bucket: string, rest = "") => ({ bucket, path: `${BUCKETS}/${encodeURIComponent(bucket)}${rest}` });

export function googleReads(send: Send, project: string) {
  return {
    listBuckets: (query: { maxResults: number; pageToken?: string }) =>
      send<{ items?: Bucket[]; nextPageToken?: string }>({
        call: "storage.buckets.list",
        path: BUCKETS,
        query: { project, ...query },
      }),
    getBucket: (name: string) =>
      send<Bucket>({ call: "storage.buckets.get", ...onBucket(name), query: { projection: "full" } }),
    getBucketPolicy: (name: string) =>
      send<IamPolicy>({
        call: "storage.buckets.getIamPolicy",
        ...onBucket(name, "/iam"),
        query: { optionsRequestedPolicyVersion: POLICY_VERSION },
      }),
    getProjectPolicy: () =>
      send<IamPolicy>({
        call: "resourcemanager.projects.getIamPolicy",
        method: "POST",
        service: "cloudresourcemanager",
        path: `v1/projects/${encodeURIComponent(project)}:getIamPolicy`,
        body: { options: { requestedPolicyVersion: POLICY_VERSION } },
      }),
  };
}

export function googleWrites(send: Send, project: string) {
  return {
    setBucketPolicy: (name: string, body: IamPolicy) =>
      send({ call: "storage.buckets.setIamPolicy", method: "PUT", ...onBucket(name, "/iam"), body }),
    /** Fails if the bucket has changed since it was read. */
    patchBucket: ({ name, metageneration }: Bucket, body: Partial<Bucket>, query: Record<string, string | undefined>) =>
      send({
        call: "storage.buckets.update",
        method: "PATCH",
        ...onBucket(name),
        query: { ...query, ifMetagenerationMatch: metageneration },
        body,
      }),
    createBucket: (body: Bucket) =>
      send({ call: "storage.buckets.create", method: "POST", path: BUCKETS, query: { project }, body }),
    deleteBucket: (name: string) => send({ call: "storage.buckets.delete", method: "DELETE", ...onBucket(name) }),
  };
}

export type GoogleReads = ReturnType<typeof googleReads>;
export type GoogleWrites = ReturnType<typeof googleWrites>;
