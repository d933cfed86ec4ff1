import { groupBy } from "../../../../core/collections.ts";
import { keyOf, type Scope } from "../../../../core/entry.ts";
import type { Kind } from "../../../../core/kind.ts";
import { UNKNOWN_ACCOUNT } from "../../../../core/places.ts";
import { defineRule, type RuleContext, type RuleResult, type Write } from "../../../../core/rule.ts";
import { combined } from "../../../../core/rule-results.ts";
import type { State } from "../../../../core/state.ts";
import { factsOf, lowerCase } from "../../../../core/symbol.ts";
import { capitalise } from "../../../../core/text.ts";
import { parseArn, shortName } from "../../../../policy/arn.ts";
import { all, any, type Tristate } from "../../../../policy/tristate.ts";
import { equals } from "../../../../policy/wildcard.ts";
import { isDefault } from "../../../entries.ts";
import { lockoutSeverity } from "../../../lockouts.ts";
import { type AwsActor, applies, awsActors, jobOf } from "../../iam/actors.ts";
import { objectOfArn } from "../../iam/model.ts";
import { SETTINGS } from "../model.ts";

const IDS = ["lake-admin-lockout"] as const;
type Id = (typeof IDS)[number];

function checkLakeLockout(context: RuleContext): RuleResult<Id> {
  const writes = context.writes.filter(({ slot }) => slot.on === SETTINGS);
  return combined(
    awsActors(context).flatMap((actor) => {
      const own = writes.filter(({ cause }) => applies(actor, cause));
      return [...groupBy(own, ({ slot }) => slot.place).values()].map((group) =>
        checkActorStaysAdmin(context, actor, group),
      );
    }),
  );
}

function listed(state: State, kind: Kind, place: string): string[] {
  return state.within({ kind, place, on: SETTINGS, item: [] }).map(({ item }) => item[0] ?? "");
}

/** Whether the author meant the actor by this ARN, even if Lake Formation would not match the two. */
function refersToActor(actor: AwsActor, admin: string): Tristate {
  if (factsOf(admin).isSessionIssuer) return "yes";
  const [object, own] = [objectOfArn(admin), objectOfArn(actor.arn)];
  if (!object || !own) return equals(admin, actor.arn);
  const account = object.account === UNKNOWN_ACCOUNT ? "yes" : equals(object.account, own.account);
  return all([account, equals(lowerCase(object.on), lowerCase(own.on))]);
}

/** Lake Formation compares whole ARNs, so these spellings name nobody. */
function misspelling(actor: AwsActor, admin: string): string | undefined {
  const [arn, own] = [parseArn(admin), parseArn(actor.arn)];
  if (arn?.service === "sts") return "by a session's ARN, which ends with that session";
  const hasPath = own?.resource !== `${actor.principal.kind}/${shortName(actor.arn)}`;
  const differs = arn && own && equals(lowerCase(arn.resource), lowerCase(own.resource)) === "no";
  return hasPath && differs ? "without its path" : undefined;
}

function checkActorStaysAdmin(
  context: RuleContext,
  actor: AwsActor,
  writes: readonly [Write, ...Write[]],
): RuleResult<Id> {
  const { place } = writes[0].slot;
  const isAdmin = (admins: readonly string[]) =>
    any(admins.map((admin) => (misspelling(actor, admin) ? "no" : refersToActor(actor, admin))));
  const [before, after] = [listed(context.before, "lake-admin", place), listed(context.after, "lake-admin", place)];
  // Offline, settings that base never wrote still hold the cloud's defaults, and who administers them is not known.
  const untouched = context.before.within({ kind: "lake-default", place, on: SETTINGS, item: [] }).some(isDefault);
  const assumed =
    before.length === 0 && untouched && !context.isLive({ kind: "lake-admin", place, on: SETTINGS, item: [] });
  const remains = isAdmin(after);
  if (remains === "yes" || (!assumed && isAdmin(before) === "no")) return {};

  const removal = writes.find(
    ({ slot, after: kept }) => !kept && slot.kind === "lake-admin" && refersToActor(actor, slot.item[0] ?? "") !== "no",
  );
  if (!removal && !assumed) return {};
  const { cause } = removal ?? writes[0];
  const subject = keyOf({ kind: "lake-admin", place, on: SETTINGS, item: [actor.arn] });
  if (remains === "maybe" || (!assumed && isAdmin(before) === "maybe")) {
    const reason = `Whether ${actor.name} stays a Lake Formation administrator depends on a value that is not known. Give its variables values to check it.`;
    return { undecided: [{ subject, cause, reason }] };
  }

  const spelling = after.flatMap(
    (admin) => (refersToActor(actor, admin) === "yes" && misspelling(actor, admin)) || [],
  )[0];
  const readOnly = isAdmin(listed(context.after, "lake-read-only-admin", place)) === "yes";
  const why = spelling
    ? `names it ${spelling}`
    : readOnly
      ? "has it only as a read-only administrator"
      : "leaves it out";
  const [how, fix] =
    cause.side === "base"
      ? [
          "Deleting the settings empties the list of administrators.",
          "Keep the settings, or stop managing them without deleting them.",
        ]
      : [
          `The settings replace the whole list of administrators, and the new list ${why}.`,
          "List its full ARN in `admins`.",
        ];
  return {
    assumptions: assumed ? [`${capitalise(actor.name)} is taken to be a Lake Formation administrator now.`] : [],
    violations: [
      {
        rule: "lake-admin-lockout",
        subject,
        cause,
        severity: lockoutSeverity(cause, false),
        title: `${capitalise(actor.name)}, ${jobOf(actor)}, ${assumed ? "will not be" : "stops being"} a Lake Formation administrator`,
        detail: `${how} It can then no longer grant or revoke on what it did not create. Anyone allowed \`lakeformation:PutDataLakeSettings\` can put it back. ${fix}`,
        remedy:
          cause.side === "head" && context.mayName(actor.arn)
            ? { edit: "add-item", field: "admins", item: actor.arn }
            : undefined,
      },
    ],
  };
}

/** Each actor's own role or user, which tells its path, and the administrators of each catalog whose settings change. */
function adminNeeds(context: RuleContext): Scope[] {
  const settings = context.writes.filter(({ slot }) => slot.on === SETTINGS);
  return awsActors(context).flatMap(({ principal }) =>
    settings.flatMap(({ slot }): Scope[] => [principal, { ...slot, kind: "lake-admin", item: [] }]),
  );
}

export const lakeLockoutRule = defineRule({
  ids: IDS,
  aboutActors: true,
  needs: adminNeeds,
  check: checkLakeLockout,
});
