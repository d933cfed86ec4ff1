/**
 * Custom roles, each on `custom_role/NAME`, where `NAME` is what a binding calls it: `projects/P/roles/ID`. A role has
 * one `custom-role` entry, and a `role-permission` for each permission. A disabled role has none, as it gives none.
 */
import { type Entry, type Scope, type Slot, splitObject } from "../../../core/entry.ts";
import { GOOGLE } from "../../../core/places.ts";
import type { State } from "../../../core/state.ts";
import { hasSymbol } from "../../../core/symbol.ts";
import { projectScope } from "../iam/roles.ts";

export const DISABLED = "DISABLED";

export function roleEntry(name: string): Entry {
  return { kind: "custom-role", place: GOOGLE, on: `custom_role/${name}`, item: [], value: true };
}

export function permissionEntry(name: string, permission: string): Entry {
  return { ...roleEntry(name), kind: "role-permission", item: [permission] };
}

export function permissionScope(name: string): Scope {
  return { kind: "role-permission", place: GOOGLE, on: roleEntry(name).on, item: [] };
}

export const roleName = ({ on }: Pick<Slot, "on">) => splitObject(on)[1];

export const permissionOf = ({ item: [permission = ""] }: Slot) => permission;

/** Undefined for an organization's role, and for a predefined one. */
export function projectOfRole(name: string): string | undefined {
  return /^projects\/([^/]+)\/roles\//.exec(name)?.[1];
}

/** What to read for the permissions of a role that a binding names. Only a project's roles can be read. */
export function definitionScopes(name: string): Scope[] {
  return projectOfRole(name) === undefined || hasSymbol(name) ? [] : [roleEntry(name), permissionScope(name)];
}

/** Where most of a role's bindings are. Those on single resources are known only where they are declared. */
export function holderScopes(name: string): Scope[] {
  const project = projectOfRole(name);
  return project === undefined ? [] : [projectScope(project)];
}

export function bindingsOfRole(state: State, name: string): Entry[] {
  return (["google-binding", "bucket-binding"] as const).flatMap((kind) =>
    state.within({ kind, place: GOOGLE, item: [name] }),
  );
}
