import { keyOf } from "../../../access/entry.ts";
import { capitalise, code } from "../../../access/text.ts";
import { bindingParts, describeMember } from "../../../clouds/google/model.ts";
import { describe } from "../../../clouds/models.ts";
import type { Answer, Hazard, Scene } from "../../scene.ts";
import { breaksPrevention, breaksUniformAccess, isPublicGrant, memberOf } from "../buckets.ts";
import { declared } from "../declared.ts";
import { isContainer, OWNER } from "../lockout/google-roles.ts";

export function googleExposure(scene: Scene): Answer {
  const made = declared(scene, (entry) => scene.after.get(entry) !== undefined);
  const publicGrants = made
    .filter(({ entry }) => isPublicGrant(entry) && !breaksPrevention(scene, entry))
    .filter(({ entry, cause }) => !breaksUniformAccess(scene, entry, cause))
    .map(({ entry, cause }): Hazard => {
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
      ({ entry, cause }): Hazard => ({
        rule: "administrator",
        subject: keyOf(entry),
        cause,
        title: `${describeMember(memberOf(entry))} holds ${code(OWNER)} on ${describe(entry).object}`,
        detail:
          "An owner can change and delete everything in it, and grant any role. Grant the narrower roles that the job needs.",
      }),
    );
  return { hazards: [...publicGrants, ...owners] };
}
