import { describe, expect, test } from "vitest";
import { object, roleArn } from "../../support/manifests.ts";
import { ACCOUNT, plan } from "../../support/plan.ts";
import { AS_WRITTEN, verdicts } from "../../support/verdicts.ts";

const [APP, ETL] = [roleArn("app"), roleArn("etl")];
const arn = (service, resource) => `arn:aws:${service}:eu-west-1:${ACCOUNT}:${resource}`;
const upjet = (group, kind, name, fields = {}, more = {}) =>
  object(`${group}.aws.upbound.io`, kind, name, { region: "eu-west-1", ...fields }, more);
const document = (Action, Resource = "*", AWS = APP) => ({
  Version: "2012-10-17",
  Statement: [{ Effect: "Allow", Principal: { AWS }, Action, Resource }],
});
const text = (...parts) => JSON.stringify(document(...parts));
const [table, bus] = [arn("dynamodb", "table/store"), arn("events", "event-bus/store")];

describe.each([
  ["s3", "Bucket", "BucketPolicy", { bucket: "store", policy: text("s3:GetObject", "arn:aws:s3:::store/*") }],
  ["ecr", "Repository", "RepositoryPolicy", { repository: "store", policy: text("ecr:BatchGetImage") }],
  ["lambda", "Function", "Permission", { functionName: "store", action: "lambda:InvokeFunction", principal: APP }],
  ["cloudwatchevents", "Bus", "BusPolicy", { eventBusName: "store", policy: text("events:PutEvents", bus) }],
  ["backup", "Vault", "VaultPolicy", { backupVaultName: "store", policy: text("backup:CopyIntoBackupVault") }],
  ["dynamodb", "Table", "ResourcePolicy", { resourceArn: table, policy: text("dynamodb:GetItem", table) }],
  ["elasticsearch", "Domain", "DomainPolicy", { domainName: "store", accessPolicies: text("es:ESHttpGet") }],
])("%s %s", (group, kind, policyKind, fields) => {
  const parent = (more) => upjet(group, kind, "store", {}, more);
  const [policy, other] = [upjet(group, policyKind, "p", fields), upjet("sqs", "Queue", "q", { name: "q" })];

  verdicts(AS_WRITTEN, [
    ["takes its policy along", parent() + policy, policy, "warning still-declared"],
    ["unless it is orphaned", parent({ deletionPolicy: "Orphan" }) + policy, policy],
    ["goes safely with its policy", other + parent() + policy, other],
  ]);

  test("with nothing on it stays out of plans", async () => {
    for (const [base, head] of [
      [other, other + parent()],
      [other + parent(), other],
    ])
      expect(await plan(base, head)).toMatchObject({ changes: [], findings: [], unchecked: [] });
  });

  test("is not written in manage", async () => {
    const { unchecked } = await plan(other, other + parent(), { mode: "manage" });
    expect(unchecked).toMatchObject([{ reason: expect.stringContaining("Latchkey does not write") }]);
  });
});

test("a deleted stream loses a policy that only the cloud has, unless it is orphaned", async () => {
  const value = document("kinesis:GetRecords", arn("kinesis", "stream/store"));
  const live = [{ kind: "stream-policy", place: `${ACCOUNT}/eu-west-1`, on: "stream/store", item: [], value }];
  const other = upjet("sqs", "Queue", "q", { name: "q" });
  const { permissionChanges } = await plan(other + upjet("kinesis", "Stream", "store"), other, { live });
  expect(permissionChanges).toMatchObject([{ direction: "lost" }]);
  const orphaned = upjet("kinesis", "Stream", "store", {}, { deletionPolicy: "Orphan" });
  expect(await plan(other + orphaned, other, { live })).toMatchObject({
    permissionChanges: [],
    findings: [],
    unchecked: [],
  });
});

describe("what else a parent's manifest says", () => {
  const lambda = (fields) => upjet("lambda", "Function", "f", fields);
  const domain = (fields) => upjet("opensearch", "Domain", "d", { domainName: "search", ...fields });
  const open = upjet("opensearch", "DomainPolicy", "p", {
    domainNameRef: { name: "d" },
    accessPolicies: text("es:*", "*", "*"),
  });
  const inVpc = domain({ vpcOptions: { subnetIdRefs: [{ name: "private" }] } });

  verdicts(AS_WRITTEN, [
    ["a function's role is still noticed", lambda({ role: APP }), lambda({ role: ETL }), "unchecked"],
    ["a placeholder in its code is no concern", lambda({ s3Key: "a" }), lambda({ s3Key: "${VERSION}" })],
    ["an open domain", domain({}), domain({}) + open, "warning public-access"],
    ["one in a VPC", inVpc, inVpc + open],
  ]);
});
