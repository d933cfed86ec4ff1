/** Reports ARNs of AWS's own policies that AWS does not have. A plan passes with one, and the apply gets `NoSuchEntity`. */
import { type Entry, keyOf, type Slot } from "../../../../core/entry.ts";
import { defineRule, type RuleContext, type RuleResult, type Violation, type Write } from "../../../../core/rule.ts";
import { hasSymbol } from "../../../../core/symbol.ts";
import { code } from "../../../../core/text.ts";
import { parseArn, shortName } from "../../../../policy/arn.ts";
import { isAwsManaged, managedPolicies } from "../../../../policy/managed.ts";
import { nearestName } from "../../../../policy/spelling.ts";
import { objectOfArn, objectSlot } from "../model.ts";

const IDS = ["missing-object"] as const;
type Id = (typeof IDS)[number];

interface UnlistedPolicy {
  readonly write: Write;
  readonly arn: string;
  readonly object: Slot;
}

function policyArnOf({ kind, item, value }: Entry): string | undefined {
  if (kind === "boundary") return String(value);
  return kind === "attachment" ? item[0] : undefined;
}

/** The listed ARN of the policy with this name, in the partition of `like`. */
function listedArn(name: string, like: string): string | undefined {
  const listing = managedPolicies().get(name.toLowerCase());
  return listing && `arn:${parseArn(like)?.partition}:iam::aws:policy${listing.path}${listing.name}`;
}

/** Only writes are checked: a policy that AWS has retired stays attached wherever it is. */
function unlistedPolicies({ writes }: RuleContext): UnlistedPolicy[] {
  return writes.flatMap((write) => {
    const arn = write.after && policyArnOf(write.after);
    const on = arn && isAwsManaged(arn) ? objectOfArn(arn)?.on : undefined;
    if (!arn || !on || hasSymbol(on) || on.includes("${")) return [];
    const isListed = listedArn(shortName(arn), arn)?.toLowerCase() === arn.toLowerCase();
    return isListed ? [] : [{ write, arn, object: objectSlot(write.slot.place, on) }];
  });
}

/** A name that differs in a capital or a digit, as `SQS` from `SNS` or `V3` from `V2`, may be a newer policy and no typo. */
function isTypo(name: string, listed: string): boolean {
  const outline = (text: string) => text.replace(/[^A-Z0-9]/g, "");
  return outline(name) === outline(listed);
}

async function violationOf({ write, arn, object }: UnlistedPolicy): Promise<Violation<Id>> {
  const name = shortName(arn);
  const names = [...managedPolicies().values()].map((listing) => listing.name);
  const nearest = await nearestName(name, names);
  const to = nearest && listedArn(nearest, arn);
  const isWrongPath = nearest?.toLowerCase() === name.toLowerCase();
  // The list is that of the `aws` partition, and the others have policies of their own.
  const isCertain = nearest !== undefined && (isWrongPath || isTypo(name, nearest)) && !arn.startsWith("arn:aws-");
  const advice = to
    ? `${isCertain ? "Use" : "Did you mean"} ${code(to)}${isCertain ? "." : "?"}`
    : "Check the name and its path.";
  return {
    rule: "missing-object",
    subject: keyOf(object),
    cause: write.cause,
    severity: isCertain ? "error" : "warning",
    refused: isCertain ? [write.slot] : undefined,
    title: isWrongPath
      ? `AWS's policy ${code(name)} has another path than ${code(arn)}`
      : `${code(name)} is not a known AWS managed policy`,
    detail: `${isCertain ? "The" : "Unless it is newer than Latchkey's list, the"} apply fails with \`NoSuchEntity\`. ${advice}`,
    remedy: to && isCertain ? { edit: "replace-text", from: arn, to } : undefined,
  };
}

/** Where the policy was looked up, IAM's answer stands, and the simulation reports one that is missing. */
async function checkManagedNames(context: RuleContext): Promise<RuleResult<Id>> {
  const unread = unlistedPolicies(context).filter(({ object }) => !context.isLive(object));
  return { violations: await Promise.all(unread.map(violationOf)) };
}

export const managedNamesRule = defineRule({
  ids: IDS,
  needs: (context) => unlistedPolicies(context).map(({ object }) => object),
  check: checkManagedNames,
});
