/** Who can newly, or no longer, assume a role or use a bucket, key or log group. */

import { groupBy, unique } from "../../core/collections.ts";
import { lastWrites } from "../../core/declared.ts";
import type { Slot } from "../../core/entry.ts";
import type { RuleContext, Write } from "../../core/rule.ts";
import type { State } from "../../core/state.ts";
import { code } from "../../core/text.ts";
import { isOpenToAnyone } from "../../policy/audience.ts";
import { type Access, type Difference, differenceOf, type Shift } from "../../policy/difference.ts";
import type { Statement } from "../../policy/document.ts";
import { granted } from "../../policy/permit.ts";
import { BLOCK_NAMES, isBlocking, policySlot } from "../../services/aws/s3/model.ts";
import { isRestricted, isTurnedAway } from "../../services/aws/s3/rules/public-block.ts";
import { isForeign, isRefused } from "../../services/documents.ts";
import { objectName } from "../../services/naming.ts";
import type { Effect } from "../plan.ts";
import { compare, documentIn, doubtsOf, droppedPhrases, type Part, type PartlyKnown } from "./comparison.ts";
import { assumeRoleGrants, describeConditions, describePrincipal } from "./entrants.ts";
import { summarise } from "./phrases.ts";
import { describeOpenShifts, redactedEffect } from "./redaction.ts";

const KINDS = ["trust", "s3-policy", "key-policy", "log-policy"];

export async function resourceEffects(context: RuleContext): Promise<Part[]> {
  const parts: Part[] = [];
  for (const write of documentWrites(context)) {
    const { slot } = write;
    const read = (state: State) => withoutTransportRules(inForce(state, slot));
    const [before, after] = [read(context.before), read(context.after)];
    const comparison = await compare(before, after);
    const denials = await differenceOf(denied(slot, before), denied(slot, after));
    const effects = [
      ...byPrincipal(context, slot, comparison),
      ...byPrincipal(context, slot, denials).map(({ principal, gains, losses }) => ({
        principal,
        gains: losses.map((text) => `no longer denied ${text}`),
        losses: gains.map((text) => `now denied ${text}`),
      })),
      { principal: objectName(context, slot), gains: [], losses: droppedPhrases(comparison) },
    ].map((effect) => redactedEffect(context, [slot], effect));
    parts.push({ effects, undecided: doubtsOf(context, write, comparison.unknowns) });
  }
  return [
    ...parts,
    { effects: lastWrites(context.writes).flatMap((write) => liftedBlocks(context, write)), undecided: [] },
  ];
}

/** A write to a public access block counts as one to the policy, whose force it decides. */
function documentWrites(context: RuleContext): Write[] {
  const writes = context.writes.map((write) =>
    write.slot.kind === "s3-public-block" ? { ...write, slot: policySlot(write.slot) } : write,
  );
  return lastWrites(writes).filter(({ slot }) => {
    const after = context.after.get(slot);
    return KINDS.includes(slot.kind) && !isRefused(after) && !(after && isTurnedAway(context, after));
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
function liftedBlocks(context: RuleContext, { slot }: Write): Effect[] {
  if (slot.kind !== "s3-public-block" || !context.after.get(slot)) return [];
  const lifted = BLOCK_NAMES.filter(
    (name) => isBlocking(context.before, slot, name) && !isBlocking(context.after, slot, name),
  );
  const gains = lifted.map((name) => `no longer held back by ${code(name)}`);
  return [redactedEffect(context, [slot], { principal: objectName(context, slot), gains, losses: [] })];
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
  return { opaque: [], statements: denies.map((statement) => ({ ...statement, effect: "Allow" })) };
}

function byPrincipal(
  context: RuleContext,
  slot: Slot,
  { gains, losses }: Pick<Difference, "gains" | "losses">,
): Effect[] {
  const object = objectName(context, slot);
  const who = ({ principal, conditions }: Shift) =>
    principal.pattern === "*" && !principal.except && conditions.length > 0
      ? "whoever meets the conditions"
      : describePrincipal(context, principal);
  const phrases = (shifts: readonly Shift[] = []) =>
    slot.kind === "trust"
      ? trustPhrases(context, slot, shifts)
      : describeOpenShifts(context, [slot], shifts, (open) =>
          slot.kind === "key-policy" ? summarise(context, open.filter(actsOnKey), object) : summarise(context, open),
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

function trustPhrases(context: RuleContext, slot: Slot, shifts: readonly Shift[]): string[] {
  const role = objectName(context, slot);
  const ways = shifts.filter((shift) => assumeRoleGrants([shift]).length > 0);
  if (ways.length === 0) return describeOpenShifts(context, [slot], shifts, (open) => summarise(context, open, role));
  return unique(
    ways.map(
      ({ conditions, partly }) =>
        `assume ${role}${describeConditions(context, conditions)}${partly ? " (in part)" : ""}`,
    ),
  );
}
