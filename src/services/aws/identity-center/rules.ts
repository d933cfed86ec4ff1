import { lastWrites } from "../../../core/declared.ts";
import { keyOf, type Scope } from "../../../core/entry.ts";
import { defineRule, type RuleContext } from "../../../core/rule.ts";
import { assignmentsOf, objectOf } from "./model.ts";

const joins = ({ writes }: RuleContext) =>
  lastWrites(writes).filter(({ slot, after }) => slot.kind === "sso-membership" && after);

/** A group that is only referred to may be assigned anything, by manifests that are not here. */
export const unknownAssignmentsRule = defineRule({
  ids: [],
  needs: (context) => joins(context).map(({ slot }): Scope => assignmentsOf(slot)),
  check: (context) => ({
    undecided: joins(context)
      .filter(({ slot }) => !context.isLive(assignmentsOf(slot)) && !context.declarer(objectOf(slot)))
      .map(({ slot, cause }) => ({
        subject: `${keyOf(objectOf(slot))} assignments`,
        cause,
        reason: `What ${context.phrase([slot])} gains is not known, since the group's assignments were not read. Review them by hand.`,
      })),
  }),
});
