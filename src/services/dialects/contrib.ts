import type { Claim } from "../../core/claim.ts";
import { asList, isList, isObject, type Json } from "../../core/json.ts";
import { entryKind } from "../../core/kind.ts";
import { isAwsAccount } from "../../core/places.ts";
import type { ResourceType } from "../../core/resource-type.ts";
import { code } from "../../core/text.ts";
import { principalsOfType } from "../aws/policy-rewrites.ts";
import { crossplaneKind, type KindOptions } from "./crossplane.ts";

/** The community provider's controllers are written by hand, so a kind can share only its claims with Terraform. */
export type ContribKind = KindOptions & Pick<ResourceType, "claims" | "edits">;

/** Documents that this provider always sees as different from the cloud's, although other providers do not. */
function strictComparison(document: Json, partition: string): Claim["perpetualDiff"] {
  const account = principalsOfType(document, "AWS").find(isAwsAccount);
  if (account) {
    const arn = `arn:${partition}:iam::${account}:root`;
    return {
      reason: `AWS returns the principal ${code(account)} as an ARN, which the provider takes for a difference`,
      fix: `Write ${code(arn)}.`,
      respell: { from: `"${account}"`, to: `"${arn}"` },
    };
  }
  const statements = isObject(document) ? asList(document.Statement).filter(isObject) : [];
  if (!statements.some(({ Principal }) => isObject(Principal) && isList(Principal.Federated))) return undefined;
  return {
    reason: "The provider cannot parse a list of `Federated` principals",
    fix: "Give each one a statement of its own, as a string.",
  };
}

function withStrictComparison(claim: Claim, partition: string): Claim {
  const [entry] = claim.wants;
  return entry && entryKind(entry.kind).document
    ? { ...claim, perpetualDiff: claim.perpetualDiff ?? strictComparison(entry.value, partition) }
    : claim;
}

/** The kinds of the API group `SERVICE.aws.crossplane.io`. None of them detaches anything in order to delete. */
export function contribGroup(
  service: string,
  kinds: Readonly<Record<string, ContribKind>>,
): Record<string, ResourceType> {
  return Object.fromEntries(
    Object.entries(kinds).map(([name, { claims, edits, ...options }]): [string, ResourceType] => {
      const kind = crossplaneKind(
        (fields) => claims(fields).map((claim) => withStrictComparison(claim, fields.destination.partition)),
        options,
      );
      return [`${service}.aws.crossplane.io/${name}`, { ...kind, edits }];
    }),
  );
}
