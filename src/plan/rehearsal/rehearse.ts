import { groupBy } from "../../access/collections.ts";
import { isObjectEntry, keyOf } from "../../access/entry.ts";
import { Draft, type State } from "../../access/state.ts";
import { defaultsOf } from "../../clouds/models.ts";
import { wantsOf } from "../../manifests/claims.ts";
import type { Agent, Held } from "./agent.ts";
import type { Intent } from "./intent.ts";
import { latchkeysFirstIntents, latchkeysIntents } from "./latchkey.ts";
import type { Ledger } from "./ledger.ts";
import { worstOrder } from "./order.ts";
import { ownersFirstIntents, ownersIntents } from "./owner.ts";
import { type Knowledge, type Made, type Refusal, Stage } from "./stage.ts";

/** Each round settles at least one step of a chain of repairs, and real chains have two or three. */
const MAX_ROUNDS = 12;

export interface Rehearsal {
  readonly made: readonly Made[];
  /** How many of `made` come before the first grant. */
  readonly earlyRemovals: number;
  readonly refusals: readonly Refusal[];
  /** The removals whose entry was still gone when their round ended. */
  readonly losses: readonly Made[];
  /** By key, the writes that repeat for ever. */
  readonly unsettled: ReadonlyMap<string, readonly [Made, ...Made[]]>;
  /** The state at rest. What never settles is in it if head declares it. */
  readonly after: State;
}

/** Plays applies on a copy of `before` until nothing writes or a state recurs. */
export function rehearse(cast: readonly Agent[], before: State, head: Ledger, knowledge: Knowledge): Rehearsal {
  const stage = new Stage(before, knowledge);
  const agents = cast.map((agent) => withLatchedClaims(agent, before));
  const losses: Made[] = [];
  /** The round after which each state was seen. Most rehearsals rest after one, and never need a fingerprint. */
  const seen = new Map<string, number>();
  let earlyRemovals = 0;
  /** The rounds after this one repeat for ever. There are none if the rehearsal comes to rest. */
  let cycleAfter = 0;

  for (let round = 1; round <= MAX_ROUNDS; round += 1) {
    const intents = round === 1 ? firstIntents(agents, before, head) : laterIntents(agents, stage.state);
    cycleAfter = round;
    if (round > 1) {
      if (intents.length === 0) break;
      seen.set(stage.fingerprint, round - 1);
    }
    const { early, grants, late } = worstOrder(intents);
    const going = new Set([...early, ...late].map(({ entry }) => keyOf(entry)));
    const start = stage.made.length;
    for (const intent of early) stage.write(intent, round, going);
    if (round === 1) earlyRemovals = stage.made.length;
    for (const intent of [...grants, ...late]) stage.write(intent, round, going);

    const made = stage.made.slice(start);
    const lastWrites = new Map(made.map((write) => [keyOf(write.slot), write]));
    for (const write of lastWrites.values()) if (!write.after) losses.push(write);
    if (round > 1) cycleAfter = seen.get(stage.fingerprint) ?? round;
    if (cycleAfter < round) break;
  }

  const cycle = stage.made.filter(({ round }) => round > cycleAfter);
  const unsettled = unsettledIn(cycle, losses);
  for (const [{ slot }] of unsettled.values()) {
    const declared = head.of(slot).at(-1);
    if (declared) stage.state.put(declared.entry);
  }
  return { made: stage.made, earlyRemovals, refusals: stage.refusals, losses, unsettled, after: stage.state };
}

function firstIntents(agents: readonly Agent[], before: State, head: Ledger): Intent[] {
  // A resource that is made in this apply finds what the cloud gave the objects made just before it.
  const isMade = ({ step }: Agent) => step === "create" || step === "replace" || step === "leak";
  const given = agents.filter(isMade).flatMap(({ enforced, step }) => {
    const wants = wantsOf(enforced);
    return wants
      .filter((entry) => isObjectEntry(entry) && (step === "replace" || !before.get(entry)))
      .flatMap((object) => defaultsOf(object, wants));
  });
  const furnished = replay(
    before,
    given.map((entry) => ({ slot: entry, after: entry })),
  );
  return agents.flatMap((agent) => {
    const state = isMade(agent) ? furnished : before;
    return agent.managed ? latchkeysFirstIntents(agent, state, head) : ownersFirstIntents(agent, state);
  });
}

function laterIntents(agents: readonly Agent[], state: State): Intent[] {
  return agents.flatMap((agent) => (agent.managed ? latchkeysIntents(agent, state) : ownersIntents(agent, state)));
}

/** By key, the writes of a cycle. The gap inside one resource's own replacement is not among them. */
function unsettledIn(cycle: readonly Made[], losses: readonly Made[]): Rehearsal["unsettled"] {
  const lost = new Set(losses);
  const lasts = (write: Made) => lost.has(write) || (write.before !== undefined && write.after !== undefined);
  return new Map([...groupBy(cycle, ({ slot }) => keyOf(slot))].filter(([, writes]) => writes.some(lasts)));
}

/** A list that the controller filled in from the cloud is enforced as if the manifest had it. */
function withLatchedClaims(agent: Agent, before: State): Agent {
  if (agent.step === "create" || !agent.enforced.some(({ latches }) => latches)) return agent;
  const latch = (claim: Held): Held => {
    const wants = claim.latches ? (claim.owns ?? []).flatMap((scope) => before.within(scope)) : [];
    return wants.length > 0 ? { ...claim, wants, unset: undefined } : claim;
  };
  return { ...agent, enforced: agent.enforced.map(latch) };
}

/** `start` after the writes. */
export function replay(start: State, made: readonly Pick<Made, "slot" | "after">[]): State {
  if (made.length === 0) return start;
  const state = new Draft(start);
  for (const { slot, after } of made) {
    if (after) state.put(after);
    else state.remove(slot);
  }
  return state;
}
