import { type Entry, type Slot, splitObject } from "../core/entry.ts";
import { entryKind, type Kind } from "../core/kind.ts";
import type { RuleContext, Write } from "../core/rule.ts";
import type { State } from "../core/state.ts";
import { symbol } from "../core/symbol.ts";
import { code } from "../core/text.ts";
import { parseArn } from "../policy/arn.ts";
import { type Policy, parsePolicy } from "../policy/document.ts";
import { formFaults, type Usage } from "../policy/form.ts";
import { permitCount } from "../policy/permit.ts";
import { mayOverlap } from "../policy/wildcard.ts";

const USAGES: Partial<Record<Kind, Usage>> = {
  trust: "trust",
  "s3-policy": "bucket",
  "key-policy": "key",
  "log-policy": "log",
};

/** Principals, actions and resources multiply. A document past this is treated as unknown, and so as unchecked. */
const MOST_PERMITS = 50_000;

const policies = new WeakMap<Entry, Policy>();
const faults = new WeakMap<Entry, string[]>();

export function isDocument({ kind }: Pick<Entry, "kind">): boolean {
  return entryKind(kind).document === true;
}

export function usageOf({ kind }: Entry): Usage {
  return USAGES[kind] ?? "identity";
}

function bounded({ value }: Entry): Policy {
  const policy = parsePolicy(value);
  const permits = policy.statements.reduce((sum, statement) => sum + permitCount(statement), 0);
  return permits > MOST_PERMITS
    ? { ...policy, statements: [], opaque: [symbol("a policy too large to analyse", value)] }
    : policy;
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
  const found = faults.get(entry) ?? [...formFaults(entry.value, usageOf(entry)), ...foreignResources(entry)];
  faults.set(entry, found);
  return found;
}

/** A bucket's policy has no say over anything else. */
export function isForeign({ kind, on }: Slot, resource: string): boolean {
  const arn = kind === "s3-policy" ? parseArn(resource) : undefined;
  return arn !== undefined && !mayOverlap(splitObject(arn.resource)[0], splitObject(on)[1]);
}

function foreignResources(entry: Entry): string[] {
  return policyOf(entry)
    .statements.flatMap(({ resources = [] }) => resources.filter((resource) => isForeign(entry, resource)))
    .map((resource) => `has the resource ${code(resource)}, which is outside the bucket`);
}

/** A document that the cloud refuses changes nobody's access. */
export function isRefused(entry: Entry | undefined): boolean {
  return entry !== undefined && isDocument(entry) && faultsOf(entry).length > 0;
}

export function acceptedWrites(context: RuleContext): Write[] {
  return context.writes.filter(({ slot }) => !isRefused(context.after.get(slot)));
}
