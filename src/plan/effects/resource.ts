/** Who can newly, or no longer, assume a role or use a bucket, key or log group. */

import { groupBy, unique } from "../../access/collections.ts";
import type { Slot } from "../../access/entry.ts";
import type { Statement } from "../../access/policy.ts";
import type { State } from "../../access/state.ts";
import { code } from "../../access/text.ts";
import { isOpenToAnyone } from "../../clouds/iam/policy/audience.ts";
import { granted } from "../../clouds/iam/policy/permit.ts";
import { BLOCK_NAMES, isBlocking, policySlot } from "../../clouds/s3/model.ts";
import type { Effect } from "../plan.ts";
import { lastWrites } from "../questions/declared.ts";
import { isForeign, isRefused } from "../questions/documents.ts";
import { objectName } from "../questions/naming.ts";
import { isRestricted, isTurnedAway } from "../questions/public-block.ts";
import type { Scene, Write } from "../scene.ts";
import { compare, documentIn, doubtsOf, droppedPhrases, type Part, type PartlyKnown } from "./comparison.ts";
import { type Access, type Difference, differenceOf, type Shift } from "./difference.ts";
import { describeConditions, describePrincipal, entrances } from "./entrants.ts";
import { summarise } from "./phrases.ts";
import { describeOpenShifts, redactedEffect } from "./redaction.ts";

const KINDS = ["trust", "s3-policy", "key-policy", "log-policy"];

export async function resourceEffects(scene: Scene): Promise<Part[]> {
  const parts: Part[] = [];
  for (const write of documentWrites(scene)) {
    const { slot } = write;
    const read = (state: State) => withoutTransportRules(inForce(state, slot));
    const [before, after] = [read(scene.before), read(scene.after)];
    const comparison = await compare(before, after);
    const denials = await differenceOf(denied(slot, before), denied(slot, after));
    const effects = [
      ...byPrincipal(scene, slot, comparison),
      ...byPrincipal(scene, slot, denials).map(({ principal, gains, losses }) => ({
        principal,
        gains: losses.map((text) => `no longer denied ${text}`),
        losses: gains.map((text) => `now denied ${text}`),
      })),
      { principal: objectName(scene, slot), gains: [], losses: droppedPhrases(comparison) },
    ].map((effect) => redactedEffect(scene, [slot], effect));
    parts.push({ effects, doubts: doubtsOf(scene, write, comparison.unknowns) });
  }
  return [...parts, { effects: lastWrites(scene.writes).flatMap((write) => liftedBlocks(scene, write)), doubts: [] }];
}

/** A write to a public access block counts as one to the policy, whose force it decides. */
function documentWrites(scene: Scene): Write[] {
  const writes = scene.writes.map((write) =>
    write.slot.kind === "s3-public-block" ? { ...write, slot: policySlot(write.slot) } : write,
  );
  return lastWrites(writes).filter(({ slot }) => {
    const after = scene.after.get(slot);
    return KINDS.includes(slot.kind) && !isRefused(after) && !(after && isTurnedAway(scene, after));
  });
}

/** The document less what grants nothing: resources outside the bucket, and public grants that are overridden. */
function inForce(state: State, slot: Slot): PartlyKnown {
  const [policy, entry] = [documentIn(state, slot), state.get(slot)];
  const restricted = entry !== undefined && isRestricted(state, entry);
  const isOverridden = (statement: Statement) =>
    restricted && granted([statement]).some((permit) => isOpenToAnyone(permit, policy.statements));
  const statements = policy.statements
    .filter((statement) => !isOverridden(statement))
    .map((statement) => ({ ...statement, resources: statement.resources?.filter((arn) => !isForeign(slot, arn)) }))
    .filter(({ resources }) => resources?.length !== 0);
  return { ...policy, statements };
}

/** The table of changes shows a block come or go, but not which of its settings an edit turns off. */
function liftedBlocks(scene: Scene, { slot }: Write): Effect[] {
  if (slot.kind !== "s3-public-block" || !scene.after.get(slot)) return [];
  const lifted = BLOCK_NAMES.filter(
    (name) => isBlocking(scene.before, slot, name) && !isBlocking(scene.after, slot, name),
  );
  const gains = lifted.map((name) => `no longer held back by ${code(name)}`);
  return [redactedEffect(scene, [slot], { principal: objectName(scene, slot), gains, losses: [] })];
}

/** A demand for TLS says how to connect, and changes nobody's access. */
function withoutTransportRules(policy: PartlyKnown): PartlyKnown {
  const isRule = ({ effect, conditions }: Statement) =>
    effect === "Deny" && conditions.some(({ key }) => /^(aws:SecureTransport|s3:TlsVersion)$/i.test(key));
  return { ...policy, statements: policy.statements.filter((statement) => !isRule(statement)) };
}

/** A bucket's or key's denies also take away what identity policies allow, so they are compared for their own sake. */
function denied({ kind }: Slot, { statements }: Access): Access {
  const denies = statements.filter(({ effect }) => effect === "Deny" && kind !== "trust");
  return { statements: denies.map((statement) => ({ ...statement, effect: "Allow" })) };
}

function byPrincipal(scene: Scene, slot: Slot, { gains, losses }: Pick<Difference, "gains" | "losses">): Effect[] {
  const object = objectName(scene, slot);
  const who = ({ principal, conditions }: Shift) =>
    principal.pattern === "*" && !principal.except && conditions.length > 0
      ? "whoever meets the conditions"
      : describePrincipal(scene, principal);
  const phrases = (shifts: readonly Shift[] = []) =>
    slot.kind === "trust"
      ? trustPhrases(scene, slot, shifts)
      : describeOpenShifts(scene, [slot], shifts, (open) =>
          slot.kind === "key-policy" ? summarise(scene, open.filter(actsOnKey), object) : summarise(scene, open),
        );
  const [gained, lost] = [groupBy(gains, who), groupBy(losses, who)];
  return unique([...gained.keys(), ...lost.keys()]).map((principal) => ({
    principal,
    gains: phrases(gained.get(principal)),
    losses: phrases(lost.get(principal)),
  }));
}

/** In a key policy `*` is that key, so `kms:Create*` does not give `CreateKey`. */
function actsOnKey({ known }: Shift): boolean {
  return !known || known.templates.some((template) => template.includes(":key/"));
}

function trustPhrases(scene: Scene, slot: Slot, shifts: readonly Shift[]): string[] {
  const role = objectName(scene, slot);
  const ways = shifts.filter((shift) => entrances([shift]).length > 0);
  if (ways.length === 0) return describeOpenShifts(scene, [slot], shifts, (open) => summarise(scene, open, role));
  return unique(
    ways.map(
      ({ conditions, partly }) => `assume ${role}${describeConditions(scene, conditions)}${partly ? " (in part)" : ""}`,
    ),
  );
}
