/** The parts of Google's JSON APIs that Latchkey uses. */
import type { Json, JsonObject } from "../../core/json.ts";
import { allPages } from "../connection/requests.ts";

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

export interface ServiceAccount {
  readonly email: string;
  readonly disabled?: boolean;
}

export interface CustomRole {
  readonly name: string;
  readonly stage?: string;
  readonly includedPermissions?: readonly string[];
}

interface DatasetReference {
  readonly projectId: string;
  readonly datasetId: string;
}

export interface DatasetAccess {
  readonly role?: string;
  readonly userByEmail?: string;
  readonly groupByEmail?: string;
  readonly domain?: string;
  readonly specialGroup?: string;
  readonly iamMember?: string;
  readonly view?: DatasetReference & { readonly tableId: string };
  readonly routine?: DatasetReference & { readonly routineId: string };
  readonly dataset?: { readonly dataset: DatasetReference };
  readonly condition?: Json;
}

/** Manifests are put in this form too, where `disabled` is text if it is unknown. */
export interface PoolProvider {
  readonly disabled?: boolean | string;
  readonly attributeCondition?: string;
  readonly attributeMapping?: Json;
  readonly oidc?: {
    readonly issuerUri: string;
    readonly allowedAudiences?: readonly string[];
    readonly jwksJson?: string;
  };
  readonly aws?: { readonly accountId: string };
  readonly saml?: { readonly idpMetadataXml: string };
  readonly x509?: { readonly trustStore?: { readonly trustAnchors?: readonly { readonly pemCertificate?: string }[] } };
}

const POOLS = "locations/global/workloadIdentityPools";

export interface GoogleRequest {
  /** The permission that it needs. */
  readonly call: string;
  readonly method?: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  readonly service?: "cloudresourcemanager" | "iam" | "bigquery" | "dataform" | "workflows";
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
  const inIam = (rest: string) =>
    ({ service: "iam", path: `v1/projects/${encodeURIComponent(project)}/${rest}` }) as const;
  const onAccount = (email: string, rest: string) => inIam(`serviceAccounts/${encodeURIComponent(email)}${rest}`);
  const inRegion = (region: string, rest: string) =>
    `v1/projects/${encodeURIComponent(project)}/locations/${region}/${rest}`;

  /** Every item of a listing whose pages hold them in `field`. */
  async function listAll<Item>(field: string, request: GoogleRequest): Promise<Item[]> {
    type Page = Record<string, Item[]> & { nextPageToken?: string };
    const pages = await allPages(
      (pageToken) => send<Page>({ ...request, query: { ...request.query, pageToken } }),
      (page) => page.nextPageToken,
    );
    return pages.flatMap((page) => page[field] ?? []);
  }

  return {
    getDataset: (id: string) =>
      send<{ access?: DatasetAccess[] }>({
        call: "bigquery.datasets.get",
        service: "bigquery",
        path: `bigquery/v2/projects/${encodeURIComponent(project)}/datasets/${encodeURIComponent(id)}`,
        query: { accessPolicyVersion: POLICY_VERSION },
      }),
    getDataformRepository: (region: string, name: string) =>
      send<{ serviceAccount?: string }>({
        call: "dataform.repositories.get",
        service: "dataform",
        path: inRegion(region, `repositories/${name}`),
        query: { fields: "serviceAccount" },
      }),
    getDataformWorkflowConfig: (region: string, repository: string, name: string) =>
      send<{ invocationConfig?: { serviceAccount?: string } }>({
        call: "dataform.workflowConfigs.get",
        service: "dataform",
        path: inRegion(region, `repositories/${repository}/workflowConfigs/${name}`),
        query: { fields: "invocationConfig" },
      }),
    getWorkflow: (region: string, name: string) =>
      send<{ serviceAccount?: string }>({
        call: "workflows.workflows.get",
        service: "workflows",
        path: inRegion(region, `workflows/${name}`),
        query: { fields: "serviceAccount" },
      }),
    listPools: () =>
      listAll<{ name: string; disabled?: boolean; mode?: string }>("workloadIdentityPools", {
        call: "iam.workloadIdentityPools.list",
        ...inIam(POOLS),
      }),
    listProviders: (pool: string) =>
      listAll<PoolProvider & { name: string }>("workloadIdentityPoolProviders", {
        call: "iam.workloadIdentityPoolProviders.list",
        ...inIam(`${POOLS}/${encodeURIComponent(pool)}/providers`),
      }),
    listRoles: () =>
      listAll<CustomRole>("roles", {
        call: "iam.roles.list",
        ...inIam("roles"),
        query: { view: "FULL", pageSize: 1000 },
      }),
    listServiceAccounts: () =>
      listAll<ServiceAccount>("accounts", {
        call: "iam.serviceAccounts.list",
        ...inIam("serviceAccounts"),
        query: { pageSize: 100 },
      }),
    listKeys: (email: string) =>
      send<{ keys?: { name: string }[] }>({
        call: "iam.serviceAccountKeys.list",
        ...onAccount(email, "/keys"),
        query: { keyTypes: "USER_MANAGED" },
      }),
    getServiceAccountPolicy: (email: string) =>
      send<IamPolicy>({
        call: "iam.serviceAccounts.getIamPolicy",
        method: "POST",
        ...onAccount(email, ":getIamPolicy"),
        query: { "options.requestedPolicyVersion": POLICY_VERSION },
      }),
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
    /** Asks for nothing else of the object. */
    getObjectAcl: (bucket: string, name: string) =>
      send<{ acl?: AclEntry[]; owner?: { entity?: string } }>({
        call: "storage.objects.get",
        ...onBucket(bucket, `/o/${encodeURIComponent(name)}`),
        query: { projection: "full", fields: "acl,owner" },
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
