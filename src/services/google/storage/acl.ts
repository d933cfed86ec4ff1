import type { Entry, Slot } from "../../../core/entry.ts";
import { GOOGLE } from "../../../core/places.ts";
import { binding, bindingParts, EDITORS, memberOfActor, OWNERS, VIEWERS } from "../model.ts";

export type AclRole = "READER" | "WRITER" | "OWNER";

/** An ACL entry and the binding of its legacy role are one piece of state. */
export const LEGACY_ROLES: Readonly<Record<AclRole, string>> = {
  READER: "roles/storage.legacyBucketReader",
  WRITER: "roles/storage.legacyBucketWriter",
  OWNER: "roles/storage.legacyBucketOwner",
};

type Grant = readonly [AclRole, member: string];

/** What each predefined ACL grants besides OWNER for the project's owners. */
const PREDEFINED: Readonly<Record<string, readonly Grant[]>> = {
  private: [],
  projectprivate: [
    ["OWNER", EDITORS],
    ["READER", VIEWERS],
  ],
  authenticatedread: [["READER", "allAuthenticatedUsers"]],
  publicread: [["READER", "allUsers"]],
  publicreadwrite: [["WRITER", "allUsers"]],
};

const TEAMS: Readonly<Record<string, string>> = { owners: OWNERS, editors: EDITORS, viewers: VIEWERS };

export function isAclRole(role: string): role is AclRole {
  return Object.hasOwn(LEGACY_ROLES, role);
}

/** Takes the JSON API's names and the XML API's. Undefined for a name that buckets do not take. */
export function predefinedGrants(name: string): Grant[] | undefined {
  const key = name.replaceAll("-", "").toLowerCase();
  return Object.hasOwn(PREDEFINED, key) ? [["OWNER", OWNERS], ...(PREDEFINED[key] ?? [])] : undefined;
}

/** What a new bucket holds. Under uniform access the object roles take the place of the default object ACL. */
export function defaultBindings(on: string, uniformAccess: boolean): Entry[] {
  const levels = uniformAccess ? ["Bucket", "Object"] : ["Bucket"];
  return levels.flatMap((level) => [
    binding(on, `roles/storage.legacy${level}Owner`, OWNERS),
    binding(on, `roles/storage.legacy${level}Owner`, EDITORS),
    binding(on, `roles/storage.legacy${level}Reader`, VIEWERS),
  ]);
}

/** The default object ACL of a new bucket without uniform access. */
export function defaultObjectAcl(on: string): Entry[] {
  const grants = predefinedGrants("projectPrivate") ?? [];
  return grants.map(([role, member]) => ({
    kind: "default-object-acl",
    place: GOOGLE,
    on,
    item: [member],
    value: role,
  }));
}

/** Tells one ACL entry from the others of its bucket. */
export function aclItem(slot: Slot): string {
  const { role, member } = bindingParts(slot);
  return `${role} ${member}`;
}

/** Only readers set it. Its value holds each `aclItem` in the order in which Google lists them. */
export function aclOrderSlot(on: string): Slot {
  return { kind: "bucket-setting", place: GOOGLE, on, item: ["aclOrder"] };
}

/** The IAM member for an ACL entity. A project team keeps its project's number. Undefined for no valid entity. */
export function memberOfEntity(entity: string): string | undefined {
  if (entity === "allUsers" || entity === "allAuthenticatedUsers") return entity;
  const [, team = "", project] = /^project-(owners|editors|viewers)-(.+)$/s.exec(entity) ?? [];
  if (project) return `${TEAMS[team]}${project}`;
  const [, type, id] = /^(user|group|domain)-(.+)$/s.exec(entity) ?? [];
  if (!id) return undefined;
  return memberOfActor(type === "user" ? id : `${type}:${id}`);
}

/** The ACL entity for an IAM member, or undefined for one that ACLs cannot name. */
export function entityOfMember(member: string, ownProjectNumber: string): string | undefined {
  const colon = member.indexOf(":");
  if (colon < 0) return member;
  const [type, id] = [member.slice(0, colon), member.slice(colon + 1)];
  const team = Object.keys(TEAMS).find((name) => TEAMS[name] === `${type}:`);
  if (team) return `project-${team}-${id || ownProjectNumber}`;
  if (type === "user" || type === "serviceAccount") return `user-${id}`;
  return type === "group" || type === "domain" ? `${type}-${id}` : undefined;
}
