/** An account holds only so many roles, policies, users and groups. How many it has is known only from a live read. */

import { groupBy } from "../../../../core/collections.ts";
import { keyOf, type Scope, type Slot } from "../../../../core/entry.ts";
import type { Kind } from "../../../../core/kind.ts";
import { defineRule, type RuleContext, type RuleResult, type Violation, type Write } from "../../../../core/rule.ts";
import { capitalise } from "../../../../core/text.ts";
import { describe } from "../../../entries.ts";

const IDS = ["quota"] as const;
type Id = (typeof IDS)[number];

/** The key of the account summary that counts the objects of a kind. With `Quota` added, it holds the limit. */
const TOTALS = new Map<Kind, string>([
  ["role", "Roles"],
  ["policy", "Policies"],
  ["user", "Users"],
  ["group", "Groups"],
]);

export function quotaSlot(place: string, key: string): Slot {
  return { kind: "quota", place, on: "account", item: [key] };
}

const isCreation = ({ before }: Write) => before === undefined;

function checkAccountQuotas(context: RuleContext): RuleResult<Id> {
  const violations = [...TOTALS].flatMap(([kind, key]) => {
    const writes = context.writes.filter(({ slot }) => slot.kind === kind);
    return [...groupBy(writes, ({ slot }) => slot.place).values()].flatMap((own) => checkTotal(context, key, own));
  });
  return { violations };
}

/** `writes` are those to one kind of object in one account. */
function checkTotal({ before }: RuleContext, key: string, writes: readonly Write[]): Violation<Id>[] {
  const creations = writes.filter(isCreation);
  const [first] = creations;
  if (!first) return [];
  const { slot, cause } = first;
  const [total, most] = [key, `${key}Quota`].map((name) => before.get(quotaSlot(slot.place, name))?.value);
  if (typeof total !== "number" || typeof most !== "number") return [];
  if (total + creations.length - writes.filter(({ after }) => !after).length <= most) return [];
  const title = `${capitalise(describe(slot).object)} cannot be created: the account's quota of ${most} ${key.toLowerCase()} is used up`;
  const detail = "IAM refuses to create more. Delete some that are unused, or ask AWS to raise the quota.";
  return [{ rule: "quota", subject: keyOf(quotaSlot(slot.place, key)), cause, refused: [slot], title, detail }];
}

function accountSummaryNeeds({ writes }: RuleContext): Scope[] {
  return writes
    .filter((write) => isCreation(write) && TOTALS.has(write.slot.kind))
    .map(({ slot }) => ({ ...quotaSlot(slot.place, ""), item: [] }));
}

export const accountQuotasRule = defineRule({
  ids: IDS,
  needs: accountSummaryNeeds,
  check: checkAccountQuotas,
});
