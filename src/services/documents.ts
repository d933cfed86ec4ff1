import type { Entry, Slot } from "../core/entry.ts";
import { type DocumentForm, entryKind, type ResourcePolicyForm } from "../core/kind.ts";
import type { RuleContext, Write } from "../core/rule.ts";
import type { State } from "../core/state.ts";

import { code } from "../core/text.ts";
import { type Policy, parsePolicy, tooLargePolicy } from "../policy/document.ts";
import { countPermissions } from "../policy/permission.ts";
import { validatePolicy } from "../policy/validate.ts";

/** Principals, actions and resources multiply. A document past this is treated as unknown, and so as unchecked. */
const MOST_PERMITS = 50_000;

const policies = new WeakMap<Entry, Policy>();
const faults = new WeakMap<Entry, string[]>();

export function isDocument({ kind }: Pick<Entry, "kind">): boolean {
  return entryKind(kind).document !== false;
}

/** What sort of policy the entry holds, if it holds one. */
export function usageOf({ kind }: Pick<Entry, "kind">): DocumentForm["type"] | undefined {
  const { document } = entryKind(kind);
  return document ? document.type : undefined;
}

function bounded({ value }: Entry): Policy {
  const policy = parsePolicy(value);
  const permits = policy.statements.reduce((sum, statement) => sum + countPermissions(statement), 0);
  return permits > MOST_PERMITS ? { ...policy, statements: [], opaque: [tooLargePolicy(value)] } : policy;
}

export function policyOf(entry: Entry): Policy {
  const policy = policies.get(entry) ?? bounded(entry);
  policies.set(entry, policy);
  return policy;
}

/** The policy in the slot, or one with no statements where the slot is empty. */
export function policyIn(state: State, slot: Slot): Policy {
  const entry = state.get(slot);
  return entry ? policyOf(entry) : { version: "", statements: [], opaque: [] };
}

/** Why AWS would refuse the entry's document, each as a phrase that follows "it". */
export function faultsOf(entry: Entry): string[] {
  const form = entryKind(entry.kind).document;
  if (!form) return [];
  const found = faults.get(entry) ?? [...validatePolicy(entry.value, form), ...foreignResources(entry)];
  faults.set(entry, found);
  return found;
}

function confinementOf({ kind }: Slot): ResourcePolicyForm["confinedTo"] {
  const form = entryKind(kind).document;
  return form && form.type === "resource" ? form.confinedTo : undefined;
}

/** Whether the resource lies outside what the slot's policy may name, as another bucket does for a bucket policy. */
export function isForeign(slot: Slot, resource: string): boolean {
  return confinementOf(slot)?.mayInclude(slot.on, resource) === false;
}

function foreignResources(entry: Entry): string[] {
  return policyOf(entry)
    .statements.flatMap(({ resources = [] }) => resources.filter((resource) => isForeign(entry, resource)))
    .map((resource) => `has the resource ${code(resource)}, which is outside the ${confinementOf(entry)?.noun}`);
}

/** A document that the cloud refuses changes nobody's access. */
export function isRefused(entry: Entry | undefined): boolean {
  return entry !== undefined && isDocument(entry) && faultsOf(entry).length > 0;
}

export function acceptedWrites(context: Pick<RuleContext, "writes" | "after">): Write[] {
  return context.writes.filter(({ slot }) => !isRefused(context.after.get(slot)));
}
