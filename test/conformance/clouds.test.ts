import { KMS } from "@aws-sdk/client-kms";
import { S3 } from "@aws-sdk/client-s3";
import { afterAll, beforeEach, expect, test } from "vitest";
import { aliasEntry, keyEntry, keyPolicy } from "../../src/services/aws/kms/model.ts";
import { lakeEntry, SETTINGS, targetObject } from "../../src/services/aws/lakeformation/model.ts";
import { bucketPolicy, publicBlock } from "../../src/services/aws/s3/model.ts";
import {
  allowing,
  apply,
  arnOf,
  connection,
  EVERY_IAM_KIND,
  everywhere,
  IAM_KINDS,
  iam,
  lines,
  PROVIDER,
  pointAt,
  policy,
  put,
  read,
  remove,
  role,
  trusting,
} from "../services/connection/support.ts";
import { MOTO_ACCOUNT, startMoto } from "./support/tools.ts";

const moto = await startMoto();
afterAll(moto.stop);
beforeEach(async () => {
  pointAt(moto.env);
  await moto.reset();
});

// moto has no permissions boundaries for users.
const IAM_ENTRIES = EVERY_IAM_KIND.filter(({ kind, on }) => kind !== "boundary" || on.startsWith("role/"));
const wholeAccount = IAM_KINDS.map((kind) => everywhere(kind));
const place = `${MOTO_ACCOUNT}/eu-west-2`;
const resourcePolicy = (Action, Resource) => ({
  Version: "2012-10-17",
  Statement: [{ Effect: "Allow", Principal: { AWS: arnOf("root") }, Action, Resource }],
});

test("every IAM kind is written twice, read back singly and in bulk, and removed twice", async () => {
  for (const _ of [1, 2]) await apply(IAM_ENTRIES.map(put));
  expect(lines(await read(IAM_ENTRIES))).toEqual(lines(IAM_ENTRIES));
  expect(lines(await read(wholeAccount))).toEqual(lines(IAM_ENTRIES));
  expect(
    await read([everywhere("attachment", [arnOf("policy/team/reader")]), everywhere("membership", ["ana"])]),
  ).toHaveLength(4);
  for (const _ of [1, 2]) await apply(IAM_ENTRIES.toReversed().map(remove));
  expect(await read(wholeAccount)).toEqual([]);
});

test("parts are edited in place, past five policy versions", async () => {
  await apply(IAM_ENTRIES.map(put));
  const documents = [1, 2, 3, 4, 5, 6, 7].map(
    (number) => policy("limit", allowing("s3:GetObject", `arn:aws:s3:::b${number}/*`))[1],
  );
  const edits = [
    iam("trust", "role/Reports", [], trusting("888888888888")),
    iam("role-setting", "role/Reports", ["description"], "Edited"),
    iam("thumbprint", PROVIDER, ["b".repeat(40)]),
    ...["role/Reports", "user/ana", "policy/limit", PROVIDER].map((on) => iam("tag", on, ["cost"], "7")),
  ];
  const gone = IAM_ENTRIES.filter(({ kind }) => ["thumbprint", "tag", "boundary"].includes(kind));
  await apply([...[...documents, ...edits].map(put), ...gone.map(remove)]);
  const wanted = [...edits, documents.at(-1), iam("role-setting", "role/Reports", ["maxSessionDuration"], 7200)];
  expect(lines(await read([...wanted, ...gone]))).toEqual(lines(wanted));
});

test("a role is neither taken over nor stripped", async () => {
  const entries = [...role("a"), iam("inline-policy", "role/a", ["theirs"], allowing("s3:*"))];
  await apply(entries.map(put));
  await expect(apply(role("a", trusting("999999999999")).map(put))).rejects.toThrow(/already exists/);
  await expect(apply(role("a").map(remove))).rejects.toThrow(/DeleteConflict/);
  expect(lines(await read(wholeAccount))).toEqual(lines(entries));
});

test("an assumed role reaches its own account", async () => {
  const other = { aws: { account: "999999999999", role: "apply" } };
  const entries = role("a").map((entry) => ({ ...entry, place: "999999999999" }));
  await apply(entries.map(put), other);
  expect(await read(entries, other)).toHaveLength(2);
  expect(await read(role("a"))).toEqual([]);
});

test("S3 bucket policies are read in any region, and a bucket without one has none", async () => {
  const s3 = new S3({ region: "eu-west-2", forcePathStyle: true });
  const document = resourcePolicy("s3:GetObject", "arn:aws:s3:::logs/*");
  for (const Bucket of ["logs", "plain"])
    await s3.createBucket({ Bucket, CreateBucketConfiguration: { LocationConstraint: "eu-west-2" } });
  await s3.putBucketPolicy({ Bucket: "logs", Policy: JSON.stringify(document) });
  const scopes = ["logs", "plain", "missing"].map((name) => bucketPolicy(MOTO_ACCOUNT, name, document));
  expect(await read(scopes)).toEqual([scopes[0]]);
  expect(await read([everywhere("s3-policy")])).toEqual([scopes[0]]);
});

test("an S3 public access block is read with the settings that it leaves out as off", async () => {
  const s3 = new S3({ region: "us-east-1", forcePathStyle: true });
  for (const Bucket of ["blocked", "bare"]) await s3.createBucket({ Bucket });
  await s3.putPublicAccessBlock({ Bucket: "blocked", PublicAccessBlockConfiguration: { BlockPublicPolicy: true } });
  const scopes = ["blocked", "bare", "missing"].map((bucket) =>
    publicBlock(MOTO_ACCOUNT, bucket, (name) => name === "block_public_policy"),
  );
  expect(await read(scopes)).toEqual([scopes[0]]);
});

test("KMS keys, policies and aliases are read in their region", async () => {
  const kms = new KMS({ region: "eu-west-2" });
  const document = resourcePolicy("kms:*", "*");
  const { KeyId } = (await kms.createKey({ Policy: JSON.stringify(document) })).KeyMetadata;
  await kms.createAlias({ AliasName: "alias/data", TargetKeyId: KeyId });
  const entries = [
    keyEntry(place, `key/${KeyId}`),
    keyPolicy(place, `key/${KeyId}`, document),
    aliasEntry(place, "alias/data", KeyId),
  ];
  expect(await read([...entries, keyPolicy(place, "key/00000000-0000-0000-0000-000000000000", {})])).toEqual(entries);
  expect(await read(entries.map((entry) => ({ ...entry, place: `${MOTO_ACCOUNT}/us-east-1` })))).toEqual([]);
});

test("Lake Formation and Glue accept the shapes of our requests", async () => {
  const scaffolding = connection().scaffolding();
  const scaffolds = [
    { type: "database", place, name: "sales" },
    { type: "table", place, database: "sales", name: "orders", columns: ["id"] },
  ];
  const on = targetObject(place, { type: "table", database: "sales", table: "orders" });
  const entries = [
    lakeEntry("lake-grant", place, on, [arnOf("role/a"), "SELECT"]),
    lakeEntry("lake-grant", place, on, [arnOf("role/a"), "INSERT"]),
    lakeEntry("lake-admin", place, SETTINGS, [arnOf("role/admin")]),
  ];
  for (const scaffold of scaffolds) await scaffolding.create(scaffold, { run: "1" });
  await apply([put(lakeEntry("lake-admin", place, SETTINGS, [arnOf("user/moto")])), ...entries.map(put)]);
  expect(await read(entries)).toEqual(entries);
  await apply(entries.map(remove));
  expect(await read(entries)).toEqual([]);
  for (const scaffold of scaffolds.toReversed()) await scaffolding.delete(scaffold, { run: "1" });
  await scaffolding.create(scaffolds[0], { run: "2" });
});
