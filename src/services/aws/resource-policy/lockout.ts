/**
 * A resource policy can shut out the actor that manages it. A service says which actions manage its policy, and gets
 * the rule from `resourcePolicyLockoutRule`. The rule evaluates those actions for each actor against the old policy and
 * the new: a new deny of `s3:*` to everyone takes `s3:PutBucketPolicy` from the actor, which then cannot undo it.
 */

import { type Declared, lastWrites } from "../../../core/declared.ts";
import { type Entry, objectKey, type Slot } from "../../../core/entry.ts";
import { mapStrings } from "../../../core/json.ts";
import type { Kind } from "../../../core/kind.ts";
import { splitPlace, UNKNOWN_ACCOUNT } from "../../../core/places.ts";
import { type Cause, defineRule, type Rule, type RuleContext, type RuleResult } from "../../../core/rule.ts";
import { combined } from "../../../core/rule-results.ts";
import { hasSymbol } from "../../../core/symbol.ts";
import { capitalise, code, listOf } from "../../../core/text.ts";
import { parseArn } from "../../../policy/arn.ts";
import { type Policy, parsePolicy } from "../../../policy/document.ts";
import { matchesRequest, type Request } from "../../../policy/evaluate.ts";
import { all, not, type Tristate } from "../../../policy/tristate.ts";
import { acceptedWrites } from "../../documents.ts";
import { lockoutSeverity } from "../../lockouts.ts";
import { documentName } from "../../naming.ts";
import { type AwsActor, applies, awsActors, jobOf } from "../iam/actors.ts";

/** How one kind of resource policy is managed. */
export interface PolicyManagement {
  readonly kind: Kind;
  /** The ARN of the resource that carries the policy. */
  arn(slot: Slot, where: { readonly partition: string; readonly region: string; readonly account: string }): string;
  /** The action that replaces the policy. */
  readonly write: string;
  /** The actions with which every plan reads the policy. */
  readonly read: readonly string[];
  /** The action that deletes the policy, if that is not `write`. */
  readonly remove?: string;
  /** The further actions with which every plan reads the resource itself. */
  refresh?(cause: Cause): readonly string[];
  /** Even the owning account needs an allow in the policy to replace it, as with a KMS key. */
  readonly needsAllow: boolean;
  /** Who can undo a lockout, then how to avoid it, in whole sentences. */
  readonly recovery: string;
}

const ID = "resource-policy-lockout";

export const EXEMPT_ACTOR = "Exempt the actor with `ArnNotLike` on `aws:PrincipalArn`";

export function resourcePolicyLockoutRule(management: PolicyManagement): Rule {
  return defineRule({
    ids: [ID],
    aboutActors: true,
    needs: () => [],
    check: (context) => checkPolicies(context, management),
  });
}

function checkPolicies(context: RuleContext, management: PolicyManagement): RuleResult<typeof ID> {
  const actors = awsActors(context);
  const writes = acceptedWrites(context).filter(({ slot }) => slot.kind === management.kind);
  return combined(
    lastWrites(writes).flatMap(({ slot, cause }) => {
      const entry = context.after.get(slot);
      if (!entry) return [];
      return actors
        .filter((actor) => applies(actor, cause))
        .map((actor) => checkActorKeepsAccess(context, management, actor, { entry, cause }));
    }),
  );
}

function requestsOf(management: PolicyManagement, { arn: caller }: AwsActor, { entry, cause }: Declared): Request[] {
  const { write, read, remove, refresh } = management;
  const { partition = "", account = "" } = parseArn(caller) ?? {};
  const resource = management.arn(entry, { partition, account, region: splitPlace(entry).region ?? "" });
  const actions = [write, ...read, ...(remove ? [remove] : []), ...(refresh?.(cause) ?? [])];
  return actions.map((action) => ({ caller, action, resource }));
}

function permitsRequest({ needsAllow, write }: PolicyManagement, policy: Policy, request: Request): Tristate {
  const allowed = needsAllow && request.action === write ? matchesRequest(policy, "Allow", request) : "yes";
  return all([allowed, not(matchesRequest(policy, "Deny", request))]);
}

function dependsOnSymbols(policy: Policy, request: Request): boolean {
  const undecided = policy.statements.filter(
    (statement) =>
      matchesRequest({ ...policy, statements: [{ ...statement, effect: "Deny" }] }, "Deny", request) === "maybe",
  );
  return policy.opaque.length > 0 || undecided.some(({ resources: _, ...others }) => hasSymbol(JSON.stringify(others)));
}

function checkActorKeepsAccess(
  context: RuleContext,
  management: PolicyManagement,
  actor: AwsActor,
  { entry, cause }: Declared,
): RuleResult<typeof ID> {
  const lets = (policy: Policy, request: Request) => permitsRequest(management, policy, request);
  const account = parseArn(actor.arn)?.account ?? "";
  const read = ({ value }: Entry) =>
    parsePolicy(mapStrings(value, (text) => text.replaceAll(UNKNOWN_ACCOUNT, account)));
  const previous = context.before.get(entry);
  const [before, after] = [previous && read(previous), read(entry)];
  const lost = requestsOf(management, actor, { entry, cause }).filter((request) => {
    const [start, end] = [before ? lets(before, request) : "yes", lets(after, request)];
    return start === "yes" ? end !== "yes" : start === "maybe" && end === "no";
  });
  const [first] = lost;
  if (!first) return {};

  const subject = `${objectKey(entry)} ${actor.arn}`;
  const certain = lost.some((request) => lets(after, request) === "no");
  if (!certain && dependsOnSymbols(after, first)) {
    const reason = `Whether ${documentName(entry)} shuts out ${actor.name} depends on a value that is not known. Give its variables values to check it.`;
    return { undecided: [{ subject, cause, reason }] };
  }
  const writable = !lost.some(({ action }) => action === management.write);
  const actions = listOf(
    lost.map(({ action }) => code(action)),
    3,
  );
  const why =
    matchesRequest(after, "Deny", first) === "no"
      ? `It ${certain ? "gives" : "may give"} ${actions} to neither the actor nor its account.`
      : `A deny of ${actions} ${certain ? "matches the actor" : "has a condition that Latchkey cannot decide for the actor"}.`;
  const title = `${capitalise(documentName(entry))} ${certain ? "shuts" : "may shut"} out ${actor.name}, ${jobOf(actor)}`;
  const detail = `${why} ${consequenceOf(management, lost, writable)}`;
  const severity = lockoutSeverity(cause, certain && !writable);
  return { violations: [{ rule: ID, subject, cause, severity, title, detail }] };
}

function consequenceOf({ remove, recovery }: PolicyManagement, lost: readonly Request[], writable: boolean): string {
  if (lost.every(({ action }) => action === remove))
    return `The actor can still edit the policy, but destroying it fails. ${EXEMPT_ACTOR}.`;
  return writable ? `Every later plan fails until the actor replaces the policy by hand. ${EXEMPT_ACTOR}.` : recovery;
}
