/** S3 makes every bucket with `BucketOwnerEnforced`, and then refuses any ACL, a private one too, until that is lifted. */
import { keyOf, slotOf } from "../../../../core/entry.ts";
import { type Cause, defineRule, type RuleContext, type RuleResult } from "../../../../core/rule.ts";
import { combined } from "../../../../core/rule-results.ts";
import { hasSymbol, hasUnknown, mayEqual } from "../../../../core/symbol.ts";
import { code } from "../../../../core/text.ts";
import { objectName } from "../../../naming.ts";
import { beside, bucketEntry } from "../model.ts";
import { newBucketOf } from "./public-block.ts";

const LIFT =
  "Grant in the bucket policy and leave the ACL out, or add an `aws_s3_bucket_ownership_controls` with `BucketOwnerPreferred` that the ACL `depends_on`.";

function checkAcl(context: RuleContext, cause: Cause): RuleResult<"uniform-access"> {
  const { created = [], before, after, unreadCreator } = context;
  const name = String(cause.resource.fields.bucket);
  const acl = bucketEntry("s3-acl", cause.resource.destination.account, name, null);
  const [slot, bucket] = [beside(acl, "s3-ownership"), newBucketOf(context, acl)];
  const isReplaced = context.writes.some((write) => write.cause.resource === bucket && !write.after);
  // A bucket that has something on it was made before, and may only be new to this project.
  if (!bucket || (before.beside(acl).length > 0 && !isReplaced)) return {};
  const about = { subject: `${keyOf(acl)} new bucket`, cause };
  const titled = (verb: string) =>
    `The ACL of ${objectName(context, acl)} ${verb} set while the new bucket has ACLs disabled`;
  const title = titled("is");
  const ownership = after.get(slot)?.value;

  if (ownership !== undefined && ownership !== "BucketOwnerEnforced") {
    const races = after.get(acl) && context.declarer(slot)?.project === cause.project && !context.waitsFor(acl, slot);
    const detail =
      "Nothing makes Terraform enable them first, so it can go either way. Add the `aws_s3_bucket_ownership_controls` to the ACL's `depends_on`.";
    return races
      ? { violations: [{ ...about, rule: "uniform-access", severity: "warning", title: titled("may be"), detail }] }
      : {};
  }
  // `aclsRule` reports this.
  if (ownership !== undefined && after.get(acl)) return {};
  const mayBeLifted = created.some(
    ({ resource: { type, fields } }) =>
      type === "aws_s3_bucket_ownership_controls" && mayEqual(String(fields.bucket), name),
  );
  if (ownership === undefined && (mayBeLifted || unreadCreator)) {
    const reason = `${title}, unless what is not known here enables them. Check that it has ownership controls.`;
    return { undecided: [{ ...about, reason }] };
  }
  // The state is not read, so a bucket with a chosen name may have been imported by hand.
  const isCertain = ownership !== undefined || isReplaced || (hasSymbol(name) && !hasUnknown(name));
  const unless = isCertain ? "" : `, unless ${code(bucket.address)} is an older bucket that was imported`;
  const detail = `S3 refuses every ACL under \`BucketOwnerEnforced\`, so the apply fails${unless}. ${LIFT}`;
  return {
    violations: [{ ...about, rule: "uniform-access", severity: isCertain ? undefined : "warning", title, detail }],
  };
}

const newAcls = ({ created = [] }: RuleContext) =>
  created.filter(({ resource }) => resource.type === "aws_s3_bucket_acl");

export const newBucketAclsRule = defineRule({
  ids: ["uniform-access"],
  needs: (context) =>
    newAcls(context).map(({ resource: { destination, fields } }) =>
      slotOf(bucketEntry("s3-ownership", destination.account, String(fields.bucket), null)),
    ),
  check: (context: RuleContext) => combined(newAcls(context).map((cause) => checkAcl(context, cause))),
});
