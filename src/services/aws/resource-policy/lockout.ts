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
import { findConditionKey } from "../../../policy/condition-keys.ts";
import { holdsWithoutKey } from "../../../policy/conditions.ts";
import { type Condition, type Policy, parsePolicy } from "../../../policy/document.ts";
import { matchesRequest, namesAction, type Request } from "../../../policy/evaluate.ts";
import { all, not, type Tristate } from "../../../policy/tristate.ts";
import { acceptedWrites } from "../../documents.ts";
import { lockoutSeverity } from "../../lockouts.ts";
import { documentName } from "../../naming.ts";
import { type AwsActor, applies, awsActors, jobOf } from "../iam/actors.ts";
import { isSamePrincipal } from "../iam/model.ts";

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
  /** Even the owning account needs an allow in the policy for each of these, as with a KMS key. */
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

async function checkPolicies(context: RuleContext, management: PolicyManagement): Promise<RuleResult<typeof ID>> {
  const actors = awsActors(context);
  const writes = acceptedWrites(context).filter(({ slot }) => slot.kind === management.kind);
  const results = await Promise.all(
    lastWrites(writes).flatMap(({ slot, cause }) => {
      const entry = context.after.get(slot);
      if (!entry) return [];
      const applying = actors.filter((actor) => applies(actor, cause));
      if (applying.length === 0) return [checkSomeoneKeepsAccess(context, management, { entry, cause })];
      return applying.map((actor) => checkActorKeepsAccess(context, management, actor, { entry, cause }));
    }),
  );
  return combined(results);
}

/** A policy that nobody may replace is a lockout whoever the actor is. */
async function checkSomeoneKeepsAccess(
  context: RuleContext,
  management: PolicyManagement,
  { entry, cause }: Declared,
): Promise<RuleResult<typeof ID>> {
  const previous = context.before.get(entry);
  const why = whyNobodyWrites(management, entry);
  if (!why || (previous && whyNobodyWrites(management, previous))) return {};
  const title = `${capitalise(documentName(entry))} shuts out whoever applies these manifests`;
  const detail = `${why} ${management.recovery}`;
  return { violations: [{ rule: ID, subject: objectKey(entry), cause, title, detail }] };
}

function whyNobodyWrites({ write, needsAllow, arn }: PolicyManagement, entry: Entry): string | undefined {
  const { statements, opaque } = parsePolicy(entry.value);
  const allows = statements.some((s) => s.effect !== "Deny" && namesAction(s, write) !== "no");
  if (needsAllow && !allows && statements.length > 0 && opaque.length === 0)
    return `It gives ${code(write)} to nobody.`;
  const { account, region = "" } = splitPlace(entry);
  const own = ["*", arn(entry, { partition: "aws", account, region })];
  const deniesAll = statements.some(
    (s) =>
      s.effect === "Deny" &&
      s.conditions.length === 0 &&
      s.principals?.AWS?.includes("*") &&
      s.resources?.some((resource) => own.includes(resource)) &&
      namesAction(s, write) === "yes",
  );
  return deniesAll ? `It denies ${code(write)} to everyone.` : undefined;
}

function requestsOf(management: PolicyManagement, { arn: caller }: AwsActor, { entry, cause }: Declared): Request[] {
  const { write, read, remove, refresh } = management;
  const { partition = "", account = "" } = parseArn(caller) ?? {};
  const resource = management.arn(entry, { partition, account, region: splitPlace(entry).region ?? "" });
  const actions = [write, ...read, ...(remove ? [remove] : []), ...(refresh?.(cause) ?? [])];
  return actions.map((action) => ({ caller, action, resource }));
}

function permitsRequest({ needsAllow }: PolicyManagement, policy: Policy, request: Request): Tristate {
  const allowed = needsAllow ? matchesRequest(policy, "Allow", request) : "yes";
  return all([allowed, not(matchesRequest(policy, "Deny", request))]);
}

function dependsOnSymbols(policy: Policy, request: Request): boolean {
  const undecided = policy.statements.filter(
    (statement) =>
      matchesRequest({ ...policy, statements: [{ ...statement, effect: "Deny" }] }, "Deny", request) === "maybe",
  );
  return policy.opaque.length > 0 || undecided.some(({ resources: _, ...others }) => hasSymbol(JSON.stringify(others)));
}

/** Without the denies that need a global key which no request carries. `bad-condition` reports those. */
async function withoutIdleDenies(policy: Policy): Promise<Policy> {
  const isUnmet = async (condition: Condition) =>
    /^aws:[\w/-]+$/i.test(condition.key) &&
    /^[a-z:]+$/i.test(condition.operator) &&
    !/^Null$/i.test(condition.operator) &&
    !holdsWithoutKey(condition) &&
    !(await findConditionKey(condition.key));
  const statements = [];
  for (const statement of policy.statements) {
    const unmet = statement.effect === "Deny" ? await Promise.all(statement.conditions.map(isUnmet)) : [];
    if (!unmet.includes(true)) statements.push(statement);
  }
  return { ...policy, statements };
}

async function checkActorKeepsAccess(
  context: RuleContext,
  management: PolicyManagement,
  actor: AwsActor,
  { entry, cause }: Declared,
): Promise<RuleResult<typeof ID>> {
  const lets = (policy: Policy, request: Request) => permitsRequest(management, policy, request);
  const account = parseArn(actor.arn)?.account ?? "";
  const read = ({ value }: Entry) =>
    parsePolicy(mapStrings(value, (text) => text.replaceAll(UNKNOWN_ACCOUNT, account)));
  const previous = context.before.get(entry);
  const [before, after] = [previous && read(previous), await withoutIdleDenies(read(entry))];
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
  // Where some are lost for certain, those that only may be are left out.
  const named = certain ? lost.filter((request) => lets(after, request) === "no") : lost;
  const isDenied = (request: Request) => matchesRequest(after, "Deny", request) === (certain ? "yes" : "maybe");
  const [denied, unallowed] = [named.filter(isDenied), named.filter((request) => !isDenied(request))];
  const why = [
    unallowed.length > 0 &&
      `It ${certain ? "gives" : "may give"} ${actionList(unallowed, 4)} to neither the actor nor its account.`,
    denied.length > 0 &&
      `A deny of ${actionList(denied, 3)} ${certain ? "matches the actor" : "has a condition that Latchkey cannot decide for the actor"}.`,
    denied.some((request) => isDeniedAsSession(after, request)) &&
      "A `NotPrincipal` spares a role only if it lists its session and its account as well.",
  ]
    .filter(Boolean)
    .join(" ");
  const advice = [
    unallowed.length > 0 && `Allow the actor ${actionList(unallowed, 4)}.`,
    denied.length > 0 && `${EXEMPT_ACTOR}.`,
  ]
    .filter(Boolean)
    .join(" ");
  const writable = !named.some(({ action }) => action === management.write);
  const title = `${capitalise(documentName(entry))} ${certain ? "shuts" : "may shut"} out ${actor.name}, ${jobOf(actor)}`;
  const detail = `${why} ${writable ? `${consequenceOf(management, named)} ${advice}` : management.recovery}`;
  const severity = lockoutSeverity(cause, certain && !writable);
  return { violations: [{ rule: ID, subject, cause, severity, title, detail }] };
}

function actionList(requests: readonly Request[], most: number): string {
  return listOf(
    requests.map(({ action }) => code(action)),
    most,
  );
}

/** Whether the deny is one whose `NotPrincipal` lists the caller's role, and so was meant to spare it. */
function isDeniedAsSession(policy: Policy, request: Request): boolean {
  const statements = policy.statements.filter(({ notPrincipals }) =>
    notPrincipals?.AWS?.some((id) => isSamePrincipal(id, request.caller)),
  );
  return matchesRequest({ ...policy, statements }, "Deny", request) !== "no";
}

/** For an actor that can still replace the policy. */
function consequenceOf({ remove }: PolicyManagement, lost: readonly Request[]): string {
  return lost.every(({ action }) => action === remove)
    ? "The actor can still edit the policy, but destroying it fails."
    : "Every later plan fails until the actor replaces the policy by hand.";
}
