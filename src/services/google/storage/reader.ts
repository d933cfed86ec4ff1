import { groupBy } from "../../../core/collections.ts";
import { type Entry, type Scope, splitObject } from "../../../core/entry.ts";
import { GOOGLE } from "../../../core/places.ts";
import { allPages, gather, onDemand, shared } from "../../connection/requests.ts";
import { OutOfReach } from "../../failure.ts";
import type { Reader } from "../../live.ts";
import type { Bucket } from "../api.ts";
import { binding, bindingsOf, bucketEntry, bucketObject, bucketSetting } from "../model.ts";
import type { GoogleProject } from "../session.ts";
import { aclItem, aclOrderSlot, isAclRole, LEGACY_ROLES } from "./acl.ts";
import { findBucket } from "./buckets.ts";
import { type Home, homeOf, localEntity, localMember, teamOf } from "./members.ts";

function aclBindings(on: string, { acl = [] }: Bucket, home: Home): Entry[] {
  return acl.flatMap(({ entity, role }) =>
    isAclRole(role) ? [binding(on, LEGACY_ROLES[role], localEntity(entity, home))] : [],
  );
}

function bucketEntries(on: string, bucket: Bucket, home: Home): Entry[] {
  const { uniformBucketLevelAccess, publicAccessPrevention } = bucket.iamConfiguration ?? {};
  return [
    bucketEntry(on),
    bucketSetting(on, "projectId", home.project),
    ...(home.number ? [bucketSetting(on, "projectNumber", home.number)] : []),
    ...(bucket.acl ? [{ ...aclOrderSlot(on), value: aclBindings(on, bucket, home).map(aclItem) }] : []),
    ...(uniformBucketLevelAccess?.enabled ? [bucketSetting(on, "uniformAccess")] : []),
    ...(publicAccessPrevention === "enforced" ? [bucketSetting(on, "publicAccessPrevention")] : []),
    ...(bucket.defaultObjectAcl ?? []).map(
      ({ entity, role }): Entry => ({
        kind: "default-object-acl",
        place: GOOGLE,
        on,
        item: [localEntity(entity, home)],
        value: role,
      }),
    ),
  ];
}

/** The team of another project that a binding gives one of the ACL's roles to. */
function foreignTeam({ item: [role = "", , member = ""] }: Scope, home: Home) {
  const team = Object.values(LEGACY_ROLES).includes(role) ? teamOf(localMember(member, home)) : undefined;
  return team?.project ? team : undefined;
}

/**
 * Another project's team has a number in the ACL and an id in IAM, and nothing here says which id has which number.
 * So it is reported as the scopes name it. If they use both, adding one and removing the other could revoke it.
 */
function namesTeamsByNumber(scopes: readonly Scope[], home: Home): boolean {
  const spellings = new Set(scopes.flatMap((scope) => foreignTeam(scope, home)?.byNumber ?? []));
  if (spellings.size < 2) return spellings.has(true);
  throw new OutOfReach("denied", "other projects' teams are named both by number and by id, and may be the same");
}

function withTeamsByNumber(on: string, bindings: readonly Entry[], bucket: Bucket, home: Home): readonly Entry[] {
  if (!bucket.acl) return bindings;
  const isForeign = (entry: Entry) => foreignTeam(entry, home) !== undefined;
  return [...bindings.filter((entry) => !isForeign(entry)), ...aclBindings(on, bucket, home).filter(isForeign)];
}

function storageReader(open: () => Promise<readonly GoogleProject[]>, scopes: readonly Scope[]) {
  const projects = onDemand(open);
  const scopesOn = groupBy(scopes, ({ on }) => on);
  const find = shared(async (on) => findBucket(await projects(), splitObject(on)[1]));

  const bucketBindings = shared(async (on) => {
    const found = await find(on);
    if (!found) return [];
    const home = homeOf(found.owner.project, found.bucket);
    const policy = await found.owner.reads.getBucketPolicy(splitObject(on)[1]);
    const bindings = bindingsOf(on, policy, (member) => localMember(member, home));
    const byNumber = namesTeamsByNumber(scopesOn.get(on) ?? [], home);
    return byNumber ? withTeamsByNumber(on, bindings, found.bucket, home) : bindings;
  });

  const allBuckets = onDemand(async () =>
    gather(await projects(), async ({ reads, reach }) => {
      const pages = await allPages(
        (pageToken) => reads.listBuckets({ maxResults: 1000, pageToken }),
        (page) => page.nextPageToken,
      );
      return pages
        .flatMap(({ items = [] }) => items.map(({ name }) => name))
        .filter(reach.allows)
        .map(bucketObject);
    }),
  );

  async function readBucket({ kind }: Scope, on: string): Promise<readonly Entry[]> {
    if (kind === "bucket-binding") return bucketBindings(on);
    const found = await find(on);
    // Without the right to read its policy a bucket comes with no ACLs, which must not pass for empty ones.
    if (kind === "default-object-acl" && found && !found.bucket.acl) await bucketBindings(on);
    return found ? bucketEntries(on, found.bucket, homeOf(found.owner.project, found.bucket)) : [];
  }

  return async (scope: Scope): Promise<readonly Entry[]> => {
    return gather(scope.on ? [scope.on] : await allBuckets(), (bucket) => readBucket(scope, bucket));
  };
}

export const reader: Reader = {
  calls: ["storage.buckets.get", "storage.buckets.getIamPolicy", "storage.buckets.list"],
  open: async (sessions, scopes) => storageReader(sessions.google, scopes),
};
