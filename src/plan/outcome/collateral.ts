import { isObjectEntry, keyOf, objectKey } from "../../access/entry.ts";
import { KINDS } from "../../access/kinds.ts";
import { losesAccess } from "../../access/policy.ts";
import { hasSymbol } from "../../access/symbol.ts";
import { capitalise, code } from "../../access/text.ts";
import { isDefault } from "../../clouds/models.ts";
import { wantsOf } from "../../manifests/claims.ts";
import { causeOf } from "../rehearsal/agent.ts";
import type { Declared } from "../rehearsal/ledger.ts";
import { isRenamed, type Made } from "../rehearsal/stage.ts";
import type { Answer, Hazard, Remedy } from "../scene.ts";
import type { Outcome } from "./outcome.ts";
import { isAccess } from "./relevance.ts";
import { nameOf, namesApart, nextRunOf, toolOf } from "./wording.ts";

/** What is lost that head still declares, or that base never did? */
export function whatIsLost(outcome: Outcome): Answer {
  const { losses, made } = outcome.rehearsal;
  const lostObjects = new Set(
    losses
      .map(({ slot }) => slot)
      .filter(isObjectEntry)
      .map(objectKey),
  );
  return {
    hazards: [
      ...losses.flatMap((loss) => hazardsOfLoss(loss, lostObjects, outcome)),
      ...made.flatMap((write) => overwritten(write, outcome)),
    ],
  };
}

function hazardsOfLoss(loss: Made, lostObjects: ReadonlySet<string>, outcome: Outcome): Hazard[] {
  const { rehearsal, ledgers, scene } = outcome;
  const { slot, withObject, agent } = loss;
  if (!isAccess(slot) || rehearsal.unsettled.has(keyOf(slot)) || outcome.isIncomparable(slot)) return [];
  const [declared] = ledgers.head.of(slot);
  const wasUndeclared = !ledgers.base.names(slot) && scene.before.get(slot) !== undefined;
  if (!withObject) {
    if (declared) return [stillDeclared(loss, declared, outcome)];
    return wasUndeclared ? stripped(loss, outcome) : [];
  }

  // An object that is lost is named once, for all that its own resource puts on it.
  const isImplied =
    lostObjects.has(objectKey(slot)) && ledgers.head.of(withObject).some((own) => own.agent === declared?.agent);
  if (isImplied || isRenamed(agent)) return [];
  const isRecreated = scene.after.get(withObject) !== undefined;
  if (!declared) return wasUndeclared && isRecreated ? [droppedByRecreation(loss, undefined, outcome)] : [];
  const isBackAtOnce = isRecreated && !lostObjects.has(objectKey(withObject));
  return [isBackAtOnce ? droppedByRecreation(loss, declared, outcome) : stillDeclared(loss, declared, outcome)];
}

function stillDeclared(loss: Made, declared: Declared, outcome: Outcome): Hazard {
  const { slot, agent, field, racesWith } = loss;
  const { naming, scene } = outcome;
  const [remover, keeper] = namesApart(agent, racesWith ?? declared.agent);
  const restored = scene.after.get(slot)
    ? `It is missing until ${nextRunOf(declared.agent)}.`
    : "Nothing can restore it.";
  const step = agent.step === "delete" || agent.step === "replace" ? agent.step : "update";
  const act = `${toolOf(agent)} removes it when it ${step}s ${remover}`;
  const despite = declared.agent === agent ? "after writing it again" : `although ${keeper} declares it`;
  const { advice, remedy } = adviceFor(loss, declared, outcome);
  return {
    rule: "still-declared",
    severity: racesWith ? "warning" : undefined,
    subject: keyOf(slot),
    cause: causeOf(agent, field),
    title: capitalise(
      `${naming.phrase([slot])} ${racesWith ? "may be" : "is"} removed although head still declares it`,
    ),
    detail: racesWith
      ? `${act} and writes it for ${keeper}, in no fixed order, so it can go either way. ${advice}`
      : `${act}, ${despite}. ${restored} ${advice}`,
    remedy,
  };
}

function adviceFor(
  { agent, racesWith, withObject }: Made,
  declared: Declared,
  { naming, scene }: Outcome,
): { advice: string; remedy?: Remedy } {
  const { resource, project } = agent.party;
  const keeper = (racesWith ?? declared.agent).party;
  if (withObject && !scene.after.get(withObject))
    return { advice: `Delete ${nameOf(declared.agent)} as well, or keep ${naming.phrase([withObject])}.` };
  const inOneRoot = project.tool === "terraform" && keeper.project.id === project.id;
  if (inOneRoot && keeper.resource.block === resource.block) {
    return {
      advice:
        keeper.resource === resource
          ? "Drop `create_before_destroy` from it."
          : "Key the instances by what they grant, with `for_each` and `moved` blocks.",
    };
  }
  if (agent.head) return { advice: "Declare each grant in one place, or make the two edits in separate changes." };
  if (inOneRoot && racesWith?.step === "create" && keeper.resource.type === resource.type) {
    return {
      advice: "Add a `moved` block with exactly these two addresses, so that nothing is destroyed.",
      remedy: { edit: "add-moved", from: resource.address, resource: keeper.resource },
    };
  }
  const letGo =
    project.tool === "terraform"
      ? "drop it with a `removed` block that does not destroy"
      : "set its deletion policy to `Orphan`, let that sync, and only then delete it";
  const revokesMore = wantsOf(agent.remembered).some((entry) => !scene.after.get(entry));
  return { advice: revokesMore ? "Run the apply twice, so that the gap is short." : capitalise(`${letGo}.`) };
}

function droppedByRecreation(
  { slot, agent, withObject = slot }: Made,
  declared: Declared | undefined,
  { naming }: Outcome,
): Hazard {
  const object = naming.phrase([withObject]);
  const after = declared
    ? `${nameOf(declared.agent)} names it by text that does not change, so it is only restored by ${nextRunOf(declared.agent)}. Refer to the object's \`id\`, or use \`replace_triggered_by\`.`
    : "No manifest declares this, so nothing restores it. Declare it first, or avoid the replacement.";
  return {
    rule: "parent-recreated",
    subject: keyOf(slot),
    cause: causeOf(agent, agent.edited[0]),
    title: capitalise(`${naming.phrase([slot])} is lost when ${object} is recreated`),
    detail: `${toolOf(agent)} replaces ${nameOf(agent)}, and all that is on it goes too. ${after}`,
  };
}

function stripped({ slot, before, agent, field, round }: Made, { naming, scene }: Outcome): Hazard[] {
  const wasDefault = before !== undefined && isDefault(before);
  // A predefined ACL is a request to drop the defaults that it does not have.
  if (wasDefault && agent.enforced.some((claim) => claim.field === field && claim.writeOnly)) return [];
  const occasion = agent.head ? "when it is applied" : "when it is destroyed";
  const when = round > 1 ? "on the second apply, although the first plan does not show it" : occasion;
  return [
    {
      rule: "undeclared-stripped",
      // Offline it is only assumed that the cloud's defaults are still there.
      severity: wasDefault && !scene.isLive(slot) ? "note" : undefined,
      subject: keyOf(slot),
      cause: causeOf(agent, field),
      title: capitalise(`${naming.phrase([slot])} is removed, and no manifest ever declared it`),
      detail: `${code(field)} of ${nameOf(agent)} owns the whole set, so ${toolOf(agent)} removes whatever else is there ${when}. Declare what should stay, or use an additive resource.`,
    },
  ];
}

/** A slot that holds one document has no room for two, so a new writer replaces what someone else put there. */
function overwritten(
  { slot, before, after, agent, field, round }: Made,
  { ledgers, scene, naming, rehearsal }: Outcome,
): Hazard[] {
  if (!before || !after || round > 1 || !KINDS[slot.kind].document || before !== scene.before.get(slot)) return [];
  if (ledgers.base.names(slot) || isDefault(before) || rehearsal.unsettled.has(keyOf(slot))) return [];
  if (!losesAccess(before.value, after.value)) return [];
  // Terraform cannot create an object that exists; with an import, and in `manage`, the plan says that it is adopted.
  const takesObject = agent.enforced.some(({ wants }) => wants.some(isObjectEntry));
  const { resource, project } = agent.party;
  if (resource.lifecycle.importId || (takesObject && (agent.managed || project.tool === "terraform"))) return [];
  return [
    {
      rule: "undeclared-stripped",
      severity: hasSymbol(after.value) ? "warning" : undefined,
      subject: keyOf(slot),
      cause: causeOf(agent, field),
      title: capitalise(`${naming.phrase([slot])} is overwritten, with access that no manifest declared`),
      detail: `The cloud already has one, and ${nameOf(agent)} replaces it without a word. Copy the statements that should stay into the manifest.`,
    },
  ];
}
