import { groupBy } from "../../../../core/collections.ts";
import { type Entry, splitObject } from "../../../../core/entry.ts";
import { capitalise, count } from "../../../../core/text.ts";
import { firstItem } from "../../../export/inventory.ts";
import { descriptionOf, nameAndPath, PRINCIPAL_TYPES, unlessEmpty } from "../../../export/objects.ts";
import type { Properties, Stack } from "../../../export/stack.ts";

export function addIam(stack: Stack): void {
  const { inventory, objects } = stack;
  for (const object of objects.all) inventory.take(object.kind, object);
  // Principals first: what a principal of the stack holds is a property of that principal.
  for (const type of PRINCIPAL_TYPES) {
    for (const object of objects.all.filter(({ kind }) => kind === type)) addPrincipal(stack, object);
  }
  const attachments = groupBy(inventory.takeAll("attachment"), (entry) => objects.withArn(firstItem(entry)));
  for (const object of objects.all) {
    if (object.kind === "policy") addPolicy(stack, object, attachments.get(object) ?? []);
    if (object.kind === "oidc-provider") addProvider(stack, object);
  }
  for (const entry of attachments.get(undefined) ?? []) {
    inventory.refuse(entry, "CloudFormation attaches a policy only if the stack creates the policy or its holder");
  }
  for (const entry of inventory.takeAll("inline-policy")) {
    const [type, holder] = splitObject(entry.on);
    const properties = { ...inlinePolicy(stack, entry), [`${capitalise(type)}s`]: [holder] };
    stack.add("IAM::Policy", `${holder} ${firstItem(entry)}`, properties);
  }
  for (const [on, members] of groupBy(inventory.takeAll("membership"), (entry) => entry.on)) {
    const properties = { GroupName: stack.name(members[0]), Users: members.map(firstItem) };
    stack.add("IAM::UserToGroupAddition", splitObject(on)[1], properties);
  }
  const lists = (["attachment", "inline-policy", "membership"] as const).flatMap((kind) =>
    inventory.owned(kind),
  ).length;
  if (lists > 0) {
    stack.notes.push(
      `CloudFormation never removes what it did not add, so ${count(lists, "exclusive list")} became additive.`,
    );
  }
}

function inlinePolicy(stack: Stack, entry: Entry): Properties {
  return { PolicyName: firstItem(entry), PolicyDocument: stack.document(entry) };
}

function tagsOf({ inventory }: Stack, object: Entry) {
  return unlessEmpty(inventory.take("tag", object).map((tag) => ({ Key: firstItem(tag), Value: tag.value })));
}

function addPrincipal(stack: Stack, object: Entry): void {
  const { inventory } = stack;
  const take = (kind: Entry["kind"], ...item: string[]) => inventory.take(kind, object, ...item);
  const [type, { name, path }] = [capitalise(object.kind), nameAndPath(object)];
  const [boundary] = take("boundary");
  const groups =
    object.kind === "user" ? inventory.takeWithin({ kind: "membership", place: object.place, item: [name] }) : [];
  stack.add(`IAM::${type}`, object, {
    [`${type}Name`]: name,
    Path: path,
    Description: take("role-setting", "description")[0]?.value,
    MaxSessionDuration: take("role-setting", "maxSessionDuration")[0]?.value,
    PermissionsBoundary: boundary && stack.arn(String(boundary.value)),
    AssumeRolePolicyDocument: stack.document(take("trust")[0]),
    Groups: unlessEmpty(groups.map((entry) => stack.name(entry))),
    ManagedPolicyArns: unlessEmpty(take("attachment").map((entry) => stack.arn(firstItem(entry)))),
    Policies: unlessEmpty(take("inline-policy").map((entry) => inlinePolicy(stack, entry))),
    Tags: tagsOf(stack, object),
  });
}

function addPolicy(stack: Stack, object: Entry, attachments: readonly Entry[]): void {
  const { inventory } = stack;
  const { name, path } = nameAndPath(object);
  const holders = groupBy(attachments, ({ on }) => `${capitalise(splitObject(on)[0])}s`);
  stack.add("IAM::ManagedPolicy", object, {
    ManagedPolicyName: name,
    Path: path,
    Description: descriptionOf(object),
    PolicyDocument: stack.document(inventory.take("policy-document", object)[0]),
    ...Object.fromEntries([...holders].map(([list, entries]) => [list, entries.map((entry) => stack.name(entry))])),
  });
  for (const tag of inventory.take("tag", object)) inventory.refuse(tag, "`AWS::IAM::ManagedPolicy` has no tags");
}

function addProvider(stack: Stack, object: Entry): void {
  const { inventory, outputs } = stack;
  const [, issuer] = splitObject(object.on);
  const id = stack.add("IAM::OIDCProvider", object, {
    Url: `https://${issuer}`,
    ClientIdList: unlessEmpty(inventory.take("audience", object).map(firstItem)),
    ThumbprintList: unlessEmpty(inventory.take("thumbprint", object).map(firstItem)),
    Tags: tagsOf(stack, object),
  });
  outputs[`${id}Arn`] = {
    Description: "The provider, as the Federated principal of a trust policy",
    Value: { Ref: id },
  };
  outputs[`${id}Issuer`] = {
    Description: "The issuer without its scheme, as condition keys start with it",
    Value: issuer,
  };
}
