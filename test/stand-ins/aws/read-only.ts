import { splitObject } from "../../../src/core/entry.ts";
import { BLOCK_NAMES, BLOCK_SETTINGS } from "../../../src/services/aws/s3/model.ts";
import { pageOf, REGION, Refusal } from "../world.ts";
import { xml } from "./xml.ts";

export function kmsCalls(world, place) {
  const all = (kind, on = undefined) => world.state.within({ kind, place, on, item: [] });
  function paged(field, list, { Marker, Limit }) {
    const { items, next } = pageOf(world, list, Marker, Limit);
    return { [field]: items, Truncated: next !== undefined, NextMarker: next };
  }
  const aliases = () => all("kms-alias").map(({ on, value }) => ({ AliasName: on, TargetKeyId: value }));
  return {
    ListKeys: (input) =>
      paged(
        "Keys",
        all("kms-key").map(({ on }) => ({ KeyId: splitObject(on)[1] })),
        input,
      ),
    ListAliases: (input) => paged("Aliases", [{ AliasName: "alias/aws/s3" }, ...aliases()], input),
    ListGrants: (input) => paged("Grants", [], input),
    GetKeyPolicy({ KeyId }) {
      const [policy] = all("key-policy", `key/${KeyId}`);
      if (!policy) throw new Refusal(400, "NotFoundException", `Key ${KeyId} does not exist`);
      return { Policy: JSON.stringify(policy.value) };
    },
  };
}

/** An S3 bucket is here only if it has a policy or a public access block. */
export function s3Calls(world, account, region) {
  const policies = () => [...world.state].filter(({ kind }) => kind === "s3-policy");
  return {
    ListBuckets() {
      const Buckets = policies().flatMap(({ place, on }) => (place === account ? [{ Name: splitObject(on)[1] }] : []));
      return { body: xml({ ListAllMyBucketsResult: { Buckets } }, "Bucket") };
    },
    GetBucketAcl: () => ({ body: xml({ AccessControlPolicy: { Owner: { ID: account } } }) }),
    GetBucketOwnershipControls() {
      throw new Refusal(404, "OwnershipControlsNotFoundError", "The bucket ownership controls were not found");
    },
    GetBucketReplication() {
      throw new Refusal(404, "ReplicationConfigurationNotFoundError", "The replication configuration was not found");
    },
    GetPublicAccessBlock({ url }) {
      const on = `s3/${url.pathname.split("/")[1]}`;
      const block = world.state.get({ kind: "s3-public-block", place: account, on, item: [] });
      if (!block)
        throw new Refusal(404, "NoSuchPublicAccessBlockConfiguration", "The bucket has no such configuration");
      const settings = BLOCK_NAMES.map((name) => [BLOCK_SETTINGS[name], String(block.value[name])]);
      return { body: xml({ PublicAccessBlockConfiguration: Object.fromEntries(settings) }) };
    },
    GetBucketPolicy({ url, headers }) {
      const name = url.pathname.split("/")[1];
      const policy = policies().find(({ on }) => on === `s3/${name}`);
      if (!policy) throw new Refusal(404, "NoSuchBucket", "The specified bucket does not exist");
      const home = world.s3Regions.get(name) ?? REGION;
      if (home !== region) {
        return {
          status: 301,
          headers: { "x-amz-bucket-region": home },
          body: xml({ Error: { Code: "PermanentRedirect" } }),
        };
      }
      if ((headers["x-amz-expected-bucket-owner"] ?? policy.place) !== policy.place)
        throw new Refusal(403, "AccessDenied", "Access Denied");
      return { body: JSON.stringify(policy.value) };
    },
  };
}
