import type { Rule } from "../core/rule.ts";
import type { SimulationResult } from "../plan/index.ts";
import { SERVICES } from "../services/index.ts";
import { lossesRule } from "./collateral/losses.ts";
import { recreatedPrincipalsRule } from "./collateral/recreated-principals.ts";
import { escalationRule } from "./exposure/escalation.ts";
import { guardsRule } from "./exposure/guards.ts";
import { openPoliciesRule } from "./exposure/open-policies.ts";
import { blockedEditsRule } from "./ineffective/blocked-edits.ts";
import { policyActionsRule } from "./ineffective/policy-actions.ts";
import { repeatedKeysRule } from "./ineffective/repeated-keys.ts";
import { applyOrderRule } from "./invalid/apply-order.ts";
import { failuresRule } from "./invalid/failures.ts";
import { limitsRule } from "./invalid/limits.ts";
import { malformedPoliciesRule } from "./invalid/malformed-policies.ts";
import { leftoversRule } from "./non-detaching/leftovers.ts";
import { competingWritersRule } from "./perpetual-diff/competing-writers.ts";
import { readBackRule } from "./perpetual-diff/read-back.ts";
import { misspeltFieldsRule } from "./undecided/misspelt-fields.ts";
import { unknownValuesRule } from "./undecided/unknown-values.ts";

/** Every rule: those that hold for all services, then each service's own. */
export const RULES: readonly Rule<SimulationResult>[] = [
  leftoversRule,
  blockedEditsRule,
  lossesRule,
  recreatedPrincipalsRule,
  competingWritersRule,
  readBackRule,
  failuresRule,
  applyOrderRule,
  unknownValuesRule,
  misspeltFieldsRule,
  malformedPoliciesRule,
  limitsRule,
  policyActionsRule,
  repeatedKeysRule,
  openPoliciesRule,
  escalationRule,
  guardsRule,
  ...SERVICES.flatMap(({ rules }) => rules),
];
