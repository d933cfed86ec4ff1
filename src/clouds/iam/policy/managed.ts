import type { JsonObject } from "../../../access/json.ts";
import { type Policy, parsePolicy } from "../../../access/policy.ts";
import { hasSymbol } from "../../../access/symbol.ts";
import { parseArn, shortName } from "../../arn.ts";

const allowing = (...statements: JsonObject[]): Policy =>
  parsePolicy({ Statement: statements.map((statement) => ({ Effect: "Allow", Resource: "*", ...statement })) });

export const ADMINISTRATOR = allowing({ Action: "*" });
const READS_IAM = allowing({ Action: ["iam:Get*", "iam:List*"] });
const NO_IAM = allowing();

const WELL_KNOWN = new Map([
  ["AdministratorAccess", ADMINISTRATOR],
  ["IAMFullAccess", allowing({ Action: "iam:*" })],
  ["PowerUserAccess", allowing({ NotAction: ["iam:*", "organizations:*", "account:*"] })],
  ["ReadOnlyAccess", READS_IAM],
  ["IAMReadOnlyAccess", READS_IAM],
]);

const MAY_MANAGE_IAM = /^(IAM(?!User|Self|Access)|AdministratorAccess)/;

export function isAwsManaged(policyArn: string): boolean {
  return parseArn(policyArn)?.account === "aws";
}

/**
 * What one of AWS's own policies is known to allow without reading it. That is complete as to managing IAM, and
 * may leave out anything else. Undefined where the name does not tell.
 */
export function presumedPolicy(policyArn: string): Policy | undefined {
  const name = shortName(policyArn);
  if (!isAwsManaged(policyArn) || hasSymbol(name)) return undefined;
  return WELL_KNOWN.get(name) ?? (MAY_MANAGE_IAM.test(name) ? undefined : NO_IAM);
}
