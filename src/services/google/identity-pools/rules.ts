import { uniqueBy } from "../../../core/collections.ts";
import { declared } from "../../../core/declared.ts";
import { keyOf, type Scope } from "../../../core/entry.ts";
import { GOOGLE } from "../../../core/places.ts";
import { defineRule, type RuleContext, type Violation, type Write } from "../../../core/rule.ts";
import { capitalise, code } from "../../../core/text.ts";
import { applies, type GoogleActor, googleActors, jobOf } from "../../aws/iam/actors.ts";
import { lockoutSeverity } from "../../lockouts.ts";
import { bindingParts, namesOfMember } from "../model.ts";
import { accountObject } from "../service-accounts/model.ts";
import { admitsAnyone } from "./conditions.ts";
import { activeProviders, isInPool, providerOf } from "./model.ts";

function openProviders(context: RuleContext): Violation<"open-trust">[] {
  const open = activeProviders(context.after).filter((entry) => admitsAnyone(providerOf(entry)));
  return declared(context, (entry) => open.some((one) => keyOf(one) === keyOf(entry))).map(({ entry, cause }) => ({
    rule: "open-trust",
    subject: keyOf(entry),
    cause,
    title: capitalise(`${context.phrase([entry])} admits every customer of its issuer`),
    detail: `The issuer signs tokens for anyone who has an account with it. Have ${code("attribute_condition")} test a claim that names your organization or repository.`,
  }));
}

function reusedIds(context: RuleContext): Violation<"already-exists">[] {
  return context.writes
    .filter(({ slot, after }) => !after && (slot.kind === "identity-pool" || slot.kind === "identity-provider"))
    .filter(({ slot, cause }) => cause.side === "head" && context.after.get(slot) !== undefined)
    .map(({ slot, cause }) => ({
      rule: "already-exists",
      subject: `${keyOf(slot)} deleted`,
      cause,
      title: capitalise(`${context.phrase([slot])} is deleted, and cannot be made again`),
      detail:
        "Google keeps a deleted id for 30 days, and refuses to create it. Avoid the replacement, or use a new id.",
    }));
}

export const identityPoolRule = defineRule({
  ids: ["open-trust", "already-exists"],
  needs: () => [],
  check: (context) => ({ violations: [...openProviders(context), ...reusedIds(context)] }),
});

/** One write for each pool that stops admitting anyone. */
function closings({ writes, before, after }: RuleContext): Write[] {
  const onPools = uniqueBy(
    writes.filter(({ slot }) => slot.kind === "identity-provider" || slot.kind === "identity-pool-status"),
    ({ slot }) => slot.on,
  );
  return onPools.filter(
    ({ slot }) => activeProviders(before, slot.on).length > 0 && activeProviders(after, slot.on).length === 0,
  );
}

function bindingsOnActor({ member }: GoogleActor): Scope {
  return { kind: "google-binding", place: GOOGLE, on: accountObject(namesOfMember(member)[1] ?? ""), item: [] };
}

/** Whether the actor's pipeline is what signs in through the pool cannot be told. */
function actorsShutOut(context: RuleContext): Violation<"google-iam-lockout">[] {
  return googleActors(context).flatMap((actor) => {
    const users = context.before.within(bindingsOnActor(actor)).map((entry) => bindingParts(entry).member);
    return closings(context)
      .filter(({ slot, cause }) => applies(actor, cause) && users.some((member) => isInPool(member, slot)))
      .map(({ slot, cause }) => ({
        rule: "google-iam-lockout",
        subject: `${slot.on} ${actor.member}`,
        cause,
        severity: lockoutSeverity(cause, false),
        title: `${capitalise(actor.name)}, ${jobOf(actor)}, can no longer be used through its identity pool`,
        detail: `The change to ${context.phrase([slot])} leaves the pool with no way to sign in. Keep it until the pipeline signs in another way.`,
      }));
  });
}

export const identityPoolLockoutRule = defineRule({
  ids: ["google-iam-lockout"],
  aboutActors: true,
  needs(context) {
    const actors = googleActors(context).filter(({ member }) => member.startsWith("serviceAccount:"));
    const edited = context.writes.filter(({ slot, before }) => before && slot.on.startsWith("identity_pool/"));
    return actors.flatMap((actor) => [
      ...edited.map(({ slot }): Scope => ({ ...slot, kind: "identity-provider", item: [] })),
      ...closings(context).map(() => bindingsOnActor(actor)),
    ]);
  },
  check: (context) => ({ violations: actorsShutOut(context) }),
});
