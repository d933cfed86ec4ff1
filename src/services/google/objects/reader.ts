import { type Entry, keyOf, splitObject } from "../../../core/entry.ts";
import { GOOGLE } from "../../../core/places.ts";
import { shared } from "../../connection/requests.ts";
import { CloudError, OutOfReach, unless } from "../../failure.ts";
import type { Reader } from "../../live.ts";
import { findBucket } from "../storage/buckets.ts";
import { homeOf, localEntity } from "../storage/members.ts";

/** Also keeps a name from changing the path of a request. */
const OBJECT_NAME = /^(?!\.\.?$)[^\r\n\p{Cs}]{1,1024}$/u;

/** The default roles leave these out, since the first also allows reading the objects' data. */
const lacksRole = () =>
  new OutOfReach(
    "denied",
    "an object's ACL takes `storage.objects.get` and `storage.objects.getIamPolicy` on its bucket, which the optional role `config/policies/google-object-acls.yaml` grants",
  );

export const reader: Reader = {
  calls: ["storage.buckets.get", "storage.buckets.list", "storage.objects.get", "storage.objects.getIamPolicy"],
  async open(sessions, scopes) {
    const projects = await sessions.google();
    const named = new Set(scopes.map(keyOf));
    const find = shared((bucket) => findBucket(projects, bucket));

    const aclOf = shared(async (path): Promise<Entry[]> => {
      const [bucket, object] = splitObject(path);
      const found = await find(bucket);
      if (!found || found.bucket.iamConfiguration?.uniformBucketLevelAccess?.enabled) return [];
      const held = await unless(["404"], found.owner.reads.getObjectAcl(bucket, object)).catch((error) => {
        throw error instanceof CloudError && error.kind === "denied" ? lacksRole() : error;
      });
      if (!held) return [];
      // Every object has an owner in its ACL, so an answer with no list has hidden it.
      if (!held.acl) throw lacksRole();
      const home = homeOf(found.owner.project, found.bucket);
      return held.acl.flatMap(({ entity, role }) => {
        const item = [object, localEntity(entity, home)];
        const entry: Entry = { kind: "object-acl", place: GOOGLE, on: `bucket/${bucket}`, item, value: role };
        // The owner's entry cannot be removed, and the provider takes a list with it or without it.
        return entity === held.owner?.entity && !named.has(keyOf(entry)) ? [] : [entry];
      });
    });

    return async ({ on, item: [object] }) => {
      if (on === undefined || object === undefined)
        throw new OutOfReach("offline-only", "Latchkey does not list a bucket's objects");
      return OBJECT_NAME.test(object) ? aclOf(`${splitObject(on)[1]}/${object}`) : [];
    };
  },
};
