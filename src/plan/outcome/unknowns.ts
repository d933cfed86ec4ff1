import { unique, uniqueBy } from "../../access/collections.ts";
import {
  covers,
  foldedItem,
  isObjectEntry,
  isSymbolic,
  keyOf,
  mayCoincide,
  type Scope,
  type Slot,
} from "../../access/entry.ts";
import { KINDS } from "../../access/kinds.ts";
import { symbolsIn } from "../../access/symbol.ts";
import { code, listOf } from "../../access/text.ts";
import { type Agent, causeOf } from "../rehearsal/agent.ts";
import { straysOf } from "../rehearsal/intent.ts";
import type { Declared } from "../rehearsal/ledger.ts";
import type { Answer, Doubt } from "../scene.ts";
import type { Outcome } from "./outcome.ts";
import { isAccess } from "./relevance.ts";
import { nameOf } from "./wording.ts";

const WAY_FORWARD = "Give the unknown a value in the config or with `--var`, or check it by hand.";

/** Where does a symbol decide the answer? */
export function whatSymbolsDecide(outcome: Outcome): Answer {
  return {
    doubts: [...comparisons(outcome), ...possibleStrays(outcome), ...possiblyOwned(outcome), ...possibleTwins(outcome)],
  };
}

function comparisons({ incomparable, naming }: Outcome): Doubt[] {
  const relevant = incomparable.filter(({ is }) => isAccess(is.entry));
  return uniqueBy(relevant, ({ is }) => is.agent).map(({ was, is }) => {
    const labels = symbolsIn(
      [was, is].map(({ entry }) => [entry.on, entry.item, KINDS[entry.kind].document ? null : entry.value]),
    );
    const unknowns = listOf(unique(labels.map(({ label }) => code(label))));
    const reason = `Cannot compare ${naming.phrase([was.entry])} in base with ${naming.phrase([is.entry])} in head: whether they are the same depends on ${unknowns}. ${WAY_FORWARD}`;
    return { subject: keyOf(is.entry), cause: causeOf(is.agent, is.field), reason };
  });
}

function mayFight(owner: Agent, field: string, slot: Slot, { touched, ledgers, naming }: Outcome): Doubt {
  const declared = ledgers.head.of(slot).find(({ agent }) => touched.has(agent));
  return {
    subject: keyOf(slot),
    cause: declared ? causeOf(declared.agent, declared.field) : causeOf(owner, field),
    reason: `${code(field)} of ${nameOf(owner)} owns its whole set, and whether it removes ${naming.phrase([slot])} depends on an unknown value. ${WAY_FORWARD}`,
  };
}

function possibleStrays(outcome: Outcome): Doubt[] {
  return outcome.agents.flatMap((agent) =>
    agent.enforced
      .filter(({ unset, writeOnly }) => !unset && !writeOnly)
      .flatMap((claim) =>
        straysOf(claim, outcome.scene.after)
          .unsure.filter((entry) => isAccess(entry) && !outcome.isIncomparable(entry))
          .map((entry) => mayFight(agent, claim.field, entry, outcome)),
      ),
  );
}

/** A new grant on an unknown object may land in a set that another resource owns. */
function possiblyOwned(outcome: Outcome): Doubt[] {
  const { ledgers, touched } = outcome;
  const open = ledgers.head.all.filter(
    ({ agent, entry }) =>
      touched.has(agent) &&
      isAccess(entry) &&
      !ledgers.base.names(entry) &&
      symbolsIn(entry.on).some(({ kind }) => kind === "unknown"),
  );
  if (open.length === 0) return [];
  const owners = unique(ledgers.head.all.map(({ agent }) => agent));
  const mayCover = (scope: Scope, slot: Slot) =>
    scope.on !== undefined && !covers(scope, slot) && mayCoincide({ ...scope, on: scope.on }, slot);
  // An object that head declares under this very symbol is known to be no other.
  const isOnOwnObject = ({ entry }: Declared) =>
    ledgers.head.all.some((own) => isObjectEntry(own.entry) && own.entry.on === entry.on);
  return open
    .filter((declared) => !isOnOwnObject(declared))
    .flatMap(({ agent, entry }) =>
      owners
        .filter((owner) => owner !== agent && owner.party.project.environment === agent.party.project.environment)
        .flatMap((owner) =>
          owner.enforced
            .filter(({ owns = [], unset }) => !unset && owns.some((scope) => mayCover(scope, entry)))
            .map(({ field }) => mayFight(owner, field, entry, outcome)),
        )
        .slice(0, 1),
    );
}

/** A grant that is removed may be one that head still declares under an unknown name. */
function possibleTwins({ rehearsal, ledgers, naming, isIncomparable }: Outcome): Doubt[] {
  const removals = rehearsal.losses.filter(
    ({ slot, withObject, agent }) =>
      isAccess(slot) && !withObject && !agent.managed && !isIncomparable(slot) && !ledgers.head.names(slot),
  );
  if (removals.length === 0) return [];
  const symbolic = ledgers.head.all.filter(({ entry }) => isSymbolic(entry));
  // Only where one part is open: with two unknown parts a match is too unlikely to raise.
  const isNear = (slot: Slot, { entry }: Declared) => {
    const item = foldedItem(entry);
    const differing = [slot.on !== entry.on, ...foldedItem(slot).map((part, index) => part !== item[index])];
    return differing.length > 1 && differing.filter(Boolean).length === 1 && mayCoincide(slot, entry);
  };
  return removals.flatMap(({ slot, agent, field }): Doubt[] => {
    const twin = symbolic.find(
      (declared) => declared.agent.party.resource.block !== agent.party.resource.block && isNear(slot, declared),
    );
    if (!twin) return [];
    const reason = `${naming.phrase([slot])} is removed, and ${nameOf(twin.agent)} may still declare it under an unknown name. ${WAY_FORWARD}`;
    return [{ subject: keyOf(slot), cause: causeOf(agent, field), reason }];
  });
}
