/**
 * Lists a field as unchecked when it replaces a known one of almost the same name. Latchkey does not validate field
 * names against the provider, so a typo would otherwise read as the removal of the field, and with it of its access.
 */

import { distance } from "fastest-levenshtein";
import { defineRule, type RuleResult, type Undecided } from "../../core/rule.ts";
import { code } from "../../core/text.ts";
import type { SimulationResult } from "../../plan/index.ts";
import { causeOf, nameOf, type ResourceChange } from "../../plan/index.ts";
import { claimsOf } from "../../tools/claims.ts";

const TYPO_DISTANCE = 2;

const plain = (field: string) => field.toLowerCase().replaceAll("_", "");

function checkMisspeltFields({ touched }: SimulationResult): RuleResult<never> {
  return { undecided: [...touched].flatMap(misspeltFieldsOf) };
}

function misspeltFieldsOf(change: ResourceChange): Undecided[] {
  const [base, head] = [change.base?.resource, change.head?.resource];
  if (!base || !head) return [];
  const dropped = [...claimsOf(base).read].filter(
    (field) => base.fields[field] !== undefined && head.fields[field] === undefined,
  );
  return Object.keys(head.fields)
    .filter((field) => base.fields[field] === undefined && !claimsOf(head).read.has(field))
    .flatMap((field) => {
      const meant = dropped.find((old) => distance(plain(old), plain(field)) <= TYPO_DISTANCE);
      if (meant === undefined) return [];
      const reason = `${nameOf(change)} has ${code(field)} in place of ${code(meant)}, which looks like a typo. Correct it, or delete it.`;
      return [{ subject: `${head.address} ${field}`, cause: causeOf(change, field), reason }];
    });
}

export const misspeltFieldsRule = defineRule({
  ids: [],
  needs: () => [],
  check: checkMisspeltFields,
});
