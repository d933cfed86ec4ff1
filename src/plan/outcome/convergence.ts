import { unique } from "../../access/collections.ts";
import { keyOf, type Slot } from "../../access/entry.ts";
import { KINDS } from "../../access/kinds.ts";
import { hasSymbol, symbolsIn } from "../../access/symbol.ts";
import { capitalise, code, listOf } from "../../access/text.ts";
import { requires } from "../../clouds/models.ts";
import { claimsOf } from "../../manifests/claims.ts";
import { type Agent, causeOf, type Held } from "../rehearsal/agent.ts";
import { stuckOn } from "../rehearsal/owner.ts";
import type { Answer, Doubt, Hazard } from "../scene.ts";
import { leftoversOf } from "./leftovers.ts";
import type { Outcome } from "./outcome.ts";
import { nameOf, toolOf } from "./wording.ts";

interface Writer {
  readonly agent: Agent;
  readonly field: string;
}

/** What do two resources write back and forth for ever? */
export function whatIsFoughtOver(outcome: Outcome): Answer {
  const { rehearsal, ledgers, scene } = outcome;
  const cycles = [...rehearsal.unsettled.values()].map((writes) => ({
    slot: writes[0].slot,
    writers: writes as readonly Writer[],
    owner: writes.find(
      ({ after, slot, agent }) => !after && !ledgers.head.of(slot).some((own) => own.agent === agent),
    ) as Writer | undefined,
  }));
  // A controller that cannot replace a grant never writes, and never agrees with the cloud either.
  const deadlocks = outcome.agents.flatMap((agent) =>
    stuckOn(agent, scene.after).map((slot) => {
      const owner = { agent, field: agent.enforced[0]?.field ?? "" };
      return { slot, writers: [owner, ...ledgers.head.of(slot)], owner };
    }),
  );
  const answers = [...cycles, ...deadlocks].map(({ slot, writers, owner }) => fight(slot, writers, owner, outcome));
  return {
    hazards: answers.flatMap(({ hazards = [] }) => hazards),
    doubts: answers.flatMap(({ doubts = [] }) => doubts),
  };
}

function fight(
  slot: Slot,
  writers: readonly Writer[],
  owner: Writer | undefined,
  { touched, naming, ledgers }: Outcome,
): Answer {
  const rank = ({ agent }: Writer) => `${Number(!touched.has(agent))}${agent.party.resource.address}`;
  const [blamed] = writers.toSorted((a, b) => rank(a).localeCompare(rank(b)));
  if (!blamed) return {};
  const agents = unique(writers.map(({ agent }) => agent));
  const common = { subject: keyOf(slot), cause: causeOf(blamed.agent, blamed.field) };
  const [what, names] = [naming.phrase([slot]), listOf(agents.map(nameOf))];

  if (agents.length === 1) {
    const detail = `${toolOf(blamed.agent)} sees it as a difference in ${names} that it cannot close. Make the manifest and the cloud agree.`;
    const isExplained = blamed.agent.enforced.some(({ restless }) => restless);
    return {
      hazards: isExplained
        ? []
        : [{ ...common, rule: "never-reads-back", title: capitalise(`${what} never converges`), detail }],
    };
  }
  const declared = ledgers.head.of(slot).map(({ entry }) => entry.value);
  const isOpen =
    unique(agents.map(({ party }) => party.resource.multiplicity)).length > 1 ||
    (!owner &&
      symbolsIn(declared).some(({ kind }) => kind === "unknown") &&
      declared.some((value) => typeof value === "string"));
  if (isOpen) {
    const doubt: Doubt = {
      ...common,
      reason: `Whether ${names} fight over ${what} depends on unknown values. Give them in the config or with \`--var\`.`,
    };
    return { doubts: [doubt] };
  }
  const others = listOf(agents.filter((agent) => agent !== owner?.agent).map(nameOf));
  const detail = owner
    ? `${code(owner.field)} of ${nameOf(owner.agent)} owns the whole set and lacks it, while ${others} declares it. Declare it in one place only, or make the two agree.`
    : `${names} each write their own value there. Keep one of them.`;
  const isDeadlock =
    owner !== undefined && claimsOf(owner.agent.party.resource).row.onDifference === "fails" && !owner.agent.managed;
  const acrossProjects = unique(agents.map(({ party }) => party.project.id)).length > 1;
  const item = slot.kind === "attachment" ? slot.item[0] : slot.kind.endsWith("binding") ? slot.item[2] : undefined;
  const hazard: Hazard = {
    ...common,
    rule: "writers-fight",
    // That two projects with no known account share one is an assumption.
    severity:
      (acrossProjects && hasSymbol([slot.place, slot.on])) || KINDS[slot.kind].nature === "detail"
        ? "warning"
        : undefined,
    title: capitalise(
      `${what} ${isDeadlock ? `keeps ${nameOf(owner.agent)} out of sync` : `is ${owner ? "granted and removed" : "overwritten"} in turn`}, for ever`,
    ),
    detail,
    remedy:
      owner && item ? { edit: "add-item", field: owner.field, item, resource: owner.agent.party.resource } : undefined,
  };
  return { hazards: [hazard] };
}

/** What never reads back as it was written, with nobody else involved? */
export function whatNeverReadsBack(outcome: Outcome): Answer {
  const explained = new Set(leftoversOf(outcome).map(({ agent, claim }) => `${nameOf(agent)} ${claim.field}`));
  const hazards = outcome.agents.flatMap((agent) =>
    agent.enforced
      .filter((claim) => !claim.writeOnly && !claim.anyValue && !explained.has(`${nameOf(agent)} ${claim.field}`))
      .flatMap((claim) => [
        ...unstable(agent, claim, outcome),
        ...(agent.managed ? [] : misread(agent, claim, outcome)),
      ]),
  );
  return { hazards };
}

function misread(agent: Agent, claim: Held, { scene, naming, ledgers }: Outcome): Hazard[] {
  const isNew = (slot: Slot) =>
    requires({ ...slot, value: true }).some((object) => ledgers.head.declares(object) && !scene.before.get(object));
  const isAbsent = (slot: Slot) =>
    !scene.after.get(slot) && (scene.isLive(slot) || scene.before.get(slot) !== undefined || isNew(slot));
  const { resource, project } = agent.party;
  const refresh = { cloud: scene.after, resource, actors: project.actors, isAbsent };
  const restless = claim.restless ?? claimsOf(resource).row.readBack?.mismatch(claim, refresh);
  if (!restless) return [];
  const [first = agent.enforced[0]?.wants[0] ?? claim.expects?.[0]] = claim.wants;
  return [
    {
      rule: "never-reads-back",
      // An unset field makes no write, so only the sync status suffers.
      severity: claim.unset ? "warning" : undefined,
      subject: `${first?.place} ${first?.on} ${restless.reason}`,
      cause: causeOf(agent, claim.field),
      title: `${toolOf(agent)} never sees ${code(claim.field)} of ${first ? naming.object(first) : nameOf(agent)} as up to date`,
      detail: `${restless.reason}. ${restless.fix}`,
      remedy: restless.respell && { edit: "replace-text", ...restless.respell },
    },
  ];
}

function unstable(agent: Agent, claim: Held, { naming }: Outcome): Hazard[] {
  const hasSeveralCallers = agent.party.project.actors.filter((actor) => actor.startsWith("arn:")).length > 1;
  // A session's name is new on most runs. The role behind it changes only where several apply the manifests.
  const isCaller = (label: string) =>
    label.includes("aws_caller_identity") && (hasSeveralCallers || !label.includes("issuer_arn"));
  return claim.wants.flatMap((entry): Hazard[] => {
    const changing = symbolsIn([entry.on, entry.item, entry.value]).find(
      ({ kind, label }) => kind === "volatile" || isCaller(label),
    );
    // A session among the administrators is reported as the lockout that it is.
    if (!changing || (entry.kind === "lake-admin" && changing.kind !== "volatile" && !hasSeveralCallers)) return [];
    const isVolatile = changing.kind === "volatile";
    const fix = isVolatile ? "Use a fixed value, or list it in `ignore_changes`." : "Name the principals themselves.";
    return [
      {
        rule: "unstable-value",
        severity: isVolatile || hasSeveralCallers ? undefined : "warning",
        subject: keyOf(entry),
        cause: causeOf(agent, claim.field),
        title: capitalise(
          `${naming.phrase([entry])} changes ${isVolatile ? "on every plan" : "with the session that runs the plan"}`,
        ),
        detail: `Its value comes from ${code(changing.label)}. ${fix}`,
      },
    ];
  });
}
