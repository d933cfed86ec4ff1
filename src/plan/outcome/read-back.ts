import { keyOf, type Slot } from "../../access/entry.ts";
import { symbolsIn } from "../../access/symbol.ts";
import { capitalise, code } from "../../access/text.ts";
import { requires } from "../../clouds/models.ts";
import { claimsOf } from "../../manifests/claims.ts";
import { type Agent, causeOf, type Held } from "../rehearsal/agent.ts";
import type { Answer, Hazard } from "../scene.ts";
import { leftoversOf } from "./leftovers.ts";
import type { Outcome } from "./outcome.ts";
import { nameOf, toolOf } from "./wording.ts";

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
