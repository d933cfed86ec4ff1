/** The role that plans can be an administrator of Lake Formation while the role that Latchkey writes as is not. */

import { uniqueBy } from "../../../../core/collections.ts";
import { keyOf, type Scope } from "../../../../core/entry.ts";
import { splitPlace } from "../../../../core/places.ts";
import { defineRule, type RuleContext, type RuleResult, type Violation, type Write } from "../../../../core/rule.ts";
import { capitalise } from "../../../../core/text.ts";
import { type AwsActor, awsActors, jobOf } from "../../iam/actors.ts";
import { isListedAs } from "../admins.ts";
import { SETTINGS } from "../model.ts";

const IDS = ["actor-lacks-rights"] as const;
type Id = (typeof IDS)[number];

interface OwnGrants {
  readonly actor: AwsActor;
  /** The first write to a grant in one catalog. */
  readonly write: Write;
  readonly admins: Scope;
}

function ownGrants(context: RuleContext): OwnGrants[] {
  const writes = context.writes.filter(
    ({ slot: { kind }, cause }) => cause.mode === "manage" && (kind === "lake-grant" || kind === "lake-grant-option"),
  );
  const actors = awsActors(context).filter(({ own }) => own);
  return uniqueBy(writes, ({ slot }) => slot.place).flatMap((write) => {
    const actor = actors.find(({ principal }) => principal.place === splitPlace(write.slot).account);
    const admins: Scope = { kind: "lake-admin", place: write.slot.place, on: SETTINGS, item: [] };
    return actor ? [{ actor, write, admins }] : [];
  });
}

function lakeAdminNeeds(context: RuleContext): Scope[] {
  return ownGrants(context).map(({ admins }) => admins);
}

/** A grant option can stand in for being an administrator, so this error names no refused write and can be accepted. */
function checkLakeActorRights(context: RuleContext): RuleResult<Id> {
  const violations = ownGrants(context).flatMap(({ actor, write, admins }): Violation<Id>[] => {
    if (!context.isLive(admins) || isListedAs(["lake-admin"], context.before.within(admins), actor.id)) return [];
    return [
      {
        rule: "actor-lacks-rights",
        subject: `${actor.arn} ${keyOf(admins)}`,
        cause: write.cause,
        title: `${capitalise(actor.name)}, ${jobOf(actor)}, is not a Lake Formation administrator`,
        detail: `It can change ${context.phrase([write.slot])} only if it holds that grant option. Make it an administrator first, in a change of its own.`,
      },
    ];
  });
  return { violations };
}

export const lakeActorRightsRule = defineRule({
  ids: IDS,
  aboutActors: true,
  needs: lakeAdminNeeds,
  check: checkLakeActorRights,
});
