import type { Needs, Question } from "../scene.ts";
import { newAdministrators } from "./exposure/administrator.ts";
import { openPolicies } from "./exposure/entrants.ts";
import { googleExposure } from "./exposure/google.ts";
import { ineffectiveGrants } from "./ineffective.ts";
import { lackingRights } from "./invalid/actor-rights.ts";
import { boundaryNeeds, deletedBoundaries } from "./invalid/boundaries.ts";
import { bucketSettingNeeds, refusedBucketGrants } from "./invalid/bucket.ts";
import { lakeNeeds, wrongLakePermissions } from "./invalid/lake.ts";
import { lackingLakeRights, lakeAdminNeeds } from "./invalid/lake-rights.ts";
import { exceededLimits, limitNeeds } from "./invalid/limits.ts";
import { malformedPolicies } from "./invalid/malformed.ts";
import { missingPrincipals, principalNeeds } from "./invalid/principals.ts";
import { bucketLockouts } from "./lockout/bucket.ts";
import { googleIamLockouts } from "./lockout/google-iam.ts";
import { iamLockouts } from "./lockout/iam.ts";
import { lakeLockouts } from "./lockout/lake.ts";
import { resourcePolicyLockouts } from "./lockout/resource-policy.ts";
import { trustLockouts } from "./lockout/trust.ts";
import { awsActorNeeds, googleActorNeeds, policyNeeds } from "./needs.ts";
import { blockedPolicies, publicBlockNeeds } from "./public-block.ts";

/** Whether the actors can make the change, and go on after it. These are asked of cleanup's removals too. */
export const ACTOR_QUESTIONS: Question[] = [
  iamLockouts,
  trustLockouts,
  resourcePolicyLockouts,
  lakeLockouts,
  bucketLockouts,
  googleIamLockouts,
  lackingLakeRights,
];

export const QUESTIONS: Question[] = [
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
