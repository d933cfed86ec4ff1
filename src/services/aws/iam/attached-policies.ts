/** The policies that apply to each role, user and group in a state, and the principals that a change's writes affect. */
import { groupBy, uniqueBy } from "../../../core/collections.ts";
import { type Entry, keyOf, objectKey, type Scope, type Slot, splitObject } from "../../../core/entry.ts";
import type { Kind } from "../../../core/kind.ts";
import type { RuleContext, Write } from "../../../core/rule.ts";
import type { State } from "../../../core/state.ts";
import type { Policy } from "../../../policy/document.ts";
import type { Identity } from "../../../policy/evaluate.ts";
import { presumedPolicy } from "../../../policy/managed.ts";
import { acceptedWrites, policyOf } from "../../documents.ts";
import { arnOfObject, documentSlot, objectSlot } from "./model.ts";

/** One policy that applies to a principal. */
export interface AttachedPolicy {
  /** The inline policy, attachment or boundary. */
  readonly entry: Entry;
  /** Absent for an inline policy. */
  readonly arn?: string;
  /** Absent where it was neither declared nor read. */
  readonly document?: Entry;
  /** The document, else what is presumed of one of AWS's own policies. */
  readonly policy?: Policy;
  /** Every slot whose change would alter it: its document, its attachment, and the membership that it comes through. */
  readonly slots: readonly Slot[];
}

export interface PrincipalPolicies {
  readonly grants: readonly AttachedPolicy[];
  readonly boundaries: readonly AttachedPolicy[];
}

/** A role, user or group, with the writes that change its policies. */
export interface AffectedPrincipal {
  readonly principal: Slot;
  readonly writes: readonly [Write, ...Write[]];
}

const POLICY_KINDS: readonly Kind[] = ["inline-policy", "attachment", "boundary"];

function attachedPolicy(state: State, entry: Entry, through: readonly Slot[]): AttachedPolicy {
  const slots = [entry, ...through];
  if (entry.kind === "inline-policy") return { entry, document: entry, policy: policyOf(entry), slots };
  const arn = entry.kind === "boundary" ? String(entry.value) : (entry.item[0] ?? "");
  const slot = documentSlot(entry.place, arn);
  const document = slot && state.get(slot);
  const policy = document ? policyOf(document) : presumedPolicy(arn);
  return { entry, arn, document, policy, slots: slot ? [slot, ...slots] : slots };
}

export function membershipScopes({ place, on }: Slot): Scope[] {
  const [type, name] = splitObject(on);
  return type === "user" ? [{ kind: "membership", place, item: [name] }] : [];
}

export function policiesOf(state: State, principal: Slot): PrincipalPolicies {
  const policiesOn = (object: Slot, through: readonly Slot[]) =>
    state
      .beside(object)
      .filter(({ kind }) => POLICY_KINDS.includes(kind))
      .map((entry) => attachedPolicy(state, entry, through));
  const memberships = membershipScopes(principal).flatMap((scope) => state.within(scope));
  const all = [
    ...policiesOn(principal, []),
    ...memberships.flatMap((membership) => policiesOn(membership, [membership])),
  ];
  const isBoundary = ({ entry }: AttachedPolicy) => entry.kind === "boundary";
  return { grants: all.filter((item) => !isBoundary(item)), boundaries: all.filter(isBoundary) };
}

export function identityOf({ grants, boundaries }: PrincipalPolicies): Identity {
  return { policies: grants.map(({ policy }) => policy), boundaries: boundaries.map(({ policy }) => policy) };
}

/** What must be read to list a principal's policies, as far as the state tells. */
export function policyScopes(state: State, principal: Slot): Scope[] {
  const memberships = membershipScopes(principal);
  const groups = memberships.flatMap((scope) => state.within(scope));
  const scopes = ({ place, on }: Slot, kinds: readonly Kind[]) => kinds.map((kind) => ({ kind, place, on, item: [] }));
  return [
    ...scopes(principal, POLICY_KINDS),
    ...memberships,
    ...groups.flatMap((group) => scopes(group, ["inline-policy", "attachment"])),
  ];
}

/** The attachments of the policy whose document is written. */
export function attachmentScope({ slot: { place, on }, cause }: Write): Scope {
  return { kind: "attachment", place, item: [arnOfObject(cause.resource.destination.partition, place, on)] };
}

const boundedByState = new WeakMap<State, Map<string, ReadonlyMap<string, Entry[]>>>();

/** Boundaries are not indexed by policy, so each account's are sorted once. */
export function boundedBy(state: State, document: Slot): Entry[] {
  const { place } = document;
  const byPlace = boundedByState.get(state) ?? new Map<string, ReadonlyMap<string, Entry[]>>();
  const byPolicy =
    byPlace.get(place) ??
    groupBy(state.within({ kind: "boundary", place, item: [] }), ({ value }) =>
      keyOf(documentSlot(place, String(value)) ?? objectSlot(place, "")),
    );
  boundedByState.set(state, byPlace.set(place, byPolicy));
  return byPolicy.get(keyOf(document)) ?? [];
}

/** The principals whose own policies the write changes: a group, and not its members. */
export function principalsOf(context: Pick<RuleContext, "before" | "after">, write: Write): Slot[] {
  const { slot } = write;
  if (slot.kind === "membership") return [objectSlot(slot.place, `user/${slot.item[0]}`)];
  if ([...POLICY_KINDS, "role", "user"].includes(slot.kind)) return [objectSlot(slot.place, slot.on)];
  if (slot.kind !== "policy-document") return [];
  const holders = [context.before, context.after].flatMap((state) => [
    ...state.within(attachmentScope(write)),
    ...boundedBy(state, slot),
  ]);
  return uniqueBy(holders, objectKey).map(({ place, on }) => objectSlot(place, on));
}

export function affectedPrincipals(context: Pick<RuleContext, "before" | "after" | "writes">): AffectedPrincipal[] {
  const pairs = acceptedWrites(context).flatMap((write) =>
    principalsOf(context, write).map((principal) => ({ principal, write })),
  );
  return [...groupBy(pairs, ({ principal }) => objectKey(principal)).values()].map(([first, ...rest]) => ({
    principal: first.principal,
    writes: [first.write, ...rest.map(({ write }) => write)],
  }));
}

/** The first of the writes that changes one of the policies. */
export function writeTo(writes: readonly Write[], policies: readonly AttachedPolicy[]): Write | undefined {
  const keys = new Set(policies.flatMap(({ slots }) => slots.map(keyOf)));
  return writes.find(({ slot }) => keys.has(keyOf(slot)));
}
