import type { State } from "../access/state.ts";
import { pairsOf } from "./change/pairs.ts";
import type { World } from "./change/worlds.ts";
import { type Agent, isTouched } from "./rehearsal/agent.ts";
import { baseAtRest } from "./rehearsal/at-rest.ts";
import { castOf } from "./rehearsal/cast.ts";
import { withFreshNames } from "./rehearsal/fresh-names.ts";
import { Ledger, type Ledgers, ledgersOf } from "./rehearsal/ledger.ts";
import { neighboursOf } from "./rehearsal/neighbours.ts";
import { agentOf } from "./rehearsal/steps.ts";
import type { PlanOptions } from "./request.ts";

/** Who takes part in a rehearsal. */
export interface Company {
  /** The agents that are rehearsed. */
  readonly agents: readonly Agent[];
  readonly touched: ReadonlySet<Agent>;
  /** What the whole world declares. */
  readonly ledgers: Ledgers;
}

/** A world in which the change touches access, ready to be rehearsed. */
export interface Setting {
  readonly world: World;
  readonly change: Company;
  /** The same resources with head set back to base. */
  readonly baseline: Company;
  readonly rest: State;
}

export function settingOf(
  given: World,
  { everything, only }: Pick<PlanOptions, "everything" | "only">,
): Setting | undefined {
  const draft = castOf(pairsOf(given));
  const world = withFreshNames(given, draft);
  const cast = world === given ? draft : castOf(pairsOf(world));
  const isPlanned = ({ party }: Agent) => only?.includes(party.project.id) ?? true;
  const touched = new Set(cast.filter((agent) => isPlanned(agent) && (everything || isTouched(agent))));
  if (touched.size === 0) return undefined;
  const agents = neighboursOf(cast, touched);
  const ledgers = ledgersOf(cast);

  const unchanged = new Map(
    cast.flatMap((agent) => (agent.base ? [[agent, agentOf({ base: agent.base, head: agent.base })] as const] : [])),
  );
  const counterparts = (among: Iterable<Agent>) => [...among].flatMap((agent) => unchanged.get(agent) ?? []);
  const head = new Ledger([...unchanged.values()], "head");
  return {
    world,
    change: { agents, touched, ledgers },
    baseline: { agents: counterparts(agents), touched: new Set(counterparts(touched)), ledgers: { base: head, head } },
    rest: baseAtRest(cast, ledgers),
  };
}
