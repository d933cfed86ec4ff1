import type { Claim } from "../../core/claim.ts";
import type { Entry } from "../../core/entry.ts";
import { isObject, type Json } from "../../core/json.ts";
import { code } from "../../core/text.ts";
import { parsePolicy } from "../../policy/document.ts";

const UNIQUE_ID = /^A(RO|ID)A[A-Z0-9]{16,}$/;

export function principalsOfType(document: Json, type: string): string[] {
  return parsePolicy(document).statements.flatMap(({ principals, notPrincipals }) => [
    ...(principals?.[type] ?? []),
    ...(notPrincipals?.[type] ?? []),
  ]);
}

/** AWS rewrites trust, bucket and key policies. After these rewrites every tool sees a difference on each plan. */
function perpetualDiffOf(document: Json): Claim["perpetualDiff"] {
  if (!isObject(document)) return undefined;
  if (document.Version === undefined) {
    return {
      reason: "AWS adds the `Version` that the policy lacks",
      fix: "Add `Version` with the value `2012-10-17`.",
    };
  }
  const [canonicalUser] = principalsOfType(document, "CanonicalUser");
  if (canonicalUser) {
    return {
      reason: `AWS returns the \`CanonicalUser\` principal ${code(canonicalUser)} as an ARN`,
      fix: "Name it by its ARN, as an `AWS` principal.",
    };
  }
  const id = principalsOfType(document, "AWS").find((principal) => UNIQUE_ID.test(principal));
  if (id === undefined) return undefined;
  return {
    reason: `AWS does not keep the unique id ${code(id)} as a principal`,
    fix: "Name it by its ARN, or remove it.",
  };
}

export function resourcePolicyClaim(field: string, entry: Entry): Claim {
  return { field, wants: [entry], perpetualDiff: perpetualDiffOf(entry.value) };
}
