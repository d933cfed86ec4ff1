import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CreateQueueCommand, SQSClient } from "@aws-sdk/client-sqs";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { connect } from "../../src/services/connection/connect.ts";
import { encoded, expression, tf } from "../support/manifests.ts";
import { plan } from "../support/plan.ts";
import { MOTO_ACCOUNT, MOTO_PROVIDER, startMoto, tofu } from "./support/tools.ts";

let moto = null;
beforeAll(async () => {
  moto = await startMoto();
  for (const [name, value] of Object.entries(moto.env)) vi.stubEnv(name, value);
});
afterAll(() => moto.stop());

const reader = (names) => connect({ aws: [{ account: MOTO_ACCOUNT, names }], session: "test" }).reader();
const policyOn = (name, region = "us-east-1") => ({
  kind: "queue-policy",
  place: `${MOTO_ACCOUNT}/${region}`,
  on: name && `queue/${name}`,
  item: [],
});
const allowing = (Action) => ({
  Version: "2012-10-17",
  Statement: [{ Effect: "Allow", Principal: { AWS: `arn:aws:iam::${MOTO_ACCOUNT}:root` }, Action, Resource: "*" }],
});
const [SEND, RECEIVE] = [allowing("sqs:SendMessage"), allowing("sqs:ReceiveMessage")];

test("policies are read by name and by listing, in their region and within the operator's patterns", async () => {
  const client = new SQSClient({ region: "eu-west-1" });
  const Attributes = { Policy: JSON.stringify(SEND) };
  for (const QueueName of ["app-jobs", "billing"]) await client.send(new CreateQueueCommand({ QueueName, Attributes }));
  await client.send(new CreateQueueCommand({ QueueName: "app-plain" }));
  const scope = (name) => policyOn(name, "eu-west-1");
  const jobs = { ...scope("app-jobs"), value: SEND };

  const named = [...["app-jobs", "app-plain", "missing", "no name"].map(scope), policyOn("billing")];
  expect(await reader().observe(named)).toEqual({ entries: [jobs], unread: [] });
  expect(await reader(["app-*"]).observe([scope(), scope("billing")])).toMatchObject({
    entries: [jobs],
    unread: [{ scope: scope("billing"), cause: "denied" }],
  });
});

test("an edit, a deletion and a dropped argument end as the plan says when OpenTofu applies them", async () => {
  const queue = (name, policy) => tf("aws_sqs_queue", name, { name, policy: policy && encoded(policy) });
  const attached = (name, policy) =>
    tf("aws_sqs_queue_policy", name, { queue_url: expression(`aws_sqs_queue.${name}.id`), policy: encoded(policy) });
  const both = MOTO_PROVIDER + queue("edited") + queue("deleted");
  const base = both + attached("edited", SEND) + attached("deleted", SEND) + queue("dropped", SEND);
  const head = both + attached("edited", RECEIVE) + queue("dropped");

  const cwd = mkdtempSync(join(tmpdir(), "latchkey-sqs-"));
  const run = async (text, ...args) => {
    writeFileSync(join(cwd, "main.tf"), text);
    expect(await tofu(args, { cwd, env: moto.env })).toMatchObject({ status: 0 });
  };
  await run(base, "init");
  await run(base, "apply", "-auto-approve");
  const { changes, findings, unchecked } = await plan(base, head, { cloud: reader() });
  await run(head, "apply", "-auto-approve");
  rmSync(cwd, { recursive: true });

  expect(unchecked).toEqual([]);
  expect(Object.fromEntries(changes.map(({ object, after }) => [object, after]))).toEqual({
    "SQS queue `edited`": "new",
    "SQS queue `deleted`": "no",
    "SQS queue `dropped`": "yes",
  });
  expect(findings).toMatchObject([{ family: "non-detaching", title: expect.stringContaining("`dropped`") }]);
  expect((await reader().observe(["edited", "deleted", "dropped"].map((name) => policyOn(name)))).entries).toEqual([
    { ...policyOn("edited"), value: RECEIVE },
    { ...policyOn("dropped"), value: SEND },
  ]);
}, 300_000);
