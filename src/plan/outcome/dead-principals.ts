import { type Entry, keyOf } from "../../access/entry.ts";
import { KINDS } from "../../access/kinds.ts";
import { parsePolicy } from "../../access/policy.ts";
import { capitalise } from "../../access/text.ts";
import { arnOfObject, pathOf } from "../../clouds/iam/model.ts";
import { causeOf } from "../rehearsal/agent.ts";
import { isRenamed } from "../rehearsal/stage.ts";
import type { Answer, Hazard } from "../scene.ts";
import type { Outcome } from "./outcome.ts";
import { nameOf } from "./wording.ts";

/**
 * Which grants stop working because their principal is recreated? AWS stores a role or user by its unique id, so a
 * policy or a Lake Formation grant that names the same ARN afterwards still means the one that was deleted.
 */
export function whatNamesTheDeleted({ rehearsal, scene, naming }: Outcome): Answer {
  const recreated = rehearsal.made.filter(
    ({ slot, after, agent }) =>
      (slot.kind === "role" || slot.kind === "user") && !after && scene.after.get(slot) && !isRenamed(agent),
  );
  if (recreated.length === 0) return {};
  const rewritten = new Set(
    rehearsal.made.filter(({ after, round }) => after && round === 1).map(({ slot }) => keyOf(slot)),
  );
  const standing = [...scene.before].filter((entry) => scene.after.get(entry) && !rewritten.has(keyOf(entry)));

  const hazards = recreated.flatMap(({ slot, before, agent, racesWith }): Hazard[] => {
    const arn = arnOfObject(agent.party.resource.destination.partition, slot.place, slot.on, pathOf(before));
    return standing
      .filter((entry) => principalsOf(entry).includes(arn))
      .map((entry) => ({
        // A rename that may lose the role altogether is the same cause, and so the same finding.
        rule: racesWith ? "still-declared" : "parent-recreated",
        severity: racesWith ? "warning" : undefined,
        subject: keyOf(entry) + arn,
        cause: causeOf(agent, agent.edited[0]),
        title: capitalise(`${naming.phrase([entry])} stops admitting ${naming.phrase([slot])}, which is recreated`),
        detail: `AWS remembers the deleted principal by its unique id, so the one that replaces ${nameOf(agent)} is a stranger until the grant is written again. Avoid the replacement, or trust the account with a condition on \`aws:PrincipalArn\`.`,
      }));
  });
  return { hazards };
}

function principalsOf(entry: Entry): readonly string[] {
  if (entry.kind === "lake-grant" || entry.kind === "lake-admin") return entry.item.slice(0, 1);
  if (!KINDS[entry.kind].document) return [];
  return parsePolicy(entry.value).statements.flatMap(({ effect, principals }) =>
    effect === "Allow" ? (principals?.AWS ?? []) : [],
  );
}
