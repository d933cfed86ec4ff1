/** Who a trust policy lets assume its role. */
import { uniqueBy } from "../core/collections.ts";
import { stableJson } from "../core/json.ts";
import { isSymbol } from "../core/symbol.ts";
import type { Permission } from "./permission.ts";
import { contains } from "./wildcard.ts";

const ASSUMING_ACTIONS = ["sts:AssumeRole", "sts:AssumeRoleWithWebIdentity", "sts:AssumeRoleWithSAML"];

/** Each kind of principal can use only one of the actions that assume a role. */
export function assumingAction(principal: string): string {
  if (principal.includes(":saml-provider/")) return "sts:AssumeRoleWithSAML";
  const isWebIdentity =
    /:oidc-provider\/|^(accounts\.google|cognito-identity\.amazonaws|graph\.facebook|www\.amazon)\.com$/;
  return isWebIdentity.test(principal) ? "sts:AssumeRoleWithWebIdentity" : "sts:AssumeRole";
}

/** The permissions of a trust policy that let someone assume the role, each with the one action that does it. */
export function assumeRoleGrants(permissions: readonly Permission[]): Permission[] {
  const ways = permissions.flatMap((permission) => {
    const { principal, action } = permission;
    const usable = isSymbol(principal.pattern) ? ASSUMING_ACTIONS : [assumingAction(principal.pattern)];
    const pattern = usable.find((name) => contains(action.pattern.toLowerCase(), name.toLowerCase()));
    return pattern ? [{ ...permission, action: { pattern } }] : [];
  });
  return uniqueBy(ways, stableJson);
}
