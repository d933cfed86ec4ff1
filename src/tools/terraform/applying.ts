/**
 * How Terraform's dependency graph shapes an apply. A replacement spreads along references: when a policy is replaced,
 * its `arn` is unknown in the plan, so an attachment with `policy_arn = aws_iam_policy.p.arn` is replaced too, even if
 * the ARN comes out the same.
 */
import { stableJson } from "../../core/json.ts";
import { symbolsIn } from "../../core/symbol.ts";
import { claimsOf } from "../claims.ts";
import type { Applying, ReferencedChange, ResourceVersion } from "../tool.ts";
import { applyOrder } from "./apply-graph.ts";

export const applying: Applying = {
  adoptsExisting: false,
  retries: false,

  forcesReplacement(resource, referenced) {
    const { ignores, replaceTriggers = [] } = resource.lifecycle;
    const { edits } = claimsOf(resource).resourceType;
    const ignored = ignores?.fields ?? [];
    const forcing = resource.uses.filter(
      ({ field }) => edits[field] === "replaced" && ignored !== "all" && !ignored.includes(field),
    );
    return (
      forcing.some(({ address, attribute }) =>
        referenced(address).some((other) => isUnknownUntilApply(other, attribute)),
      ) ||
      replaceTriggers.some(({ address, attribute }) =>
        referenced(address).some((other) => firesTrigger(other, attribute)),
      )
    );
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
