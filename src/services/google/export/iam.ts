import { groupBy, uniqueBy } from "../../../core/collections.ts";
import { type Entry, keyOf, type Scope, splitObject } from "../../../core/entry.ts";
import { type Attributes, type Block, Expression } from "../../../hcl/write.ts";
import type { Module } from "../../export/module.ts";
import { DATASET, isAuthorized } from "../bigquery/model.ts";
import { bindingParts } from "../model.ts";
import { isAclClaim } from "./acl.ts";
import { memberValue } from "./project-teams.ts";

/** What a policy is on: the middle of its resources' types, the attributes that name it, and its import id. */
interface Target {
  readonly type: string;
  readonly attributes: Attributes;
  readonly id: string;
}

type Namer = (name: string) => Omit<Target, "type"> | undefined;

const byOneField =
  (field: string, prefix = ""): Namer =>
  (name) => ({ attributes: { [field]: prefix + name }, id: prefix + name });

const inProject =
  (field: string, collection: string): Namer =>
  (path) => {
    const [project, name, ...more] = path.split("/");
    if (name === undefined || more.length > 0) return undefined;
    return { attributes: { project, [field]: name }, id: `projects/${project}/${collection}/${name}` };
  };

const TARGETS = new Map<string, Namer>([
  ["bucket", (bucket) => ({ attributes: { bucket }, id: `b/${bucket}` })],
  ["project", byOneField("project")],
  ["folder", byOneField("folder", "folders/")],
  ["organization", byOneField("org_id")],
  ["billing_account", byOneField("billing_account_id")],
  ["service_account", byOneField("service_account_id", "projects/-/serviceAccounts/")],
  ["pubsub_topic", inProject("topic", "topics")],
  ["pubsub_subscription", inProject("subscription", "subscriptions")],
  ["bigquery_dataset", inProject("dataset_id", "datasets")],
  ["secret_manager_secret", inProject("secret_id", "secrets")],
]);

function targetOf(on: string): Target | undefined {
  const [type, name] = splitObject(on);
  const named = TARGETS.get(type)?.(name);
  return named && { ...named, type: type === "bucket" ? "storage_bucket" : type };
}

function conditionOf(key: string): { title: string; description?: string; expression: string } | undefined {
  if (key === "") return undefined;
  const { title, description, expression } = JSON.parse(key);
  return { title, description: description || undefined, expression };
}

/** A whole policy, one role's members, or one member: whichever the claim owned. */
export function addGoogleIam(module: Module, kind: "bucket-binding" | "google-binding"): void {
  const { inventory } = module;
  const claims = inventory.access.exclusive.filter((claim) => !isAclClaim(claim));
  const owned = uniqueBy(
    claims.flatMap(({ owns = [] }) => owns).filter((scope) => scope.kind === kind && !isAuthorized(scope)),
    keyOf,
  );
  for (const scope of owned.sort((a, b) => a.item.length - b.item.length)) {
    const whole = { ...scope, item: [] };
    if (scope.item.length === 0 || !inventory.owns(whole)) addResource(module, scope, inventory.takeWithin(scope));
  }
  for (const entry of inventory.takeAll(kind)) {
    addResource(module, entry, [entry]);
  }
}

function addResource(module: Module, scope: Scope, holds: readonly Entry[]): void {
  const { on = "" } = scope;
  const target = targetOf(on);
  if (!target) {
    module.inventory.refuse(holds[0] ?? { ...scope, on }, "Latchkey cannot export the policies of that type of object");
    return;
  }
  const view = holds.find(isAuthorized);
  if (view) {
    module.inventory.refuse(view, "Latchkey cannot export a dataset's authorized views, routines and datasets");
    return;
  }
  const spelled = (member: string) =>
    target.type === DATASET && /^(allUsers$|principal)/.test(member) ? `iamMember:${member}` : member;
  const members = (entries: readonly Entry[]) =>
    entries.map((entry) => memberValue(module, on, spelled(bindingParts(entry).member)));
  const [role, key = "", member] = scope.item;
  const condition = conditionOf(key);
  const add = (authority: string, attributes: Attributes, ...idParts: unknown[]) => {
    const blocks: Block[] = condition ? [{ type: "condition", attributes: condition }] : [];
    const id = [target.id, ...idParts, ...(condition ? [condition.title] : [])];
    module.add({
      type: `google_${target.type}_iam_${authority}`,
      name: [splitObject(on)[1], role?.replace(/^.*[/.]/, ""), member?.replace(/^\w+:(?=.)|@.*/g, "")].join(" "),
      attributes: { ...target.attributes, ...attributes },
      blocks,
      holds,
      importId: id.every((part) => typeof part === "string") ? id.join(" ") : undefined,
    });
  };

  if (member !== undefined) add("member", { role, member: members(holds)[0] }, role, members(holds)[0]);
  else if (role !== undefined) add("binding", { role, members: members(holds) }, role);
  else {
    const bindings = [...groupBy(holds, ({ item }) => item.slice(0, 2).join()).values()].map((entries) => {
      const parts = bindingParts(entries[0]);
      return { role: parts.role, members: members(entries), condition: conditionOf(parts.condition) };
    });
    add("policy", { policy_data: new Expression("jsonencode", [{ bindings }]) });
  }
}
