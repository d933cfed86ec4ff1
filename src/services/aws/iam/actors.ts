import { type Slot, splitObject } from "../../../core/entry.ts";
import { splitPlace, UNKNOWN_ACCOUNT } from "../../../core/places.ts";
import type { Actor, Cause, RuleContext } from "../../../core/rule.ts";
import { isSymbol } from "../../../core/symbol.ts";
import { code } from "../../../core/text.ts";
import { parseArn } from "../../../policy/arn.ts";
import { memberOfActor } from "../../google/model.ts";
import { named } from "../../naming.ts";
import { arnOfObject, objectOfArn, objectSlot, pathOf } from "./model.ts";

export interface AwsActor extends Actor {
  /** Its role or user. A session stands for its role. */
  readonly principal: Slot;
  /** The principal's ARN, with its path where that is known. */
  readonly arn: string;
  /** "role `deployer`" */
  readonly name: string;
}

export interface GoogleActor extends Actor {
  readonly member: string;
  readonly name: string;
}

export function awsActors(context: RuleContext): AwsActor[] {
  return context.actors.flatMap((actor) => {
    const [arn, object] = [parseArn(actor.id), objectOfArn(actor.id)];
    if (!arn || !object) return [];
    const principal = objectSlot(placeOf(context, actor, object.account), object.on);
    const known = context.before.get(principal);
    const path = known ? pathOf(known) : "/";
    const [type, name] = splitObject(object.on);
    const given = arn.service === "iam" && path === "/";
    const full = given ? actor.id : arnOfObject(arn.partition, object.account, object.on, path);
    return [{ ...actor, principal, arn: full, name: context.mayName(name) ? `${type} ${code(name)}` : `the ${type}` }];
  });
}

/** Where the manifests name no account, they are applied in their actor's. */
function placeOf({ writes }: RuleContext, actor: Actor, account: string): string {
  const unplaced = writes.some(
    ({ slot, cause }) => applies(actor, cause) && splitPlace(slot).account === UNKNOWN_ACCOUNT,
  );
  return unplaced ? UNKNOWN_ACCOUNT : account;
}

export function googleActors(context: RuleContext): GoogleActor[] {
  return context.actors
    .filter(({ id }) => !parseArn(id) && !isSymbol(id))
    .map((actor) => {
      const member = memberOfActor(actor.id);
      return {
        ...actor,
        member,
        name: named(context, member.replace(/^(user|serviceAccount):/, ""), "the service account"),
      };
    });
}

export function applies({ projects }: Actor, { project }: Cause): boolean {
  return projects.includes(project);
}

/** "which applies these manifests" */
export function jobOf({ own }: Actor): string {
  return own ? "which Latchkey writes as" : "which applies these manifests";
}
