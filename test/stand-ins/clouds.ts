import { type Entry, type Scope, type Slot, splitObject } from "../../src/core/entry.ts";
import { regionalPlace, splitPlace } from "../../src/core/places.ts";
import { iamEntry } from "../../src/services/aws/iam/model.ts";
import { defaultKeyPolicy, keyPolicy } from "../../src/services/aws/kms/model.ts";
import { lakeEntry, SETTINGS, targetOf } from "../../src/services/aws/lakeformation/model.ts";
import { requires } from "../../src/services/entries.ts";
import { LOOPBACK_ONLY } from "../support/environment.ts";
import { glueObject } from "./aws/lakeformation.ts";
import { awsRoute } from "./aws/route.ts";
import { addBucket } from "./google/bucket.ts";
import { googleRoute } from "./google/route.ts";
import { serveLoopback } from "./http.ts";
import { ACCOUNT, emptyWorld, PROJECT, REGION, replaceAll, type World } from "./world.ts";

const statement = (fields) => ({ Version: "2012-10-17", Statement: [{ Effect: "Allow", ...fields }] });

export const DEFAULT_TRUST = statement({ Principal: { Service: "ec2.amazonaws.com" }, Action: "sts:AssumeRole" });
export const DEFAULT_DOCUMENT = statement({ Action: "s3:ListAllMyBuckets", Resource: "*" });

/** Creates an object that is not there yet, with the least that the service would give it. */
function ensure(world: World, slot: Slot): void {
  const { kind, place, on } = slot;
  if (world.state.get(slot) || on.startsWith("aws-policy/")) return;
  const put = (...entries) => replaceAll(world, [], entries);
  if (kind === "bucket") addBucket(world, splitObject(on)[1]);
  else if (kind === "lake-target") {
    const target = targetOf(slot);
    if ("database" in target) put(glueObject(place, target), glueObject(place, { ...target, type: "database" }));
  } else if (kind === "kms-key") {
    put({ ...slot, value: true }, keyPolicy(place, on, defaultKeyPolicy("aws", splitPlace(slot).account)));
  } else if (kind === "policy") {
    put({ ...slot, value: { description: "" } }, iamEntry("policy-document", place, on, [], DEFAULT_DOCUMENT));
  } else if (kind === "role") put({ ...slot, value: { path: "/" } }, iamEntry("trust", place, on, [], DEFAULT_TRUST));
  else if (kind === "user" || kind === "group") put({ ...slot, value: { path: "/" } });
  else put({ ...slot, value: true });
}

/**
 * IAM, STS, Lake Formation, Glue, S3, KMS, Cloud Storage and Resource Manager on one loopback port. Put `env` into
 * the environment to reach them. In the call log, AWS calls also have `input`, `caller` and `region`.
 */
export async function startClouds() {
  const world = emptyWorld();
  const server = await serveLoopback((request) => awsRoute(world, request) ?? googleRoute(world, request));
  return {
    ...server,
    world,
    account: ACCOUNT,
    region: REGION,
    /** Lake Formation's and KMS's place. */
    place: regionalPlace(ACCOUNT, REGION),
    project: PROJECT,
    env: {
      ...LOOPBACK_ONLY,
      AWS_ENDPOINT_URL: server.url,
      AWS_ACCESS_KEY_ID: "test",
      AWS_SECRET_ACCESS_KEY: "test",
      AWS_REGION: REGION,
      STORAGE_EMULATOR_HOST: server.url,
    },

    /** Puts entries in without a call, and creates the roles, policies, tables and buckets that they are on. */
    seed(entries: Iterable<Entry>) {
      for (const entry of entries) {
        for (const slot of [...requires(entry), entry]) ensure(world, slot);
        if (entry.kind !== "lake-target") world.state.put(entry);
      }
    },

    /** Makes roles Lake Formation administrators. Without that, a role's listings are filtered and its grants refused. */
    addLakeAdmins(names = ["latchkey"], place = regionalPlace(ACCOUNT, REGION)) {
      const admins = names.map((name) =>
        lakeEntry("lake-admin", place, SETTINGS, [`arn:aws:iam::${ACCOUNT}:role/${name}`]),
      );
      replaceAll(world, [], admins);
    },

    /** A new bucket, with the default bindings and default object ACL. */
    addBucket: (name: string, options: Parameters<typeof addBucket>[2] = {}) => addBucket(world, name, options),

    /** Takes entries away behind Latchkey's back. */
    remove: (slots: readonly Slot[]) => replaceAll(world, slots),

    has: (slot: Slot) => world.state.get(slot) !== undefined,

    /** What the clouds hold, or the part of it with this kind, place or object. AWS's own policies are left out. */
    entries: (part: Partial<Pick<Scope, "kind" | "place" | "on">> = {}) =>
      [...world.state].filter((entry) => Object.entries(part).every(([field, value]) => entry[field] === value)),

    /** What the clouds hold besides the administrators that a test has named. */
    withoutLakeAdmins: () => [...world.state].filter(({ kind }) => kind !== "lake-admin"),

    /** The names of the calls that tried to change something, in order. */
    writes: () => server.names((call) => call.write),

    /** Empties the clouds, the call log and the hooks. */
    reset() {
      Object.assign(world, emptyWorld());
      server.clear();
    },
  };
}

export type Clouds = Awaited<ReturnType<typeof startClouds>>;
