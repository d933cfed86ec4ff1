/** IAM's listings leave out a policy's tags and description, which cost a call for each policy. Drift does not compare them. */

import type { CloudReader } from "../../../core/cloud.ts";
import { type Entry, keyOf, type Scope, type Slot } from "../../../core/entry.ts";
import type { Resource } from "../../../core/resource.ts";

export function withoutPolicyTags(resource: Resource, object: Slot): Resource {
  const { tags, ...fields } = resource.fields;
  return tags !== undefined && object.kind === "policy" ? { ...resource, fields } : resource;
}

const isAwsPolicy = ({ kind, on }: Scope) => kind === "policy" && on?.startsWith("aws-policy/") === true;
const existence = ({ place, on = "" }: Scope): Entry => ({ kind: "policy", place, on, item: [], value: {} });

/** Infers that a policy exists from its document. AWS-managed policies are taken to exist, since a missing one is never attached. */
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
