/**
 * Lambda function URLs, each as the policy that it amounts to. With `NONE` anyone may call it, since the provider adds
 * the permission for that. With `AWS_IAM` it is left to the account's own policies.
 */

import type { Lambda } from "@aws-sdk/client-lambda";
import { hasSymbol } from "../../../core/symbol.ts";
import { type Arn, formatArn } from "../../../policy/arn.ts";
import { entryIn, replacedBy } from "../../dialects/terraform.ts";
import type { TerraformType } from "../../dialects/terraform-schema.ts";
import { upjetGroup } from "../../dialects/upjet.ts";
import { unless } from "../../failure.ts";
import { NO_EDGES } from "../../graph.ts";
import type { Service } from "../../service.ts";
import { resourcePolicy } from "../resource-policy/index.ts";
import { allow, documentOf } from "../resource-policy/statements.ts";
import {
  FUNCTION_REFERENCES,
  functionRequest,
  lambdaApi,
  ON_FUNCTION,
  QUALIFIED_NAME,
  qualifiedName,
} from "./functions.ts";
import { lambda } from "./index.ts";

declare module "../../../core/kind.ts" {
  interface Kinds {
    "function-url": true;
  }
}

function urlPolicy(authorization: string, name: string, where: Pick<Arn, "partition" | "region" | "account">) {
  if (hasSymbol(authorization)) return authorization;
  const callers = authorization === "NONE" ? "*" : { AWS: `arn:${where.partition}:iam::${where.account}:root` };
  const arn = formatArn({ ...where, service: "lambda", resource: `function:${name}` });
  return documentOf(allow(callers, "lambda:InvokeFunctionUrl", arn));
}

const urls = resourcePolicy<Lambda, "getFunctionUrlConfig">({
  id: "lambda-urls",
  kind: "function-url",
  objectType: "function",
  noun: "Lambda function",
  policyName: "the URL",
  place: "region",
  form: { needsResource: true, needsArns: true },
  maxSize: 20_480,
  export: "not exported",
  lockout: { none: "a URL can only allow" },
  whyPublic: "Its URL takes calls with no credentials. Unless that is meant, set its authorization type to `AWS_IAM`.",

  reader: {
    ...lambdaApi,
    calls: ["getFunctionUrlConfig"],
    async policy(api, name, where) {
      if (!QUALIFIED_NAME.test(name)) return undefined;
      const url = await unless(["ResourceNotFound"], api.getFunctionUrlConfig(functionRequest(name)));
      return url?.AuthType && urlPolicy(url.AuthType, name, where);
    },
  },

  types({ scopeOf }) {
    const url: TerraformType = {
      edits: replacedBy(...ON_FUNCTION.namedBy),
      claims(fields) {
        const policy = urlPolicy(fields.required("authorization_type"), qualifiedName(fields), fields.destination);
        return [{ field: "authorization_type", wants: [entryIn(scopeOf(fields, ON_FUNCTION), [], policy)] }];
      },
    };
    return {
      terraform: { aws_lambda_function_url: { ...url, basis: "observed" } },
      upjet: upjetGroup("lambda", "aws", { FunctionURL: { terraform: url, references: FUNCTION_REFERENCES } }),
    };
  },
});

/** The graph takes a URL for more statements of its function's policy. */
export const lambdaUrls: Service = { ...urls, graph: { ...NO_EDGES, openings: lambda.graph.openings } };
