/** What a Google actor holds on its project or above, and so on everything inside it. */
import { type Entry, type Scope, splitObject } from "../../../core/entry.ts";
import { GOOGLE } from "../../../core/places.ts";
import type { RuleContext } from "../../../core/rule.ts";
import type { State } from "../../../core/state.ts";
import { mayEqual } from "../../../core/symbol.ts";
import { type Tristate, toTristate } from "../../../policy/tristate.ts";
import { equals } from "../../../policy/wildcard.ts";
import type { GoogleActor } from "../../aws/iam/actors.ts";
import { bindingParts, memberOfActor, PUBLIC_MEMBERS } from "../model.ts";

export const OWNER = "roles/owner";
export const EDITOR = "roles/editor";
export const SECURITY_ADMIN = "roles/iam.securityAdmin";

export interface Inherited {
  /** False where the config does not list the actor's roles and the project's policy was not read. */
  readonly known: boolean;
  holds(state: State, role: string): boolean;
}

export function isContainer(on: string): boolean {
  return /^(project|folder|organization)\//.test(on);
}

export function isCustomRole(role: string): boolean {
  return !role.startsWith("roles/");
}

export function projectScope(project: string): Scope {
  return { kind: "google-binding", place: GOOGLE, on: `project/${project}`, item: [] };
}

/** Who is in a group is never known. */
export function includes(member: string, actor: string): Tristate {
  if (PUBLIC_MEMBERS.includes(member)) return "yes";
  if (member.startsWith("group:") || member.startsWith("principalSet:")) return "maybe";
  if (member.startsWith("domain:"))
    return toTristate(actor.startsWith("user:") && actor.endsWith(`@${member.slice(7)}`));
  return equals(member, actor);
}

export function inheritedBy(context: RuleContext, { member }: GoogleActor, project: string): Inherited {
  const configured = Object.entries(context.projectRoles).find(([actor]) => memberOfActor(actor) === member)?.[1];
  const reaches = (entry: Entry) => {
    const [type, name] = splitObject(entry.on);
    return (
      bindingParts(entry).member === member && isContainer(entry.on) && (type !== "project" || mayEqual(name, project))
    );
  };
  const bound = (state: State, role: string) =>
    state.within({ kind: "google-binding", place: GOOGLE, item: [role] }).some(reaches);
  const known = configured !== undefined || context.isLive(projectScope(project));
  const given = configured ?? (known ? [] : [EDITOR]);
  return {
    known,
    // The config and the assumption describe today, so a binding that the change removes overrides them.
    holds: (state, role) => bound(state, role) || (given.includes(role) && !bound(context.before, role)),
  };
}
