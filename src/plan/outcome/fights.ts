import { unique } from "../../access/collections.ts";
import { keyOf, type Slot } from "../../access/entry.ts";
import { KINDS } from "../../access/kinds.ts";
import { hasSymbol, symbolsIn } from "../../access/symbol.ts";
import { capitalise, code, listOf } from "../../access/text.ts";
import { claimsOf } from "../../manifests/claims.ts";
import { type Agent, causeOf } from "../rehearsal/agent.ts";
import { stuckOn } from "../rehearsal/owner.ts";
import type { Answer, Hazard, Remedy } from "../scene.ts";
import type { Outcome } from "./outcome.ts";
import { nameOf, toolOf } from "./wording.ts";

interface Writer {
  readonly agent: Agent;
  readonly field: string;
}

/** A slot that never comes to rest. */
interface Fight {
  readonly slot: Slot;
  readonly writers: readonly Writer[];
  /** The writer that owns the slot's whole set and does not want it. */
  readonly owner: Writer | undefined;
}

/** What do two resources write back and forth for ever? */
export function whatIsFoughtOver(outcome: Outcome): Answer {
  const answers = [...cycles(outcome), ...deadlocks(outcome)].map((fight) => answerFor(fight, outcome));
  return {
    hazards: answers.flatMap(({ hazards = [] }) => hazards),
    doubts: answers.flatMap(({ doubts = [] }) => doubts),
  };
}

function cycles({ rehearsal, ledgers }: Outcome): Fight[] {
  return [...rehearsal.unsettled.values()].map((writes) => ({
    slot: writes[0].slot,
    writers: writes,
    owner: writes.find(({ after, slot, agent }) => !after && !ledgers.head.of(slot).some((own) => own.agent === agent)),
  }));
}

/** A controller that cannot replace a grant never writes, and never agrees with the cloud either. */
function deadlocks({ agents, ledgers, scene }: Outcome): Fight[] {
  return agents.flatMap((agent) =>
    stuckOn(agent, scene.after).map((slot) => {
      const owner = { agent, field: agent.enforced[0]?.field ?? "" };
      return { slot, writers: [owner, ...ledgers.head.of(slot)], owner };
    }),
  );
}

const agentsIn = ({ writers }: Fight) => unique(writers.map(({ agent }) => agent));

function answerFor(fight: Fight, outcome: Outcome): Answer {
  const { slot, writers } = fight;
  const touchedFirst = ({ agent }: Writer) => `${Number(!outcome.touched.has(agent))}${agent.party.resource.address}`;
  const [blamed] = writers.toSorted((a, b) => touchedFirst(a).localeCompare(touchedFirst(b)));
  if (!blamed) return {};
  const agents = agentsIn(fight);
  const common = { subject: keyOf(slot), cause: causeOf(blamed.agent, blamed.field) };
  const [what, names] = [outcome.naming.phrase([slot]), listOf(agents.map(nameOf))];

  if (agents.length === 1) {
    const isExplained = blamed.agent.enforced.some(({ restless }) => restless);
    if (isExplained) return {};
    const detail = `${toolOf(blamed.agent)} sees it as a difference in ${names} that it cannot close. Make the manifest and the cloud agree.`;
    return { hazards: [{ ...common, rule: "never-reads-back", title: capitalise(`${what} never converges`), detail }] };
  }
  if (dependsOnUnknowns(fight, outcome)) {
    const reason = `Whether ${names} fight over ${what} depends on unknown values. Give them in the config or with \`--var\`.`;
    return { doubts: [{ ...common, reason }] };
  }
  const hazard: Hazard = {
    ...common,
    rule: "writers-fight",
    severity: isMild(fight) ? "warning" : undefined,
    title: capitalise(`${what} ${symptomOf(fight)}, for ever`),
    detail: detailOf(fight),
    remedy: remedyFor(fight),
  };
  return { hazards: [hazard] };
}

function dependsOnUnknowns(fight: Fight, { ledgers }: Outcome): boolean {
  const mayNotCoexist = unique(agentsIn(fight).map(({ party }) => party.resource.multiplicity)).length > 1;
  const values = ledgers.head.of(fight.slot).map(({ entry }) => entry.value);
  const mayAgree =
    symbolsIn(values).some(({ kind }) => kind === "unknown") && values.some((value) => typeof value === "string");
  return mayNotCoexist || (!fight.owner && mayAgree);
}

function isMild(fight: Fight): boolean {
  const { kind, place, on } = fight.slot;
  const acrossProjects = unique(agentsIn(fight).map(({ party }) => party.project.id)).length > 1;
  // That two projects with no known account share one is an assumption.
  return (acrossProjects && hasSymbol([place, on])) || KINDS[kind].nature === "detail";
}

function symptomOf({ owner }: Fight): string {
  if (!owner) return "is overwritten in turn";
  const { agent } = owner;
  const isDeadlock = !agent.managed && claimsOf(agent.party.resource).row.onDifference === "fails";
  return isDeadlock ? `keeps ${nameOf(agent)} out of sync` : "is granted and removed in turn";
}

function detailOf(fight: Fight): string {
  const { owner } = fight;
  const declarers = listOf(
    agentsIn(fight)
      .filter((agent) => agent !== owner?.agent)
      .map(nameOf),
  );
  return owner
    ? `${code(owner.field)} of ${nameOf(owner.agent)} owns the whole set and lacks it, while ${declarers} declares it. Declare it in one place only, or make the two agree.`
    : `${declarers} each write their own value there. Keep one of them.`;
}

function remedyFor({ slot, owner }: Fight): Remedy | undefined {
  const item = listedAs(slot);
  return owner && item
    ? { edit: "add-item", field: owner.field, item, resource: owner.agent.party.resource }
    : undefined;
}

/** The text by which an owner's list would name the slot: a policy's ARN, or a Google member. */
function listedAs({ kind, item }: Slot): string | undefined {
  if (kind === "attachment") return item[0];
  return kind.endsWith("binding") ? item[2] : undefined;
}
