/** The role that plans can be an administrator of Lake Formation while the role that Latchkey writes as is not. */
import { uniqueBy } from "../../../access/collections.ts";
import { keyOf, type Scope } from "../../../access/entry.ts";
import { capitalise } from "../../../access/text.ts";
import { isListedAs } from "../../../clouds/lakeformation/admins.ts";
import { SETTINGS } from "../../../clouds/lakeformation/model.ts";
import { splitPlace } from "../../../clouds/places.ts";
import type { Answer, Hazard, Scene, Write } from "../../scene.ts";
import { type AwsActor, awsActors, jobOf } from "../actors.ts";

interface OwnGrants {
  readonly actor: AwsActor;
  /** The first write to a grant in one catalog. */
  readonly write: Write;
  readonly admins: Scope;
}

function ownGrants(scene: Scene): OwnGrants[] {
  const writes = scene.writes.filter(
    ({ slot: { kind }, cause }) => cause.mode === "manage" && (kind === "lake-grant" || kind === "lake-grant-option"),
  );
  const actors = awsActors(scene).filter(({ own }) => own);
  return uniqueBy(writes, ({ slot }) => slot.place).flatMap((write) => {
    const actor = actors.find(({ principal }) => principal.place === splitPlace(write.slot).account);
    const admins: Scope = { kind: "lake-admin", place: write.slot.place, on: SETTINGS, item: [] };
    return actor ? [{ actor, write, admins }] : [];
  });
}

export function lakeAdminNeeds(scene: Scene): Scope[] {
  return ownGrants(scene).map(({ admins }) => admins);
}

/** A grant option can stand in for being an administrator, so this error names no refused write and can be accepted. */
export function lackingLakeRights(scene: Scene): Answer {
  const hazards = ownGrants(scene).flatMap(({ actor, write, admins }): Hazard[] => {
    if (!scene.isLive(admins) || isListedAs(["lake-admin"], scene.before.within(admins), actor.id)) return [];
    return [
      {
        rule: "actor-lacks-rights",
        subject: `${actor.arn} ${keyOf(admins)}`,
        cause: write.cause,
        title: `${capitalise(actor.name)}, ${jobOf(actor)}, is not a Lake Formation administrator`,
        detail: `It can change ${scene.phrase([write.slot])} only if it holds that grant option. Make it an administrator first, in a change of its own.`,
      },
    ];
  });
  return { hazards };
}
