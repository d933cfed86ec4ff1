/**
 * Draws pairs of a base and a head as plain data. A config has objects, grants between them, and perhaps a module.
 * An object's first letter is its type: `r0` is a role, `u0` a user, `g0` a group and `p0` a policy. `m0` is the role
 * that the module declares, to which it attaches a policy of its own, `mp`.
 */
import fc from "fast-check";

const ROLES = ["r0", "r1"];
const USERS = ["u0", "u1"];
const GROUPS = ["g0", "g1"];
const POLICIES = ["p0", "p1", "p2"];
const INLINE = ["i0", "i1"];

const holder = fc.constantFrom(...ROLES, "r0", "u0", "g0", "m0");
const policy = fc.constantFrom(...POLICIES);
const reference = fc.constantFrom("name", "name", "id");
const optional = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });
const oneIn = (count) => fc.nat(count - 1).map((drawn) => drawn === 0);
const some = (items) => fc.shuffledSubarray(items, { minLength: 1, maxLength: 2 });
const weighted = (...choices) => fc.oneof(...choices.map(([weight, arbitrary]) => ({ weight, arbitrary })));
const grantOf = (type, fields) => fc.record({ type: fc.constant(type), ...fields });
const editOf = (names, fields) => fc.record({ edit: fc.constantFrom(...names), ...fields });

/** Every way in which Terraform can give a principal a policy, or a group a member. */
const grant = weighted(
  [4, grantOf("attachment", { holder, policy, reference })],
  [2, grantOf("counted", { holder, policies: some(POLICIES), reference, createFirst: fc.boolean() })],
  [2, grantOf("inline", { holder, name: fc.constantFrom(...INLINE), reference })],
  [2, grantOf("exclusive", { holder, policies: some(POLICIES) })],
  [1, grantOf("holders", { policy, holders: some([...ROLES, "u0", "g0"]) })],
  [1, grantOf("members", { holder: fc.constantFrom(...GROUPS), users: some(USERS) })],
  [2, grantOf("groups", { user: fc.constantFrom(...USERS), groups: some(GROUPS) })],
);

const lists = { managed: optional(fc.subarray(POLICIES, { maxLength: 2 })), inline: optional(fc.subarray(INLINE)) };
const position = fc.nat(59);

const edit = weighted(
  [2, editOf(["add"], { grant })],
  [5, editOf(["delete", "delete", "rename", "move", "forget", "shift"], { position })],
  [2, editOf(["rewrite"], { position, policy, policies: some(POLICIES) })],
  [2, editOf(["setLists"], { position, ...lists })],
  [2, editOf(["unset"], { position, field: fc.constantFrom("managed", "inline") })],
  [3, editOf(["drop"], { position })],
  [3, editOf(["path", "path", "describe", "newName"], { position })],
  [2, editOf(["relabel", "relabelModule"], { position, moved: fc.boolean() })],
  [1, editOf(["dependOn", "mention"], { position, other: position })],
);

const isRole = (name) => name.startsWith("r");
const isPolicy = (name) => name.startsWith("p");
const live = (grants) => grants.filter(({ forgotten }) => !forgotten);
const LISTS = ["policies", "holders", "users", "groups"];
const namedBy = (item) =>
  [item.holder, item.policy, item.user, ...LISTS.flatMap((list) => item[list] ?? [])].filter(Boolean);

/** Declares whatever is named. `settings` has what a new object starts with. */
function completed(config, settings = {}) {
  const objects = { ...config.objects };
  const declare = (name) => {
    objects[name] ??= { label: name, ...settings[name] };
  };
  for (const name of live(config.grants).flatMap(namedBy)) declare(name);
  for (const { managed = [] } of Object.values(objects)) managed.forEach(declare);
  return { ...config, objects };
}

/** Deletes an object, with the grants that cannot do without it and its place in every list. */
function dropped({ objects, grants }, name) {
  const less = (list) => list?.filter((item) => item !== name);
  const kept = grants
    .filter((item) => item.forgotten || ![item.holder, item.policy, item.user].includes(name))
    .map((item) => ({ ...item, ...Object.fromEntries(LISTS.map((list) => [list, less(item[list])])) }))
    .filter(({ holders }) => holders?.length !== 0);
  const others = Object.entries(objects).filter(([key]) => key !== name);
  return {
    objects: Object.fromEntries(others.map(([key, object]) => [key, { ...object, managed: less(object.managed) }])),
    grants: kept,
  };
}

function applyEdit(config, change, serial) {
  const pick = (items, at = change.position) => items[at % items.length];
  const objectLike = (test, at = change.position) => pick(Object.keys(config.objects).filter(test), at);
  const withObject = (test, settings) => {
    const name = objectLike(test);
    const object = config.objects[name];
    return object ? { ...config, objects: { ...config.objects, [name]: { ...object, ...settings(object) } } } : config;
  };
  const withGrant = (replace) => {
    const target = pick(live(config.grants).filter(({ movedFrom }) => !movedFrom));
    return { ...config, grants: config.grants.flatMap((item) => (item === target ? replace(item) : item)) };
  };
  const relabelled = ({ label, movedFrom }) =>
    movedFrom ? {} : { label: `relabelled${serial}`, movedFrom: change.moved ? label : undefined };
  const edits = {
    add: () => ({ ...config, grants: [...config.grants, { ...change.grant, label: `added${serial}` }] }),
    delete: () => withGrant(() => []),
    rename: () => withGrant((item) => ({ ...item, label: `renamed${serial}` })),
    move: () => withGrant((item) => ({ ...item, label: `moved${serial}`, movedFrom: item.label })),
    forget: () => withGrant((item) => ({ ...item, forgotten: true })),
    shift: () =>
      withGrant((item) => ({
        ...item,
        policies: item.policies?.slice(1),
        users: item.users?.slice(1),
        groups: item.groups?.slice(1),
      })),
    rewrite: () =>
      withGrant((item) => ({
        ...item,
        policy: item.policy && change.policy,
        policies: item.policies && change.policies,
      })),
    setLists: () => withObject(isRole, () => ({ managed: change.managed, inline: change.inline })),
    unset: () => withObject(isRole, () => ({ [change.field]: undefined })),
    drop: () => dropped(config, objectLike(Boolean)),
    path: () =>
      withObject(
        (name) => isRole(name) || isPolicy(name),
        () => ({ path: "/moved/" }),
      ),
    describe: () => withObject(isPolicy, () => ({ description: "new" })),
    newName: () => withObject(isPolicy, () => ({ suffix: "b" })),
    relabel: () => withObject(Boolean, relabelled),
    relabelModule: () => withObject((name) => name === "m0" || !config.objects.m0, relabelled),
    dependOn: () => withObject(Boolean, () => ({ dependsOn: pick(config.grants, change.other)?.label })),
    mention: () => withObject(isPolicy, () => ({ mentions: objectLike(isRole, change.other) })),
  };
  return completed(edits[change.edit]());
}

/** What the text of a config declares, as `holder item`. It is worked out here and not by Latchkey. */
export function declaredIn({ objects, grants }) {
  const named = (name) => name + (objects[name]?.suffix ?? "");
  const ofObjects = Object.entries(objects).flatMap(([name, { managed = [], inline = [] }]) =>
    [...managed, ...inline, ...(name === "m0" ? ["mp"] : [])].map((item) => `${name} ${named(item)}`),
  );
  const ofGrants = live(grants).flatMap((item) => {
    const items = item.policies ?? item.users ?? [item.policy ?? item.name ?? item.user];
    return (item.holders ?? item.groups ?? [item.holder]).flatMap((on) => items.map((name) => `${on} ${named(name)}`));
  });
  return new Set([...ofObjects, ...ofGrants]);
}

/** Whether every exclusive list has all that is declared within its reach, so that base comes to rest. */
function agrees(config) {
  const declared = [...declaredIn(config)].map((key) => key.split(" "));
  const lacks = (list, on, among) =>
    list && declared.some(([name, item]) => name === on && among.includes(item) && !list.includes(item));
  const disagrees = {
    exclusive: (item) => lacks(item.policies, item.holder, [...POLICIES, "mp"]),
    members: (item) => lacks(item.users, item.holder, USERS),
    holders: (item) => declared.some(([on, name]) => name === item.policy && !item.holders.includes(on)),
  };
  return !(
    Object.entries(config.objects).some(
      ([name, { managed, inline }]) => lacks(managed, name, POLICIES) || lacks(inline, name, INLINE),
    ) || config.grants.some((item) => disagrees[item.type]?.(item))
  );
}

const settings = fc.record({
  ...Object.fromEntries(ROLES.map((name) => [name, fc.record({ ...lists, ignores: oneIn(4), createFirst: oneIn(5) })])),
  ...Object.fromEntries([...POLICIES, ...GROUPS].map((name) => [name, fc.record({ createFirst: oneIn(5) })])),
});

const base = fc
  .tuple(fc.array(grant, { minLength: 1, maxLength: 3 }), settings)
  .map(([grants, drawn]) =>
    completed({ objects: {}, grants: grants.map((item, index) => ({ ...item, label: `grant${index}` })) }, drawn),
  )
  .filter(agrees);

export function samplePairs(seed, count, test = (_sides) => true) {
  const pair = fc
    .tuple(base, fc.array(edit, { minLength: 1, maxLength: 3 }))
    .map(([config, edits]) => ({ base: config, head: edits.reduce(applyEdit, config) }))
    .filter((sides) => JSON.stringify(sides.base) !== JSON.stringify(sides.head) && test(sides));
  return fc.sample(pair, { seed, numRuns: count, unbiased: true });
}

/** Pairs that edit a grant which base declares twice, or replace a role. They are for losses, which are otherwise rare. */
export function sampleOverlappingPairs(seed, count) {
  return samplePairs(seed, count, ({ base, head }) => {
    const kept = base.grants.filter((item) => head.grants.includes(item));
    const isTwice = (item) =>
      declaredIn({ ...base, grants: base.grants.filter((other) => other !== item) }).size === declaredIn(base).size;
    return (
      base.grants.some((item) => !kept.includes(item) && isTwice(item)) ||
      kept.some(({ holder = "" }) => isRole(holder) && head.objects[holder].path)
    );
  });
}

/**
 * Pairs of policies that hold nothing and only wait for one another, in a new order on each side. They are for cycles
 * of the apply, which `samplePairs` hardly ever draws.
 */
export function sampleDependencyPairs(seed, count) {
  const each = (arbitrary) => fc.tuple(...POLICIES.map(() => arbitrary));
  const side = fc.record({
    order: fc.shuffledSubarray(POLICIES, { minLength: POLICIES.length }),
    skipsEdge: each(oneIn(3)),
    createFirst: each(oneIn(4)),
  });
  const fate = fc.constantFrom("kept", "updated", "replaced", "replaced", "deleted", "created");
  const configOf = ({ order, skipsEdge, createFirst }, fates, isHead) => {
    const fateOf = (name) => fates[POLICIES.indexOf(name)];
    const names = order.filter((name) => fateOf(name) !== (isHead ? "deleted" : "created"));
    const objects = names.map((name, index) => [
      name,
      {
        label: name,
        after: names.slice(0, index).filter((_, earlier) => !skipsEdge[index + earlier - 1]),
        createFirst: createFirst[index],
        ...(isHead && { updated: { tagged: true }, replaced: { suffix: "b" } }[fateOf(name)]),
      },
    ]);
    return { objects: Object.fromEntries(objects), grants: [] };
  };
  const pair = fc
    .tuple(side, side, each(fate))
    .map(([before, after, fates]) => ({ base: configOf(before, fates, false), head: configOf(after, fates, true) }))
    .filter((sides) => Object.keys(sides.base.objects).length > 0);
  return fc.sample(pair, { seed, numRuns: count, unbiased: true });
}
