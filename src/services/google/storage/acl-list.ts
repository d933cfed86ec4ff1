/**
 * How the Google provider compares a `role_entity` list with the ACL that it reads.
 *
 * Before 7.11 it looks at only as many entries of the ACL as the list has, and sees no difference if each of those is
 * listed or is the project's owners. So with the ACL `owners, editors, viewers, web`:
 *
 * - the list `owners, editors, viewers` shows no difference, and `web` stays;
 * - nor does the list `editors, viewers, web, ana`, and `ana` is never added.
 */
import type { Claim, Comparison } from "../../../core/claim.ts";
import { groupBy, unique } from "../../../core/collections.ts";
import type { Slot } from "../../../core/entry.ts";
import { asList } from "../../../core/json.ts";
import { GOOGLE } from "../../../core/places.ts";
import type { State } from "../../../core/state.ts";
import { hasSymbol, lowerCase } from "../../../core/symbol.ts";
import { code, listOf } from "../../../core/text.ts";
import { bindingParts, describeMember, EDITORS, OWNERS, VIEWERS } from "../model.ts";
import { aclItem, aclOrderSlot, LEGACY_ROLES } from "./acl.ts";

export const KEEPS_PROJECT_DEFAULTS_SINCE = "7.11.0";

const BY_POSITION = `Before ${KEEPS_PROJECT_DEFAULTS_SINCE} the provider compares the list with the ACL by position`;
const UPGRADE = `Upgrade the Google provider to ${KEEPS_PROJECT_DEFAULTS_SINCE} or later.`;
const ASSUMED_ORDER = ", which is taken to be listed with the project's owners first and the newest entry last";

/** The roles that a new bucket gives its project's teams. From 7.11 an update keeps them for any project's teams. */
export function isTeamsDefaultRole(slot: Slot): boolean {
  const { role, member } = bindingParts(slot);
  const teams = { [LEGACY_ROLES.OWNER]: [OWNERS, EDITORS], [LEGACY_ROLES.READER]: [VIEWERS] }[role] ?? [];
  return teams.some((team) => member.startsWith(team));
}

/** Entries that were read keep the service's order. The others follow in the order in which they were made. */
function listedAcl(cloud: State, on: string): { items: string[]; assumed: boolean } {
  const read = cloud.get(aclOrderSlot(on))?.value;
  const held = cloud
    .within({ kind: "bucket-binding", place: GOOGLE, on, item: [] })
    .filter((entry) => Object.values(LEGACY_ROLES).includes(bindingParts(entry).role))
    .map(aclItem);
  const known = asList(read)
    .map(String)
    .filter((item) => held.includes(item));
  return { items: unique([...known, ...held]), assumed: read === undefined };
}

/** `listed` holds the list's entries in its own order. */
export function comparisonByPosition(on: string, listed: readonly Slot[]): Comparison {
  const wanted = listed.map(aclItem);
  const isOwners = (item = "") => item.startsWith(`${LEGACY_ROLES.OWNER} ${OWNERS}`);
  const asSet = (items: readonly string[]) => unique(items).sort().join();
  const compare = (cloud: State) => {
    const { items, assumed } = listedAcl(cloud, on);
    const seen = unique(wanted.map((_, position) => items[position] ?? ""));
    const looksSame =
      seen.length === unique(wanted).length && seen.every((item) => isOwners(item) || wanted.includes(item));
    const others = (list: readonly string[]) => asSet(list.filter((item) => !isOwners(item)));
    const quirk = (effect: string) => ({
      reason: `${BY_POSITION}, and ${effect} this ACL${assumed ? ASSUMED_ORDER : ""}`,
      fix: UPGRADE,
      assumed,
    });
    return { looksSame, isSame: others(items) === others(wanted), quirk };
  };
  return {
    key: wanted.join(),
    needs: [aclOrderSlot(on)],
    overlooks(cloud) {
      const { looksSame, isSame, quirk } = compare(cloud);
      return looksSame && !isSame ? quirk("sees no difference from") : undefined;
    },
    imagines(cloud) {
      const { looksSame, isSame, quirk } = compare(cloud);
      return isSame && !looksSame ? quirk("always sees a difference from") : undefined;
    },
  };
}

/** The provider compares entities as text, and Google lists them in its own spelling. */
export function respeltEntity(entities: readonly string[]): Claim["perpetualDiff"] {
  for (const entity of entities) {
    if (/^(user|group|domain)-/.test(entity) && lowerCase(entity) !== entity) {
      return {
        reason: `Google lists ${code(entity)} in lower case, and the provider takes that for another entity`,
        fix: "Write it in lower case.",
        respell: { from: entity, to: lowerCase(entity) },
      };
    }
    if (/^project-(owners|editors|viewers)-[a-z]/.test(entity) && !hasSymbol(entity)) {
      return {
        reason: `Google lists ${code(entity)} by the project's number, and the provider takes that for another entity`,
        fix: "Write the number in place of the project's id.",
      };
    }
  }
  return undefined;
}

export function twoRoles(listed: readonly (readonly [role: string, member: string])[]): Claim["perpetualDiff"] {
  for (const [member, own] of groupBy(listed, ([, member]) => member)) {
    const roles = unique(own.map(([role]) => role));
    if (roles.length > 1) {
      const reason = `An ACL holds one role for each entity, and ${describeMember(member)} is listed as ${listOf(roles.map(code))}`;
      return { reason, fix: "Keep only the highest, which includes the others." };
    }
  }
  return undefined;
}
