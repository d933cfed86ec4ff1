/** Lambda permissions. Each is one statement of a function's policy. */

import type { Lambda } from "@aws-sdk/client-lambda";
import type { Fields } from "../../../core/fields.ts";
import { formatArn } from "../../../policy/arn.ts";
import { externalNameOf } from "../../dialects/crossplane.ts";
import { comesOrGoes, defaultsTo } from "../../dialects/fixed-settings.ts";
import { replacedBy } from "../../dialects/terraform.ts";
import type { TerraformInstance } from "../../dialects/terraform-schema.ts";
import { onlyParent, upjetGroup } from "../../dialects/upjet.ts";
import { unless } from "../../failure.ts";
import { resourcePolicy } from "../resource-policy/index.ts";
import { allow, localArn, principalOf } from "../resource-policy/statements.ts";
import {
  FUNCTION_REFERENCES,
  functionRequest,
  lambdaApi,
  nameOfFunction,
  ON_FUNCTION,
  QUALIFIED_NAME,
  qualifiedName,
} from "./functions.ts";

declare module "../../../core/kind.ts" {
  interface Kinds {
    "function-permission": true;
  }
}

/** By field, the condition that Lambda makes of it. */
const CONDITIONS = {
  source_arn: ["ArnLike", "AWS:SourceArn"],
  source_account: ["StringEquals", "AWS:SourceAccount"],
  principal_org_id: ["StringEquals", "aws:PrincipalOrgID"],
  event_source_token: ["StringEquals", "lambda:EventSourceToken"],
  function_url_auth_type: ["StringEquals", "lambda:FunctionUrlAuthType"],
  invoked_via_function_url: ["Bool", "lambda:InvokedViaFunctionUrl"],
} as const;

function permission(fields: Fields) {
  const given = (field: string) => (fields.text(field) === "false" ? undefined : fields.text(field));
  return allow(
    principalOf(fields.required("principal"), fields.destination.partition),
    fields.required("action"),
    localArn(fields, "lambda", `function:${qualifiedName(fields)}`),
    Object.entries(CONDITIONS).map(([field, [operator, key]]) => [operator, key, given(field)]),
  );
}

function functionArn(instance: TerraformInstance): string {
  const where = {
    partition: instance.place("partition"),
    region: instance.place("region"),
    account: instance.place("account"),
  };
  return formatArn({
    ...where,
    service: "lambda",
    resource: `function:${nameOfFunction(instance.text("function_name"))}`,
  });
}

export const lambda = resourcePolicy<Lambda, "getPolicy">({
  id: "lambda",
  kind: "function-permission",
  objectType: "function",
  noun: "Lambda function",
  policyName: "permission",
  place: "region",
  byStatement: true,
  refusesOverwrite: true,
  further: { kind: "function-url" },
  form: { needsResource: true, needsArns: true },
  maxSize: 20_480,
  export: "not exported",
  lockout: { none: "a permission can only allow" },

  reader: {
    ...lambdaApi,
    calls: ["getPolicy"],
    async policy(api, name) {
      if (!QUALIFIED_NAME.test(name)) return undefined;
      return (await unless(["ResourceNotFound"], api.getPolicy(functionRequest(name))))?.Policy;
    },
  },

  types({ parentResource, statementResource }) {
    const added = statementResource({ ...ON_FUNCTION, id: "statement_id", field: "principal", statement: permission });
    // The API cannot edit a statement.
    const edits = { ...added.edits, ...replacedBy("action", "principal", ...Object.keys(CONDITIONS)) };
    const lambdaFunction = parentResource({
      namedBy: ["function_name"],
      name: (fields) => fields.required("function_name"),
      contents: "its versions and aliases",
      fixed: { package_type: defaultsTo("Zip"), tenancy_config: comesOrGoes, durable_config: comesOrGoes },
      alsoHolds: ["function-url"],
    });
    return {
      terraform: {
        aws_lambda_permission: {
          basis: "observed",
          ...added,
          edits,
          attributes: { id: "{statement_id}" },
          generatedField: "statement_id",
        },
        aws_lambda_function: {
          basis: "observed",
          ...lambdaFunction,
          blocks: ["tenancy_config", "durable_config"],
          attributes: { id: "{function_name}", arn: functionArn },
          hasDataSource: true,
        },
      },
      related: {
        aws_lambda_alias: {
          attributes: { id: "{arn}", arn: (alias) => `${functionArn(alias)}:${alias.text("name")}` },
          hasDataSource: true,
        },
      },
      upjet: upjetGroup("lambda", "aws", {
        Function: onlyParent(lambdaFunction, "function_name"),
        Permission: {
          terraform: { ...added, edits },
          references: { ...FUNCTION_REFERENCES, qualifier: externalNameOf("Alias") },
          externalName: "id",
          cloudAssignsId: true,
        },
      }),
    };
  },
});
