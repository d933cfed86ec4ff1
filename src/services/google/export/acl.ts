import type { Claim } from "../../../core/claim.ts";
import { type Entry, keyOf, type Scope, splitObject } from "../../../core/entry.ts";
import type { Module } from "../../export/module.ts";
import { binding, OWNERS } from "../model.ts";
import { LEGACY_ROLES, predefinedGrants } from "../storage/acl.ts";
import { entityValue } from "./project-teams.ts";

const PREDEFINED_ACLS = ["private", "projectPrivate", "authenticatedRead", "publicRead", "publicReadWrite"];
const ROLE_NAMES = new Map(Object.entries(LEGACY_ROLES).map(([name, role]) => [role, name]));

/** An ACL's claim spares what Google puts back by itself. As IAM bindings it would revoke that, so it stays an ACL. */
export function isAclClaim({ owns = [] }: Claim): boolean {
  return (
    owns.length > 1 && owns.every(({ kind, item: [role = ""] }) => kind === "bucket-binding" && ROLE_NAMES.has(role))
  );
}

const memberOf = ({ item }: Scope) => item.at(-1) ?? "";
const roleOf = ({ item: [role = ""], value }: Entry) => ROLE_NAMES.get(role) ?? String(value);
const ownsWholeAcl = ({ owns = [] }: Claim) => owns.some(({ item }) => item.length === 2);

export function addAcls(module: Module): void {
  const { inventory } = module;
  const claims = inventory.access.exclusive.filter(isAclClaim);
  for (const claim of claims.filter(ownsWholeAcl)) addBucketAcl(module, claim);
  for (const { wants } of claims.filter((claim) => !ownsWholeAcl(claim))) {
    for (const entry of wants.flatMap((slot) => inventory.takeWithin(slot))) addAccessControl(module, "bucket", entry);
  }
  for (const { on = "", ...scope } of inventory.owned("default-object-acl")) {
    const [holds, bucket] = [inventory.takeWithin({ ...scope, on }), splitObject(on)[1]];
    const attributes = { bucket, role_entity: roleEntities(module, holds) };
    module.add({ type: "google_storage_default_object_acl", name: bucket, attributes, holds });
  }
  for (const entry of inventory.takeAll("default-object-acl")) addAccessControl(module, "default_object", entry);
}

function addBucketAcl(module: Module, { wants, writeOnly }: Claim): void {
  const on = wants[0]?.on ?? "";
  const [, bucket] = splitObject(on);
  for (const slot of wants) module.inventory.takeWithin(slot);
  const predefined = writeOnly && PREDEFINED_ACLS.find((name) => keysOf(expanded(on, name)) === keysOf(wants));
  // Google adds the project's owners by itself, but an empty list would manage nothing.
  const others = wants.filter((entry) => memberOf(entry) !== OWNERS);
  const acl = predefined
    ? { predefined_acl: predefined }
    : { role_entity: roleEntities(module, others.length > 0 ? others : wants.slice(0, 1)) };
  module.add({ type: "google_storage_bucket_acl", name: bucket, attributes: { bucket, ...acl }, holds: wants });
}

const keysOf = (entries: readonly Entry[]) => entries.map(keyOf).sort().join();

function expanded(on: string, predefined: string): Entry[] {
  return (predefinedGrants(predefined) ?? []).map(([role, member]) => binding(on, LEGACY_ROLES[role], member));
}

function entityOf(module: Module, entry: Entry, prefix = "") {
  const entity = entityValue(module, entry.on, memberOf(entry), prefix);
  if (entity === undefined) module.inventory.refuse(entry, "an ACL cannot name that member");
  return entity;
}

function roleEntities(module: Module, entries: readonly Entry[]) {
  return entries.map((entry) => entityOf(module, entry, `${roleOf(entry)}:`));
}

function addAccessControl(module: Module, of: "bucket" | "default_object", entry: Entry): void {
  const [[, bucket], entity] = [splitObject(entry.on), entityOf(module, entry)];
  module.add({
    type: `google_storage_${of}_access_control`,
    name: `${bucket} ${memberOf(entry)}`,
    attributes: { bucket, role: roleOf(entry), entity },
    holds: [entry],
    importId: typeof entity === "string" ? `${bucket}/${entity}` : undefined,
  });
}
