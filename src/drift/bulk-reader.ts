/** No listing of IAM's has a policy's tags or description, so each policy would cost a call. Drift does without them. */

import type { CloudReader } from "../core/cloud.ts";
import { type Entry, keyOf, type Scope } from "../core/entry.ts";
import type { Resource } from "../core/resource.ts";
import { claimsOf } from "../tools/claims.ts";
import type { ParsedProject } from "../tools/project.ts";

export function withoutPolicyTags(parsed: ParsedProject): ParsedProject {
  const untagged = (resource: Resource): Resource => {
    const { tags, ...fields } = resource.fields;
    const isPolicy = tags !== undefined && claimsOf(resource).claims[0]?.wants[0]?.kind === "policy";
    return isPolicy ? { ...resource, fields } : resource;
  };
  return { ...parsed, resources: parsed.resources.map(untagged) };
}

const isAwsPolicy = ({ kind, on }: Scope) => kind === "policy" && on?.startsWith("aws-policy/") === true;
const existence = ({ place, on = "" }: Scope): Entry => ({ kind: "policy", place, on, item: [], value: {} });

/** Tells that a policy exists from its document. AWS's own are taken to exist: one that does not is never attached. */
export function bulkReader(cloud: CloudReader): CloudReader {
  const askedAs = (scope: Scope): Scope => (scope.kind === "policy" ? { ...scope, kind: "policy-document" } : scope);
  return {
    async observe(scopes) {
      const wanted = scopes.filter((scope) => !isAwsPolicy(scope));
      const { entries, unread } = await cloud.observe(wanted.map(askedAs));
      const failures = new Map(unread.map((failure) => [keyOf(failure.scope), failure]));
      const policies = [...entries.filter(({ kind }) => kind === "policy-document"), ...scopes.filter(isAwsPolicy)];
      return {
        entries: [...entries, ...policies.map(existence)],
        unread: wanted.flatMap((scope) => {
          const failure = failures.get(keyOf(askedAs(scope)));
          return failure ? [{ ...failure, scope }] : [];
        }),
      };
    },
  };
}
