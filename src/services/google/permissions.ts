/** Google's bindings by principal. What a role allows is told from its name, since Latchkey has no list of their permissions. */

import type { Entry, Slot } from "../../core/entry.ts";
import { documentValue, isObject } from "../../core/json.ts";
import type { Write } from "../../core/rule.ts";
import { hasSymbol } from "../../core/symbol.ts";
import type { Grant, ServicePermissions } from "../permissions.ts";
import { bindingKind, bindingParts, describeObject, shownMember } from "./model.ts";

/** The first that matches counts. */
const LEVELS: readonly (readonly [RegExp, Pick<Grant, "level" | "readsData">])[] = [
  [/^roles\/owner$/, { level: "all" }],
  [/^roles\/.*\.admin$/, { level: "administer" }],
  [/^roles\/iam\.(serviceAccount(TokenCreator|User)|workloadIdentityUser)$/, { level: "act as" }],
  [
    /^roles\/(.*(Iam|security|role|Account|Key|organization|folder)Admin|.*Owner)$/,
    { level: "permissions management" },
  ],
  [
    /^roles\/(.*(objectViewer|ObjectReader|dataViewer|secretAccessor|Decrypter)|pubsub\.subscriber)$|^(READER|authorized)$/,
    { level: "read", readsData: true },
  ],
  [/^roles\/.*(editor|admin|writer|creator|objectUser|publisher|developer)$|^OWNER$/i, { level: "write" }],
  [/^roles\/.*(viewer|reader|browser)$/i, { level: "read" }],
];

function levelOf(role: string): Pick<Grant, "level" | "readsData"> {
  return (!hasSymbol(role) && LEVELS.find(([pattern]) => pattern.test(role))?.[1]) || {};
}

function expressionOf(condition: string): string {
  const parsed = documentValue(condition);
  return isObject(parsed) ? String(parsed.expression) : condition;
}

export function grantOfBinding(slot: Slot): Grant {
  const { role, condition, member } = bindingParts(slot);
  const unconditional: Slot = { ...slot, item: [role, "", member] };
  return {
    principal: shownMember(member),
    name: role,
    ...levelOf(role),
    on: describeObject(slot),
    ...(condition && { condition: expressionOf(condition), impliedBy: [unconditional] }),
  };
}

/** For an entry whose value is an ACL's role. */
export function grantOfAcl({ value }: Entry, member: string, on: string): Grant {
  return { principal: shownMember(member), name: String(value), ...levelOf(String(value)), on };
}

export const googlePermissions: ServicePermissions = {
  grantOf(entry) {
    if (entry.kind === "default-object-acl")
      return grantOfAcl(entry, entry.item[0] ?? "", `new objects of ${describeObject(entry)}`);
    return entry.kind === "bucket-binding" || entry.kind === "google-binding" ? grantOfBinding(entry) : undefined;
  },
};

/** Roles are not compared with each other, so a loss that is shown may be none. */
export function lostRoleAssumption({ slot, after }: Write): string | undefined {
  return !after && slot.kind === bindingKind(slot.on)
    ? "A member that loses a Google role is taken not to have the same permissions through another, such as one on the project."
    : undefined;
}
