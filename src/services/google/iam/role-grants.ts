/** Which of a member's bindings allow an action, through a predefined role or a custom one. */
import { unique } from "../../../core/collections.ts";
import type { Entry } from "../../../core/entry.ts";
import { hasSymbol } from "../../../core/symbol.ts";
import { code } from "../../../core/text.ts";
import { all, type Tristate } from "../../../policy/tristate.ts";
import { contains } from "../../../policy/wildcard.ts";
import type { AccessRequest, Grant, GraphView } from "../../graph.ts";
import { definitionScopes, permissionOf, permissionScope, roleEntry } from "../custom-roles/model.ts";
import { bindingParts } from "../model.ts";
import { bindingHolds } from "./graph.ts";
import { isCustomRole } from "./roles.ts";

/** The permissions of a custom role that may allow the action. Undefined if the role is neither declared nor read. */
function permissionsFor(view: GraphView, role: string, action: string): Entry[] | undefined {
  view.need(definitionScopes(role));
  if (!view.state.get(roleEntry(role))) return undefined;
  const held = view.state.within(permissionScope(role));
  return held.filter((entry) => hasSymbol(entry.item) || contains(action, permissionOf(entry)));
}

function customRoleAllows(permissions: readonly Entry[] | undefined): Tristate {
  if (permissions?.length === 0) return "no";
  return permissions?.some(({ item }) => !hasSymbol(item)) ? "yes" : "maybe";
}

/** A condition that is not evaluated may pick some of what a resource holds, and so stands for that part. */
export const conditionalPart = (binding: Entry) =>
  bindingHolds(binding) === "maybe" ? bindingParts(binding).condition : undefined;

/** The predefined roles that have each permission that a service knows. */
export type RoleTable = Readonly<Record<string, readonly string[]>>;

export function rolesWith(table: RoleTable, action: string): string[] {
  return Object.entries(table).flatMap(([permission, roles]) => (contains(action, permission) ? roles : []));
}

/** One request for each permission that the action matches, on all of the resource and on each of `parts`. */
export function requestParts(
  table: RoleTable,
  { action, resource }: AccessRequest,
  parts: readonly (string | undefined)[],
): AccessRequest[] {
  const withins = unique([undefined, ...parts]);
  return Object.keys(table)
    .filter((permission) => contains(action, permission))
    .flatMap((permission) => withins.map((within) => ({ action: permission, resource, within })));
}

/** What a service knows of one action on one resource. */
interface Target {
  /** The predefined roles that have the action. */
  readonly roles: readonly string[];
  reaches(binding: Entry): Tristate;
  /** Undefined for a binding on all of the resource. */
  partOf(binding: Entry): string | undefined;
}

export function roleGrants(
  view: GraphView,
  held: readonly Entry[],
  { action, within }: Pick<AccessRequest, "action" | "within">,
  { roles, reaches, partOf }: Target,
): Grant[] {
  return held.flatMap((entry) => {
    const { role } = bindingParts(entry);
    const permissions = isCustomRole(role) ? permissionsFor(view, role, action) : [];
    const allows = isCustomRole(role) ? customRoleAllows(permissions) : roles.includes(role) ? "yes" : "no";
    const answer = all([allows, bindingHolds(entry), reaches(entry)]);
    const slots = [entry, ...(permissions ?? [])];
    const isPartial = ![undefined, within].includes(partOf(entry));
    return answer === "no"
      ? []
      : { describe: () => `is allowed ${code(action)}`, isCertain: answer === "yes", slots, isPartial };
  });
}

/** What the administrator of a project, a folder or an organization has on a resource that may be in it. */
export function administratorGrants(isInside: Tristate): Grant[] {
  return isInside === "no"
    ? []
    : [{ describe: () => "can do anything there", isCertain: isInside === "yes", slots: [] }];
}
