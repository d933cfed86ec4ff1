import type { S3 } from "@aws-sdk/client-s3";
import { type Entry, type Scope, splitObject } from "../../../core/entry.ts";
import { documentValue } from "../../../core/json.ts";
import { allPages, gather, shared } from "../../connection/requests.ts";
import { unless } from "../../failure.ts";
import type { Calls } from "../calls.ts";
import { awsReader, type ClientSettings, type ReadContext } from "../live.ts";
import { BLOCK_SETTINGS, bucketPolicy, publicBlock } from "./model.ts";

const S3_READS = ["getBucketPolicy", "getPublicAccessBlock", "listBuckets"] as const;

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

function s3Reader(s3: S3Reads, { account, reach }: ReadContext) {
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

  return async ({ kind, on }: Scope): Promise<readonly Entry[]> => {
    const read = async (name: string) =>
      BUCKET_NAME.test(name) ? (kind === "s3-policy" ? policyOf : blockOf)(name) : [];
    if (on !== undefined) return read(splitObject(on)[1]);
    const pages = await allPages(
      (ContinuationToken) => s3.listBuckets({ MaxBuckets: 1000, ContinuationToken }),
      (page) => page.ContinuationToken,
    );
    const names = pages.flatMap(({ Buckets = [] }) => Buckets.map(({ Name = "" }) => Name));
    return gather(names.filter(reach.allows), read);
  };
}

export const reader = awsReader({ prefix: "s3", calls: S3_READS, client }, s3Reader);
