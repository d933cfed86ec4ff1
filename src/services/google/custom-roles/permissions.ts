/** A permission that a role gains or loses is gained or lost by whoever keeps the role. */
import { hasSymbol } from "../../../core/symbol.ts";
import type { Grant, ServicePermissions } from "../../permissions.ts";
import { describeObject } from "../model.ts";
import { grantOfBinding } from "../permissions.ts";
import { bindingsOfRole, permissionOf, roleEntry, roleName } from "./model.ts";

/** Latchkey has no list of permissions, so the level is told from the name. The first that matches counts. */
const LEVELS: readonly (readonly [RegExp, Pick<Grant, "level" | "readsData">])[] = [
  [/\.setIamPolicy$|^iam\.roles\.(create|update|delete|undelete)$/, { level: "permissions management" }],
  [
    /^iam\.(serviceAccounts\.(actAs|getAccessToken|getOpenIdToken|implicitDelegation|sign\w+)|serviceAccountKeys\.create)$/,
    { level: "act as" },
  ],
  [
    /^storage\.objects\.get$|\.(getData|versions\.access|useToDecrypt|subscriptions\.consume)$/,
    { level: "read", readsData: true },
  ],
  [/\.list\w*$/, { level: "list" }],
  [/\.get\w*$/, { level: "read" }],
  [/\.(create|update|delete|set|publish)\w*$/, { level: "write" }],
];

export const customRolePermissions: ServicePermissions = {
  grantOf(entry, other, own) {
    if (entry.kind !== "role-permission") return undefined;
    const [role, name] = [roleName(entry), permissionOf(entry)];
    const level = (!hasSymbol(name) && LEVELS.find(([pattern]) => pattern.test(name))?.[1]) || {};
    // A binding that comes or goes has a line of its own.
    const kept = bindingsOfRole(own, role).filter((binding) => other.get(binding));
    if (kept.length === 0)
      return other.get(roleEntry(role)) && { principal: "any holder", name, ...level, on: describeObject(entry) };
    return kept.map((through) => {
      const { principal, on, condition } = grantOfBinding(through);
      return { principal, name, ...level, on, condition, through };
    });
  },
};
