import { groupBy } from "../../access/collections.ts";
import { stableJson } from "../../access/json.ts";
import { symbolsIn } from "../../access/symbol.ts";
import { claimsOf } from "../../manifests/claims.ts";
import type { Use } from "../../manifests/resource.ts";
import { isUnder } from "../change/addresses.ts";
import type { Pair } from "../change/pairs.ts";
import { type Agent, collidesWithItself } from "./agent.ts";
import { agentOf } from "./steps.ts";

/** The agents of a change, with the replacements that Terraform spreads from one resource to those that use it. */
export function castOf(pairs: readonly Pair[]): Agent[] {
  let agents = pairs.map(agentOf);
  for (;;) {
    const used = changingTargets(agents);
    const next = agents.map((agent): Agent => (isForced(agent, used) ? { ...agent, step: "replace" } : agent));
    if (next.every((agent, index) => agent === agents[index])) return agents;
    agents = next;
  }
}

/** The changing agents that a reference of `user` points at: one instance, or all of a block. */
type Targets = (user: Agent, reference: Pick<Use, "address">) => Agent[];

function changingTargets(agents: readonly Agent[]): Targets {
  const keyIn = ({ party }: Agent, address: string) => `${party.project.id} ${address}`;
  const changing = agents.filter(({ step, head }) => head?.project.tool === "terraform" && step !== "keep");
  const byBlock = groupBy(changing, (agent) => keyIn(agent, agent.party.resource.block));
  const byAddress = new Map(changing.map((agent) => [keyIn(agent, agent.party.resource.address), agent]));
  return (user, { address }) => {
    const key = keyIn(user, address);
    const instance = byAddress.get(key);
    return instance ? [instance] : (byBlock.get(key) ?? []);
  };
}

function isForced(agent: Agent, used: Targets): boolean {
  const { step, managed, party } = agent;
  if (managed || party.project.tool !== "terraform" || (step !== "keep" && step !== "update")) return false;
  const { uses, lifecycle } = party.resource;
  const { edits } = claimsOf(party.resource).row;
  const ignored = lifecycle.ignores?.fields ?? [];
  const forcing = uses.filter(
    ({ field }) => edits[field] === "replaced" && ignored !== "all" && !ignored.includes(field),
  );
  return (
    forcing.some((use) => used(agent, use).some((other) => isUnknownUntilApply(other, use.attribute))) ||
    (lifecycle.replaceTriggers ?? []).some((trigger) =>
      used(agent, trigger).some((other) => triggers(other, trigger.attribute)),
    )
  );
}

function isMade(agent: Agent): boolean {
  return agent.step === "replace"
    ? !collidesWithItself(agent)
    : agent.step === "create" && !agent.party.resource.lifecycle.importId;
}

/** A plan knows what the manifest sets. An id or ARN is unknown until the object is made, even if it comes out the same. */
function isUnknownUntilApply(agent: Agent, attribute: string): boolean {
  const value = agent.party.resource.fields[attribute];
  return isMade(agent) && (value === undefined || symbolsIn(value).some(({ kind }) => kind === "generated"));
}

function triggers(agent: Agent, attribute: string): boolean {
  const read = (side: Agent["base"]) =>
    stableJson(attribute ? side?.resource.fields[attribute] : side?.resource.fields);
  return (attribute ? isUnknownUntilApply(agent, attribute) : isMade(agent)) || read(agent.base) !== read(agent.head);
}

/** Whether Terraform finishes with `other` before it starts on `agent`. */
export function waitsFor(agent: Agent, other: Agent): boolean {
  const { project, resource } = agent.party;
  if (project.tool !== "terraform" || project.id !== other.party.project.id || !other.head) return false;
  // Dependencies are between blocks, whichever instance an expression picks.
  const { address, block } = other.party.resource;
  return resource.uses.some((use) => isUnder(address, use.address) || isUnder(use.address, block));
}
