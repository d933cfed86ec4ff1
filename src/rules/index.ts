import type { Check, Needs } from "../core/rule.ts";
import { lackingRights } from "../services/aws/iam/rules/actor-rights.ts";
import { newAdministrators } from "../services/aws/iam/rules/administrator.ts";
import { boundaryNeeds, deletedBoundaries } from "../services/aws/iam/rules/boundaries.ts";
import { iamLockouts } from "../services/aws/iam/rules/lockout.ts";
import { missingPrincipals, principalNeeds } from "../services/aws/iam/rules/missing-principals.ts";
import { awsActorNeeds, googleActorNeeds, policyNeeds } from "../services/aws/iam/rules/needs.ts";
import { trustLockouts } from "../services/aws/iam/rules/trust-lockout.ts";
import { lackingLakeRights, lakeAdminNeeds } from "../services/aws/lakeformation/rules/actor-rights.ts";
import { lakeLockouts } from "../services/aws/lakeformation/rules/lockout.ts";
import { lakeNeeds, wrongLakePermissions } from "../services/aws/lakeformation/rules/wrong-permission.ts";
import { resourcePolicyLockouts } from "../services/aws/resource-policy/lockout.ts";
import { blockedPolicies, publicBlockNeeds } from "../services/aws/s3/rules/public-block.ts";
import { googleExposure } from "../services/google/iam/rules/exposure.ts";
import { googleIamLockouts } from "../services/google/iam/rules/lockout.ts";
import { bucketLockouts } from "../services/google/storage/rules/lockout.ts";
import { bucketSettingNeeds, refusedBucketGrants } from "../services/google/storage/rules/refused-grants.ts";
import { openPolicies } from "./exposure/open-policies.ts";
import { ineffectiveGrants } from "./ineffective/policy-actions.ts";
import { exceededLimits, limitNeeds } from "./invalid/limits.ts";
import { malformedPolicies } from "./invalid/malformed-policies.ts";

/** Whether the actors can make the change, and go on after it. These are asked of cleanup's removals too. */
export const ACTOR_QUESTIONS: Check[] = [
  iamLockouts,
  trustLockouts,
  resourcePolicyLockouts,
  lakeLockouts,
  bucketLockouts,
  googleIamLockouts,
  lackingLakeRights,
];

export const QUESTIONS: Check[] = [
  ...ACTOR_QUESTIONS,
  malformedPolicies,
  exceededLimits,
  missingPrincipals,
  deletedBoundaries,
  lackingRights,
  wrongLakePermissions,
  refusedBucketGrants,
  blockedPolicies,
  ineffectiveGrants,
  newAdministrators,
  openPolicies,
  googleExposure,
];

export const NEEDS: Needs[] = [
  policyNeeds,
  awsActorNeeds,
  googleActorNeeds,
  limitNeeds,
  principalNeeds,
  boundaryNeeds,
  lakeNeeds,
  lakeAdminNeeds,
  bucketSettingNeeds,
  publicBlockNeeds,
];
