/**
 * Reports slots that two resources write back and forth on every apply. For example, a role's `managed_policy_arns`
 * detaches the policy that a separate attachment then attaches again.
 */

import { unique } from "../../core/collections.ts";
import { covers, isObjectEntry, keyOf, type Slot } from "../../core/entry.ts";
import { entryKind } from "../../core/kind.ts";
import { defineRule, type Remedy, type RuleResult, type Violation } from "../../core/rule.ts";
import { combined } from "../../core/rule-results.ts";
import { hasSymbol, hasUnknown } from "../../core/symbol.ts";
import { capitalise, code, listOf } from "../../core/text.ts";
import type { SimulationResult } from "../../plan/index.ts";
import { applierName, causeOf, findUnfixableDifferences, nameOf, type ResourceChange } from "../../plan/index.ts";
import { serviceOf } from "../../services/index.ts";
import { claimsOf, wantsOf } from "../../tools/claims.ts";
import { toolOf } from "../../tools/index.ts";

const IDS = ["writers-fight", "never-reads-back"] as const;
type Id = (typeof IDS)[number];

interface Writer {
  readonly change: ResourceChange;
  readonly field: string;
}

/** A slot whose value never converges. */
interface Fight {
  readonly slot: Slot;
  readonly writers: readonly Writer[];
  /** The writer that owns the slot's whole set and does not want it. */
  readonly owner: Writer | undefined;
}

function checkCompetingWriters(result: SimulationResult): RuleResult<Id> {
  return combined([...cycles(result), ...deadlocks(result)].map((fight) => checkFight(fight, result)));
}

function cycles({ simulation, declarations }: SimulationResult): Fight[] {
  return [...simulation.unsettled.values()].map((writes) => ({
    slot: writes[0].slot,
    writers: writes,
    owner: writes.find(
      ({ after, slot, change }) => !after && !declarations.head.of(slot).some((own) => own.change === change),
    ),
  }));
}

/** A controller that cannot replace a grant never writes, and never agrees with the cloud either. */
function deadlocks(result: SimulationResult): Fight[] {
  const { changes, declarations } = result;
  return changes.flatMap((change) =>
    findUnfixableDifferences(change, result.after).map((slot) => {
      const owner = { change, field: change.enforced[0]?.field ?? "" };
      return { slot, writers: [owner, ...declarations.head.of(slot)], owner };
    }),
  );
}

const changesIn = ({ writers }: Fight) => unique(writers.map(({ change }) => change));

function checkFight(fight: Fight, result: SimulationResult): RuleResult<Id> {
  const { slot, writers } = fight;
  const touchedFirst = ({ change }: Writer) =>
    `${Number(!result.touched.has(change))}${change.latest.resource.address}`;
  const [blamed] = writers.toSorted((a, b) => touchedFirst(a).localeCompare(touchedFirst(b)));
  if (!blamed) return {};
  const changes = changesIn(fight);
  const common = { subject: keyOf(slot), cause: causeOf(blamed.change, blamed.field) };
  const [what, names] = [result.naming.phrase([slot]), listOf(changes.map(nameOf))];

  if (changes.length === 1) {
    const isExplained = blamed.change.enforced.some(({ perpetualDiff }) => perpetualDiff);
    if (isExplained) return {};
    const detail = `${applierName(blamed.change)} sees it as a difference in ${names} that it cannot close. Make the manifest and the cloud agree.`;
    return {
      violations: [{ ...common, rule: "never-reads-back", title: capitalise(`${what} never converges`), detail }],
    };
  }
  if (dependsOnUnknowns(fight, result)) {
    const reason = `Whether ${names} fight over ${what} depends on unknown values. Give them in the config or with \`--var\`.`;
    return { undecided: [{ ...common, reason }] };
  }
  // The second write fails, which `invalid/` reports.
  if (serviceOf(slot).checks.refusesOverwrite) return {};
  const violation: Violation<Id> = {
    ...common,
    rule: "writers-fight",
    severity: isOnlyWarning(fight) ? "warning" : undefined,
    title: capitalise(`${what} ${symptomOf(fight)}, for ever`),
    detail: detailOf(fight),
    remedy: remedyFor(fight),
  };
  return { violations: [violation] };
}

function dependsOnUnknowns(fight: Fight, { declarations }: SimulationResult): boolean {
  const mayNotCoexist = unique(changesIn(fight).map(({ latest }) => latest.resource.multiplicity)).length > 1;
  const values = declarations.head.of(fight.slot).map(({ entry }) => entry.value);
  const mayAgree = hasUnknown(values) && values.some((value) => typeof value === "string");
  return mayNotCoexist || (!fight.owner && mayAgree);
}

function isOnlyWarning(fight: Fight): boolean {
  const { kind, place, on } = fight.slot;
  const acrossProjects = unique(changesIn(fight).map(({ latest }) => latest.project.id)).length > 1;
  // Two projects whose accounts are not known are only assumed to share one.
  return (acrossProjects && hasSymbol([place, on])) || entryKind(kind).nature === "detail";
}

function symptomOf({ owner }: Fight): string {
  if (!owner) return "is overwritten in turn";
  const { change } = owner;
  const isDeadlock = !change.managed && claimsOf(change.latest.resource).resourceType.onDifference === "fails";
  return isDeadlock ? `keeps ${nameOf(change)} out of sync` : "is granted and removed in turn";
}

function detailOf(fight: Fight): string {
  const { owner } = fight;
  const declarers = listOf(
    changesIn(fight)
      .filter((change) => change !== owner?.change)
      .map(nameOf),
  );
  if (!owner) return `${declarers} each write their own value there. ${mergeAdvice(fight)}`;
  const isMutual = changesIn(fight).every(({ enforced }) =>
    enforced.some(({ owns = [] }) => owns.some((scope) => covers(scope, fight.slot))),
  );
  const advice = isMutual ? "Give each the same access, since each owns the set." : "To keep it, add it to that set.";
  return `${code(owner.field)} of ${nameOf(owner.change)} owns the whole set and lacks it, while ${declarers} declares it. ${advice}`;
}

/** Deleting a writer that has been applied would delete the value that the other one wrote, so it is let go of. */
function mergeAdvice(fight: Fight): string {
  const hasWritten = ({ lastApplied }: ResourceChange) =>
    wantsOf(lastApplied).some((entry) => keyOf(entry) === keyOf(fight.slot));
  const isEdited = ({ action }: ResourceChange) => action !== "keep";
  const rank = (change: ResourceChange) =>
    4 * Number(wantsOf(change.desired).some(isObjectEntry)) + 2 * Number(hasWritten(change)) + Number(isEdited(change));
  const [kept, ...others] = changesIn(fight).toSorted((a, b) => rank(b) - rank(a));
  const merge = entryKind(fight.slot.kind).document ? "Merge the statements into" : "Put the value that is meant in";
  const withdrawals = others.map((change) => {
    const [name, { resource }] = [nameOf(change), change.latest];
    if (hasWritten(change)) return ` As for ${name}, ${toolOf(resource).wording.howToRetain(resource)}.`;
    return change.base ? ` Undo the edit of ${name}.` : ` Leave ${name} out.`;
  });
  return kept ? `${merge} ${nameOf(kept)}.${withdrawals.join("")}` : "";
}

function remedyFor({ slot, owner }: Fight): Remedy | undefined {
  const item = serviceOf(slot).checks.listedAs?.(slot);
  return owner && item
    ? { edit: "add-item", field: owner.field, item, resource: owner.change.latest.resource }
    : undefined;
}

export const competingWritersRule = defineRule({
  ids: IDS,
  needs: () => [],
  check: checkCompetingWriters,
});
