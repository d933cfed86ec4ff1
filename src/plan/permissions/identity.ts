/** What roles, users and groups gain and lose through the policies that they hold. */

import { unique } from "../../core/collections.ts";
import { lastWrites } from "../../core/declared.ts";
import { canonicalValue, type Slot } from "../../core/entry.ts";
import type { RuleContext } from "../../core/rule.ts";
import { lowerCase } from "../../core/symbol.ts";
import { code, count } from "../../core/text.ts";
import { shortName } from "../../policy/arn.ts";
import type { Shift } from "../../policy/difference.ts";
import { isAwsManaged } from "../../policy/managed.ts";
import {
  type AttachedPolicy,
  principalsOf,
  type Reached,
  type Rights,
  reachedPrincipals,
  rightsOf,
} from "../../services/aws/iam/rights.ts";
import { acceptedWrites, isDocument } from "../../services/documents.ts";
import { named, objectName } from "../../services/naming.ts";
import {
  type Comparison,
  compare,
  documentIn,
  doubtsOf,
  droppedPhrases,
  type Part,
  type PartlyKnown,
} from "./comparison.ts";
import { summarise } from "./phrases.ts";
import { describeOpenShifts, redactedEffect } from "./redaction.ts";

/** AWS's own policies are better known by their names than by their thousands of actions. */
function isByName({ arn, document }: AttachedPolicy): boolean {
  return arn !== undefined && (!document || isAwsManaged(arn));
}

function namesOnlyIn(side: readonly AttachedPolicy[], other: readonly AttachedPolicy[]): string[] {
  const known = new Set(other.map(({ arn = "" }) => lowerCase(arn)));
  return unique(side.filter(isByName).map(({ arn = "" }) => arn)).filter((arn) => !known.has(lowerCase(arn)));
}

/** A policy that is shown by name counts only while both sides hold it, where it can make a grant redundant. */
function accessOf({ grants, boundaries }: Rights, other: Rights): PartlyKnown {
  const changed = new Set(namesOnlyIn(grants, other.grants));
  const policies = grants.flatMap(({ arn = "", policy }) => (policy && !changed.has(arn) ? [policy] : []));
  const [boundary] = boundaries;
  return {
    statements: policies.flatMap(({ statements }) => statements),
    opaque: policies.flatMap(({ opaque }) => opaque),
    boundary:
      boundary && !isByName(boundary) && boundary.policy?.opaque.length === 0 ? boundary.policy.statements : undefined,
  };
}

function fingerprint({ grants, boundaries }: Rights): string {
  return JSON.stringify(
    [grants, boundaries].map((list) => list.map(({ arn, document }) => [arn, document && canonicalValue(document)])),
  );
}

export async function identityEffects(context: RuleContext): Promise<Part[]> {
  const comparisons = new Map<string, Comparison>();
  const parts: Part[] = [];
  for (const reached of reachedPrincipals(context)) {
    const [before, after] = [rightsOf(context.before, reached.principal), rightsOf(context.after, reached.principal)];
    const key = fingerprint(before) + fingerprint(after);
    const comparison = comparisons.get(key) ?? (await compare(accessOf(before, after), accessOf(after, before)));
    comparisons.set(key, comparison);
    parts.push(principalPart(context, reached, before, after, comparison));
  }
  return [...parts, ...(await unheldPolicies(context))];
}

function principalPart(
  context: RuleContext,
  reached: Reached,
  before: Rights,
  after: Rights,
  comparison: Comparison,
): Part {
  const [come, gone] = [namesOnlyIn(after.grants, before.grants), namesOnlyIn(before.grants, after.grants)];
  const outside = (side: Rights, other: Rights) =>
    side.grants.length === 0 || other.grants.length === 0
      ? []
      : namesOnlyIn(side.boundaries, other.boundaries).map(
          (arn) => `what the boundary ${named(context, shortName(arn), "policy")} does not allow`,
        );
  const write = reached.writes.findLast(({ slot }) => isDocument(slot)) ?? reached.writes[0];
  const slots = [before, after]
    .flatMap(({ grants, boundaries }) => [...grants, ...boundaries])
    .map(({ entry, document }) => document ?? entry);
  const effect = {
    principal: objectName(context, reached.principal),
    gains: [...policyPhrases(context, come), ...phrases(context, slots, comparison.gains), ...outside(before, after)],
    losses: [
      ...policyPhrases(context, gone),
      ...phrases(context, slots, comparison.losses),
      ...droppedPhrases(comparison),
      ...outside(after, before),
    ],
  };
  return {
    effects: [redactedEffect(context, slots, effect)],
    undecided: doubtsOf(context, write, comparison.unknowns),
  };
}

function phrases(context: RuleContext, documents: readonly Slot[], shifts: readonly Shift[]): string[] {
  return describeOpenShifts(context, documents, shifts, (open) => summarise(context, open));
}

function policyPhrases(context: RuleContext, arns: readonly string[]): string[] {
  const names = arns.map(shortName);
  const hidden = names.filter((name) => !context.mayName(name)).length;
  return [
    ...names.filter((name) => context.mayName(name)).map((name) => `policy ${code(name)}`),
    ...(hidden > 0 ? [`${count(hidden, "policy", "policies")} that the manifests do not name`] : []),
  ];
}

async function unheldPolicies(context: RuleContext): Promise<Part[]> {
  const parts: Part[] = [];
  for (const write of lastWrites(acceptedWrites(context))) {
    if (write.slot.kind !== "policy-document" || principalsOf(context, write).length > 0) continue;
    const comparison = await compare(documentIn(context.before, write.slot), documentIn(context.after, write.slot));
    const effect = {
      principal: objectName(context, write.slot),
      gains: phrases(context, [write.slot], comparison.gains),
      losses: [...phrases(context, [write.slot], comparison.losses), ...droppedPhrases(comparison)],
    };
    parts.push({
      effects: [redactedEffect(context, [write.slot], effect)],
      undecided: doubtsOf(context, write, comparison.unknowns),
    });
  }
  return parts;
}
