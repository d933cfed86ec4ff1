import { placeOf, replacedBy } from "../../dialects/terraform.ts";
import { regionalArn } from "../../dialects/terraform-schema.ts";
import type { ServiceTypes } from "../../service-types.ts";
import { logPolicy } from "./model.ts";

export const LOGS_TYPES: ServiceTypes = {
  terraform: {
    aws_cloudwatch_log_resource_policy: {
      edits: replacedBy("policy_name", "resource_arn"),
      claims(fields) {
        const name = fields.text("resource_arn") || fields.required("policy_name");
        const policy = logPolicy(placeOf(fields), name, fields.document("policy_document"));
        return [{ field: "policy_document", wants: [policy] }];
      },
    },
  },
  related: {
    aws_cloudwatch_log_group: {
      attributes: { id: "{name}", arn: regionalArn("logs", "log-group:{name}") },
      generatedField: "name",
    },
  },
};
