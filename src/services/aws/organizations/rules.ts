/** Reports a control policy that shuts an actor out, and lists as unchecked what its place in the tree or other policies decide. */
import { keyOf, type Scope } from "../../../core/entry.ts";
import { asList, stableJson } from "../../../core/json.ts";
import { isAwsAccount } from "../../../core/places.ts";
import { defineRule, type RuleContext, type RuleResult, type Undecided } from "../../../core/rule.ts";
import { combined } from "../../../core/rule-results.ts";
import type { State } from "../../../core/state.ts";
import { hasSymbol, mayEqual } from "../../../core/symbol.ts";
import { capitalise, code, listOf } from "../../../core/text.ts";
import { parseArn } from "../../../policy/arn.ts";
import { canonicalStatement } from "../../../policy/document.ts";
import { matchesRequest } from "../../../policy/evaluate.ts";
import { any, type Tristate, toTristate } from "../../../policy/tristate.ts";
import { documentSize } from "../../../policy/validate.ts";
import { policyOf } from "../../documents.ts";
import { objectName } from "../../naming.ts";
import { type AwsActor, applies, awsActors, jobOf } from "../iam/actors.ts";
import {
  attachmentsOf,
  contentOf,
  idOf,
  MANAGEMENT,
  MAX_SIZE,
  policySlot,
  SAFE_RCP_SIZE,
  targetSlot,
} from "./model.ts";
import { type AlteredTarget, alteredTargets, documentsOn, isContent } from "./targets.ts";

/** These types of policy have no say in access. */
const HARMLESS = ["TAG_POLICY", "AISERVICES_OPT_OUT_POLICY"];

const MANAGES = {
  scp: ["iam:AttachRolePolicy", "iam:PutRolePolicy", "iam:GetRole"],
  rcp: ["sts:AssumeRole", "sts:AssumeRoleWithWebIdentity", "s3:PutBucketPolicy", "kms:PutKeyPolicy"],
};
const UNDOES = ["organizations:DetachPolicy", "organizations:UpdatePolicy"];

/** By partition, the region that calls to IAM and Organizations count as made in. */
const GLOBAL_REGIONS: Readonly<Record<string, string>> = { aws: "us-east-1", "aws-us-gov": "us-gov-west-1" };

const accountOf = ({ arn }: AwsActor) => parseArn(arn)?.account ?? "";
const ancestorsSlot = (place: string, actor: AwsActor) => targetSlot("org-ancestors", place, accountOf(actor));

function isUnder({ before }: RuleContext, actor: AwsActor, { target }: AlteredTarget): Tristate {
  const [id, account] = [idOf(target), accountOf(actor)];
  const ancestors = before.get(ancestorsSlot(target.place, actor))?.value;
  if (ancestors === MANAGEMENT) return "no";
  if (id === account) return "yes";
  if (isAwsAccount(id)) return mayEqual(id, account) ? "maybe" : "no";
  return ancestors === undefined || hasSymbol(id) ? "maybe" : toTristate(asList(ancestors).includes(id));
}

function checkActor(context: RuleContext, actor: AwsActor, altered: AlteredTarget): RuleResult<"iam-lockout"> {
  const { target, policy, write } = altered;
  const [under, document] = [isUnder(context, actor, altered), contentOf(context.after, target.place, policy)];
  const kind = document?.kind;
  const isAttached = context.after.get({ ...target, item: [policy] });
  if (under === "no" || !document || !isAttached || (kind !== "scp" && kind !== "rcp")) return {};
  const region = kind === "scp" ? GLOBAL_REGIONS[parseArn(actor.arn)?.partition ?? ""] : undefined;
  const fact = (key: string) => (key === "aws:requestedregion" ? region : undefined);
  const denies = (documents: readonly (typeof document)[], action: string) =>
    any(documents.map((entry) => matchesRequest(policyOf(entry), "Deny", { caller: actor.arn, action, fact })));
  const actions = [...MANAGES[kind], ...(kind === "scp" && applies(actor, write.cause) ? UNDOES : [])].filter(
    (action) => denies(documentsOn(context.before, target, kind), action) !== "yes",
  );
  const [denied, possiblyDenied] = [
    actions.filter((action) => denies([document], action) === "yes"),
    actions.filter((action) => denies([document], action) === "maybe"),
  ];
  if (denied.length + possiblyDenied.length === 0) return {};
  const about = { subject: `${actor.id} ${keyOf(target)} ${policy}`, cause: write.cause };
  const where = `a control policy on ${objectName(context, target)}`;
  if (under === "maybe" || denied.length === 0) {
    const why = under === "maybe" ? "where its account is in the organization" : "a condition";
    const what = listOf([...denied, ...possiblyDenied].map(code), 3);
    const reason = `Whether ${where} denies ${what} to ${actor.name} depends on ${why}. Check it by hand.`;
    return { undecided: [{ ...about, reason }] };
  }
  const isRegional = policyOf(document).statements.some(({ conditions }) =>
    conditions.some(({ key }) => key.toLowerCase() === "aws:requestedregion"),
  );
  const regional = `Calls to IAM and Organizations count as made in ${code(region ?? "one region")}, so list the global services under ${code("NotAction")}. `;
  return {
    violations: [
      {
        ...about,
        rule: "iam-lockout",
        // Until the tree is read, the account may be the management account.
        severity: context.isLive(ancestorsSlot(target.place, actor)) ? undefined : "warning",
        title: `${capitalise(actor.name)}, ${jobOf(actor)}, is denied ${listOf(denied.map(code), 3)} by ${where}`,
        detail: `No policy inside a member account can override that. ${isRegional ? regional : ""}Exempt the actor with a condition on ${code("aws:PrincipalArn")}, or narrow the deny.`,
      },
    ],
  };
}

/** Why the gains and losses that are shown for the target may not be all. */
function whyUndecided(context: RuleContext, { target, policy }: AlteredTarget): string | undefined {
  const inForce = (state: State) => state.get({ ...target, item: [policy] }) !== undefined;
  const sides = [context.before, context.after].map((state) =>
    inForce(state) ? (contentOf(state, target.place, policy) ?? "unread") : undefined,
  );
  const known = sides.flatMap((side) => (typeof side === "object" ? [side] : []));
  if (sides.includes("unread")) return "its content is not known";
  if (known.every(({ item: [type = ""] }) => HARMLESS.includes(type))) return undefined;
  if (known.some(({ kind }) => kind === "org-policy-content")) return "that type of policy is not simulated";
  if (known.some((entry) => policyOf(entry).opaque.length > 0)) return "part of its content is not known";
  const [was, is] = sides.map((side) => {
    const statements = typeof side === "object" ? policyOf(side).statements : [];
    return stableJson(
      statements
        .filter(({ effect }) => effect === "Allow")
        .map(canonicalStatement)
        .sort(),
    );
  });
  return was === is ? undefined : "its allows change, and they add up with those of the target's other policies";
}

function undecidedTargets(context: RuleContext, altered: readonly AlteredTarget[]): Undecided[] {
  const onTargets = altered.flatMap((one) => {
    const { target, policy, write } = one;
    const why = whyUndecided(context, one);
    const reason = `A policy changes on ${objectName(context, target)}, and ${why}. Review it by hand.`;
    return why ? [{ subject: `${keyOf(target)} ${policy}`, cause: write.cause, reason }] : [];
  });
  const unplaced = context.writes
    .filter(({ slot, before, after }) => isContent(slot) && before && after && !HARMLESS.includes(slot.item[0] ?? ""))
    .filter(({ slot }) => !context.isLive(attachmentsOf(slot)) && !altered.some(({ policy }) => policy === idOf(slot)))
    .map(({ slot, cause }) => ({
      subject: `${keyOf(slot)} targets`,
      cause,
      reason: `${capitalise(context.phrase([slot]))} changes, and what it is attached to is not known. Review it by hand.`,
    }));
  const large = context.writes
    .filter(({ slot, after }) => {
      const size = slot.kind === "rcp" && after ? documentSize(after.value) : 0;
      return size > SAFE_RCP_SIZE && size <= MAX_SIZE;
    })
    .map(({ slot, cause }) => ({
      subject: `${keyOf(slot)} size`,
      cause,
      reason: `${capitalise(context.phrase([slot]))} has over ${SAFE_RCP_SIZE} characters, which AWS may refuse in a resource control policy. Check the quota, or shorten it.`,
    }));
  return [...onTargets, ...unplaced, ...large];
}

function needs(context: RuleContext): Scope[] {
  const edited = context.writes.filter(({ slot }) => isContent(slot)).map(({ slot }) => attachmentsOf(slot));
  const onTargets = alteredTargets(context).flatMap(({ target, policy }) => [
    target,
    ...[policy, ...context.before.within(target).map(({ item: [id = ""] }) => id)].flatMap((id) =>
      (["scp", "rcp", "org-policy-content"] as const).map((kind) => policySlot(kind, target.place, id)),
    ),
    ...awsActors(context).map((actor) => ancestorsSlot(target.place, actor)),
  ]);
  return [...edited, ...onTargets];
}

export const controlPoliciesRule = defineRule({
  ids: ["iam-lockout"],
  needs,
  check(context: RuleContext) {
    const altered = alteredTargets(context);
    return combined<"iam-lockout">([
      ...altered.flatMap((one) => awsActors(context).map((actor) => checkActor(context, actor, one))),
      { undecided: undecidedTargets(context, altered) },
    ]);
  },
});
