import fc from "fast-check";
import { allowing, encoded, expression, tf, tfPolicy, tfRole } from "../../support/manifests.ts";

const ROLES = ["r0", "r1"];
const POLICIES = ["p0", "p1", "p2"];
const INLINE = ["i0", "i1"];

const role = fc.constantFrom(...ROLES);
const policy = fc.constantFrom(...POLICIES);
const reference = fc.constantFrom("name", "name", "id");
const optional = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });

/** Every way in which Terraform can give a role a policy. */
const grant = fc.oneof(
  { weight: 4, arbitrary: fc.record({ type: fc.constant("attachment"), role, policy, reference }) },
  {
    weight: 2,
    arbitrary: fc.record({
      type: fc.constant("counted"),
      role,
      policies: fc.shuffledSubarray(POLICIES, { minLength: 1 }),
      reference,
      createFirst: fc.boolean(),
    }),
  },
  {
    weight: 2,
    arbitrary: fc.record({ type: fc.constant("inline"), role, name: fc.constantFrom(...INLINE), reference }),
  },
  { weight: 1, arbitrary: fc.record({ type: fc.constant("exclusive"), role, policies: fc.subarray(POLICIES) }) },
  {
    weight: 1,
    arbitrary: fc.record({ type: fc.constant("holders"), policy, roles: fc.subarray(ROLES, { minLength: 1 }) }),
  },
);

const roleSettings = fc.record({
  managed: optional(fc.subarray(POLICIES)),
  inline: optional(fc.subarray(INLINE)),
  ignores: fc.constantFrom(false, false, false, true),
});
const position = fc.nat(11);

const edit = fc.oneof(
  fc.record({ edit: fc.constant("add"), grant }),
  fc.record({ edit: fc.constantFrom("delete", "delete", "rename", "move", "forget", "shift"), position }),
  fc.record({ edit: fc.constant("rewrite"), position, role, policy, policies: fc.shuffledSubarray(POLICIES) }),
  fc.record({ edit: fc.constant("role"), role, settings: roleSettings }),
  fc.record({ edit: fc.constant("unset"), role, field: fc.constantFrom("managed", "inline") }),
  fc.record({ edit: fc.constant("path"), role }),
);

function applyEdit(config, change, serial) {
  const index = change.position % config.grants.length;
  const target = config.grants[index];
  const withGrant = (...replacement) => ({ ...config, grants: config.grants.toSpliced(index, 1, ...replacement) });
  const withRole = (settings) => ({
    ...config,
    roles: { ...config.roles, [change.role]: { ...config.roles[change.role], ...settings } },
  });
  if (change.edit === "add")
    return { ...config, grants: [...config.grants, { ...change.grant, label: `added${serial}` }] };
  if (change.edit === "role") return withRole({ managed: change.settings.managed, inline: change.settings.inline });
  if (change.edit === "unset") return withRole({ [change.field]: undefined });
  if (change.edit === "path") return withRole({ path: "/moved/" });
  if (!target || target.movedFrom || target.forgotten) return config;
  const edits = {
    delete: () => withGrant(),
    rename: () => withGrant({ ...target, label: `renamed${serial}` }),
    move: () => withGrant({ ...target, label: `moved${serial}`, movedFrom: target.label }),
    forget: () => withGrant({ ...target, forgotten: true }),
    shift: () => withGrant({ ...target, policies: target.policies?.slice(1) }),
    rewrite: () => withGrant({ ...target, role: change.role, policy: change.policy, policies: change.policies }),
  };
  return edits[change.edit]();
}

/** What the text of a config declares, as `role policy`. It is worked out here and not by Latchkey. */
export function declaredIn({ roles, grants }) {
  const ofRoles = Object.entries(roles).flatMap(([name, { managed = [], inline = [] }]) =>
    [...managed, ...inline].map((item) => `${name} ${item}`),
  );
  const ofGrants = grants
    .filter(({ forgotten }) => !forgotten)
    .flatMap((item) => {
      if (item.type === "holders") return item.roles.map((name) => `${name} ${item.policy}`);
      return { attachment: [item.policy], inline: [item.name], counted: item.policies, exclusive: item.policies }[
        item.type
      ].map((name) => `${item.role} ${name}`);
    });
  return new Set([...ofRoles, ...ofGrants]);
}

/** Whether every exclusive list has all that is declared within its reach, so that base comes to rest. */
function agrees(config) {
  const declared = [...declaredIn(config)].map((key) => key.split(" "));
  const lacks = (list, name, among) =>
    list && declared.some(([holder, item]) => holder === name && among.includes(item) && !list.includes(item));
  return !(
    Object.entries(config.roles).some(
      ([name, { managed, inline }]) => lacks(managed, name, POLICIES) || lacks(inline, name, INLINE),
    ) ||
    config.grants.some((item) => item.type === "exclusive" && lacks(item.policies, item.role, POLICIES)) ||
    config.grants.some(
      (item) =>
        item.type === "holders" &&
        declared.some(([holder, name]) => name === item.policy && !item.roles.includes(holder)),
    )
  );
}

const base = fc
  .record({
    roles: fc.record({ r0: roleSettings, r1: roleSettings }),
    grants: fc.array(grant, { minLength: 1, maxLength: 4 }),
  })
  .map((config) => ({ ...config, grants: config.grants.map((item, index) => ({ ...item, label: `g${index}` })) }))
  .filter(agrees);

export function samplePairs(seed, count) {
  const pair = fc
    .tuple(base, fc.array(edit, { minLength: 1, maxLength: 3 }))
    .map(([config, edits]) => ({ base: config, head: edits.reduce(applyEdit, config) }))
    .filter((sides) => JSON.stringify(sides.base) !== JSON.stringify(sides.head));
  return fc.sample(pair, { seed, numRuns: count, unbiased: true });
}

const TYPES = {
  attachment: "aws_iam_role_policy_attachment",
  counted: "aws_iam_role_policy_attachment",
  inline: "aws_iam_role_policy",
  exclusive: "aws_iam_role_policy_attachments_exclusive",
  holders: "aws_iam_policy_attachment",
};
const DOCUMENT = encoded(allowing("s3:GetObject"));
const arn = (name) => expression(`aws_iam_policy.${name}.arn`);
const roleOf = (name, attribute = "name") => expression(`aws_iam_role.${name}.${attribute}`);

function grantText(item) {
  const type = TYPES[item.type];
  if (item.forgotten) return `removed {\n  from = ${type}.${item.label}\n  lifecycle {\n    destroy = false\n  }\n}\n`;
  const holder = () => roleOf(item.role, item.reference);
  const attributes = {
    attachment: () => ({ role: holder(), policy_arn: arn(item.policy) }),
    counted: () => ({
      count: item.policies.length,
      role: holder(),
      policy_arn: expression(`[${item.policies.map((name) => arn(name).expression)}][count.index]`),
    }),
    inline: () => ({ name: item.name, role: holder(), policy: DOCUMENT }),
    exclusive: () => ({ role_name: holder(), policy_arns: item.policies.map(arn) }),
    holders: () => ({ name: "holders", policy_arn: arn(item.policy), roles: item.roles.map((name) => roleOf(name)) }),
  }[item.type]();
  const moved = item.movedFrom ? `moved {\n  from = ${type}.${item.movedFrom}\n  to = ${type}.${item.label}\n}\n` : "";
  return (
    tf(type, item.label, attributes, item.createFirst ? "lifecycle {\ncreate_before_destroy = true\n}" : "") + moved
  );
}

/** The config as Terraform, with `prefix` before every name in the cloud. */
export function terraformOf({ roles, grants }, prefix) {
  const roleText = ([name, { path, managed, inline, ignores }]) => {
    const blocks = inline
      ?.map((item) => `inline_policy {\nname = "${item}"\npolicy = ${DOCUMENT.expression}\n}\n`)
      .join("");
    const lifecycle = ignores ? "lifecycle {\nignore_changes = [managed_policy_arns]\n}" : "";
    return tfRole(
      name,
      { name: prefix + name, path, managed_policy_arns: managed?.map(arn) },
      (blocks === "" ? "inline_policy {}\n" : (blocks ?? "")) + lifecycle,
    );
  };
  return [
    ...POLICIES.map((name) => tfPolicy(name, { name: prefix + name })),
    ...Object.entries(roles).map(roleText),
    ...grants.map(grantText),
  ].join("\n");
}
