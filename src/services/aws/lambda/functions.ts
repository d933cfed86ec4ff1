/** How permissions and URLs name a function, and how their readers ask for one. */
import type { Fields } from "../../../core/fields.ts";
import { externalNameOf } from "../../dialects/crossplane.ts";
import type { ClientSettings } from "../live.ts";

/** A name, perhaps with an alias or a version. Never an ARN, which could name another account's function. */
export const QUALIFIED_NAME = /^[\w-]{1,64}(:[\w$-]{1,128})?$/;

/** A function can be given by its ARN, or by the end of that. */
export const nameOfFunction = (given: string) => given.replace(/^(arn:.*|\d{12}):function:/, "");

/** `NAME` or `NAME:QUALIFIER`. An alias and a version each have a policy and a URL of their own. */
export function qualifiedName(fields: Fields): string {
  const name = nameOfFunction(fields.required("function_name"));
  const qualifier = fields.text("qualifier");
  return qualifier && !name.endsWith(`:${qualifier}`) ? `${name}:${qualifier}` : name;
}

export const ON_FUNCTION = { namedBy: ["function_name", "qualifier"], name: qualifiedName };

export const FUNCTION_REFERENCES = { functionName: externalNameOf("Function") };

export const lambdaApi = {
  prefix: "lambda",
  client: async (settings: ClientSettings) => new (await import("@aws-sdk/client-lambda")).Lambda(settings),
  list: { none: "Latchkey does not list functions, since AWS would send their environment variables too" },
};

/** The API takes the qualifier apart from the name. */
export function functionRequest(qualified: string) {
  const [FunctionName, Qualifier] = qualified.split(":");
  return { FunctionName, Qualifier };
}
