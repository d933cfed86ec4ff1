import { declared } from "../../../../core/declared.ts";
import { keyOf } from "../../../../core/entry.ts";
import { defineRule, type RuleContext, type RuleResult, type Violation } from "../../../../core/rule.ts";
import { capitalise, code } from "../../../../core/text.ts";
import { describe } from "../../../entries.ts";
import { bindingParts, describeMember } from "../../model.ts";
import {
  breaksPrevention,
  breaksUniformAccess,
  bucketSettingNeeds,
  isPublicGrant,
  memberOf,
} from "../../storage/rules/bucket-facts.ts";
import { isContainer, OWNER } from "../roles.ts";

const IDS = ["public-access", "administrator"] as const;
type Id = (typeof IDS)[number];

function checkGoogleExposure(context: RuleContext): RuleResult<Id> {
  const made = declared(context, (entry) => context.after.get(entry) !== undefined);
  const publicGrants = made
    .filter(({ entry }) => isPublicGrant(entry) && !breaksPrevention(context, entry))
    .filter(({ entry, cause }) => !breaksUniformAccess(context, entry, cause))
    .map(({ entry, cause }): Violation<Id> => {
      const { object, what } = describe(entry);
      const who = memberOf(entry) === "allUsers" ? "anyone on the internet" : "anyone with any Google account";
      return {
        rule: "public-access",
        subject: keyOf(entry),
        cause,
        title: `${capitalise(object)} is public: ${what}`,
        detail: `${code(memberOf(entry))} is ${who}. Unless that is meant, name the users, groups or service accounts that need the access.`,
      };
    });
  const owners = made
    .filter(
      ({ entry }) => entry.kind === "google-binding" && isContainer(entry.on) && bindingParts(entry).role === OWNER,
    )
    .map(
      ({ entry, cause }): Violation<Id> => ({
        rule: "administrator",
        subject: keyOf(entry),
        cause,
        title: `${describeMember(memberOf(entry))} holds ${code(OWNER)} on ${describe(entry).object}`,
        detail:
          "An owner can change and delete everything in it, and grant any role. Grant the narrower roles that the job needs.",
      }),
    );
  return { violations: [...publicGrants, ...owners] };
}

export const googleExposureRule = defineRule({
  ids: IDS,
  needs: bucketSettingNeeds,
  check: checkGoogleExposure,
});
