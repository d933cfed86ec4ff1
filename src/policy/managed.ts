import type { JsonObject } from "../core/json.ts";
import { hasSymbol } from "../core/symbol.ts";
import { parseArn, shortName } from "./arn.ts";
import { type Policy, parsePolicy } from "./document.ts";

const allowing = (...statements: JsonObject[]): Policy =>
  parsePolicy({ Statement: statements.map((statement) => ({ Effect: "Allow", Resource: "*", ...statement })) });

export const ADMINISTRATOR = allowing({ Action: "*" });
const READS_IAM = allowing({ Action: ["iam:Get*", "iam:List*"] });
const NO_IAM = allowing();
const denying = (...Action: string[]) => allowing({ Effect: "Deny", Action });

/** Those that deny every action that manages IAM. Most of them deny whatever they do not list. */
const DENY_MANAGING_IAM = [
  "AWSCompromisedKeyQuarantineV2",
  "AWSCompromisedKeyQuarantineV3",
  "AWSIAMIdentityCenterAllowListForIdentityContext",
  "AmazonDataZoneEnvironmentRolePermissionsBoundary",
  "AmazonDataZoneSageMakerEnvironmentRolePermissionsBoundary",
  "AmazonSecurityLakePermissionsBoundary",
  "IAMAuditRootUserCredentials",
  "IAMCreateRootUserPassword",
  "IAMDeleteRootUserCredentials",
  "S3UnlockBucketPolicy",
  "SQSUnlockQueuePolicy",
  "SageMakerStudioProjectUserRolePermissionsBoundary",
];
const NO_MANAGING = denying(
  "iam:Attach*Policy",
  "iam:Put*Policy",
  "iam:CreatePolicyVersion",
  "iam:UpdateAssumeRolePolicy",
);

const WELL_KNOWN = new Map([
  ["AdministratorAccess", ADMINISTRATOR],
  ["IAMFullAccess", allowing({ Action: "iam:*" })],
  ["PowerUserAccess", allowing({ NotAction: ["iam:*", "organizations:*", "account:*"] })],
  ["ReadOnlyAccess", READS_IAM],
  ["IAMReadOnlyAccess", READS_IAM],
  ["AWSDenyAll", denying("*")],
  ["AWSCompromisedKeyQuarantine", denying("iam:Attach*Policy", "iam:PutUserPolicy")],
  ...DENY_MANAGING_IAM.map((name) => [name, NO_MANAGING] as const),
]);

const MAY_MANAGE_IAM = /^(IAM(?!User|Self|Access)|AdministratorAccess)/;

export function isAwsManaged(policyArn: string): boolean {
  return parseArn(policyArn)?.account === "aws";
}

/**
 * What one of AWS's own policies is known to allow and deny without reading it. That is complete as to managing IAM, and
 * may leave out anything else. Undefined where the name does not tell.
 */
export function presumedPolicy(policyArn: string): Policy | undefined {
  const name = shortName(policyArn);
  if (!isAwsManaged(policyArn) || hasSymbol(name)) return undefined;
  return WELL_KNOWN.get(name) ?? (MAY_MANAGE_IAM.test(name) ? undefined : NO_IAM);
}
