import { CASE_SENSITIVE, defineKinds } from "../../../core/kind.ts";
import { hasSymbol } from "../../../core/symbol.ts";
import { code } from "../../../core/text.ts";
import { countLimit } from "../../checks.ts";
import { NO_EDGES, type ServiceGraph } from "../../graph.ts";
import { NO_WRITER } from "../../live.ts";
import { GOOGLE_PROJECT, REVIEW_ONLY } from "../../operations.ts";
import type { Service } from "../../service.ts";
import { googleDrift } from "../drift.ts";
import { googleMember } from "../iam/graph.ts";
import { LIKE_ROLE } from "../iam/techniques.ts";
import { bindingParts, describeObject, namesOfMember } from "../model.ts";
import { googleSandbox } from "../sandbox.ts";
import { bindingsOfRole, holderScopes, permissionOf, roleEntry, roleName } from "./model.ts";
import { customRolePermissions } from "./permissions.ts";
import { CUSTOM_ROLE_TYPES } from "./resource-types.ts";
import { customRoleBindingsRule, customRoleLockoutRule } from "./rules.ts";

declare module "../../../core/kind.ts" {
  interface Kinds {
    "custom-role": true;
    "role-permission": true;
  }
}

/** The edges themselves are those of the role's bindings. */
const graph: ServiceGraph = {
  ...NO_EDGES,
  openings({ slot, after }, { guarded, after: view }) {
    if (!after || slot.kind !== "role-permission") return [];
    const [role, permission] = [roleName(slot), permissionOf(slot)];
    if (!LIKE_ROLE.has(permission) && !hasSymbol(permission) && guarded.length === 0) return [];
    view.need(holderScopes(role));
    return bindingsOfRole(view.state, role).map((binding) => ({ from: googleMember(bindingParts(binding).member) }));
  },
};

export const googleCustomRoles: Service = {
  id: "google-custom-roles",
  kinds: defineKinds("google-custom-roles", {
    "custom-role": { nature: "object", document: false, readOnly: true, ignoresCase: CASE_SENSITIVE },
    "role-permission": { nature: "access", document: false, readOnly: true, ignoresCase: CASE_SENSITIVE },
  }),
  types: CUSTOM_ROLE_TYPES,
  model: {
    describe: (slot) => ({
      object: describeObject(slot),
      what: slot.kind === "custom-role" ? "exists" : code(permissionOf(slot)),
    }),
    requires: (entry) => (entry.kind === "custom-role" ? [] : [roleEntry(roleName(entry))]),
    affected: (entry, { before, after }) => ({
      names: [before, after]
        .flatMap((state) => bindingsOfRole(state, roleName(entry)))
        .flatMap((binding) => namesOfMember(bindingParts(binding).member)),
      scopes: holderScopes(roleName(entry)),
    }),
  },
  permissions: customRolePermissions,
  live: {
    // They say what a project's policy means, and that is read whatever the operator's patterns are.
    names: { namesOf: () => [], isAlwaysRead: () => true },
    reader: async () => (await import("./reader.ts")).reader,
    writer: NO_WRITER,
  },
  graph,
  operations: { ...REVIEW_ONLY, target: GOOGLE_PROJECT },
  checks: {
    limits: [countLimit("role-permission", "permissions", 3000)],
    listedAs: permissionOf,
    assumption: ({ after }) =>
      after?.kind === "role-permission"
        ? "A custom role's new permissions are not looked up in Google's list, and are taken to exist. Google refuses a misspelt one."
        : undefined,
  },
  rules: [customRoleBindingsRule, customRoleLockoutRule],
  drift: googleDrift,
  export: "not exported",
  sandbox: { ...googleSandbox, types: {} },
};
