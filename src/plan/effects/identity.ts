/** What roles, users and groups gain and lose through the policies that they hold. */

import { unique } from "../../access/collections.ts";
import { canonicalValue, type Slot } from "../../access/entry.ts";
import { lowerCase } from "../../access/symbol.ts";
import { code, count } from "../../access/text.ts";
import { shortName } from "../../clouds/arn.ts";
import { isAwsManaged } from "../../clouds/iam/policy/managed.ts";
import { lastWrites } from "../questions/declared.ts";
import { acceptedWrites, isDocument } from "../questions/documents.ts";
import { named, objectName } from "../questions/naming.ts";
import {
  type Holding,
  principalsOf,
  type Reached,
  type Rights,
  reachedPrincipals,
  rightsOf,
} from "../questions/rights.ts";
import type { Scene } from "../scene.ts";
import {
  type Comparison,
  compare,
  documentIn,
  doubtsOf,
  droppedPhrases,
  type Part,
  type PartlyKnown,
} from "./comparison.ts";
import type { Shift } from "./difference.ts";
import { summarise } from "./phrases.ts";
import { describeOpenShifts, redactedEffect } from "./redaction.ts";

/** AWS's own policies are better known by their names than by their thousands of actions. */
function isByName({ arn, document }: Holding): boolean {
  return arn !== undefined && (!document || isAwsManaged(arn));
}

function namesOnlyIn(side: readonly Holding[], other: readonly Holding[]): string[] {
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

export async function identityEffects(scene: Scene): Promise<Part[]> {
  const comparisons = new Map<string, Comparison>();
  const parts: Part[] = [];
  for (const reached of reachedPrincipals(scene)) {
    const [before, after] = [rightsOf(scene.before, reached.principal), rightsOf(scene.after, reached.principal)];
    const key = fingerprint(before) + fingerprint(after);
    const comparison = comparisons.get(key) ?? (await compare(accessOf(before, after), accessOf(after, before)));
    comparisons.set(key, comparison);
    parts.push(principalPart(scene, reached, before, after, comparison));
  }
  return [...parts, ...(await unheldPolicies(scene))];
}

function principalPart(scene: Scene, reached: Reached, before: Rights, after: Rights, comparison: Comparison): Part {
  const [come, gone] = [namesOnlyIn(after.grants, before.grants), namesOnlyIn(before.grants, after.grants)];
  const outside = (side: Rights, other: Rights) =>
    side.grants.length === 0 || other.grants.length === 0
      ? []
      : namesOnlyIn(side.boundaries, other.boundaries).map(
          (arn) => `what the boundary ${named(scene, shortName(arn), "policy")} does not allow`,
        );
  const write = reached.writes.findLast(({ slot }) => isDocument(slot)) ?? reached.writes[0];
  const slots = [before, after]
    .flatMap(({ grants, boundaries }) => [...grants, ...boundaries])
    .map(({ entry, document }) => document ?? entry);
  const effect = {
    principal: objectName(scene, reached.principal),
    gains: [...policyPhrases(scene, come), ...phrases(scene, slots, comparison.gains), ...outside(before, after)],
    losses: [
      ...policyPhrases(scene, gone),
      ...phrases(scene, slots, comparison.losses),
      ...droppedPhrases(comparison),
      ...outside(after, before),
    ],
  };
  return { effects: [redactedEffect(scene, slots, effect)], doubts: doubtsOf(scene, write, comparison.unknowns) };
}

function phrases(scene: Scene, documents: readonly Slot[], shifts: readonly Shift[]): string[] {
  return describeOpenShifts(scene, documents, shifts, (open) => summarise(scene, open));
}

function policyPhrases(scene: Scene, arns: readonly string[]): string[] {
  const names = arns.map(shortName);
  const hidden = names.filter((name) => !scene.mayName(name)).length;
  return [
    ...names.filter((name) => scene.mayName(name)).map((name) => `policy ${code(name)}`),
    ...(hidden > 0 ? [`${count(hidden, "policy", "policies")} that the manifests do not name`] : []),
  ];
}

async function unheldPolicies(scene: Scene): Promise<Part[]> {
  const parts: Part[] = [];
  for (const write of lastWrites(acceptedWrites(scene))) {
    if (write.slot.kind !== "policy-document" || principalsOf(scene, write).length > 0) continue;
    const comparison = await compare(documentIn(scene.before, write.slot), documentIn(scene.after, write.slot));
    const effect = {
      principal: objectName(scene, write.slot),
      gains: phrases(scene, [write.slot], comparison.gains),
      losses: [...phrases(scene, [write.slot], comparison.losses), ...droppedPhrases(comparison)],
    };
    parts.push({
      effects: [redactedEffect(scene, [write.slot], effect)],
      doubts: doubtsOf(scene, write, comparison.unknowns),
    });
  }
  return parts;
}
