import { splitObject } from "../../../core/entry.ts";
import { Template } from "../../../hcl/write.ts";
import type { Module } from "../../export/module.ts";
import { bucketSetting, EDITORS, OWNERS, VIEWERS } from "../model.ts";
import { entityOfMember } from "../storage/acl.ts";

const OWN_TEAMS = [OWNERS, EDITORS, VIEWERS];
const ATTRIBUTES = { projectId: "project", projectNumber: "project_number" } as const;

/** Entries leave out the project of a bucket's own teams. If the cloud has not told it, Terraform looks it up. */
function withProject(module: Module, on: string, start: string, as: keyof typeof ATTRIBUTES): string | Template {
  const known = module.inventory.access.cloud?.get(bucketSetting(on, as))?.value;
  if (typeof known === "string") return start + known;
  return new Template(start, module.lookUp("google_storage_bucket", splitObject(on)[1], ATTRIBUTES[as]));
}

export function memberValue(module: Module, on: string, member: string): string | Template {
  return OWN_TEAMS.includes(member) ? withProject(module, on, member, "projectId") : member;
}

/** The member as an ACL entity, after `prefix`. Undefined for one that ACLs cannot name. */
export function entityValue(module: Module, on: string, member: string, prefix = ""): string | Template | undefined {
  const entity = entityOfMember(member, "");
  if (entity === undefined) return undefined;
  return OWN_TEAMS.includes(member) ? withProject(module, on, prefix + entity, "projectNumber") : prefix + entity;
}
