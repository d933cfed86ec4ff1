import { groupBy, unique } from "../../access/collections.ts";
import { type Entry, isObjectEntry, keyOf, type Slot, sameValue } from "../../access/entry.ts";
import { KINDS } from "../../access/kinds.ts";
import { hasSymbol, lowerCase } from "../../access/symbol.ts";
import { capitalise, code, listOf } from "../../access/text.ts";
import { claimsOf, wantsOf } from "../../manifests/claims.ts";
import { type Agent, causeOf, collidesWithItself, isObserver } from "../rehearsal/agent.ts";
import type { Intent } from "../rehearsal/intent.ts";
import type { Refusal } from "../rehearsal/stage.ts";
import type { Answer, Hazard } from "../scene.ts";
import type { Outcome } from "./outcome.ts";
import { fieldList, nameOf, toolOf } from "./wording.ts";

/** Which writes will the tool or the cloud refuse? */
export function whatFails(outcome: Outcome): Answer {
  const checks = [badFields, takenNames, protectedDeletions, immutableInManage];
  return {
    hazards: [
      ...outcome.agents.flatMap((agent) => checks.flatMap((check) => check(agent, outcome))),
      ...outcome.rehearsal.refusals.flatMap((refusal) => refused(refusal, outcome)),
      ...duplicateNames(outcome),
    ],
  };
}

const objectsOf = (agent: Agent) => wantsOf(agent.intended).filter(isObjectEntry);

/** A policy's name as IAM compares it: without its path or its case. */
const policyName = ({ on }: Entry) => lowerCase(on.slice(on.lastIndexOf("/")));

function badFields(agent: Agent, { naming }: Outcome): Hazard[] {
  if (!agent.head || isObserver(agent.head.resource)) return [];
  const { problems, claims } = claimsOf(agent.head.resource);
  const [first, second] = wantsOf(claims);
  const about =
    first && !hasSymbol([first.on, first.item]) ? ` for ${second ? naming.object(first) : naming.phrase([first])}` : "";
  return problems.map(({ field, fault, fix }) => ({
    rule: "bad-field",
    subject: `${agent.party.resource.type} ${first?.on} ${field} ${fault}`,
    cause: causeOf(agent, field),
    refused: wantsOf(claims.filter((claim) => claim.field === field)),
    title: `${fieldList([field])} of ${nameOf(agent)} ${fault}`,
    detail: `The apply${about} will fail. ${fix}`,
  }));
}

function refused({ intent, round, missing, blockers }: Refusal, outcome: Outcome): Hazard[] {
  if (round > 1 || outcome.isIncomparable(intent.entry)) return [];
  if (blockers) return [deleteConflict(intent, blockers, outcome)];
  // An object that is declared and not made is reported with the edit that was to make it.
  if (!missing || outcome.ledgers.head.of(missing).some(({ agent }) => agent.blocked)) return [];
  return [missingObject(intent, missing, outcome)];
}

function deleteConflict({ entry, agent }: Intent, blockers: readonly Entry[], { naming }: Outcome): Hazard {
  const why = agent.edited.length > 0 ? `The edit of ${fieldList(agent.edited)} replaces it. ` : "";
  return {
    rule: "delete-conflict",
    subject: keyOf(entry),
    refused: [entry],
    cause: causeOf(agent, agent.edited[0]),
    title: capitalise(`${naming.phrase([entry])} cannot be deleted while ${naming.phrase(blockers)} is there`),
    detail: `${why}${toolOf(agent)} does not remove that first, so IAM refuses and the access stays. Remove it in this change or before.`,
  };
}

function missingObject({ entry, agent, field }: Intent, missing: Slot, { naming, scene }: Outcome): Hazard {
  const why = scene.before.get(missing) ? "This change deletes it" : "The cloud does not have it";
  const advice =
    agent.managed && KINDS[missing.kind].readOnly
      ? "Latchkey does not create such objects: create it first."
      : "Check the name and path, or create it first.";
  return {
    rule: "missing-object",
    subject: keyOf(missing),
    refused: [entry],
    cause: causeOf(agent, field),
    title: capitalise(`${naming.phrase([missing])} does not exist, and ${nameOf(agent)} needs it`),
    detail: `${why}, so writing ${naming.phrase([entry])} will fail. ${advice}`,
  };
}

function takenNames(agent: Agent, { scene, ledgers, naming }: Outcome): Hazard[] {
  const { step, managed, party } = agent;
  const { importId } = party.resource.lifecycle;
  if (managed || party.project.tool !== "terraform" || importId || (step !== "create" && step !== "replace")) return [];
  return objectsOf(agent).flatMap((object): Hazard[] => {
    if (!scene.before.get(object) || hasSymbol(object.on)) return [];
    const common = {
      rule: "already-exists",
      subject: keyOf(object),
      cause: causeOf(agent),
      title: capitalise(`${naming.phrase([object])} already exists`),
    } as const;
    if (collidesWithItself(agent)) {
      return [
        {
          ...common,
          detail:
            "With `create_before_destroy` the replacement is made while the old one still has the name, and fails. Use `name_prefix`, or drop that setting.",
        },
      ];
    }
    if (ledgers.base.names(object) || !scene.isLive(object)) return [];
    // The state is not read, so someone may have imported it by hand.
    return [
      {
        ...common,
        severity: "warning",
        detail: `Creating ${nameOf(agent)} will fail unless it is in the state already. Add an \`import\` block, or choose another name.`,
      },
    ];
  });
}

/** IAM names are unique in an account whatever their case or path, and only Crossplane adopts what it finds. */
function duplicateNames({ ledgers, touched, naming }: Outcome): Hazard[] {
  if (![...touched].some((agent) => objectsOf(agent).length > 0)) return [];
  const objects = ledgers.head.all.filter(({ entry }) => isObjectEntry(entry) && !hasSymbol(entry.on));
  const name = (object: Entry) =>
    object.kind === "policy" ? `${object.place} ${policyName(object)}` : keyOf({ ...object, item: [] });
  return [...groupBy(objects, ({ entry }) => name(entry))].flatMap(([subject, declarations]): Hazard[] => {
    const blamed = declarations.findLast(({ agent }) => touched.has(agent));
    const resources = declarations.map(({ agent }) => agent.party.resource);
    const inTerraform = resources.filter(({ dialect }) => dialect === "terraform").length > 1;
    const onOtherPaths = unique(declarations.map(({ entry }) => keyOf(entry))).length > 1;
    if (!blamed || !(inTerraform || onOtherPaths) || resources.some(({ multiplicity }) => multiplicity)) return [];
    return [
      {
        rule: "already-exists",
        subject,
        refused: onOtherPaths ? declarations.map(({ entry }) => entry) : [],
        cause: causeOf(blamed.agent, blamed.field),
        title: `The name of ${naming.phrase([blamed.entry])} is used twice`,
        detail: `${listOf(declarations.map(({ agent }) => nameOf(agent)))} each create it, so the second will fail. Keep one, or rename one.`,
      },
    ];
  });
}

function protectedDeletions(agent: Agent, { ledgers }: Outcome): Hazard[] {
  const { step, party, base } = agent;
  // A block that is deleted takes its `prevent_destroy` with it; one that only loses an instance does not.
  const blockStays = () =>
    ledgers.head.all.some(
      (declared) =>
        declared.agent.party.resource.block === party.resource.block &&
        declared.agent.party.resource.lifecycle.preventDestroy,
    );
  // Latchkey replaces nothing, so for it an edit destroys only what head no longer declares.
  const revokes = agent.edited.length > 0 && wantsOf(agent.remembered).some((entry) => !ledgers.head.names(entry));
  const destroys = step === "delete" || (agent.managed ? revokes : step === "replace");
  const byLifecycle = destroys && party.resource.lifecycle.preventDestroy && (step !== "delete" || blockStays());
  const byPolicy = destroys && base?.resource.fields.deletion_policy === "PREVENT";
  if (!byLifecycle && !byPolicy) return [];
  return [
    {
      rule: "delete-conflict",
      subject: wantsOf(agent.remembered).map(keyOf).join(),
      cause: causeOf(agent, agent.edited[0]),
      title: `${nameOf(agent)} would be destroyed, which ${code(byLifecycle ? "prevent_destroy" : "deletion_policy")} forbids`,
      detail: `The apply will ${agent.managed ? "be refused" : "fail"}. Undo the edit, or lift the protection first.`,
    },
  ];
}

function immutableInManage(agent: Agent, { scene, naming }: Outcome): Hazard[] {
  const [object] = objectsOf(agent);
  const [old] = wantsOf(agent.remembered).filter(isObjectEntry);
  if (!agent.managed || !object || !old || (keyOf(old) === keyOf(object) && sameValue(old, object))) return [];
  if (KINDS[object.kind].readOnly || !scene.before.get(old)) return [];
  const keepsName =
    keyOf(old) === keyOf(object) || (object.kind === "policy" && policyName(old) === policyName(object));
  const fields = fieldList(agent.edited.length > 0 ? agent.edited : ["path"]);
  return [
    {
      rule: "immutable-field",
      severity: keepsName ? undefined : "warning",
      refused: [object],
      subject: keyOf(object),
      cause: causeOf(agent, agent.edited[0]),
      title: `${fields} of ${naming.phrase([old])} cannot change in place`,
      detail: keepsName
        ? "Latchkey does not delete and recreate an object under one name. Put the old value back, or give it a new name."
        : `Latchkey creates ${naming.phrase([object])} and then deletes the old one, so whatever names the old ARN stops working. Update those first.`,
    },
  ];
}
