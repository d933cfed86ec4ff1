import { groupBy } from "../../../src/core/collections.ts";
import { GOOGLE } from "../../../src/core/places.ts";
import {
  binding,
  bindingKind,
  bindingParts,
  bucketEntry,
  bucketSetting,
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
  } = {},
) {
  const on = `bucket/${name}`;
  world.buckets.set(name, { project, metageneration: 1, labels, requesterPays });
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
    const members = [world.googleCaller, ...world.googleRoles.map((role) => TEAMS[role])];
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
    replaceAll(world, old, entries);
    meta.metageneration += 1;
  }

  function describe(full) {
    const acls = full && !has("uniformAccess") && holds(MANAGERS);
    return {
      name,
      projectNumber: numberOf(meta.project),
      metageneration: String(meta.metageneration),
      labels: meta.labels,
      iamConfiguration: {
        uniformBucketLevelAccess: { enabled: has("uniformAccess") },
        publicAccessPrevention: has("publicAccessPrevention") ? "enforced" : "inherited",
      },
      acl: acls ? aclBindings().map(({ item }) => ({ entity: entityOf(item[2]), role: aclRole(item[0]) })) : undefined,
      defaultObjectAcl: acls
        ? all("default-object-acl").map(({ item, value }) => ({ entity: entityOf(item[0]), role: value }))
        : undefined,
    };
  }

  return {
    describe,

    get(query) {
      allow("storage.buckets.get", [...MANAGERS, ...Object.values(LEGACY_ROLES)]);
      return describe(query.get("projection") === "full");
    },

    getIamPolicy(query) {
      allow("storage.buckets.getIamPolicy");
      const bindings = listedBindings(world, on, (member) =>
        member.replace(TEAM, (_, type, id) => type + (id || meta.project)),
      );
      const version = bindings.some(({ condition }) => condition) ? 3 : 1;
      if (version > Number(query.get("optionsRequestedPolicyVersion") ?? 1))
        throw invalid("The policy needs version 3.");
      return { version, etag: etag(), bindings };
    },

    setIamPolicy(_, policy) {
      allow("storage.buckets.setIamPolicy");
      if (policy.etag && policy.etag !== etag())
        throw unmet("At least one of the pre-conditions you specified did not hold.");
      const entries = policy.bindings.flatMap(({ role, members, condition }) => {
        if (TEAMS[role]) throw invalid(`Role ${role} is not supported for this resource.`);
        if (condition && (policy.version !== 3 || !has("uniformAccess")))
          throw invalid("Conditions need uniform bucket-level access.");
        return members.map((member) => binding(on, role, stored(member, false), conditionKey(condition)));
      });
      commit(all("bucket-binding"), entries);
      return { etag: etag() };
    },

    update(query, { acl = [], defaultObjectAcl = [] }) {
      allow("storage.buckets.update");
      if (has("uniformAccess"))
        throw invalid("Cannot use ACL API to update bucket policy when uniform bucket-level access is enabled.");
      if (Number(query.get("ifMetagenerationMatch") ?? meta.metageneration) !== meta.metageneration) {
        throw unmet("At least one of the pre-conditions you specified did not hold.");
      }
      if (acl.length > 100) throw new Refusal(400, "tooManyAccessControlEntries", "Too many entries.");
      const member = (entity) => stored(memberOfEntity(entity), true);
      // An empty list is ignored, and the owners' entry is added back.
      const setsAcl = acl.length > 0 || query.has("predefinedAcl");
      const setsDefault = defaultObjectAcl.length > 0 || query.has("predefinedDefaultObjectAcl");
      commit(
        [...(setsAcl ? aclBindings() : []), ...(setsDefault ? all("default-object-acl") : [])],
        [
          ...(setsAcl ? [binding(on, LEGACY_ROLES.OWNER, OWNERS)] : []),
          ...acl.map(({ entity, role }) => binding(on, LEGACY_ROLES[role], member(entity))),
          ...defaultObjectAcl.map(({ entity, role }) => defaultEntry(on, member(entity), role)),
        ],
      );
      return describe(false);
    },

    delete() {
      allow("storage.buckets.delete", ["roles/owner", "roles/editor", "roles/storage.admin"]);
      replaceAll(world, world.state.beside(bucketEntry(on)));
      world.buckets.delete(name);
      return "";
    },
  };
}
