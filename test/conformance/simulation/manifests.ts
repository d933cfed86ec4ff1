import { allowing, encoded, expression, tf, tfAttachment, tfPolicy, tfRole } from "../../support/manifests.ts";

const KINDS = { r: "role", m: "role", u: "user", g: "group", p: "policy" };
const DOCUMENT = encoded(allowing("s3:GetObject"));

const kindOf = (name) => KINDS[name[0]];
const blockOf = (name, label) => (name === "m0" ? `module.${label}` : `aws_iam_${kindOf(name)}.${label}`);
const moved = (from, to) => `moved {\n  from = ${from}\n  to = ${to}\n}\n`;

function typeOf({ type, holder = "r" }) {
  return {
    attachment: `aws_iam_${kindOf(holder)}_policy_attachment`,
    counted: `aws_iam_${kindOf(holder)}_policy_attachment`,
    inline: `aws_iam_${kindOf(holder)}_policy`,
    exclusive: `aws_iam_${kindOf(holder)}_policy_attachments_exclusive`,
    holders: "aws_iam_policy_attachment",
    members: "aws_iam_group_membership",
    groups: "aws_iam_user_group_membership",
  }[type];
}

function lifecycleOf({ createFirst, ignores }) {
  const lines = [
    createFirst && "create_before_destroy = true\n",
    ignores && "ignore_changes = [managed_policy_arns]\n",
  ];
  return lines.some(Boolean) ? `lifecycle {\n${lines.filter(Boolean).join("")}}` : "";
}

function grantText(item, refer) {
  const type = typeOf(item);
  if (item.forgotten) return `removed {\n  from = ${type}.${item.label}\n  lifecycle {\n    destroy = false\n  }\n}\n`;
  const arn = (name) => refer(name, "arn");
  const names = (list) => list.map((name) => refer(name, "name"));
  const holder = (suffix = "") => ({ [kindOf(item.holder) + suffix]: refer(item.holder, item.reference ?? "name") });
  const attributes = {
    attachment: () => ({ ...holder(), policy_arn: arn(item.policy) }),
    counted: () => ({
      count: item.policies.length,
      ...holder(),
      policy_arn: expression(`[${item.policies.map((name) => arn(name).expression)}][count.index]`),
    }),
    inline: () => ({ name: item.name, ...holder(), policy: DOCUMENT }),
    exclusive: () => ({ ...holder("_name"), policy_arns: item.policies.map(arn) }),
    holders: () => ({
      name: "holders",
      policy_arn: arn(item.policy),
      ...Object.fromEntries(
        item.holders.map((name) => [`${kindOf(name)}s`, names(item.holders.filter((other) => other[0] === name[0]))]),
      ),
    }),
    members: () => ({ name: "members", ...holder(), users: names(item.users) }),
    groups: () => ({ user: refer(item.user, "name"), groups: names(item.groups) }),
  }[item.type]();
  const move = item.movedFrom ? moved(`${type}.${item.movedFrom}`, `${type}.${item.label}`) : "";
  return tf(type, item.label, attributes, lifecycleOf(item)) + move;
}

function objectText(key, object, { objects, grants }, prefix, refer) {
  const { label, path, managed, inline, description, mentions } = object;
  const awaited = grants.find((item) => item.label === object.dependsOn && !item.forgotten);
  const addresses = awaited
    ? [`${typeOf(awaited)}.${awaited.label}`]
    : object.after?.map((name) => blockOf(name, name));
  const dependsOn = addresses ? `depends_on = [${addresses}]\n` : "";
  const [name, more] = [prefix + key + (object.suffix ?? ""), dependsOn + lifecycleOf(object)];
  if (key === "m0") return `module "${label}" {\n  source = "./unit"\n  prefix = "${prefix}"\n${dependsOn}}\n`;
  if (kindOf(key) === "policy") {
    const passing = (role) =>
      `jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "iam:GetRole", Resource = ${role} }] })`;
    const policy = objects[mentions] ? expression(passing(refer(mentions, "arn").expression)) : DOCUMENT;
    return tf(
      "aws_iam_policy",
      label,
      { name, path, description, policy, tags: object.tagged && expression('{ edited = "yes" }') },
      more,
    );
  }
  if (kindOf(key) !== "role") return tf(`aws_iam_${kindOf(key)}`, label, { name }, more);
  const blocks = inline?.map((item) => `inline_policy {\nname = "${item}"\npolicy = ${DOCUMENT.expression}\n}\n`);
  return tfRole(
    label,
    { name, path, managed_policy_arns: managed?.map((policy) => refer(policy, "arn")) },
    (blocks?.length === 0 ? "inline_policy {}\n" : (blocks?.join("") ?? "")) + more,
  );
}

const UNIT = [
  'variable "prefix" {}\n',
  tfRole("this", { name: expression('format("%sm0", var.prefix)') }),
  tfPolicy("this", { name: expression('format("%smp", var.prefix)') }),
  tfAttachment("this", expression("aws_iam_role.this.name"), expression("aws_iam_policy.this.arn")),
  ...["name", "id"].map((name) => `output "${name}" {\n  value = aws_iam_role.this.${name}\n}\n`),
].join("\n");

/** A generated config as Terraform files, with `prefix` before every name in the cloud. */
export function terraformOf(config, prefix) {
  const refer = (name, attribute) => expression(`${blockOf(name, config.objects[name].label)}.${attribute}`);
  const objects = Object.entries(config.objects).map(
    ([key, object]) =>
      objectText(key, object, config, prefix, refer) +
      (object.movedFrom ? moved(blockOf(key, object.movedFrom), blockOf(key, object.label)) : ""),
  );
  const main = [...objects, ...config.grants.map((item) => grantText(item, refer))].join("\n");
  return { "main.tf": main, ...(config.objects.m0 && { "unit/main.tf": UNIT }) };
}
