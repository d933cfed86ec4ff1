import { type Entry, isObjectEntry, type Slot, splitObject } from "../../../core/entry.ts";
import { lastPart } from "../../../core/text.ts";
import {
  ADD_AND_REMOVE,
  type DeclaredName,
  type DestinationLookup,
  declaredName,
  GOOGLE_PROJECT,
  GRANTS_FIRST,
  holderName,
  NO_LOOKUPS,
  type ServiceOperations,
} from "../../operations.ts";
import { bindingParts, bucketSetting } from "../model.ts";

/** How Terraform, controllers, Pulumi, the SDKs and the CLIs write a bucket's IAM policy and ACLs. */
const PATTERNS = [
  /google_storage_|\bstorage\.(gcp|cnrm|v1\.bucket)|\biam\.cnrm\.|Bucket_?(IAM|ACL|AccessControl)/i,
  /(add|set)[-_]?iam[-_]?policy|gsutil .{0,20}(iam|acl) |grant_?to_?principal|roles\/storage\./i,
];

export const storageOperations: ServiceOperations = {
  order: GRANTS_FIRST,
  target: GOOGLE_PROJECT,
  lookups: { ...NO_LOOKUPS, destination: bucketProject },
  vocabulary: {
    patterns: PATTERNS,
    namesOf,
    isUnmistakable: (slot, words) =>
      slot.kind === "bucket-binding" && words.has("roles") && !isAclRole(bindingParts(slot).role),
  },
  verbs: () => ADD_AND_REMOVE,
  isIgnored: () => false,
};

/** A bucket may be in another project than its provider's, and its ACL names that project by number. */
function bucketProject({ on }: Entry): DestinationLookup | undefined {
  if (splitObject(on)[0] !== "bucket") return undefined;
  const scopes = [bucketSetting(on, "projectNumber"), bucketSetting(on, "projectId")];
  return {
    scopes,
    resolve(live) {
      const [number, id] = scopes.map((setting) => live.get(setting)?.value);
      if (typeof number !== "string") return undefined;
      return { googleProjectNumber: number, ...(typeof id === "string" && { googleProject: id }) };
    },
  };
}

/** An ACL says `READER` or `OWNER` for these, so a file can declare one without its name. */
const isAclRole = (role: string) => role.startsWith("roles/storage.legacy");

function namesOf(slot: Slot): DeclaredName[] {
  const [item] = slot.item;
  if (item === undefined || isObjectEntry(slot)) return [holderName(slot)];
  const { role, member } = slot.kind === "default-object-acl" ? { role: "", member: item } : bindingParts(slot);
  // An address is often built from a service account's id and a project that is given elsewhere.
  const id = member.replace(/^\w+:|@.*$/g, "");
  return [
    holderName(slot),
    ...(id === "" ? [] : [declaredName(member, /member|entit/, id)]),
    ...(role === "" || isAclRole(role) ? [] : [declaredName(role, /^roles?$/, lastPart(role))]),
  ];
}
