/** What a bucket's policy and ACLs become. Each function returns undefined if the operations change nothing. */
import { groupBy } from "../../../core/collections.ts";
import type { Entry } from "../../../core/entry.ts";
import { UserError } from "../../../core/errors.ts";
import type { JsonObject } from "../../../core/json.ts";
import type { Operation } from "../../../core/operation.ts";
import { code } from "../../../core/text.ts";
import { edited } from "../../connection/requests.ts";
import { type AclEntry, type Binding, type IamPolicy, POLICY_VERSION } from "../api.ts";
import { bindingParts, conditionKey } from "../model.ts";
import { entityOfMember, LEGACY_ROLES } from "./acl.ts";
import { type Home, iamMember, localEntity, localMember } from "./members.ts";

export function editedPolicy(policy: IamPolicy, operations: readonly Operation[], home: Home): IamPolicy | undefined {
  let bindings: readonly Binding[] = policy.bindings ?? [];
  const original = bindings;
  for (const group of groupBy(operations, ({ entry }) => entry.item.slice(0, 2).join("\n")).values()) {
    const { role, condition } = bindingParts(group[0].entry);
    const isEdited = (other: Binding) => other.role === role && conditionKey(other.condition) === condition;
    const same = bindings.filter(isEdited);
    const spellings = new Map(
      same.flatMap(({ members = [] }) => members.map((member) => [localMember(member, home), member])),
    );
    const wanted = edited([...spellings.keys()], group, (entry) => localMember(bindingParts(entry).member, home));
    if (!wanted) continue;
    const members = wanted.map((member) => spellings.get(member) ?? iamMember(member, home));
    const [kept = condition ? { role, condition: JSON.parse(condition) as JsonObject } : { role }] = same;
    bindings = [...bindings.filter((other) => !isEdited(other)), ...(members.length > 0 ? [{ ...kept, members }] : [])];
  }
  return bindings === original ? undefined : { ...policy, version: POLICY_VERSION, bindings };
}

function grantOf(entry: Entry): { role: string; member: string } {
  if (entry.kind === "default-object-acl") return { role: String(entry.value), member: entry.item[0] ?? "" };
  const { role, member } = bindingParts(entry);
  return { role: Object.entries(LEGACY_ROLES).find(([, legacy]) => legacy === role)?.[0] ?? role, member };
}

/** An ACL gives each entity one role, so a new role takes the place of the old. */
export function editedAcl(
  acl: readonly AclEntry[],
  operations: readonly Operation[],
  home: Home,
): AclEntry[] | undefined {
  const entries = new Map(acl.map(({ entity, role }) => [localEntity(entity, home), { entity, role }]));
  let changed = false;
  for (const { action, entry } of operations) {
    const { role, member: written } = grantOf(entry);
    const member = localMember(written, home);
    const holds = entries.get(member)?.role === role;
    if (holds === (action === "put")) continue;
    changed = true;
    const entity = entries.get(member)?.entity ?? entityOfMember(member, home.number ?? home.project);
    if (!entity) throw new UserError(`An ACL cannot name ${code(member)}.`);
    if (holds) entries.delete(member);
    else entries.set(member, { entity, role });
  }
  return changed ? [...entries.values()] : undefined;
}
