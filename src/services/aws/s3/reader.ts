import type { S3 } from "@aws-sdk/client-s3";
import { type Entry, type Scope, splitObject } from "../../../core/entry.ts";
import { documentValue } from "../../../core/json.ts";
import type { Kind } from "../../../core/kind.ts";
import { allPages, gather, onDemand, shared } from "../../connection/requests.ts";
import { unless } from "../../failure.ts";
import type { Reader } from "../../live.ts";
import type { Calls } from "../calls.ts";
import { awsReader, type ClientSettings, type ReadContext } from "../live.ts";
import { type AclGrant, bucketAcl } from "./acl.ts";
import { accountBlock, BLOCK_SETTINGS, bucketEntry, bucketPolicy, publicBlock, replicas } from "./model.ts";

const S3_READS = [
  "getBucketAcl",
  "getBucketOwnershipControls",
  "getBucketPolicy",
  "getBucketReplication",
  "getPublicAccessBlock",
  "listBuckets",
] as const;

type S3Reads = Calls<S3, (typeof S3_READS)[number]>;

/** The SDK also takes an ARN for a bucket, and would then choose the endpoint by it. */
const BUCKET_NAME = /^[a-z0-9][\w.-]{1,254}$/i;
const NO_BUCKET = ["NoSuchBucket", "InvalidBucketName"];

async function client(settings: ClientSettings): Promise<S3> {
  const emulated = Boolean(process.env.AWS_ENDPOINT_URL || process.env.AWS_ENDPOINT_URL_S3);
  return new (await import("@aws-sdk/client-s3")).S3({
    ...settings,
    followRegionRedirects: true,
    forcePathStyle: emulated,
  });
}

function s3Reader(s3: S3Reads, { account, partition, reach }: ReadContext) {
  // Bucket names are global. With the owner given, another account's bucket is denied even if it lets us in.
  const owner = { ExpectedBucketOwner: account };
  const policyOf = shared(async (Bucket): Promise<Entry[]> => {
    const found = await unless([...NO_BUCKET, "NoSuchBucketPolicy"], s3.getBucketPolicy({ Bucket, ...owner }));
    return found?.Policy ? [bucketPolicy(account, Bucket, documentValue(found.Policy))] : [];
  });
  const blockOf = shared(async (Bucket): Promise<Entry[]> => {
    const request = s3.getPublicAccessBlock({ Bucket, ...owner });
    const found = await unless([...NO_BUCKET, "NoSuchPublicAccessBlockConfiguration"], request);
    const settings = found?.PublicAccessBlockConfiguration;
    return settings ? [publicBlock(account, Bucket, (name) => settings[BLOCK_SETTINGS[name]] ?? false)] : [];
  });
  const aclOf = shared(async (Bucket): Promise<Entry[]> => {
    const { Grants = [], Owner } = (await unless(NO_BUCKET, s3.getBucketAcl({ Bucket, ...owner }))) ?? {};
    const grants = Grants.map(
      ({ Grantee, Permission = "" }): AclGrant => [Grantee?.URI ?? Grantee?.ID ?? "", Permission],
    );
    return bucketAcl(
      { account, partition },
      Bucket,
      grants.filter(([grantee]) => grantee !== Owner?.ID),
    );
  });
  const ownershipOf = shared(async (Bucket): Promise<Entry[]> => {
    const request = s3.getBucketOwnershipControls({ Bucket, ...owner });
    const found = await unless([...NO_BUCKET, "OwnershipControlsNotFoundError"], request);
    const ownership = found?.OwnershipControls?.Rules?.[0]?.ObjectOwnership;
    return ownership ? [bucketEntry("s3-ownership", account, Bucket, ownership)] : [];
  });
  const replicasOf = shared(async (Bucket): Promise<Entry[]> => {
    const request = s3.getBucketReplication({ Bucket, ...owner });
    const found = await unless([...NO_BUCKET, "ReplicationConfigurationNotFoundError"], request);
    const rules = (found?.ReplicationConfiguration?.Rules ?? []).filter(({ Status }) => Status !== "Disabled");
    return replicas(
      account,
      Bucket,
      rules.map(({ Destination: to }) => ({ bucket: to?.Bucket ?? "", owner: to?.Account })),
    );
  });
  const readers: Partial<Record<Kind, (bucket: string) => Promise<Entry[]>>> = {
    "s3-policy": policyOf,
    "s3-acl": aclOf,
    "s3-public-block": blockOf,
    "s3-ownership": ownershipOf,
    "s3-replica": replicasOf,
  };

  return async ({ kind, on }: Scope): Promise<readonly Entry[]> => {
    const read = async (name: string) => (BUCKET_NAME.test(name) && readers[kind]?.(name)) || [];
    if (on !== undefined) return read(splitObject(on)[1]);
    const pages = await allPages(
      (ContinuationToken) => s3.listBuckets({ MaxBuckets: 1000, ContinuationToken }),
      (page) => page.ContinuationToken,
    );
    const names = pages.flatMap(({ Buckets = [] }) => Buckets.map(({ Name = "" }) => Name));
    return gather(names.filter(reach.allows), read);
  };
}

/** S3 Control puts the account in front of the host name, which an emulator's address cannot take. */
async function controlClient(settings: ClientSettings) {
  const emulator = process.env.AWS_ENDPOINT_URL_S3_CONTROL || process.env.AWS_ENDPOINT_URL;
  return new (await import("@aws-sdk/client-s3-control")).S3Control({
    ...settings,
    ...(emulator && { endpointProvider: () => ({ url: new URL(emulator) }), disableHostPrefix: true }),
  });
}

const buckets = awsReader({ prefix: "s3", calls: S3_READS, client }, s3Reader);

const accounts = awsReader(
  { prefix: "s3control", calls: ["getPublicAccessBlock"], client: controlClient },
  (control, { account }) =>
    onDemand(async () => {
      const request = control.getPublicAccessBlock({ AccountId: account });
      const settings = (await unless(["NoSuchPublicAccessBlockConfiguration"], request))
        ?.PublicAccessBlockConfiguration;
      return settings ? [accountBlock(account, (name) => settings[BLOCK_SETTINGS[name]] ?? false)] : [];
    }),
);

/** The account's block has an API of its own, whose client is loaded only if that is asked for. */
export const reader: Reader = {
  calls: [...buckets.calls, ...accounts.calls],
  async open(sessions, scopes) {
    const readBucket = await buckets.open(sessions, scopes);
    const accountReader = onDemand(() => accounts.open(sessions, scopes));
    return async (scope) => (scope.kind === "s3-account-block" ? await accountReader() : readBucket)(scope);
  },
};
