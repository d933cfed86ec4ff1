import { lastWrites } from "../../../core/declared.ts";
import { type Entry, objectKey, splitObject } from "../../../core/entry.ts";
import { mapStrings } from "../../../core/json.ts";
import { splitPlace, UNKNOWN_ACCOUNT } from "../../../core/places.ts";
import type { Cause, Rule, RuleContext, RuleResult } from "../../../core/rule.ts";
import { combined } from "../../../core/rule-results.ts";
import { hasSymbol } from "../../../core/symbol.ts";
import { capitalise, code, listOf } from "../../../core/text.ts";
import { parseArn } from "../../../policy/arn.ts";
import { type Policy, parsePolicy } from "../../../policy/document.ts";
import { type Request, says } from "../../../policy/evaluate.ts";
import { all, not, type Truth } from "../../../policy/truth.ts";
import { acceptedWrites } from "../../documents.ts";
import { lockoutSeverity } from "../../lockouts.ts";
import { documentName } from "../../naming.ts";
import { type AwsActor, applies, awsActors, jobOf } from "../iam/actors.ts";

const DELETE_POLICY = "s3:DeleteBucketPolicy";
/** What Terraform reads on every plan to refresh an `aws_s3_bucket`. */
const BUCKET_REFRESH = [
  "s3:ListBucket",
  ...["Acl", "CORS", "Logging", "ObjectLockConfiguration", "RequestPayment", "Tagging", "Versioning", "Website"].map(
    (part) => `s3:GetBucket${part}`,
  ),
  ...["Accelerate", "Encryption", "Lifecycle", "Replication"].map((part) => `s3:Get${part}Configuration`),
];
/** The writes that would mend the policy, and the reads that every plan makes of it. */
const BUCKET_ACTIONS = ["s3:PutBucketPolicy", "s3:GetBucketPolicy", DELETE_POLICY];
const KEY_ACTIONS = ["kms:PutKeyPolicy", "kms:GetKeyPolicy", "kms:DescribeKey"];

export function checkResourcePolicyLockout(context: RuleContext): RuleResult {
  const actors = awsActors(context);
  const writes = acceptedWrites(context).filter(({ slot }) => slot.kind === "s3-policy" || slot.kind === "key-policy");
  return combined(
    lastWrites(writes).flatMap(({ slot, cause }) => {
      const after = context.after.get(slot);
      return after ? actors.filter((a) => applies(a, cause)).map((actor) => judge(context, actor, after, cause)) : [];
    }),
  );
}

function managesBucket({ resource: { type, uses } }: Cause): boolean {
  const isBucket = (address: string) => /(^|\.)aws_s3_bucket\./.test(address);
  return type === "aws_s3_bucket" || uses.some(({ field, address }) => field === "bucket" && isBucket(address));
}

function requestsOf({ arn: caller }: AwsActor, entry: Entry, cause: Cause): Request[] {
  const { partition, account } = parseArn(caller) ?? {};
  const [actions, resource] =
    entry.kind === "s3-policy"
      ? [
          [...BUCKET_ACTIONS, ...(managesBucket(cause) ? BUCKET_REFRESH : [])],
          `arn:${partition}:s3:::${splitObject(entry.on)[1]}`,
        ]
      : [KEY_ACTIONS, `arn:${partition}:kms:${splitPlace(entry).region}:${account}:${entry.on}`];
  return actions.map((action) => ({ caller, action, resource }));
}

/** A bucket's own account needs no allow in its policy. Nobody may change a key's policy without one. */
function lets(policy: Policy, request: Request): Truth {
  const allowed = request.action === "kms:PutKeyPolicy" ? says(policy, "Allow", request) : "yes";
  return all([allowed, not(says(policy, "Deny", request))]);
}

function restsOnSymbols(policy: Policy, request: Request): boolean {
  const undecided = policy.statements.filter(
    (statement) => says({ ...policy, statements: [{ ...statement, effect: "Deny" }] }, "Deny", request) === "maybe",
  );
  return policy.opaque.length > 0 || undecided.some(({ resources: _, ...rest }) => hasSymbol(JSON.stringify(rest)));
}

function judge(context: RuleContext, actor: AwsActor, entry: Entry, cause: Cause): RuleResult {
  const account = parseArn(actor.arn)?.account ?? "";
  const read = ({ value }: Entry) =>
    parsePolicy(mapStrings(value, (text) => text.replaceAll(UNKNOWN_ACCOUNT, account)));
  const previous = context.before.get(entry);
  const [before, after] = [previous && read(previous), read(entry)];
  const lost = requestsOf(actor, entry, cause).filter((request) => {
    const [start, end] = [before ? lets(before, request) : "yes", lets(after, request)];
    return start === "yes" ? end !== "yes" : start === "maybe" && end === "no";
  });
  const [first] = lost;
  if (!first) return {};

  const subject = `${objectKey(entry)} ${actor.arn}`;
  const certain = lost.some((request) => lets(after, request) === "no");
  if (!certain && restsOnSymbols(after, first)) {
    const reason = `Whether ${documentName(entry)} shuts out ${actor.name} depends on a value that is not known. Give its variables values to check it.`;
    return { undecided: [{ subject, cause, reason }] };
  }
  const writable = !lost.some(({ action }) => action.includes(":Put"));
  const actions = listOf(
    lost.map(({ action }) => code(action)),
    3,
  );
  const why =
    says(after, "Deny", first) === "no"
      ? `It ${certain ? "gives" : "may give"} ${actions} to neither the actor nor its account.`
      : `A deny of ${actions} ${certain ? "matches the actor" : "has a condition that Latchkey cannot decide for the actor"}.`;
  const title = `${capitalise(documentName(entry))} ${certain ? "shuts" : "may shut"} out ${actor.name}, ${jobOf(actor)}`;
  const detail = `${why} ${outlook(entry, lost, writable)}`;
  const severity = lockoutSeverity(cause, certain && !writable);
  return { violations: [{ rule: "resource-policy-lockout", subject, cause, severity, title, detail }] };
}

function outlook({ kind }: Entry, lost: readonly Request[], writable: boolean): string {
  const exempt = "Exempt the actor with `ArnNotLike` on `aws:PrincipalArn`";
  if (lost.every(({ action }) => action === DELETE_POLICY))
    return `The actor can still edit the policy, but destroying it fails. ${exempt}.`;
  if (writable) return `Every later plan fails until the actor replaces the policy by hand. ${exempt}.`;
  return kind === "s3-policy"
    ? `Only a principal that the deny spares, or the account's root user, can undo that. ${exempt}, or deny only object actions.`
    : "KMS refuses such a policy unless its lockout check is bypassed, and then only a principal that the policy allows, or AWS Support, can undo it. Allow `kms:*` to the account, or `kms:PutKeyPolicy` to the actor, and exempt the actor from any deny.";
}

export const resourcePolicyLockoutRule: Rule = {
  ids: ["resource-policy-lockout"],
  aboutActors: true,
  needs: () => [],
  check: checkResourcePolicyLockout,
};
