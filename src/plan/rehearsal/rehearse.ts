import { groupBy } from "../../access/collections.ts";
import { keyOf } from "../../access/entry.ts";
import { MutableState, type State } from "../../access/state.ts";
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
  const seen = new Map<string, number>();
  let earlyRemovals = 0;
  let cycleAfter = 0;

  for (let round = 1; round <= MAX_ROUNDS; round += 1) {
    const intents = agents.flatMap((agent) => intentsOf(agent, stage.state, head, round));
    const { early, grants, late } = worstOrder(intents);
    const going = new Set([...early, ...late].map(({ entry }) => keyOf(entry)));
    const start = stage.made.length;
    for (const intent of early) stage.write(intent, round, going);
    if (round === 1) earlyRemovals = stage.made.length;
    for (const intent of [...grants, ...late]) stage.write(intent, round, going);

    const made = stage.made.slice(start);
    for (const write of made) if (!write.after && !stage.state.get(write.slot)) losses.push(write);
    const { fingerprint } = stage;
    cycleAfter = seen.get(fingerprint) ?? round;
    if (seen.has(fingerprint) || (made.length === 0 && round > 1)) break;
    seen.set(fingerprint, round);
  }

  const unsettled = groupBy(
    stage.made.filter(({ round }) => round > cycleAfter),
    ({ slot }) => keyOf(slot),
  );
  for (const [{ slot }] of unsettled.values()) {
    const declared = head.of(slot).at(-1);
    if (declared) stage.state.put(declared.entry);
  }
  return { made: stage.made, earlyRemovals, refusals: stage.refusals, losses, unsettled, after: stage.state };
}

function intentsOf(agent: Agent, state: State, head: Ledger, round: number): Intent[] {
  if (agent.managed) return round === 1 ? latchkeysFirstIntents(agent, state, head) : latchkeysIntents(agent, state);
  return round === 1 ? ownersFirstIntents(agent, state) : ownersIntents(agent, state);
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
  const state = new MutableState(start);
  for (const { slot, after } of made) {
    if (after) state.put(after);
    else state.remove(slot);
  }
  return state;
}
