import { describe, expect, test } from "vitest";
import { encoded, expression, externalName, object, tf } from "../../support/manifests.ts";
import { ACCOUNT } from "../../support/plan.ts";
import { AS_WRITTEN, planOf, verdicts } from "../../support/verdicts.ts";

const OTHER = "999999999999";
const FOREIGN = "warning cross-account";

describe("a log destination", () => {
  const made = tf("aws_cloudwatch_log_destination", "d", { name: "central" });
  const document = (AWS) => ({
    Version: "2012-10-17",
    Statement: [{ Effect: "Allow", Principal: { AWS }, Action: "logs:PutSubscriptionFilter", Resource: "*" }],
  });
  const policy = (account) =>
    tf("aws_cloudwatch_log_destination_policy", "p", {
      destination_name: expression("aws_cloudwatch_log_destination.d.name"),
      access_policy: encoded(document(account)),
    });
  const upjet = (account) =>
    object(
      "cloudwatchlogs.aws.upbound.io",
      "DestinationPolicy",
      "p",
      { region: "eu-west-1", accessPolicy: JSON.stringify(document(account)) },
      externalName("central"),
    );
  verdicts({}, [
    ["is opened to another account", made, made + policy(OTHER), FOREIGN],
    ["is opened to its own", made, made + policy(ACCOUNT)],
    ["keeps a policy that is deleted", made + policy(OTHER), made, "error deletion-keeps"],
    ["takes it along", made + policy(OTHER), ""],
    ["in upjet, is opened to another account", "", upjet(OTHER), FOREIGN, [], AS_WRITTEN],
    ["in upjet, is opened to its own", "", upjet(ACCOUNT), [], [], AS_WRITTEN],
  ]);
});

describe("ECR replication", () => {
  const to = (account, ...prefixes) => {
    const filters = prefixes.map(
      (prefix) => `repository_filter {\nfilter = "${prefix}"\nfilter_type = "PREFIX_MATCH"\n}\n`,
    );
    const rule = `rule {\ndestination {\nregion = "us-east-2"\nregistry_id = ${account}\n}\n${filters.join("")}}`;
    return tf("aws_ecr_replication_configuration", "r", {}, `replication_configuration {\n${rule}\n}`);
  };
  const upjet = (registryId) =>
    object("ecr.aws.upbound.io", "ReplicationConfiguration", "r", {
      region: "eu-west-1",
      replicationConfiguration: { rule: [{ destination: [{ region: "us-east-2", registryId }] }] },
    });
  const own = `data "aws_caller_identity" "me" {}\n${to("data.aws_caller_identity.me.account_id")}`;
  verdicts({}, [
    ["to another account", "", to(OTHER), FOREIGN, "every ECR repository"],
    ["to another region", "", own],
    ["to another region of an account that is not known", "", own, [], [], { overrides: { account: undefined } }],
    ["to an account that is not known", "", `variable "v" {}\n${to("var.v")}`, "unchecked"],
    ["of more repositories", to(OTHER, "a"), to(OTHER, "a", "b"), FOREIGN],
    ["of fewer", to(OTHER), to(OTHER, "a")],
    ["that is deleted", to(OTHER), ""],
    ["in upjet, to another account", "", upjet(OTHER), FOREIGN, [], AS_WRITTEN],
    ["in upjet, to another region", "", upjet(ACCOUNT), [], [], AS_WRITTEN],
  ]);
});

describe("the password policy", () => {
  const WEAKER = "warning weaker-passwords";
  const policy = (fields = {}) =>
    tf("aws_iam_account_password_policy", "p", { minimum_password_length: 14, require_symbols: true, ...fields });
  const upjet = (minimumPasswordLength) =>
    object("iam.aws.upbound.io", "AccountPasswordPolicy", "p", { minimumPasswordLength });
  verdicts({}, [
    ["is made", "", policy()],
    ["allows shorter passwords", policy(), policy({ minimum_password_length: 9 }), WEAKER],
    ["asks for longer ones", policy({ minimum_password_length: 9 }), policy()],
    ["falls to the provider's default", policy(), policy({ minimum_password_length: undefined }), WEAKER, "`6`"],
    ["stops asking for symbols", policy(), policy({ require_symbols: false }), WEAKER],
    ["keeps what is omitted", policy(), policy({ require_symbols: undefined })],
    ["is deleted", policy(), "", WEAKER],
    ["changes expiry", policy({ max_password_age: 90 }), policy({ max_password_age: 0 })],
    [
      "has an unknown length",
      policy(),
      `variable "v" {}\n${policy({ minimum_password_length: expression("var.v") })}`,
      "unchecked",
    ],
    ["in upjet, allows shorter passwords", upjet(14), upjet(9), WEAKER, [], AS_WRITTEN],
    ["in upjet, asks for longer ones", upjet(9), upjet(14), [], [], AS_WRITTEN],
  ]);

  test("lists a change that weakens nothing", async () => {
    const { changes } = await planOf(policy(), policy({ max_password_age: 90 }));
    expect(changes).toMatchObject([{ what: "`max_password_age`" }]);
  });
});
