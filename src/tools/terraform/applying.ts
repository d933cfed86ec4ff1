/**
 * How Terraform's dependency graph shapes an apply. A replacement spreads along references: when a policy is replaced,
 * its `arn` is unknown in the plan, so an attachment with `policy_arn = aws_iam_policy.p.arn` is replaced too, even if
 * the ARN comes out the same.
 */
import { isOlder } from "../../core/fields.ts";
import { stableJson } from "../../core/json.ts";
import { hasSymbol, symbolsIn } from "../../core/symbol.ts";
import { claimsOf } from "../claims.ts";
import type { Applying, ReferencedChange, ResourceVersion } from "../tool.ts";
import { applyOrder } from "./apply-graph.ts";

const REGIONAL = /^aws_(?!iam_|organizations_|s3_account_)/;

export const applying: Applying = {
  adoptsExisting: false,
  retries: false,

  forcesReplacement(resource, referenced) {
    const { ignores, replaceTriggers = [] } = resource.lifecycle;
    const ignored = ignores?.fields ?? [];
    const isForcing = (field: string) =>
      claimsOf(resource).resourceType.edits[field] === "replaced" && ignored !== "all" && !ignored.includes(field);
    return (
      resource.uses.some(({ field, address, attribute }) =>
        referenced(address).some((other) => isForcing(field) && isUnknownUntilApply(other, attribute)),
      ) ||
      replaceTriggers.some(({ address, attribute }) =>
        referenced(address).some((other) => firesTrigger(other, attribute)),
      )
    );
  },

  relocates(base, head) {
    const differs = (part: "googleProject" | "region") => {
      const [from, to] = [base.destination[part], head.destination[part]];
      return from !== to && !hasSymbol(from) && !hasSymbol(to);
    };
    if (differs("googleProject"))
      return claimsOf(head).resourceType.edits.project === "replaced" && base.fields.project !== head.fields.project;
    if (!differs("region") || base.destination.account !== head.destination.account) return false;
    // Since version 6, the AWS provider keeps each resource's region in its state.
    return REGIONAL.test(head.type) && [base, head].every(({ version }) => !version || !isOlder(version, "6.0.0"));
  },

  order: applyOrder,
};

/** A plan knows only what the manifest sets. An id or ARN is unknown until the object is made. */
function isUnknownUntilApply({ latest, createsObject }: ReferencedChange, attribute: string): boolean {
  const value = latest.resource.fields[attribute];
  return createsObject && (value === undefined || symbolsIn(value).some(({ kind }) => kind === "generated"));
}

/** Whether `replace_triggered_by` fires for this attribute, or with an empty one for the whole resource. */
function firesTrigger(change: ReferencedChange, attribute: string): boolean {
  const valueIn = (side: ResourceVersion | undefined) =>
    stableJson(attribute ? side?.resource.fields[attribute] : side?.resource.fields);
  const isNew = attribute ? isUnknownUntilApply(change, attribute) : change.createsObject;
  return isNew || valueIn(change.base) !== valueIn(change.head);
}
