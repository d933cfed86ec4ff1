import type { S3 } from "@aws-sdk/client-s3";
import { type Entry, type Scope, splitObject } from "../../access/entry.ts";
import { documentValue } from "../../access/policy.ts";
import { type Calls, callsOf } from "../aws/calls.ts";
import type { AwsSession } from "../aws/session.ts";
import { unless } from "../failure.ts";
import type { Reach } from "../reach.ts";
import { allPages, gather, shared } from "../requests.ts";
import { bucketPolicy } from "./model.ts";

export const S3_READS = ["getBucketPolicy", "listBuckets"] as const;

type S3Reads = Calls<S3, (typeof S3_READS)[number]>;

/** The SDK also takes an ARN for a bucket, and would then choose the endpoint by it. */
const BUCKET_NAME = /^[a-z0-9][\w.-]{1,254}$/i;

export async function s3Reads(session: AwsSession): Promise<S3Reads> {
  const sdk = await import("@aws-sdk/client-s3");
  const emulated = Boolean(process.env.AWS_ENDPOINT_URL || process.env.AWS_ENDPOINT_URL_S3);
  const client = new sdk.S3({ ...session.settings(), followRegionRedirects: true, forcePathStyle: emulated });
  return callsOf("s3", client, S3_READS, session.pacer);
}

export function s3Reader(s3: S3Reads, account: string, reach: Reach) {
  const policyOf = shared(async (Bucket): Promise<Entry[]> => {
    if (!BUCKET_NAME.test(Bucket)) return [];
    // Bucket names are global. With the owner given, another account's bucket is denied even if it lets us in.
    const request = s3.getBucketPolicy({ Bucket, ExpectedBucketOwner: account });
    const found = await unless(["NoSuchBucket", "NoSuchBucketPolicy", "InvalidBucketName"], request);
    return found?.Policy ? [bucketPolicy(account, Bucket, documentValue(found.Policy))] : [];
  });

  return async ({ on }: Scope): Promise<readonly Entry[]> => {
    if (on !== undefined) return policyOf(splitObject(on)[1]);
    const pages = await allPages(
      (ContinuationToken) => s3.listBuckets({ MaxBuckets: 1000, ContinuationToken }),
      (page) => page.ContinuationToken,
    );
    const names = pages.flatMap(({ Buckets = [] }) => Buckets.map(({ Name = "" }) => Name));
    return gather(names.filter(reach.allows), policyOf);
  };
}
