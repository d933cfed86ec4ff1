/** Draws changes to one bucket's ACLs and bindings. Each base applies cleanly and leaves the applier its rights. */
import { PROJECT, PROJECT_NUMBER } from "../../stand-ins/world.ts";

const [OWNERS, EDITORS, VIEWERS] = ["OWNER:project-owners", "OWNER:project-editors", "READER:project-viewers"].map(
  (team) => `${team}-${PROJECT_NUMBER}`,
);
const TEAMS = [OWNERS, EDITORS, VIEWERS];
const ENTITIES = ["group-web@example.com", "user-ana@example.com", "domain-example.org", "allUsers"];
const MEMBERS = ["group:web@example.com", "user:ana@example.com", "group:audit@example.com"];
const OBJECT_ROLES = ["roles/storage.objectViewer", "roles/storage.objectAdmin"];
const LEGACY = { READER: "Reader", WRITER: "Writer", OWNER: "Owner" };
const PREDEFINED = {
  private: [],
  projectPrivate: TEAMS,
  publicRead: ["READER:allUsers"],
  authenticatedRead: ["READER:allAuthenticatedUsers"],
};

const upper = (text) => text.replace(/example/, "Example");
const without = (list, item) => list.filter((other) => other !== item);

function listEdits({ pick }, list, roles) {
  const extras = list.filter((item) => !TEAMS.includes(item));
  const unused = ENTITIES.filter((entity) => !list.some((item) => item.endsWith(entity)));
  const fresh = `${pick(roles)}:${pick(unused)}`;
  const old = pick(extras);
  const reroled = old?.replace(/^\w+/, (role) => pick(without(roles, role)));
  return [
    [...list, fresh],
    [...list, upper(fresh)],
    [fresh, ...list],
    without(list, pick(list)),
    without(list, EDITORS),
    list.slice(0, -1),
    list.toReversed(),
    extras,
    [],
    undefined,
    ...(old
      ? [
          without(list, old),
          [...without(list, old), fresh],
          list.map((item) => (item === old ? reroled : item)),
          [...list, reroled],
        ]
      : []),
  ];
}

const extrasOf = ({ some, pick }, roles) => some(ENTITIES, 0, 3).map((entity) => `${pick(roles)}:${entity}`);

/** Each gives a base and a head, as `{ "TYPE NAME": fields }` with the types' common prefix left out. */
const THEMES = [
  function aclList(random) {
    const list = [...TEAMS, ...extrasOf(random, Object.keys(LEGACY))];
    const edited = random.pick(listEdits(random, list, Object.keys(LEGACY)));
    return [{ "bucket_acl a": { role_entity: list } }, { "bucket_acl a": { role_entity: edited } }];
  },

  function aclResource(random) {
    const { pick } = random;
    const list = () => ({ role_entity: [...TEAMS, ...extrasOf(random, ["READER", "WRITER"])] });
    const defaultAcl = () => ({ default_acl: pick([undefined, ...Object.keys(PREDEFINED)]) });
    const base = pick([
      undefined,
      list(),
      { ...list(), ...defaultAcl() },
      { ...list(), default_acl: "publicRead" },
      { predefined_acl: "projectPrivate" },
    ]);
    const head = pick([
      undefined,
      list(),
      { ...list(), ...defaultAcl() },
      { ...(base ?? list()), ...defaultAcl() },
      { predefined_acl: pick(Object.keys(PREDEFINED)) },
    ]);
    return [{ "bucket_acl a": base }, { "bucket_acl a": head }];
  },

  function aclWithAdministrator(random) {
    const admin = {
      "bucket_iam_member admin": {
        role: "roles/storage.admin",
        member: `serviceAccount:deployer@${PROJECT}.iam.gserviceaccount.com`,
      },
    };
    const acl = (more) => {
      const fields = random.pick([
        { predefined_acl: "publicRead" },
        { predefined_acl: random.pick(Object.keys(PREDEFINED)) },
        { role_entity: [...TEAMS, ...extrasOf(random, ["READER"])] },
        ...more,
      ]);
      return {
        ...admin,
        "bucket_acl a": fields && { ...fields, depends_on: "google_storage_bucket_iam_member.admin" },
      };
    };
    return [acl([]), acl([undefined])];
  },

  function defaultObjectAcl(random) {
    const list = [...random.pick([TEAMS, [OWNERS]]), ...extrasOf(random, ["READER", "OWNER"])];
    const edited = { role_entity: random.pick(listEdits(random, list, ["READER", "OWNER"])) };
    const [base, head] = random.pick([
      [{ role_entity: list }, edited],
      [{ role_entity: list }, edited],
      [undefined, edited],
      [undefined, {}],
      [{ role_entity: list }, undefined],
    ]);
    return [{ "default_object_acl a": base }, { "default_object_acl a": head }];
  },

  function accessControl({ pick }) {
    const key = `${pick(["bucket", "default_object"])}_access_control a`;
    const entry = { role: pick(["READER", "OWNER"]), entity: pick(ENTITIES) };
    const head = pick([
      undefined,
      { ...entry, role: entry.role === "OWNER" ? "READER" : "OWNER" },
      { ...entry, entity: pick(without(ENTITIES, entry.entity)) },
      { ...entry, entity: upper(entry.entity) },
    ]);
    return [{ [key]: head ? pick([entry, entry, undefined]) : entry }, { [key]: head }];
  },

  function bindings({ pick, some }) {
    const [role, other] = some(OBJECT_ROLES, 2, 2);
    const members = some(MEMBERS, 1, 2);
    const member = { role: other, member: pick(MEMBERS) };
    const base = {
      "bucket_iam_binding a": { role, members },
      "bucket_iam_member b": member,
      ...pick([{}, { "bucket_iam_member twin": member }]),
    };
    const edit = pick([
      { "bucket_iam_binding a": { role, members: some(MEMBERS, 1, 3) } },
      { "bucket_iam_binding a": { role, members: members.map(upper) } },
      { "bucket_iam_binding a": undefined },
      { "bucket_iam_member b": undefined },
      { "bucket_iam_member b": { ...member, member: pick(without(MEMBERS, member.member)) } },
      { "bucket_iam_member c": { role, member: pick(MEMBERS) } },
      { "bucket_iam_member c": { role: "roles/viewer", member: pick(MEMBERS) } },
      { "bucket_iam_binding c": { role: other, members: some(MEMBERS, 1, 3) } },
      {
        "bucket_iam_binding c": {
          role: "roles/storage.legacyBucketOwner",
          members: [`projectOwner:${PROJECT}`, pick([`projectEditor:${PROJECT}`, MEMBERS[0]])],
        },
      },
    ]);
    return [base, { ...base, ...edit }];
  },

  function wholePolicy({ pick, some }) {
    const policy = (teams) => ({
      policy_data: JSON.stringify({
        bindings: [
          { members: teams.map((team) => `project${team}:${PROJECT}`), role: "roles/storage.legacyBucketOwner" },
          { members: some(MEMBERS, 1, 3).sort(), role: OBJECT_ROLES[0] },
        ],
      }),
    });
    const both = ["Editor", "Owner"];
    const base = { "bucket_iam_policy a": policy(both) };
    return pick([
      [{}, base],
      [base, {}],
      [base, { "bucket_iam_policy a": policy(both) }],
      [base, { "bucket_iam_policy a": policy(["Owner"]) }],
      [base, { ...base, "bucket_iam_member b": { role: OBJECT_ROLES[0], member: pick(MEMBERS) } }],
    ]);
  },
];

function terraformOf(resources, version) {
  const blocks = Object.entries(resources)
    .filter(([, fields]) => fields)
    .map(([key, fields]) => {
      const [type, name] = key.split(" ");
      const lines = Object.entries(fields)
        .filter(([, value]) => value !== undefined)
        .map(([field, value]) => `  ${field} = ${field === "depends_on" ? `[${value}]` : JSON.stringify(value)}\n`);
      return `resource "google_storage_${type}" "${name}" {\n  bucket = google_storage_bucket.b.name\n${lines.join("")}}\n`;
    });
  return `terraform {
  required_providers {
    google = { source = "hashicorp/google", version = "${version}" }
  }
}
resource "google_storage_bucket" "b" {
  name     = "assets"
  project  = "${PROJECT}"
  location = "EU"
}
${blocks.join("")}`;
}

/** What the resources declare, as `KIND ROLE MEMBER` in the spelling of entries. */
function declaredIn(resources) {
  const bare = (member) => member.replace(/^(project\w+:).*/, "$1").replace("Example", "example");
  const memberOf = (entity) =>
    bare(
      entity
        .replace(/^project-(.)(\w+)s-.*/, (_, first, rest) => `project${first.toUpperCase()}${rest}:`)
        .replace("-", ":"),
    );
  const acl = (isDefault) => (text) => {
    const [role, entity] = text.split(":");
    return isDefault
      ? `default-object-acl ${memberOf(entity)}`
      : `bucket-binding roles/storage.legacyBucket${LEGACY[role]} ${memberOf(entity)}`;
  };
  return Object.entries(resources).flatMap(([key, fields = {}]) => {
    const { role, entity, member, members, role_entity = [], predefined_acl, default_acl, policy_data } = fields;
    const bindings = policy_data
      ? JSON.parse(policy_data).bindings
      : [{ role, members: members ?? (member ? [member] : []) }];
    return [
      ...[
        ...role_entity,
        ...(predefined_acl ? [OWNERS, ...PREDEFINED[predefined_acl]] : []),
        ...(entity ? [`${role}:${entity}`] : []),
      ].map(acl(key.startsWith("default"))),
      ...(PREDEFINED[default_acl] ?? []).map(acl(true)),
      ...bindings.flatMap((each) => each.members.map((who) => `bucket-binding ${each.role} ${bare(who)}`)),
    ];
  });
}

export function drawStorageChange(random, version) {
  // An edit of a list has the most ways to go, so it is drawn twice as often.
  const sides = random.pick([THEMES[0], ...THEMES])(random);
  const [base, head] = sides.map((side) => terraformOf(side, version));
  if (base === head) return drawStorageChange(random, version);
  const [before, after] = sides.map(declaredIn);
  const dropped = before.filter((key) => !after.includes(key));
  return { base, head, isDropped: ({ kind, item }) => dropped.includes([kind, ...item.filter(Boolean)].join(" ")) };
}
