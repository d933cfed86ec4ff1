/**
 * Who gains and loses what. Each service lists the principals and resources that a change may alter, with what they
 * permit before and after. This compares the two sides of each, and collects the differences as `PermissionChange`s.
 */

import { groupBy, uniqueBy } from "../../core/collections.ts";
import { lastWrites } from "../../core/declared.ts";
import { keyOf, sameValue } from "../../core/entry.ts";
import { stableJson } from "../../core/json.ts";
import {
  mapNames,
  type NamedObject,
  type NamedPermission,
  type PermissionChange,
  type Principal,
} from "../../core/permission-change.ts";
import { splitPlace } from "../../core/places.ts";
import type { Undecided, Write } from "../../core/rule.ts";
import { factsOf, symbolsIn } from "../../core/symbol.ts";
import { type ChangedPermission, comparePolicies, type Difference, type PolicySet } from "../../policy/compare.ts";
import { holdsWithoutKey, isMatch } from "../../policy/conditions.ts";
import { nameOf, namePrincipal } from "../../policy/names.ts";
import { SERVICES } from "../../services/index.ts";
import type { PermissionContext, PermissionSubject, Permissions } from "../../services/permissions.ts";
import { replay } from "../simulate/applies.ts";
import { GIVE_A_VALUE, sourcesOf } from "../wording.ts";
import { compareGrants } from "./grants.ts";
import { groupPermissions, namedObject, namesIn, redactorOf } from "./group.ts";

const MOST_OF_ROLE = 3;

/**
 * From the cloud now to the cloud once every tool has converged. `repairs` are the writes of base against itself. They
 * undo drift with or without the change, so they are left out.
 */
export async function comparePermissions(
  whole: PermissionContext,
  repairs: readonly Write[] = [],
): Promise<{ permissionChanges: PermissionChange[]; undecided: Undecided[] }> {
  const context = withoutRepairs(whole, repairs);
  const differences = new Map<string | PermissionSubject, Difference>();
  const compare = async (subject: PermissionSubject) => {
    const { before, after, comparisonKey = subject } = subject;
    const difference = differences.get(comparisonKey) ?? (await comparePolicies(before, after));
    differences.set(comparisonKey, difference);
    return difference;
  };
  const changes: PermissionChange[] = [];
  const undecided: Undecided[] = [];
  const subjects = subjectsOf(context);
  const namesakes = groupBy(subjects, ({ slot }) => slot.on);
  for (const subject of subjects) {
    const { before, after, sources, role } = subject;
    const allowed = await compare(subject);
    const denied = await comparePolicies(deniedBy(before), deniedBy(after));
    const allows =
      role && allowed.gains.length > 0
        ? [...groupPermissions(context, role, (await compare(role)).gains), ...(role.gained ?? [])].slice(
            0,
            MOST_OF_ROLE,
          )
        : [];
    const redact = redactorOf(context, [...sources, ...(role?.sources ?? [])]);
    const { account } = splitPlace(subject.slot);
    const isAmbiguous = namesakes.get(subject.slot.on)?.some(({ slot }) => splitPlace(slot).account !== account);
    const object = { ...namedObject(context, subject), ...(isAmbiguous && { account: nameOf(context, account) }) };
    const assumedBy = subject.assumedBy?.map((id) => nameOf(context, id)) ?? [];
    for (const change of changesOf(context, subject, object, allowed, denied)) {
      const isGain = change.direction === "gained";
      const withRole = isGain && change.type === "assume-role" && allows.length > 0 ? { ...change, allows } : change;
      changes.push(mapNames(isGain && assumedBy.length > 0 ? { ...withRole, assumedBy } : withRole, redact));
    }
    const unknowns = [...allowed.unknowns, ...denied.unknowns, ...symbolsIn(subject.unknownGains?.join() ?? "")];
    if (unknowns.length > 0) undecided.push(cannotCompare(context, subject.write, unknowns));
  }
  // A lifted setting names no principal, so it follows the changes that do.
  const isSetting = ({ type }: PermissionChange) => Number(type === "restricted-by-setting");
  return {
    permissionChanges: uniqueBy([...changes, ...compareGrants(context)], stableJson).sort(
      (a, b) => isSetting(a) - isSetting(b),
    ),
    undecided: uniqueBy(undecided, ({ subject }) => subject),
  };
}

function withoutRepairs(context: PermissionContext, repairs: readonly Write[]): PermissionContext {
  const anyway = lastWrites(repairs).filter(({ slot, after }) => sameValue(after, context.after.get(slot)));
  const keys = new Set(anyway.map(({ slot }) => keyOf(slot)));
  return {
    ...context,
    before: replay(context.before, anyway),
    writes: context.writes.filter(({ slot }) => !keys.has(keyOf(slot))),
  };
}

/** Principals first, then resources in the order of their writes. */
function subjectsOf(context: PermissionContext): PermissionSubject[] {
  const positions = new Map(lastWrites(context.writes).map(({ slot }, index) => [keyOf(slot), index]));
  const position = ({ policyType, write }: PermissionSubject) =>
    policyType === "identity" ? -1 : (positions.get(keyOf(write.slot)) ?? -1);
  return SERVICES.flatMap(({ permissions }) => permissions.subjects?.(context) ?? []).sort(
    (a, b) => position(a) - position(b),
  );
}

/** The denies as allows, so that comparing them gives what is newly and no longer denied. */
function deniedBy({ denies = [] }: Permissions): PolicySet {
  return { statements: denies.map((statement) => ({ ...statement, effect: "Allow" })), opaque: [] };
}

function changesOf(
  context: PermissionContext,
  subject: PermissionSubject,
  object: NamedObject,
  allowed: Difference,
  denied: Difference,
): PermissionChange[] {
  const ofObject = (direction: PermissionChange["direction"], permissions: readonly NamedPermission[] = []) =>
    permissions.map((permission): PermissionChange => ({ direction, principal: object, ...permission }));
  const principalOf = ({ principal }: ChangedPermission): Principal =>
    subject.policyType === "identity" ? object : namePrincipal(namesIn(context, subject.slot), principal);
  // `*` under conditions is often a few callers, so it is kept apart from `*` without any.
  const principalKey = (change: ChangedPermission) =>
    stableJson([principalOf(change), principalOf(change).type === "anyone" && change.conditions.length > 0]);
  const split = (changes: readonly ChangedPermission[]) => {
    if (subject.policyType !== "identity") return [...groupBy(changes.map(withCaller), principalKey).values()];
    return isFilled(changes) ? [changes] : [];
  };
  const byPrincipal = (direction: PermissionChange["direction"], changes: readonly ChangedPermission[]) =>
    split(changes).flatMap((own) =>
      groupPermissions(context, subject, own).map(
        (permission): PermissionChange => ({ direction, principal: principalOf(own[0]), ...permission }),
      ),
    );
  return [
    ...ofObject("gained", subject.gained),
    ...ofObject("lost", subject.lost),
    ...byPrincipal("gained", allowed.gains),
    ...byPrincipal("lost", allowed.losses),
    ...[...byPrincipal("lost", denied.gains), ...byPrincipal("gained", denied.losses)].map(
      (change) => ({ ...change, byDeny: true }) as const,
    ),
    ...ofObject(
      "lost",
      allowed.dropped.map(({ token }) => ({ type: "unknown-statement", name: token })),
    ),
  ];
}

/** `*` where `aws:PrincipalArn` or `aws:PrincipalAccount` has one value is that principal. Exemptions from a deny are written so. */
function withCaller(change: ChangedPermission): ChangedPermission {
  const { principal, conditions } = change;
  const caller = conditions.find(
    (condition) =>
      /^aws:Principal(Arn|Account)$/i.test(condition.key) &&
      isMatch(condition) &&
      !holdsWithoutKey(condition) &&
      condition.values.length === 1,
  );
  const pattern = caller?.values[0];
  if (pattern === undefined || principal.pattern !== "*" || principal.except || principal.kept) return change;
  return { ...change, principal: { pattern }, conditions: conditions.filter((condition) => condition !== caller) };
}

function cannotCompare(
  context: PermissionContext,
  { slot, cause }: Write,
  unknowns: Difference["unknowns"],
): Undecided {
  const values = sourcesOf(unknowns, 3);
  const reason = unknowns.some(({ token }) => factsOf(token).isTooLarge)
    ? `What changes in ${context.phrase([slot])} was not worked out, since its principals, actions, resources and conditions combine in too many ways. Review it by hand.`
    : `What changes in ${context.phrase([slot])} depends on ${values}. ${GIVE_A_VALUE}`;
  return { subject: `${keyOf(slot)} incomparable`, cause, reason };
}

function isFilled<T>(list: readonly T[]): list is readonly [T, ...T[]] {
  return list.length > 0;
}
