import { describe, expect, test } from "vitest";
import { encoded, expression, externalName, object, roleArn, tf } from "../../support/manifests.ts";
import { ACCOUNT } from "../../support/plan.ts";
import { AS_WRITTEN, planOf, verdicts } from "../../support/verdicts.ts";

const OTHER = "999999999999";
const arn = (service, resource) => `arn:aws:${service}:eu-west-1:${ACCOUNT}:${resource}`;
const allowing = (AWS, Action, Resource = "*", more = {}) => ({
  Version: "2012-10-17",
  Statement: [{ Sid: "use", Effect: "Allow", Principal: { AWS }, Action, Resource, ...more }],
});
const [APP, ETL] = [roleArn("app"), roleArn("etl")];
const upjet = (group, kind, name, fields, more) =>
  object(`${group}.aws.upbound.io`, kind, name, { region: "eu-west-1", ...fields }, more);
const AS_CI = { actors: [roleArn("ci")] };

describe.each([
  ["aws_sns_topic", "arn", "sns:Publish", arn("sns", "jobs")],
  [
    "aws_secretsmanager_secret",
    "secret_arn",
    "secretsmanager:GetSecretValue",
    `${arn("secretsmanager", "secret:jobs")}-a1B2c3`,
  ],
])("%s", (type, field, action, written) => {
  const policy = (who, more) => encoded(allowing(who, action, "*", more));
  const parent = (who, more = {}) => tf(type, "jobs", { name: "jobs", policy: who && policy(who), ...more });
  const attached = (who, target = expression(`${type}.jobs.arn`), more = {}) =>
    tf(`${type}_policy`, "jobs", { [field]: target, policy: policy(who, more) });
  const denying = (Action) => parent() + attached("*", undefined, { Effect: "Deny", Action });

  verdicts({}, [
    ["with no policy is no concern", parent(), parent(undefined, { name: "work" })],
    ["its own policy is opened to another account", parent(APP), parent(OTHER), "warning cross-account", OTHER],
    ["dropping its own policy leaves it", parent(APP), parent(), "error field-unmanaged"],
    ["moving its policy to a resource changes nothing", parent(APP), parent() + attached(APP)],
    ["its own policy fights a policy resource", parent(APP), parent(APP) + attached(ETL), "error writers-fight"],
    [
      "so it does when the ARN is written out",
      parent(APP),
      parent(APP) + attached(ETL, written),
      "error writers-fight",
    ],
    ["a rename takes the policy along", parent() + attached(APP), parent(undefined, { name: "work" }) + attached(APP)],
    [
      "deleting it strands a policy that names it",
      parent() + attached(APP, written),
      attached(APP, written),
      "error still-declared",
    ],
    ["deleting both is safe", parent() + attached(APP, written), ""],
    ["a deny of everything shuts the actor out", parent(), denying("*"), "error resource-policy-lockout", [], AS_CI],
    ["a deny of its use does not", parent(), denying(action), [], [], AS_CI],
  ]);
});

describe("a secret's own policy", () => {
  const secret = (policy) => tf("aws_secretsmanager_secret", "s", { name: "s", policy });
  const base = secret(encoded(allowing(APP, "secretsmanager:GetSecretValue")));
  verdicts({}, [
    ["is best emptied", base, secret(), "error field-unmanaged", ['`policy = "{}"`']],
    ["goes when it is emptied", base, secret("{}")],
  ]);
});

describe("a secret's policy under `block_public_policy`", () => {
  const blocked = (Principal, more) =>
    tf("aws_secretsmanager_secret_policy", "s", {
      secret_arn: "s",
      block_public_policy: true,
      policy: encoded(allowing(APP, "secretsmanager:GetSecretValue", "*", { Principal, ...more })),
    });
  const inAccount = { Condition: { StringEquals: { "aws:PrincipalAccount": ACCOUNT } } };
  verdicts({}, [
    ["is refused if it is public", "", blocked("*"), "error bad-field"],
    ["is taken with a condition", "", blocked({ AWS: "*" }, inAccount)],
  ]);
});

describe("a replaced parent", () => {
  const repository = (more = "") => tf("aws_ecr_repository", "app", { name: "app" }, more);
  const pull = (attribute) =>
    tf("aws_ecr_repository_policy", "app", {
      repository: expression(`aws_ecr_repository.app.${attribute}`),
      policy: encoded(allowing(APP, "ecr:BatchGetImage")),
    });
  const encrypted = (type) => repository(`encryption_configuration { encryption_type = "${type}" }`);
  const lambda = (package_type, more) => tf("aws_lambda_function", "f", { function_name: "f", package_type, ...more });
  const url = tf("aws_lambda_function_url", "f", { function_name: "f", authorization_type: "AWS_IAM" });
  const bucket = (name) => tf("aws_s3_bucket", "b", { bucket: name });
  const block = tf("aws_s3_bucket_public_access_block", "b", { bucket: "ledger", block_public_policy: true });
  const queue = (name) => tf("aws_sqs_queue", "q", { name });
  const send = (queue_url) =>
    tf("aws_sqs_queue_policy", "q", { queue_url, policy: encoded(allowing(APP, "sqs:SendMessage")) });
  const [byText, byId] = [
    send(`https://sqs.eu-west-1.amazonaws.com/${ACCOUNT}/jobs`),
    send(expression("aws_sqs_queue.q.id")),
  ];
  const key = (more) =>
    tf("aws_kms_key", "k", more) +
    tf("aws_kms_key_policy", "k", {
      key_id: expression("aws_kms_key.k.id"),
      policy: encoded(allowing(ACCOUNT, "kms:*")),
    });
  const foreign = {
    kind: "repository-policy",
    place: `${ACCOUNT}/eu-west-1`,
    on: "repository/app",
    item: [],
    value: allowing(ETL, "ecr:*"),
  };

  verdicts({}, [
    [
      "loses a policy that names it",
      repository() + pull("name"),
      encrypted("KMS") + pull("name"),
      "error parent-recreated",
      "`app`",
    ],
    ["keeps one that refers to its id", repository() + pull("id"), encrypted("KMS") + pull("id")],
    ["is not replaced when a default is written out", repository() + pull("name"), encrypted("AES256") + pull("name")],
    [
      "loses a live policy that nobody declares",
      repository(),
      encrypted("KMS"),
      "error parent-recreated",
      [],
      { live: [foreign] },
    ],
    ["with nothing on it is no concern", repository(), encrypted("KMS"), [], [], { live: [] }],
    ["a function loses its URL", lambda() + url, lambda("Image") + url, "error parent-recreated"],
    ["a function that is edited in place does not", lambda() + url, lambda("Zip", { timeout: 9 }) + url],
    ["a renamed bucket loses what names it", bucket("ledger") + block, bucket("books") + block, "error still-declared"],
    ["so does a renamed queue", queue("jobs") + byText, queue("work") + byText, "error still-declared"],
    ["unless the policy follows it", queue("jobs") + byId, queue("work") + byId],
    ["a key's policy resource stays on the old key", key({}), key({ multi_region: true }), "error edit-without-effect"],
    ["a key is not replaced when a default is written out", key({}), key({ multi_region: false })],
  ]);

  test("a function's role is still noticed", async () => {
    const { unchecked } = await planOf(lambda("Zip", { role: APP }), lambda("Zip", { role: ETL }));
    expect(unchecked).toMatchObject([{ reason: expect.stringContaining("aws_lambda_function.f") }]);
  });
});

describe("Lambda", () => {
  const permission = (name, more) =>
    tf("aws_lambda_permission", name, { function_name: "hook", action: "lambda:InvokeFunction", ...more });
  const url = (authorization_type) => tf("aws_lambda_function_url", "u", { function_name: "hook", authorization_type });
  const events = (statement_id) => permission("a", { statement_id, principal: "events.amazonaws.com" });

  verdicts({}, [
    ["a permission for anyone", "", permission("a", { principal: "*" }), "warning public-access", "`hook`"],
    ["one for an organisation", "", permission("a", { principal: "*", principal_org_id: "o-1234567890" })],
    ["one for another account", "", permission("a", { principal: OTHER }), "warning cross-account"],
    ["two with generated ids", "", permission("a", { principal: APP }) + permission("b", { principal: ETL })],
    ["a URL with no authorization", url("AWS_IAM"), url("NONE"), "warning public-access", ["`AWS_IAM`"]],
    ["a URL behind IAM", "", url("AWS_IAM")],
  ]);

  test("a new statement id changes nobody's access", async () => {
    expect(await planOf(events("a"), events("b"))).toMatchObject({ permissionChanges: [], findings: [] });
  });
});

describe("EventBridge", () => {
  const permission = (id, principal = ACCOUNT) =>
    tf("aws_cloudwatch_event_permission", id, { statement_id: id, principal });
  const bus = tf("aws_cloudwatch_event_bus", "b", { name: "orders" });
  const onBus = tf("aws_cloudwatch_event_permission", "p", {
    event_bus_name: "orders",
    statement_id: "a",
    principal: ACCOUNT,
  });
  const policy = tf("aws_cloudwatch_event_bus_policy", "p", {
    policy: encoded(allowing(APP, "events:PutEvents", arn("events", "event-bus/default"))),
  });

  verdicts({}, [
    ["a bus policy fights a permission", policy, policy + permission("a"), "error writers-fight"],
    ["a deleted bus strands what names it", bus + onBus, onBus, "error still-declared"],
    ["unless both go", bus + onBus, ""],
    ["two permissions do not", permission("a"), permission("a") + permission("b")],
    ["a permission for anyone", "", permission("a", "*"), "warning public-access"],
  ]);
});

describe("KMS grants", () => {
  const grant = (grantee_principal, name = "g") =>
    tf("aws_kms_grant", name, { key_id: arn("kms", "key/1234abcd"), grantee_principal, operations: ["Decrypt"] });

  verdicts({}, [
    ["to another account", "", grant(`arn:aws:iam::${OTHER}:role/app`), "warning cross-account", "`kms:Decrypt`"],
    ["to a role of the account", "", grant(APP)],
    ["each is its own, even when two are alike", grant(APP) + grant(APP, "twin"), grant(APP)],
  ]);
});

describe("upjet", () => {
  const text = (who, action, resource) => JSON.stringify(allowing(who, action, resource));
  const kinds = [
    ["sns", "Topic", (who) => ({ policy: text(who, "sns:Publish") })],
    ["sns", "TopicPolicy", (who) => ({ arn: arn("sns", "jobs"), policy: text(who, "sns:Publish") })],
    ["ecr", "RepositoryPolicy", (who) => ({ repository: "app", policy: text(who, "ecr:BatchGetImage") })],
    ["ecr", "RegistryPolicy", (who) => ({ policy: text(who, "ecr:ReplicateImage", arn("ecr", "repository/*")) })],
    [
      "secretsmanager",
      "SecretPolicy",
      (who) => ({ secretArn: "s", policy: text(who, "secretsmanager:GetSecretValue") }),
    ],
    ["glue", "ResourcePolicy", (who) => ({ policy: text(who, "glue:GetTable", arn("glue", "table/sales/*")) })],
    [
      "cloudwatchevents",
      "BusPolicy",
      (who) => ({ policy: text(who, "events:PutEvents", arn("events", "event-bus/default")) }),
    ],
    ["cloudwatchevents", "Permission", (principal) => ({ statementId: "a", principal })],
    ["lambda", "Permission", (principal) => ({ functionName: "f", action: "lambda:InvokeFunction", principal })],
    [
      "kms",
      "Grant",
      (who) => ({ keyId: "1234", granteePrincipal: `arn:aws:iam::${who}:root`, operations: ["Decrypt"] }),
    ],
  ];
  const url = (authorizationType) => upjet("lambda", "FunctionURL", "u", { functionName: "f", authorizationType });
  const invoke = (principal) =>
    upjet("lambda", "Permission", "p", {
      functionName: "f",
      statementId: "a",
      action: "lambda:InvokeFunction",
      principal,
    });
  const queue = (name) => upjet("sqs", "Queue", "q", { name, policy: text(APP, "sqs:SendMessage") });
  const topic = upjet("sns", "Topic", "t", { policy: text(APP, "sns:Publish") }, externalName("jobs"));
  const second = upjet("sns", "TopicPolicy", "p", { arnRef: { name: "t" }, policy: text(ETL, "sns:Publish") });

  verdicts(AS_WRITTEN, [
    ...kinds.flatMap(([group, kind, fields]) => [
      [`${group} ${kind} for another account`, "", upjet(group, kind, "x", fields(OTHER)), "warning cross-account"],
      [`${group} ${kind} for its own`, "", upjet(group, kind, "x", fields(ACCOUNT))],
    ]),
    ["a URL with no authorization", url("AWS_IAM"), url("NONE"), "warning public-access"],
    [
      "a bus permission takes its organization from a reference",
      "",
      object("organizations.aws.upbound.io", "Organization", "ours", {}, externalName("o-1234567890")) +
        upjet("cloudwatchevents", "Permission", "p", {
          statementId: "a",
          principal: "*",
          condition: { key: "aws:PrincipalOrgID", type: "StringEquals", valueRef: { name: "ours" } },
        }),
    ],
    ["a permission's principal cannot be edited", invoke(APP), invoke(ETL), "error edit-refused"],
    ["a topic's own policy fights a TopicPolicy", topic, topic + second, "error writers-fight"],
    [
      "a refused rename says what deleting costs",
      queue("jobs"),
      queue("work"),
      "error edit-refused",
      ["destroys its messages"],
    ],
  ]);
});

test("a Grant that is adopted is known by the id in its external name", async () => {
  const fields = { keyId: "1234abcd", granteePrincipal: APP, operations: ["Decrypt"] };
  const { operations } = await planOf(
    "",
    upjet("kms", "Grant", "g", fields, externalName("1234abcd:0a1b")),
    AS_WRITTEN,
  );
  expect(operations.map(({ entry }) => entry.item)).toEqual([["0a1b"]]);
});
