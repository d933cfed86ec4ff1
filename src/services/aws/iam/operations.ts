import { groupBy } from "../../../core/collections.ts";
import { type Entry, isObjectEntry, isOpen, objectKey, type Scope, type Slot } from "../../../core/entry.ts";
import type { Kind } from "../../../core/kind.ts";
import type { Lifecycle } from "../../../core/resource.ts";
import { literalParts, mayEqual } from "../../../core/symbol.ts";
import { lastPart } from "../../../core/text.ts";
import { documentSize } from "../../../policy/validate.ts";
import {
  ADD_AND_REMOVE,
  AWS_ACCOUNT,
  type DeclaredName,
  declaredName,
  holderName,
  type NameLookup,
  NO_LOOKUPS,
  type PendingWrites,
  type ServiceOperations,
} from "../../operations.ts";
import { generatedId } from "../resource-policy/statements.ts";
import { iamModel } from "./semantics.ts";

const NO_ATTACHMENT_ROOM = "The quota of attached policies leaves no room for the new one until then.";
const NO_INLINE_ROOM = "The size limit of inline policies leaves no room for the rest until then.";
const ONE_ROLE = "An instance profile holds only one role at a time.";

/** Terraform ends a generated name with a timestamp of 18 digits and a counter of 8 hex digits. */
const GENERATED_SUFFIX = /^\d{18}[0-9a-f]{8}$/;
const NAMED_KINDS: readonly Kind[] = ["role", "user", "group", "policy", "inline-policy", "instance-profile"];

/** How Terraform, controllers, CloudFormation, the CDK, Pulumi, Ansible, the SDKs and the CLI write IAM. */
const PATTERNS = [
  /(?<!arn:)\baws(cc)?[-_./:]iam(?![a-z]|[-_]authenticator)|AWS::(IAM|Serverless)::/i,
  /\b(iam|identity)\.(aws|services)\.(?!amazon)|\biam\.(New|Cfn)?(Role|User|Group|(Managed)?Policy)/,
  /(attach|put)[-_]?(role|user|group)[-_]?(policy|permissions)|add[-_]?user[-_]?to[-_]?group/i,
  /iam[ .]create[-_]?(role|user|group|policy|open)|\biam_(role|user|group|managed_policy|policy):\s*$/im,
  /(add|remove)[-_]?role[-_]?(to|from)[-_]?instance|iam[ .]create[-_]?instance[-_]?profile/i,
  /Policy_?Attachment|managed_?polic|policy_?arn|iamRoleStatements/i,
];

export const iamOperations: ServiceOperations = {
  order: {
    forcedFirst: (writes) => [
      ...overAttachmentQuota(writes).map((slot) => ({ slot, reason: NO_ATTACHMENT_ROOM })),
      ...overInlineSize(writes).map((slot) => ({ slot, reason: NO_INLINE_ROOM })),
      ...replacedProfileRoles(writes).map((slot) => ({ slot, reason: ONE_ROLE })),
    ],
    attachedDocuments: (entry) =>
      entry.kind === "attachment" ? iamModel.requires(entry).filter(({ kind }) => kind === "policy") : [],
    // A policy may still be the boundary of a role that is deleted with it.
    isDeletedLast: ({ kind }) => kind === "policy",
    isCloudOwned: ({ on }) => on.startsWith("aws-policy/"),
  },
  target: AWS_ACCOUNT,
  lookups: {
    ...NO_LOOKUPS,
    generatedName: (entry) => (entry.kind === "access-key" ? generatedId : generatedName)(entry),
  },
  vocabulary: {
    patterns: PATTERNS,
    namesOf,
    spelledNames,
    isUnmistakable: ({ kind, item: [arn = ""] }, words) =>
      kind === "attachment" && (arn.includes(":iam::aws:") || words.has("policy") || words.has("policies")),
  },
  verbs: ({ kind }) => (kind === "attachment" ? ["attach", "detach"] : ADD_AND_REMOVE),
  isIgnored: ({ kind, item: [key = ""] }, lifecycle) => kind === "tag" && isIgnoredTag(key, lifecycle),
};

/** Nobody declares a quota, and AWS makes up the name of a service's own role. */
function spelledNames({ kind, on, item }: Omit<Scope, "place">): string[] | undefined {
  if (kind === "quota") return [];
  if (kind === "boundary" && on === undefined) return ["permissions_boundary"];
  const isSpelled = on === undefined ? kind === "attachment" || kind === "membership" : NAMED_OBJECT.test(on);
  const names = [on ?? [], item.slice(0, 1)].flat().map(lastPart);
  return isSpelled && names.length > 0 ? names : undefined;
}

const NAMED_OBJECT = /^(role|user|group|policy|aws-policy|instance-profile)\/(?!AWSServiceRole)/i;

function byHolder(kind: Kind, entries: readonly Entry[]) {
  return groupBy(
    entries.filter((entry) => entry.kind === kind),
    objectKey,
  );
}

function replacedProfileRoles({ puts, removals }: PendingWrites): Slot[] {
  const profileOf = ({ kind, place, item }: Entry) => kind === "instance-profile" && `${place} ${item}`.toLowerCase();
  const filled = new Set(puts.map(profileOf).filter(Boolean));
  return removals.filter((entry) => filled.has(profileOf(entry)));
}

/** As many of a holder's detachments as its new attachments need to stay within the quota. */
function overAttachmentQuota({ puts, removals, before, limitFor }: PendingWrites): Slot[] {
  const leaving = byHolder("attachment", removals);
  return [...byHolder("attachment", puts)].flatMap(([holder, arriving]) => {
    const [{ place, on }] = arriving;
    const held = before.within({ kind: "attachment", place, on, item: [] }).length;
    const excess = held + arriving.length - limitFor(arriving[0]);
    return (leaving.get(holder) ?? []).slice(0, Math.max(excess, 0));
  });
}

/** Where a holder's inline policies would pass their total size: its removals, and the edits that shrink a policy. */
function overInlineSize({ puts, removals, before, limitFor }: PendingWrites): Slot[] {
  const size = (entry: Entry | undefined) => (entry ? documentSize(entry.value) : 0);
  const growth = (entry: Entry) => size(entry) - size(before.get(entry));
  const leaving = byHolder("inline-policy", removals);
  return [...byHolder("inline-policy", puts)].flatMap(([holder, arriving]) => {
    const [{ place, on }] = arriving;
    const held = before.within({ kind: "inline-policy", place, on, item: [] });
    const peak = [...held.map(size), ...arriving.map((entry) => Math.max(growth(entry), 0))].reduce((a, b) => a + b);
    if (peak <= limitFor(arriving[0])) return [];
    return [...(leaving.get(holder) ?? []), ...arriving.filter((entry) => growth(entry) < 0)];
  });
}

/** A name with a `name_prefix` is known when exactly one live name has that prefix and a generated suffix. */
function generatedName({ kind, place, on, item: [itemName = ""] }: Entry): NameLookup | undefined {
  const isItem = kind === "inline-policy" || kind === "instance-profile";
  const scope = isItem ? { kind, place, on, item: [] } : { kind, place, item: [] };
  if (!NAMED_KINDS.includes(kind) || isOpen(scope)) return undefined;
  const name = isItem ? itemName : on;
  const resolve = (live: readonly Entry[]) => {
    const [prefix = ""] = literalParts(name);
    const suffixes = live
      .map((entry) => entry.item[0] ?? entry.on)
      .filter((liveName) => liveName.startsWith(prefix))
      .map((liveName) => liveName.slice(prefix.length))
      .filter((suffix) => GENERATED_SUFFIX.test(suffix));
    return suffixes.length === 1 ? suffixes[0] : undefined;
  };
  return { name, scope, resolve };
}

const ITEM_KEYS: Partial<Record<Kind, RegExp>> = {
  attachment: /polic(y|ies)(arns?)?$|^arns?$/,
  membership: /^user(name)?s?$/,
};

function namesOf(slot: Slot): DeclaredName[] {
  const [item] = slot.item;
  if (item === undefined || isObjectEntry(slot)) return [holderName(slot)];
  return [holderName(slot), declaredName(item, ITEM_KEYS[slot.kind] ?? /^(policy)?name$|^clientid/)];
}

/** A tag that AWS keeps for itself, or that `ignore_tags` or `ignore_changes` leaves to others. */
function isIgnoredTag(key: string, { ignoredTags = [], ignores }: Lifecycle): boolean {
  const paths = [`tags.${key}`, `tags_all.${key}`, "tags_all"];
  return (
    key.startsWith("aws:") ||
    ignoredTags.some((ignored) => mayEqual(ignored, key)) ||
    paths.some((path) => ignores?.fields.includes(path))
  );
}
