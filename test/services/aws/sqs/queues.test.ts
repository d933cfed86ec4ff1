import { describe, expect, test } from "vitest";
import { encoded, expression, object, roleArn, tf } from "../../../support/manifests.ts";
import { ACCOUNT } from "../../../support/plan.ts";
import { AS_WRITTEN, planOf, verdicts } from "../../../support/verdicts.ts";

const URL = `https://sqs.eu-west-1.amazonaws.com/${ACCOUNT}/jobs`;
const statement = (AWS, more = {}) => ({
  Effect: "Allow",
  Principal: { AWS },
  Action: "sqs:SendMessage",
  Resource: `arn:aws:sqs:eu-west-1:${ACCOUNT}:jobs`,
  ...more,
});
const document = (...Statement) => ({ Version: "2012-10-17", Statement });
const [APP, ETL, PUBLIC] = [roleArn("app"), roleArn("etl"), "*"].map((who) => document(statement(who)));

describe("Terraform", () => {
  const queue = (policy, more = {}) =>
    tf("aws_sqs_queue", "jobs", { name: "jobs", policy: policy && encoded(policy), ...more });
  const attached = (policy, queue_url = expression("aws_sqs_queue.jobs.id")) =>
    tf("aws_sqs_queue_policy", "jobs", { queue_url, policy: encoded(policy) });
  const generated = (policy) => queue(policy, { name: undefined, name_prefix: "jobs-" });
  const denyAll = document(statement("*", { Effect: "Deny", Action: "sqs:*" }));

  verdicts({}, [
    ["a queue with no policy is no concern", queue(), queue(undefined, { name: "work", delay_seconds: 5 })],
    ["the queue's own policy is made public", queue(APP), queue(PUBLIC), "warning public-access", "`jobs`"],
    ["dropping the queue's own policy leaves it in place", queue(APP), queue(), "error field-unmanaged"],
    ["deleting the policy resource removes the policy", queue() + attached(APP), queue()],
    ["moving the policy to a resource of its own changes nothing", queue(APP), queue() + attached(APP)],
    ["the queue's own policy fights a policy resource", queue(APP), queue(APP) + attached(ETL), "error writers-fight"],
    ["so it does when the URL is written out", queue(APP), queue(APP) + attached(ETL, URL), "error writers-fight"],
    ["and when the name is generated", generated(APP), generated(APP) + attached(ETL), "error writers-fight"],
    [
      "a deny of everything shuts the actor out",
      "",
      queue(denyAll),
      "error resource-policy-lockout",
      [],
      { actors: [roleArn("ci")] },
    ],
  ]);

  test("a queue with no policy makes no operation", async () => {
    expect(await planOf("", queue())).toMatchObject({ operations: [], changes: [] });
  });
});

describe("upjet", () => {
  const sqs = (kind, name, fields) => object("sqs.aws.upbound.io", kind, name, { region: "eu-west-1", ...fields });
  const queue = (policy, name) => sqs("Queue", "queue", { name, policy: policy && JSON.stringify(policy) });
  const attached = (policy, target = { queueUrlRef: { name: "queue" } }) =>
    sqs("QueuePolicy", "policy", { ...target, policy: JSON.stringify(policy) });
  const named = queue(APP, "jobs");

  verdicts(AS_WRITTEN, [
    ["a queue with no policy is no concern", queue(undefined, "jobs"), queue(undefined, "work")],
    ["a policy is made public", queue() + attached(APP), queue() + attached(PUBLIC), "warning public-access"],
    ["the queue's own policy fights a QueuePolicy", named, named + attached(ETL), "error writers-fight"],
    ["so it does when the queue has no name", queue(APP), queue(APP) + attached(ETL), "error writers-fight"],
    [
      "a policy pointed at another queue stays on the old one",
      attached(APP, { queueUrl: URL }),
      attached(APP, { queueUrl: `${URL}2` }),
      "error edit-refused",
    ],
  ]);
});
