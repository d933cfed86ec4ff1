/**
 * The ACLs of single Cloud Storage objects. An entry is on the object's bucket, so that the bucket's settings and its
 * deletion apply to it. Its item is the object's name and the member, and its value is `READER` or `OWNER`.
 */
import type { Slot } from "../../../core/entry.ts";
import { CASE_SENSITIVE, defineKinds } from "../../../core/kind.ts";
import { code } from "../../../core/text.ts";
import { RESOURCE_POLICY_DRIFT } from "../../drift.ts";
import { BY_OBJECT_NAME, NO_WRITER } from "../../live.ts";
import { GOOGLE_PROJECT, REVIEW_ONLY } from "../../operations.ts";
import type { Service } from "../../service.ts";
import { bucketEntry, describeMember, describeObject, namesOfMember } from "../model.ts";
import { grantOfAcl } from "../permissions.ts";
import { memberOf } from "../storage/rules/bucket-facts.ts";
import { objectGraph } from "./graph.ts";
import { OBJECT_TYPES } from "./resource-types.ts";

declare module "../../../core/kind.ts" {
  interface Kinds {
    "object-acl": true;
  }
}

const objectOf = (slot: Slot) => `object ${code(slot.item[0] ?? "")} of ${describeObject(slot)}`;

export const googleObjects: Service = {
  id: "google-objects",
  kinds: defineKinds("google-objects", {
    "object-acl": { nature: "access", document: false, readOnly: true, ignoresCase: CASE_SENSITIVE },
  }),
  types: OBJECT_TYPES,
  model: {
    describe: (slot) => ({ object: objectOf(slot), what: `access for ${describeMember(memberOf(slot))}` }),
    requires: ({ on }) => [bucketEntry(on)],
    affected: (entry) => ({ names: namesOfMember(memberOf(entry)) }),
  },
  permissions: { grantOf: (entry) => grantOfAcl(entry, memberOf(entry), objectOf(entry)) },
  live: {
    names: BY_OBJECT_NAME,
    reader: async () => (await import("./reader.ts")).reader,
    writer: NO_WRITER,
  },
  graph: objectGraph,
  operations: { ...REVIEW_ONLY, target: GOOGLE_PROJECT },
  checks: {
    limits: [],
    assumption: ({ before, after }) =>
      after
        ? "An object is taken not to be uploaded again by other means, which would reset its ACL."
        : before?.value === "OWNER"
          ? "Whoever loses `OWNER` in an ACL is taken not to be the object's owner, who would keep it."
          : undefined,
  },
  // Those of buckets and of Google IAM take these entries in.
  rules: [],
  drift: RESOURCE_POLICY_DRIFT,
  export: "not exported",
  sandbox: "not run",
};
