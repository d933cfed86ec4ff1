import { type Entry, isObjectEntry, keyOf, sameValue } from "../../access/entry.ts";
import { KINDS } from "../../access/kinds.ts";
import { capitalise } from "../../access/text.ts";
import { claimsOf, wantedBy, wantsOf } from "../../manifests/claims.ts";
import { type Agent, type Blocked, causeOf } from "../rehearsal/agent.ts";
import type { Answer, Hazard, Remedy } from "../scene.ts";
import { leftoversOf } from "./leftovers.ts";
import type { Outcome } from "./outcome.ts";
import { fieldList, nameOf, toolOf } from "./wording.ts";

/** A Ref goes stale because its target was renamed, and then the target's edit is the cause. */
export function rootCauseOf(agent: Agent, { touched }: Outcome): Agent {
  const { blocked, party } = agent;
  if (blocked?.outcome !== "cached") return agent;
  const targets = party.resource.uses
    .filter(({ field }) => blocked.fields.includes(field))
    .map(({ address }) => address);
  return (
    [...touched].find((other) => other.edited.length > 0 && targets.includes(other.party.resource.address)) ?? agent
  );
}

function declaredAnew({ base, head }: Agent): Entry[] {
  const before = new Map((base ? wantedBy(base.resource) : []).map((entry) => [keyOf(entry), entry]));
  return (head ? wantedBy(head.resource) : []).filter((entry) => !sameValue(before.get(keyOf(entry)), entry));
}

/** A phrase for what the edit newly declares and the cloud then has, or lacks. Empty if there is none. */
export function newGrants(agent: Agent, outcome: Outcome, which: "made" | "unmade"): string {
  const entries = declaredAnew(agent).filter(
    (entry) =>
      KINDS[entry.kind].nature !== "detail" &&
      !outcome.isIncomparable(entry) &&
      sameValue(outcome.scene.after.get(entry), entry) === (which === "made"),
  );
  const objects = entries.filter(isObjectEntry);
  return outcome.naming.phrase(objects.length > 0 ? objects : entries);
}

/** How to get the old thing deleted and the new one made, when the tool will not do it for an edit. */
export function replacementAdvice({ party, remembered, intended }: Agent): { advice: string; remedy?: Remedy } {
  if (party.project.tool === "terraform")
    return { advice: "Give the resource a new name, so that the old one is destroyed." };
  const [old, next] = [wantsOf(remembered)[0], wantsOf(intended)[0]];
  // Two objects for one role would race, and deleting the old one takes the role's access along.
  if (old && next && isObjectEntry(old) && keyOf(old) === keyOf(next)) {
    return {
      advice:
        "Put the old value back, or declare a new object with another name in the cloud and move the access over.",
    };
  }
  if (party.resource.address.includes("#"))
    return {
      advice: "Give its entry in the Composition a new name, or replace the claim, so that the old object is deleted.",
    };
  return { advice: "Rename this object so that the old one is deleted.", remedy: { edit: "rename-object" } };
}

/** Why the edit does not reach the cloud, and what to do instead. */
export function blockedEdit(
  agent: Agent,
  { outcome: how, fields, by }: Blocked,
  outcome: Outcome,
): Pick<Hazard, "detail" | "remedy"> & { field?: string } {
  const [edited, name] = [fieldList(fields), nameOf(agent)];
  const unmade = newGrants(agent, outcome, "unmade");
  const never = unmade ? `, so what the code now says of ${unmade} never reaches the cloud` : "";
  const { advice: recreate, remedy } = replacementAdvice(agent);
  const resolve = "Write the value itself, or set `policy.resolve: Always` on the reference.";
  const isInPlace = fields.every((field) => !Object.hasOwn(claimsOf(agent.party.resource).row.edits, field));
  const details: Record<Blocked["outcome"], string> = {
    asked: `Because of ${by}, ${toolOf(agent)} does not apply this edit of ${name}${never}. Lift that setting if the edit should count.`,
    refused: `${edited} cannot change in place. Crossplane refuses the whole update of ${name}, on every reconcile${never}. ${recreate}`,
    ignored: `${edited} cannot change in place. ${toolOf(agent)} ignores the edit and ${name} still looks healthy${never}. ${recreate}`,
    cached: `Crossplane resolved the reference for ${edited} of ${name} once and keeps the result${never}. ${isInPlace ? resolve : recreate}`,
    loops: `No call can change ${edited}, and Crossplane tries again on every reconcile. Put the old value back, or make a new object under another name.`,
  };
  return {
    detail: details[how],
    field: fields[0],
    remedy: how === "asked" ? undefined : remedy,
  };
}

const RULES = {
  asked: "edit-without-effect",
  ignored: "edit-without-effect",
  cached: "edit-without-effect",
  refused: "immutable-field",
  loops: "never-reads-back",
} as const satisfies Record<Blocked["outcome"], Hazard["rule"]>;

/** Which edits never reach the cloud? One that leaves old access in place is already reported for that. */
export function whatIsNeverMade(outcome: Outcome): Answer {
  const reported = new Set(leftoversOf(outcome).map(({ agent }) => rootCauseOf(agent, outcome)));
  const doubted = new Set(outcome.incomparable.map(({ is }) => is.agent));
  const hazards = [...outcome.touched].flatMap((agent): Hazard[] => {
    const { blocked } = agent;
    if (!blocked || doubted.has(agent) || reported.has(rootCauseOf(agent, outcome))) return [];
    const unmade = newGrants(agent, outcome, "unmade");
    if (!unmade && blocked.outcome !== "refused") return [];
    const { field, ...explanation } = blockedEdit(agent, blocked, outcome);
    const entries = declaredAnew(agent);
    const grantsNothing = entries.every((entry) => KINDS[entry.kind].nature !== "access");
    const isMild = blocked.outcome === "asked" || (blocked.outcome === "ignored" && grantsNothing);
    return [
      {
        ...explanation,
        rule: RULES[blocked.outcome],
        severity: isMild ? "warning" : undefined,
        subject: entries.map(keyOf).join(),
        cause: causeOf(agent, field),
        title: capitalise(`the edit of ${unmade || nameOf(agent)} is never applied`),
      },
    ];
  });
  return { hazards };
}
