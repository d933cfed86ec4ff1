/** CloudWatch Logs resource policies. One is named by its own name, or by the ARN of the log group that it is on. */
import { regionalArn } from "../../dialects/terraform-schema.ts";
import { resourcePolicy } from "../resource-policy/index.ts";

declare module "../../../core/kind.ts" {
  interface Kinds {
    "log-policy": true;
  }
}

export const logs = resourcePolicy({
  id: "logs",
  kind: "log-policy",
  objectType: "log-policy",
  noun: "log resource policy",
  policyName: null,
  place: "region",
  form: { needsResource: false, needsArns: true },
  maxSize: 5120,
  lockout: { none: "the policy governs the delivery of logs, and not its own replacement" },
  reader: { none: "Latchkey does not read log resource policies live" },
  export: async () => (await import("./export.ts")).exporter,
  types: ({ policyResource }) => ({
    terraform: {
      aws_cloudwatch_log_resource_policy: policyResource({
        field: "policy_document",
        namedBy: ["policy_name", "resource_arn"],
        name: (fields) => fields.text("resource_arn") || fields.required("policy_name"),
        isStoredAsWritten: true,
      }),
    },
    related: {
      aws_cloudwatch_log_group: {
        attributes: { id: "{name}", arn: regionalArn("logs", "log-group:{name}") },
        generatedField: "name",
      },
    },
  }),
});
