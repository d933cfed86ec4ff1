import { uniqueBy } from "../../core/collections.ts";
import { type Declared, declared } from "../../core/declared.ts";
import { type Entry, keyOf, type Scope, type Slot, splitObject } from "../../core/entry.ts";
import type { Kind } from "../../core/kind.ts";
import type { Rule, RuleContext, RuleResult, Violation } from "../../core/rule.ts";
import type { State } from "../../core/state.ts";
import { capitalise } from "../../core/text.ts";
import { documentSize } from "../../policy/form.ts";
import { objectSlot } from "../../services/aws/iam/model.ts";
import { describe } from "../../services/entries.ts";
import { bindingParts } from "../../services/google/model.ts";
import { LEGACY_ROLES } from "../../services/google/storage/acl.ts";
import { documentName } from "../../services/naming.ts";

interface Limit {
  readonly kind: Kind;
  /** The type of object that it holds for, if not all. */
  readonly of?: string;
  readonly unit: string;
  readonly highest: number;
  /** What an account starts with, where it can be raised. */
  readonly initial?: number;
  /** Its key in the account summary. */
  readonly quota?: string;
  readonly measure?: (entries: readonly Entry[]) => number;
  /** By default the entries of the kind on one object are measured together. */
  readonly per?: "user";
}

const size = (entries: readonly Entry[]) => entries.reduce((sum, { value }) => sum + documentSize(value), 0);
const aclEntries = (entries: readonly Entry[]) =>
  entries.filter((entry) => Object.values(LEGACY_ROLES).includes(bindingParts(entry).role)).length;

const POLICIES = "managed policies";
const CHARACTERS = "characters";
const INLINE = "characters of inline policies";

const LIMITS: readonly Limit[] = [
  { kind: "attachment", of: "role", unit: POLICIES, initial: 20, highest: 25, quota: "AttachedPoliciesPerRoleQuota" },
  { kind: "attachment", of: "user", unit: POLICIES, initial: 10, highest: 20, quota: "AttachedPoliciesPerUserQuota" },
  { kind: "attachment", of: "group", unit: POLICIES, highest: 10, quota: "AttachedPoliciesPerGroupQuota" },
  { kind: "membership", per: "user", unit: "groups", highest: 10 },
  { kind: "tag", unit: "tags", highest: 50 },
  { kind: "audience", unit: "audiences", highest: 100 },
  { kind: "thumbprint", unit: "thumbprints", highest: 5 },
  { kind: "lake-admin", unit: "administrators", highest: 30 },
  { kind: "bucket-binding", unit: "members in its bindings", highest: 1500 },
  { kind: "bucket-binding", unit: "ACL entries", highest: 100, measure: aclEntries },
  { kind: "default-object-acl", unit: "default object ACL entries", highest: 100 },
  { kind: "trust", unit: CHARACTERS, initial: 2048, highest: 8192, quota: "AssumeRolePolicySizeQuota", measure: size },
  { kind: "policy-document", unit: CHARACTERS, highest: 6144, measure: size },
  { kind: "inline-policy", of: "role", unit: INLINE, highest: 10_240, measure: size },
  { kind: "inline-policy", of: "user", unit: INLINE, highest: 2048, measure: size },
  { kind: "inline-policy", of: "group", unit: INLINE, highest: 5120, measure: size },
  { kind: "s3-policy", unit: CHARACTERS, highest: 20_480, measure: size },
  { kind: "log-policy", unit: CHARACTERS, highest: 5120, measure: size },
  { kind: "key-policy", unit: CHARACTERS, highest: 32_768, measure: size },
];

/** The lowest that a quota was on any account. Under it the account's own need not be read. */
const LOWEST_COUNT = 10;

/** The keys of the account summary that hold how many objects of a kind there are, and may be. */
const ACCOUNT_TOTALS: readonly (readonly [Kind, total: string])[] = [
  ["role", "Roles"],
  ["policy", "Policies"],
  ["user", "Users"],
  ["group", "Groups"],
];

function quotaSlot(place: string, key: string): Slot {
  return { kind: "quota", place, on: "account", item: [key] };
}

function liveQuota(before: State, place: string, key: string | undefined): number | undefined {
  const value = key && before.get(quotaSlot(place, key))?.value;
  return typeof value === "number" ? value : undefined;
}

function scopeOf({ per }: Limit, { kind, place, on, item }: Slot): Scope {
  return per === "user" ? { kind, place, item } : { kind, place, on, item: [] };
}

function holdsFor({ kind, of }: Limit, slot: Slot): boolean {
  return slot.kind === kind && (of === undefined || splitObject(slot.on)[0] === of);
}

function amountIn(state: State, limit: Limit, slot: Slot): number {
  const entries = state.within(scopeOf(limit, slot));
  return limit.measure?.(entries) ?? entries.length;
}

/** One declared entry for each scope that the limit holds for: a new one if there is any. */
function measured(context: RuleContext, limit: Limit): Declared[] {
  const all = declared(context, (entry) => holdsFor(limit, entry));
  const fresh = all.filter(({ entry }) => !context.before.get(entry));
  return uniqueBy([...fresh.toReversed(), ...all], ({ entry }) => keyOf(scopeOf(limit, entry)));
}

export function checkLimits(context: RuleContext): RuleResult {
  const perObject = LIMITS.flatMap((limit) => measured(context, limit).flatMap((item) => judge(context, limit, item)));
  return { violations: [...perObject, ...fullAccounts(context)] };
}

function judge(context: RuleContext, limit: Limit, { entry, cause }: Declared): Violation[] {
  const amount = amountIn(context.after, limit, entry);
  const live = liveQuota(context.before, entry.place, limit.quota);
  const most = live ?? limit.highest;
  const certain = amount > most;
  if (!certain && (live !== undefined || amount <= (limit.initial ?? most))) return [];

  const isSize = limit.measure === size;
  const owner = limit.per ? objectSlot(entry.place, `user/${entry.item[0]}`) : entry;
  const holder = limit.unit === CHARACTERS ? documentName(entry) : describe(owner).object;
  // Growing past a firm limit is a new problem each time, and shrinking towards it is not.
  const level = certain ? Math.max(amount, amountIn(context.before, limit, entry)) : "default";
  const cure = isSize ? "Shorten it, or move statements to another policy." : "Merge or remove some.";
  return [
    {
      rule: isSize ? "document-size" : "quota",
      subject: `${keyOf(scopeOf(limit, entry))} ${limit.unit} ${level}`,
      cause,
      refused: [scopeOf(limit, entry)],
      severity: certain ? "error" : "warning",
      title: `${capitalise(holder)} would have ${amount} ${limit.unit}, and ${certain ? `the limit is ${most}` : `the default quota is ${limit.initial}`}`,
      detail: certain
        ? `The cloud refuses the write that goes past the limit. ${cure}${most < limit.highest ? ` The quota can be raised to ${limit.highest}.` : ""}`
        : `The apply fails unless the account's quota was raised, which it can be to ${most}. ${cure} A plan with credentials reads the real quota.`,
    },
  ];
}

function fullAccounts(context: RuleContext): Violation[] {
  return ACCOUNT_TOTALS.flatMap(([kind, key]) => {
    const writes = context.writes.filter(({ slot }) => slot.kind === kind);
    return uniqueBy(writes.filter(isCreation), ({ slot }) => slot.place).flatMap(({ slot, cause }): Violation[] => {
      const [total, most] = [
        liveQuota(context.before, slot.place, key),
        liveQuota(context.before, slot.place, `${key}Quota`),
      ];
      if (total === undefined || most === undefined) return [];
      const own = writes.filter((write) => write.slot.place === slot.place);
      const amount = total + own.filter(isCreation).length - own.filter(({ after }) => !after).length;
      if (amount <= most) return [];
      const title = `${capitalise(describe(slot).object)} cannot be created: the account's quota of ${most} ${key.toLowerCase()} is used up`;
      const detail = "IAM refuses to create more. Delete some that are unused, or ask AWS to raise the quota.";
      return [{ rule: "quota", subject: keyOf(quotaSlot(slot.place, key)), cause, refused: [slot], title, detail }];
    });
  });
}

function isCreation({ before }: { before?: Entry }): boolean {
  return before === undefined;
}

/** What shares a limit with a new entry, and the account's quotas where one of them could be reached. */
export function limitNeeds(context: RuleContext): Scope[] {
  const puts = context.writes.filter(({ after }) => after);
  return uniqueBy(puts, ({ slot }) => keyOf(slot.kind === "membership" ? slot : { ...slot, item: [] })).flatMap(
    ({ slot, before }) => {
      const limits = LIMITS.filter((limit) => holdsFor(limit, slot));
      const isNear = (limit: Limit) =>
        amountIn(context.after, limit, slot) > (limit.measure ? (limit.initial ?? limit.highest) : LOWEST_COUNT);
      const needsQuotas =
        limits.some((limit) => limit.quota && isNear(limit)) ||
        (!before && ACCOUNT_TOTALS.some(([kind]) => kind === slot.kind));
      const quotas = needsQuotas ? [{ ...quotaSlot(slot.place, ""), item: [] }] : [];
      return [...limits.map((limit) => scopeOf(limit, slot)), ...quotas];
    },
  );
}

/** The most that the object of this slot may hold of its kind: policies attached, or characters of inline ones. */
export function limitFor(before: State, slot: Slot): number {
  const limit = LIMITS.find((candidate) => holdsFor(candidate, slot));
  return liveQuota(before, slot.place, limit?.quota) ?? limit?.initial ?? limit?.highest ?? Number.POSITIVE_INFINITY;
}

export const limitsRule: Rule = {
  ids: ["quota", "document-size"],
  needs: limitNeeds,
  check: checkLimits,
};
