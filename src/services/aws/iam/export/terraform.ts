import { groupBy, unique } from "../../../../core/collections.ts";
import { covers, type Entry, type Scope, splitObject } from "../../../../core/entry.ts";
import { type Attributes, Expression } from "../../../../hcl/write.ts";
import { shortName } from "../../../../policy/arn.ts";
import { firstItem } from "../../../export/inventory.ts";
import { type Module, typeOfObject } from "../../../export/module.ts";
import { descriptionOf, nameAndPath, PRINCIPAL_TYPES, unlessEmpty } from "../../../export/objects.ts";
import { arnOfObject, objectSlot } from "../model.ts";

const isOnOneObject = (scope: Scope): scope is Scope & { on: string } => scope.on !== undefined;

export function addIam(module: Module): void {
  for (const object of module.objects.all) addObject(module, object);
  addInlinePolicies(module);
  addAttachments(module);
  addMemberships(module);
}

function addObject(module: Module, object: Entry): void {
  const { inventory } = module;
  const { kind, place, on } = object;
  inventory.take(kind, object);
  const tags = inventory.take("tag", object).map((tag) => [firstItem(tag), tag.value]);
  const isKnownByArn = kind === "policy" || kind === "oidc-provider";
  const address = module.add({
    type: typeOfObject(object),
    name: object,
    attributes: { ...attributesOf(module, object), tags: unlessEmpty(tags) && Object.fromEntries(tags) },
    holds: [object],
    importId: isKnownByArn ? arnOfObject(inventory.access.partition, place, on) : splitObject(on)[1],
  });
  if (kind !== "oidc-provider") return;
  const output = (name: string, description: string, value: Expression) =>
    module.outputs.push({
      type: "output",
      labels: [`${address.split(".")[1]}_${name}`],
      attributes: { description, value },
    });
  output("arn", "The provider, as the Federated principal of a trust policy", new Expression(`${address}.arn`));
  output(
    "issuer",
    "The issuer without its scheme, as condition keys start with it",
    new Expression("trimprefix", [new Expression(`${address}.url`), "https://"]),
  );
}

function attributesOf(module: Module, object: Entry): Attributes {
  const take = (kind: Entry["kind"], ...item: string[]) => module.inventory.take(kind, object, ...item);
  const named = nameAndPath(object);
  if (object.kind === "oidc-provider") {
    return {
      url: `https://${named.name}`,
      client_id_list: take("audience").map(firstItem),
      thumbprint_list: unlessEmpty(take("thumbprint").map(firstItem)),
    };
  }
  const [boundary] = take("boundary");
  return {
    ...named,
    description: descriptionOf(object) ?? take("role-setting", "description")[0]?.value,
    max_session_duration: take("role-setting", "maxSessionDuration")[0]?.value,
    permissions_boundary: boundary && module.arn(String(boundary.value)),
    assume_role_policy: module.document(take("trust")[0]),
    policy: module.document(take("policy-document")[0]),
  };
}

function addInlinePolicies(module: Module): void {
  const { inventory } = module;
  const added = inventory.takeAll("inline-policy").map((entry) => {
    const [[type, holder], name] = [splitObject(entry.on), firstItem(entry)];
    const address = module.add({
      type: `aws_iam_${type}_policy`,
      name: `${holder} ${name}`,
      attributes: { name, [type]: module.name(entry), policy: module.document(entry) },
      holds: [entry],
      importId: `${holder}:${name}`,
    });
    return { entry, address };
  });
  // A list of names keeps inline policies whose documents are declared elsewhere.
  const listedOnly = inventory.access.exclusive.flatMap(({ expects = [] }) => expects);
  for (const scope of inventory.owned("inline-policy").filter(isOnOneObject)) {
    const own = added.filter(({ entry }) => covers(scope, entry));
    const others = listedOnly.filter((slot) => covers(scope, slot) && !own.some(({ entry }) => covers(slot, entry)));
    const names = [...own.map(({ address }) => new Expression(`${address}.name`)), ...unique(others.map(firstItem))];
    addExclusiveList(module, scope, "policies", { policy_names: names });
  }
}

function addAttachments(module: Module): void {
  const { inventory } = module;
  const scopes = inventory.owned("attachment");
  for (const scope of scopes.filter((owned) => !isOnOneObject(owned))) addAllHolders(module, scope);
  for (const entry of inventory.takeAll("attachment")) {
    const [[type, holder], arn] = [splitObject(entry.on), firstItem(entry)];
    module.add({
      type: `aws_iam_${type}_policy_attachment`,
      name: `${holder} ${shortName(arn)}`,
      attributes: { [type]: module.name(entry), policy_arn: module.arn(arn) },
      holds: [entry],
      importId: `${holder}/${arn}`,
    });
  }
  for (const scope of scopes.filter(isOnOneObject)) {
    const arns = inventory.access.entries.filter((entry) => covers(scope, entry)).map(firstItem);
    addExclusiveList(module, scope, "policy_attachments", { policy_arns: arns.sort().map((arn) => module.arn(arn)) });
  }
}

function addAllHolders(module: Module, scope: Scope): void {
  const holds = module.inventory.takeWithin(scope);
  const name = shortName(firstItem(scope));
  const holders = PRINCIPAL_TYPES.map((type) => [
    `${type}s`,
    unlessEmpty(holds.filter(({ on }) => splitObject(on)[0] === type).map((entry) => module.name(entry))),
  ]);
  const attributes = { name, policy_arn: module.arn(firstItem(scope)), ...Object.fromEntries(holders) };
  module.add({ type: "aws_iam_policy_attachment", name, attributes, holds });
}

function addExclusiveList(module: Module, scope: Scope & { on: string }, what: string, list: Attributes): void {
  const [type, name] = splitObject(scope.on);
  module.add({
    type: `aws_iam_${type}_${what}_exclusive`,
    name,
    attributes: { [`${type}_name`]: module.name(scope), ...list },
    holds: [objectSlot(scope.place, scope.on)],
    importId: name,
  });
}

function addMemberships(module: Module): void {
  const { inventory } = module;
  const userOf = (entry: Entry) => module.name({ place: entry.place, on: `user/${firstItem(entry)}` });
  for (const scope of inventory.owned("membership").filter(isOnOneObject)) {
    const [holds, name] = [inventory.takeWithin(scope), splitObject(scope.on)[1]];
    const attributes = { name, group: module.name(scope), users: holds.map(userOf) };
    module.add({ type: "aws_iam_group_membership", name, attributes, holds });
  }
  for (const [user, holds] of groupBy(inventory.takeAll("membership"), firstItem)) {
    module.add({
      type: "aws_iam_user_group_membership",
      name: user,
      attributes: { user: userOf(holds[0]), groups: holds.map((entry) => module.name(entry)) },
      holds,
      importId: [user, ...holds.map(({ on }) => splitObject(on)[1])].join("/"),
    });
  }
}
