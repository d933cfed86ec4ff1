import { type Entry, isObjectEntry, type Scope, type Slot } from "../../../core/entry.ts";
import type { Kind } from "../../../core/kind.ts";
import { code } from "../../../core/text.ts";
import { parseArn } from "../../../policy/arn.ts";
import { parsePolicy } from "../../../policy/document.ts";
import { KIND_NOT_CREATED, type Outsider, type RunObjects, type SandboxRules } from "../../sandbox.ts";
import { objectOfArn, objectSlot } from "./model.ts";
import { iamModel } from "./semantics.ts";

const ANYONE = "*";

const ISOLATED: readonly Kind[] = [
  ...(["role", "user", "group", "policy", "oidc-provider"] as const),
  ...(["trust", "policy-document", "inline-policy", "attachment", "boundary", "membership"] as const),
  ...(["audience", "thumbprint", "role-setting", "tag"] as const),
];

/** `principal` is an ARN, an account id, or Lake Formation's `ACCOUNT:IAMPrincipals`. */
export function isInAccount(principal: string, account: string): boolean {
  return (parseArn(principal)?.account ?? principal.split(":")[0]) === account;
}

/** Conditions are not evaluated: a principal that is not plainly the sandbox's own counts as outside. */
function outsiders({ kind, place, value }: Entry, { objects }: RunObjects): Outsider[] {
  if (kind !== "trust") return [];
  const isInside = (type: string, id: string) => {
    if (type === "Service") return id !== ANYONE;
    if (!isInAccount(id, place)) return false;
    return type === "AWS" || objects.some(({ on }) => on === objectOfArn(id)?.on);
  };
  return parsePolicy(value)
    .statements.filter(({ effect }) => effect !== "Deny")
    .flatMap(({ principals = {}, notPrincipals }) =>
      notPrincipals
        ? [ANYONE]
        : Object.entries(principals).flatMap(([type, ids]) => ids.filter((id) => !isInside(type, id))),
    )
    .map((principal) => ({ principal, isPublic: principal === ANYONE }));
}

function foreignTarget({ kind, place, on, item }: Scope, run: RunObjects): string | undefined {
  const foreign = (slot: Slot) => (run.has(slot) ? undefined : iamModel.describe(slot).object);
  const [first = ""] = item;
  if (on === undefined) {
    const policy = kind === "attachment" ? objectOfArn(first) : undefined;
    return policy && run.has(objectSlot(policy.account, policy.on)) ? undefined : `every holder of ${code(first)}`;
  }
  const member = kind === "membership" && first ? foreign(objectSlot(place, `user/${first}`)) : undefined;
  return foreign({ kind, place, on, item }) ?? member;
}

const namedBy = (type: string) => [type, `${type}_name`, `${type}s`];

export const iamSandbox: SandboxRules = {
  types: {
    role: { longestName: 64, separator: "-", namedBy: namedBy("role"), tagged: true, bounded: true },
    user: { longestName: 64, separator: "-", namedBy: namedBy("user"), tagged: true, bounded: true },
    group: { longestName: 128, separator: "-", namedBy: namedBy("group"), tagged: false, bounded: false },
    // No issuer serves the path that the suffix adds, so the provider vouches for nobody.
    "oidc-provider": { longestName: 255, separator: "/", namedBy: [], tagged: true, bounded: false },
    // Last, since a policy cannot be deleted while it is some role's boundary.
    policy: { longestName: 128, separator: "-", namedBy: [], tagged: true, bounded: false },
  },
  whySkipped: ({ kind }) => (ISOLATED.includes(kind) ? undefined : KIND_NOT_CREATED),
  foreignTarget,
  outsiders,
  recordedAs: (slot) => (isObjectEntry(slot) ? "object" : undefined),
};
