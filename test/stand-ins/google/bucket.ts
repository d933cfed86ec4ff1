import { groupBy } from "../../../src/core/collections.ts";
import { keyOf } from "../../../src/core/entry.ts";
import { GOOGLE } from "../../../src/core/places.ts";
import {
  binding,
  bindingKind,
  bindingParts,
  bucketEntry,
  bucketSetting,
  canonicalMember,
  conditionKey,
  EDITORS,
  OWNERS,
  PUBLIC_MEMBERS,
  VIEWERS,
} from "../../../src/services/google/model.ts";
import {
  defaultBindings,
  entityOfMember,
  LEGACY_ROLES,
  memberOfEntity,
} from "../../../src/services/google/storage/acl.ts";
import { PROJECT, Refusal, replaceAll } from "../world.ts";

const TEAMS = { "roles/owner": OWNERS, "roles/editor": EDITORS, "roles/viewer": VIEWERS };
const TEAM = /^(project(?:Owner|Editor|Viewer):)(.*)$/;
const MANAGERS = ["roles/storage.admin", LEGACY_ROLES.OWNER];

export const UPLOADER = `serviceAccount:uploader@${PROJECT}.iam.gserviceaccount.com`;

const ROLE_RANK = ["READER", "WRITER", "OWNER"];
const PROJECT_PRIVATE = { [OWNERS]: "OWNER", [EDITORS]: "OWNER", [VIEWERS]: "READER" };
const SHARED_ACLS = {
  private: {},
  projectPrivate: PROJECT_PRIVATE,
  publicRead: { allUsers: "READER" },
  authenticatedRead: { allAuthenticatedUsers: "READER" },
};
const BUCKET_ACLS = { ...SHARED_ACLS, publicReadWrite: { allUsers: "WRITER" } };
const OBJECT_ACLS = {
  ...SHARED_ACLS,
  bucketOwnerRead: { [OWNERS]: "READER" },
  bucketOwnerFullControl: { [OWNERS]: "OWNER" },
};

const invalid = (message) => new Refusal(400, "invalid", message);
const unmet = (message) => new Refusal(412, "conditionNotMet", message);
const defaultEntry = (on, member, role) => ({
  kind: "default-object-acl",
  place: GOOGLE,
  on,
  item: [member],
  value: role,
});

export function listedBindings(world, on, spell = (member) => member) {
  const entries = world.state.within({ kind: bindingKind(on), place: GOOGLE, on, item: [] }).map(bindingParts);
  return [...groupBy(entries, ({ role, condition }) => role + condition).values()].map((group) => ({
    role: group[0].role,
    condition: group[0].condition ? JSON.parse(group[0].condition) : undefined,
    members: group.map(({ member }) => spell(member)),
  }));
}

/** Makes a bucket as Cloud Storage does, with its project's teams on it. */
export function addBucket(
  world,
  name,
  {
    project = PROJECT,
    uniformAccess = false,
    publicAccessPrevention = false,
    labels = undefined,
    requesterPays = false,
    location = "US",
  } = {},
) {
  const on = `bucket/${name}`;
  world.buckets.set(name, { project, metageneration: 1, labels, requesterPays, location, objects: new Set() });
  const objectDefaults = [
    defaultEntry(on, OWNERS, "OWNER"),
    defaultEntry(on, EDITORS, "OWNER"),
    defaultEntry(on, VIEWERS, "READER"),
  ];
  replaceAll(
    world,
    [],
    [
      bucketEntry(on),
      ...defaultBindings(on, uniformAccess),
      ...(uniformAccess ? [bucketSetting(on, "uniformAccess")] : objectDefaults),
      ...(publicAccessPrevention ? [bucketSetting(on, "publicAccessPrevention")] : []),
    ],
  );
}

/** One bucket. Its own teams are stored bare and other projects' by id; ACLs show both by number. */
export function bucketNamed(world, name) {
  const meta = world.buckets.get(name);
  if (!meta) throw new Refusal(404, "notFound", "The specified bucket does not exist.");
  const on = `bucket/${name}`;
  const all = (kind) => world.state.within({ kind, place: GOOGLE, on, item: [] });
  const has = (setting) => world.state.get(bucketSetting(on, setting))?.value === true;
  const etag = () => Buffer.from([8, meta.metageneration]).toString("base64");
  const numberOf = (id) => world.projectNumbers.get(id || meta.project) ?? id;
  const aclRole = (role) => Object.keys(LEGACY_ROLES).find((level) => LEGACY_ROLES[level] === role);
  const aclBindings = () => all("bucket-binding").filter(({ item }) => aclRole(item[0]));
  const entityOf = (member) =>
    entityOfMember(
      member.replace(TEAM, (_, type, id) => type + numberOf(id)),
      "",
    );

  /** IAM takes a team by its project's id alone. An ACL takes the number too. */
  function stored(member, byNumber) {
    const [, type, project] = TEAM.exec(member ?? "") ?? [];
    if (!type && (PUBLIC_MEMBERS.includes(member) || /^\w+:./.test(member))) return member;
    const [id] =
      [...world.projectNumbers].find(([key, number]) => key === project || (byNumber && number === project)) ?? [];
    if (!id) throw invalid(`Unknown principal ${member}.`);
    return id === meta.project ? type : type + id;
  }

  function holds(roles) {
    const members = [world.googleCaller, ...PUBLIC_MEMBERS, ...world.googleRoles.map((role) => TEAMS[role])];
    const granted = all("bucket-binding")
      .filter(({ item }) => members.includes(item[2]))
      .map(({ item }) => item[0]);
    return [...world.googleRoles, ...granted].some((role) => roles.includes(role));
  }

  function allow(permission, roles = MANAGERS) {
    if (!holds(roles))
      throw new Refusal(403, "forbidden", `${world.googleCaller} does not have ${permission} access to the bucket.`);
  }

  function commit(old, entries) {
    const domains = entries.flatMap(({ item }) => /^(?:user|group):.*@(.+)$/.exec(item.at(-1))?.[1] ?? []);
    if (world.allowedDomains.length > 0 && domains.some((domain) => !world.allowedDomains.includes(domain))) {
      throw unmet("One or more users named in the policy do not belong to a permitted customer.");
    }
    if (has("publicAccessPrevention") && entries.some(({ item }) => PUBLIC_MEMBERS.includes(item.at(-1)))) {
      throw unmet(
        "The member bindings allUsers and allAuthenticatedUsers are not allowed since public access prevention is enforced.",
      );
    }
    // What stays keeps its place, so an ACL lists its entries from the oldest to the newest.
    const kept = new Set(entries.map(keyOf));
    replaceAll(
      world,
      old.filter((entry) => !kept.has(keyOf(entry))),
      entries,
    );
    meta.metageneration += 1;
  }

  function allowAcls() {
    allow("storage.buckets.update");
    if (has("uniformAccess"))
      throw invalid("Cannot use ACL API to update bucket policy when uniform bucket-level access is enabled.");
  }

  const memberOf = (entity) => canonicalMember(stored(memberOfEntity(entity), true));

  /** One ACL, as the calls on its single entries see it. An entity with several roles is listed with the highest. */
  function aclOf(entries, roleOf, entryOf) {
    const byMember = () => groupBy(entries(), ({ item }) => item.at(-1));
    const shown = ([member, own]) => ({
      bucket: name,
      entity: entityOf(member),
      role: ROLE_RANK.findLast((role) => own.map(roleOf).includes(role)),
    });
    const existing = (entity) => {
      allowAcls();
      const own = byMember().get(memberOf(entity));
      if (!own) throw new Refusal(404, "notFound", "The specified key does not exist.");
      return own;
    };
    const get = (entity) => shown([memberOf(entity), existing(entity)]);
    return {
      items: () => [...byMember()].map(shown),
      get,
      list() {
        allowAcls();
        return { items: this.items() };
      },
      put(_, { entity, role }) {
        allowAcls();
        if (!ROLE_RANK.includes(role)) throw invalid(`Invalid role ${role}.`);
        commit(byMember().get(memberOf(entity)) ?? [], [entryOf(memberOf(entity), role)]);
        return shown([memberOf(entity), byMember().get(memberOf(entity))]);
      },
      delete(entity) {
        commit(existing(entity), []);
        return "";
      },
    };
  }

  const acls = {
    acl: aclOf(
      aclBindings,
      ({ item }) => aclRole(item[0]),
      (member, role) => binding(on, LEGACY_ROLES[role], member),
    ),
    defaultObjectAcl: aclOf(
      () => all("default-object-acl"),
      ({ value }) => value,
      (member, role) => defaultEntry(on, member, role),
    ),
  };

  function predefined(table, aclName) {
    if (!aclName) return [];
    if (!Object.hasOwn(table, aclName)) throw invalid(`Invalid predefined ACL ${aclName}.`);
    return Object.entries(table[aclName]);
  }

  function getIamPolicy(query) {
    allow("storage.buckets.getIamPolicy");
    const policy = currentPolicy();
    if (policy.version > Number(query.get("optionsRequestedPolicyVersion") ?? 1))
      throw invalid("The policy needs version 3.");
    return policy;
  }

  function currentPolicy() {
    const bindings = listedBindings(world, on, (member) =>
      member.replace(TEAM, (_, type, id) => type + (id || meta.project)),
    );
    return { version: bindings.some(({ condition }) => condition) ? 3 : 1, etag: etag(), bindings };
  }

  function describe(full) {
    const showsAcls = full && !has("uniformAccess") && holds(MANAGERS);
    return {
      id: name,
      name,
      selfLink: `https://www.googleapis.com/storage/v1/b/${name}`,
      location: meta.location,
      storageClass: "STANDARD",
      projectNumber: numberOf(meta.project),
      metageneration: String(meta.metageneration),
      labels: meta.labels,
      iamConfiguration: {
        uniformBucketLevelAccess: { enabled: has("uniformAccess") },
        publicAccessPrevention: has("publicAccessPrevention") ? "enforced" : "inherited",
      },
      acl: showsAcls ? acls.acl.items() : undefined,
      defaultObjectAcl: showsAcls ? acls.defaultObjectAcl.items() : undefined,
    };
  }

  /** Its uploader owns it. The ACL comes only in the full projection, and never under uniform access. */
  function getObject(object, query) {
    if (!meta.objects.has(object)) throw new Refusal(404, "notFound", `No such object: ${name}/${object}`);
    const described = { name: object, bucket: name, generation: "1" };
    if (query.get("projection") !== "full" || has("uniformAccess") || world.hidesObjectAcls) return described;
    const owner = { entity: entityOf(UPLOADER) };
    const granted = all("object-acl")
      .filter(({ item }) => item[0] === object)
      .map(({ item, value }) => ({ entity: entityOf(item[1]), role: value }));
    return { ...described, owner, acl: [{ ...owner, role: "OWNER" }, ...granted] };
  }

  return {
    describe,
    getObject,

    get(query) {
      allow("storage.buckets.get", [...MANAGERS, ...Object.values(LEGACY_ROLES)]);
      return describe(query.get("projection") === "full");
    },

    getIamPolicy,
    acls,

    listObjects: () => ({ items: [...meta.objects].map((object) => ({ name: object, generation: "1" })) }),

    deleteObject(object) {
      meta.objects.delete(object);
      return "";
    },

    setIamPolicy(_, policy) {
      allow("storage.buckets.setIamPolicy");
      if (policy.etag && policy.etag !== etag())
        throw unmet("At least one of the pre-conditions you specified did not hold.");
      const entries = (policy.bindings ?? []).flatMap(({ role, members = [], condition }) => {
        if (TEAMS[role]) throw invalid(`Role ${role} is not supported for this resource.`);
        if (condition && (policy.version !== 3 || !has("uniformAccess")))
          throw invalid("Conditions need uniform bucket-level access.");
        return members.map((member) => binding(on, role, stored(member, false), conditionKey(condition)));
      });
      commit(all("bucket-binding"), entries);
      return currentPolicy();
    },

    update(query, { acl = [], defaultObjectAcl = [] }) {
      allowAcls();
      if (Number(query.get("ifMetagenerationMatch") ?? meta.metageneration) !== meta.metageneration) {
        throw unmet("At least one of the pre-conditions you specified did not hold.");
      }
      if (acl.length > 100) throw new Refusal(400, "tooManyAccessControlEntries", "Too many entries.");
      const listed = (entries) => entries.map(({ entity, role }) => [memberOf(entity), role]);
      // An empty list is ignored, and the owners' entry is added back.
      const setsAcl = acl.length > 0 || query.get("predefinedAcl");
      const setsDefault = defaultObjectAcl.length > 0 || query.get("predefinedDefaultObjectAcl");
      commit(
        [...(setsAcl ? aclBindings() : []), ...(setsDefault ? all("default-object-acl") : [])],
        [
          ...(setsAcl ? [binding(on, LEGACY_ROLES.OWNER, OWNERS)] : []),
          ...[...listed(acl), ...predefined(BUCKET_ACLS, query.get("predefinedAcl"))].map(([member, role]) =>
            binding(on, LEGACY_ROLES[role], member),
          ),
          ...[...listed(defaultObjectAcl), ...predefined(OBJECT_ACLS, query.get("predefinedDefaultObjectAcl"))].map(
            ([member, role]) => defaultEntry(on, member, role),
          ),
        ],
      );
      return describe(false);
    },

    delete() {
      allow("storage.buckets.delete", ["roles/owner", "roles/editor", "roles/storage.admin"]);
      if (meta.objects.size > 0) throw new Refusal(409, "conflict", "The bucket you tried to delete is not empty.");
      replaceAll(world, world.state.beside(bucketEntry(on)));
      world.buckets.delete(name);
      return "";
    },
  };
}
