/** What each permission set allows, who has it in which account, and who is in which group. */
import { uniqueBy } from "../../../core/collections.ts";
import { lastWrites } from "../../../core/declared.ts";
import { mayCoincide, objectKey, type Slot } from "../../../core/entry.ts";
import type { GrantPermission } from "../../../core/permission-change.ts";
import { splitPlace } from "../../../core/places.ts";
import type { Write } from "../../../core/rule.ts";
import { code } from "../../../core/text.ts";
import { acceptedWrites } from "../../documents.ts";
import type { PermissionContext, PermissionSubject, ServicePermissions } from "../../permissions.ts";
import { accountName } from "../iam/graph/principals.ts";
import { principalSubject } from "../iam/permissions.ts";
import { displayName, nounOf, objectOf, type SsoObject, scopeOf } from "./model.ts";
import { isPolicy, policiesOn, roleOf, withRole } from "./role.ts";

const NOTHING = { statements: [], opaque: [] };

/** Subjects are shown by their object, which here is an id. */
function byName({ before, after }: PermissionContext, slot: Slot): Pick<PermissionSubject, "slot" | "noun"> {
  return { slot: { ...slot, on: `name/${displayName(slot, after, before)}` }, noun: nounOf(slot.on) };
}

function setSubject(context: PermissionContext, write: Write): PermissionSubject {
  const set = write.slot;
  const [assignment] = context.after.within(scopeOf("sso-assignment", set));
  const role = roleOf(set, assignment?.item[1] ?? splitPlace(set).account, context.after);
  const [before, after] = [withRole(context.before, set, role), withRole(context.after, set, role)];
  const subject = principalSubject({ ...context, before, after }, { principal: role, writes: [write] });
  const sources = [...subject.sources, ...policiesOn(context.before, set), ...policiesOn(context.after, set)];
  return { ...subject, ...byName(context, set), sources };
}

function holderSubject(context: PermissionContext, write: Write): PermissionSubject {
  const { slot } = write;
  const [holder = "", account = ""] = slot.item;
  const name = shownName(context, slot);
  const grant: GrantPermission =
    slot.kind === "sso-assignment"
      ? { type: "grant", name, level: "sign in", on: accountName(context, account) }
      : { type: "grant", title: "member", level: "act as", on: name === null ? null : `group ${code(name)}` };
  return {
    policyType: "identity",
    ...byName(context, { ...slot, on: holder }),
    write,
    sources: [slot, objectOf(slot), objectOf({ ...slot, on: holder })],
    before: NOTHING,
    after: NOTHING,
    [context.after.get(slot) ? "gained" : "lost"]: [grant],
  };
}

function shownName(context: PermissionContext, object: SsoObject): string | null {
  const name = displayName(object, context.after, context.before);
  return context.mayName(name) ? name : null;
}

export const identityCenterPermissions: ServicePermissions = {
  subjects(context) {
    const writes = lastWrites(acceptedWrites(context));
    const had = (slot: Slot) => context.before.get(slot) !== undefined;
    const has = (slot: Slot) => context.after.get(slot) !== undefined;
    const changed = writes.filter(
      ({ slot }) => (slot.kind === "sso-assignment" || slot.kind === "sso-membership") && had(slot) !== has(slot),
    );
    // A gain and a loss that may be one grant are neither. A rule lists them as unchecked.
    const certain = changed.filter(
      ({ slot }) => !changed.some((other) => has(other.slot) !== has(slot) && mayCoincide(other.slot, slot)),
    );
    const sets = uniqueBy(
      writes.filter(({ slot }) => isPolicy(slot)),
      ({ slot }) => objectKey(slot),
    );
    return [
      ...certain.map((write) => holderSubject(context, write)),
      ...sets.map((write) => setSubject(context, write)),
    ];
  },
};
