/** CloudWatch Logs resource policies. One is named by its own name, or by the ARN of the log group that it is on. */
import type { CloudWatchLogs, DescribeResourcePoliciesRequest } from "@aws-sdk/client-cloudwatch-logs";
import { parseArn } from "../../../policy/arn.ts";
import { allPages } from "../../connection/requests.ts";
import { regionalArn } from "../../dialects/terraform-schema.ts";
import { upjetGroup } from "../../dialects/upjet.ts";
import { unless } from "../../failure.ts";
import type { Calls } from "../calls.ts";
import { resourcePolicy } from "../resource-policy/index.ts";

declare module "../../../core/kind.ts" {
  interface Kinds {
    "log-policy": true;
  }
}

/** The documents by name. With no `policyScope`, those on log groups are left out. */
async function policies(
  api: Calls<CloudWatchLogs, "describeResourcePolicies">,
  query: DescribeResourcePoliciesRequest,
) {
  const pages = await allPages(
    (nextToken) => api.describeResourcePolicies({ ...query, nextToken }),
    (page) => page.nextToken,
  );
  const all = pages.flatMap(({ resourcePolicies = [] }) => resourcePolicies);
  return new Map(all.map((policy) => [policy.resourceArn || policy.policyName || "", policy.policyDocument]));
}

export const logs = resourcePolicy<CloudWatchLogs, "describeResourcePolicies">({
  id: "logs",
  kind: "log-policy",
  objectType: "log-policy",
  noun: "log resource policy",
  policyName: null,
  place: "region",
  form: { needsResource: false, needsArns: true },
  maxSize: 5120,
  lockout: { none: "the policy governs the delivery of logs, and not its own replacement" },
  export: async () => (await import("./export.ts")).exporter,

  reader: {
    prefix: "logs",
    calls: ["describeResourcePolicies"],
    client: async (settings) => new (await import("@aws-sdk/client-cloudwatch-logs")).CloudWatchLogs(settings),
    list: async (api) => [...(await policies(api, {})).keys()],
    async policy(api, name) {
      const query = parseArn(name) ? ({ policyScope: "RESOURCE", resourceArn: name } as const) : {};
      return (await unless(["ResourceNotFound"], policies(api, query)))?.get(name);
    },
  },

  types({ policyResource }) {
    const policy = policyResource({
      field: "policy_document",
      namedBy: ["policy_name", "resource_arn"],
      name: (fields) => fields.text("resource_arn") || fields.required("policy_name"),
      isStoredAsWritten: true,
    });
    return {
      terraform: { aws_cloudwatch_log_resource_policy: { ...policy, basis: "observed" } },
      related: {
        aws_cloudwatch_log_group: {
          attributes: { id: "{name}", arn: regionalArn("logs", "log-group:{name}") },
          generatedField: "name",
        },
      },
      upjet: upjetGroup("cloudwatchlogs", "aws", {
        ResourcePolicy: { terraform: policy, externalName: "policy_name" },
      }),
    };
  },
});
