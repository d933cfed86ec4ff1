import { groupBy, unique } from "../../access/collections.ts";
import { type Entry, isObjectEntry, keyOf, objectKey } from "../../access/entry.ts";
import { KINDS } from "../../access/kinds.ts";
import { lostAllowances } from "../../access/policy.ts";
import { capitalise, code, listOf } from "../../access/text.ts";
import { shortName } from "../../clouds/arn.ts";
import { isSamePrincipal } from "../../clouds/iam/model.ts";
import { describe } from "../../clouds/models.ts";
import { claimsOf } from "../../manifests/claims.ts";
import { type Agent, type Blocked, causeOf, keptBy } from "../rehearsal/agent.ts";
import type { Answer, Hazard } from "../scene.ts";
import { blockedEdit, newGrants, replacementAdvice, rootCauseOf } from "./blocked.ts";
import { type Leftover, leftoversOf } from "./leftovers.ts";
import type { Outcome } from "./outcome.ts";
import { fieldList, nameOf, toolOf } from "./wording.ts";

type Explanation = Pick<Hazard, "rule" | "detail" | "remedy" | "severity" | "together"> & { readonly field?: string };

const BLOCKED_RULES = {
  asked: "retained",
  refused: "edit-refused",
  ignored: "edit-ignored",
  cached: "edit-ignored",
  loops: "edit-ignored",
} as const satisfies Record<Blocked["outcome"], Hazard["rule"]>;

/** How to say "none" in a field whose omission says nothing. */
const EMPTIED: Readonly<Record<string, { readonly value: [] | [Record<string, never>]; readonly text: string }>> = {
  inline_policy: { value: [{}], text: "inline_policy {}" },
  inlinePolicy: { value: [{}], text: "inlinePolicy: [{}]" },
  managed_policy_arns: { value: [], text: "managed_policy_arns = []" },
};

/** What does the change take out of the code and leave in the cloud? */
export function whatStays(outcome: Outcome): Answer {
  const byCause = groupBy(leftoversOf(outcome), ({ agent }) => rootCauseOf(agent, outcome));
  const hazards = [...byCause].flatMap(([agent, leftovers]) =>
    withoutImplied(leftovers).map((leftover): Hazard => {
      const { field, ...explanation } = explain({ ...leftover, agent }, outcome);
      return {
        ...explanation,
        ...harmless(leftover, outcome),
        subject: keyOf(leftover.entry),
        cause: causeOf(agent, field),
        title: titleOf(leftover),
      };
    }),
  );
  return { hazards };
}

/** An object that stays is named once, for all that its own resource puts on it. Only its policies are spelled out. */
function withoutImplied(leftovers: readonly Leftover[]): Leftover[] {
  const objects = new Set(
    leftovers
      .map(({ entry }) => entry)
      .filter(isObjectEntry)
      .map(objectKey),
  );
  const isPolicy = ({ kind }: Entry) => kind === "attachment" || kind === "inline-policy";
  return leftovers.filter(({ entry }) => isObjectEntry(entry) || isPolicy(entry) || !objects.has(objectKey(entry)));
}

function harmless({ entry, held }: Leftover, { scene }: Outcome): Partial<Explanation> {
  if (entry.kind === "thumbprint" && !held) return { rule: "thumbprint-left" };
  // Taking the actor off the administrators would be a lockout, so its staying is nothing to mend.
  const isActor =
    entry.kind === "lake-admin" && scene.actors.some(({ id }) => isSamePrincipal(id, entry.item[0] ?? ""));
  return isActor ? { severity: "note" } : {};
}

function titleOf({ entry, wanted }: Leftover): string {
  const { object, what } = describe(entry);
  if (isObjectEntry(entry)) return `${capitalise(object)} stays in the cloud, with its access`;
  const stays = wanted
    ? `${what} on ${object} does not change`
    : `${what} stays ${entry.kind === "attachment" ? "attached to" : "on"} ${object}`;
  return capitalise(stays + accessIn(entry, wanted));
}

/** What a value grants that head no longer does, where the entry's name does not say it. */
function accessIn({ kind, value }: Entry, wanted: Entry | undefined): string {
  if (kind === "boundary") return `, and is still ${code(shortName(String(value)))}`;
  const lost = KINDS[kind].document ? lostAllowances(value, wanted?.value ?? {}) : [];
  const names = (texts: readonly string[]) => listOf(unique(texts).map(code), 4);
  const who = names(lost.flatMap(({ principals = {} }) => Object.values(principals).flat()).map(shortName));
  const actions = names(lost.flatMap(({ actions = [] }) => actions));
  return actions ? `, and still allows ${actions}${who && ` for ${who}`}` : "";
}

function explain({ agent, claim, entry, held }: Leftover, outcome: Outcome): Explanation {
  const [tool, name] = [toolOf(agent), nameOf(agent)];
  if (agent.rootDeleted && !agent.managed) {
    return {
      rule: "retained",
      together: agent.party.project.root,
      detail:
        "Deleting a Terraform root destroys nothing. Remove its resources and apply that first, then delete the folder.",
    };
  }
  if (agent.step === "forget" || (agent.managed && !held)) {
    const setting = keptBy(agent) ?? "the lifecycle of a resource that also held it";
    return {
      rule: "retained",
      together: `${agent.party.project.root} ${setting}`,
      detail: `Because of ${setting}, ${tool} lets go of ${name} and revokes nothing. If the access should end, remove that setting and apply first.`,
    };
  }
  if (agent.step === "leak") return leak(agent, outcome);
  if (agent.blocked && held) {
    return { rule: BLOCKED_RULES[agent.blocked.outcome], ...blockedEdit(agent, agent.blocked, outcome) };
  }
  const sparing = agent.enforced.find(({ spares = [] }) => spares.some((slot) => keyOf(slot) === keyOf(entry)));
  if (sparing) {
    return {
      rule: "edit-ignored",
      field: sparing.field,
      severity: claimsOf(agent.party.resource).assumesVersion ? "warning" : undefined,
      detail: `This provider version always keeps a project's default entries, so leaving one out of ${code(sparing.field)} does nothing. List it, or own the role with a bucket IAM binding.`,
    };
  }
  if (agent.step !== "update") {
    return {
      rule: "deletion-keeps",
      detail: `Destroying ${name} changes nothing in the cloud. Take the access out of it and apply that first, then delete it.`,
    };
  }
  return omission(agent, claim.field);
}

function leak(agent: Agent, outcome: Outcome): Explanation {
  const { edited } = agent;
  const made = newGrants(agent, outcome, "made");
  const act = made ? `adds ${made}` : "moves on";
  const occasion = edited.length > 0 ? `the edit of ${fieldList(edited)}` : "in another account or region";
  const does = `${toolOf(agent)} ${act} and forgets what ${nameOf(agent)} made before ${occasion}.`;
  const { advice, remedy } = replacementAdvice(agent);
  return { rule: "edit-leaks", field: edited[0], detail: `${does} ${advice}`, remedy };
}

function omission(agent: Agent, field: string): Explanation {
  const emptied = Object.hasOwn(EMPTIED, field) ? EMPTIED[field] : undefined;
  const isEmptyList = agent.party.resource.fields[field] !== undefined;
  const why = isEmptyList
    ? `The provider takes an empty ${code(field)} for an unset one, and stops managing it.`
    : `Without ${code(field)}, ${toolOf(agent)} stops managing it and the cloud keeps what it has.`;
  const advice = emptied
    ? `Write ${code(emptied.text)} to remove everything.`
    : "Keep the field with what should remain, or remove the access by hand.";
  return {
    rule: "field-unmanaged",
    field,
    detail: `${why} ${advice}`,
    remedy: emptied && { edit: "set-field", field, value: emptied.value },
  };
}
