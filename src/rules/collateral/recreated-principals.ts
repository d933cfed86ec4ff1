import { type Entry, keyOf } from "../../core/entry.ts";
import { entryKind } from "../../core/kind.ts";
import { defineRule, type RuleResult, type Violation } from "../../core/rule.ts";
import { capitalise } from "../../core/text.ts";
import type { SimulationResult } from "../../plan/index.ts";
import { causeOf, isRenamed, nameOf } from "../../plan/index.ts";
import { parsePolicy } from "../../policy/document.ts";
import { arnOfObject, pathOf } from "../../services/aws/iam/model.ts";

const IDS = ["still-declared", "parent-recreated"] as const;
type Id = (typeof IDS)[number];

/**
 * Which grants stop working because their principal is recreated? AWS stores a role or user by its unique id, so a
 * policy or a Lake Formation grant that names the same ARN afterwards still means the one that was deleted.
 */
function checkRecreatedPrincipals(result: SimulationResult): RuleResult<Id> {
  const { simulation, naming } = result;
  const recreated = simulation.made.filter(
    ({ slot, after, change }) =>
      (slot.kind === "role" || slot.kind === "user") && !after && result.after.get(slot) && !isRenamed(change),
  );
  if (recreated.length === 0) return {};
  const rewritten = new Set(
    simulation.made.filter(({ after, round }) => after && round === 1).map(({ slot }) => keyOf(slot)),
  );
  const standing = [...result.before].filter((entry) => result.after.get(entry) && !rewritten.has(keyOf(entry)));

  const violations = recreated.flatMap(({ slot, before, change, racesWith }): Violation<Id>[] => {
    const arn = arnOfObject(change.latest.resource.destination.partition, slot.place, slot.on, pathOf(before));
    return standing
      .filter((entry) => principalsOf(entry).includes(arn))
      .map((entry) => ({
        // A rename that may lose the role altogether is the same cause, and so the same finding.
        rule: racesWith ? "still-declared" : "parent-recreated",
        severity: racesWith ? "warning" : undefined,
        subject: keyOf(entry) + arn,
        cause: causeOf(change, change.edited[0]),
        title: capitalise(`${naming.phrase([entry])} stops admitting ${naming.phrase([slot])}, which is recreated`),
        detail: `AWS remembers the deleted principal by its unique id, so the one that replaces ${nameOf(change)} is a stranger until the grant is written again. Avoid the replacement, or trust the account with a condition on \`aws:PrincipalArn\`.`,
      }));
  });
  return { violations };
}

function principalsOf(entry: Entry): readonly string[] {
  if (entry.kind === "lake-grant" || entry.kind === "lake-admin") return entry.item.slice(0, 1);
  if (!entryKind(entry.kind).document) return [];
  return parsePolicy(entry.value).statements.flatMap(({ effect, principals }) =>
    effect === "Allow" ? (principals?.AWS ?? []) : [],
  );
}

export const recreatedPrincipalsRule = defineRule({
  ids: IDS,
  needs: () => [],
  check: checkRecreatedPrincipals,
});
