/**
 * Comparing two policies gives one change for each action and resource. This groups one principal's changes into few
 * permissions: one for each service, access level, set of resources and set of conditions. So `s3:GetObject` and
 * `s3:GetObjectAcl`, each on `a/*` and `b/*`, are four changes and one permission.
 */
import { groupBy, uniqueBy } from "../../core/collections.ts";
import { type Slot, splitObject } from "../../core/entry.ts";
import { stableJson } from "../../core/json.ts";
import type {
  ActionsPermission,
  Conditional,
  NamedObject,
  NamedPermission,
  NamePattern,
} from "../../core/permission-change.ts";
import { splitPlace } from "../../core/places.ts";
import { code } from "../../core/text.ts";
import { splitAction } from "../../policy/catalogue.ts";
import type { ChangedPermission } from "../../policy/compare.ts";
import { type Names, nameConditions, nameOf, namePattern } from "../../policy/names.ts";
import { holdsAction, serviceOfPattern } from "../../policy/regions.ts";
import { levelOf, readsData } from "../../policy/risk.ts";
import { assumeRoleGrants } from "../../policy/trust.ts";
import type { PermissionContext, PermissionSubject } from "../../services/permissions.ts";

/** Most dangerous first. */
const LEVELS = ["all", "permissions management", "write", "tagging", "read", "list"];

const grouped = new WeakMap<readonly ChangedPermission[], Map<string | undefined, NamedPermission[]>>();

export function redactorOf({ sensitivity }: PermissionContext, slots: readonly Slot[]): (name: string) => string {
  return (name) => sensitivity.redact(code(name), { slots }).slice(1, -1);
}

/** How to name what is said about the slot. `isPublic` is for text that is known to be in the manifests. */
export function namesIn(context: PermissionContext, slot: Slot, isPublic = false): Names {
  return { account: splitPlace(slot).account, mayName: (text) => isPublic || context.mayName(text) };
}

export function namedObject(context: PermissionContext, { slot, noun }: PermissionSubject): NamedObject {
  const [, name] = splitObject(slot.on);
  return { type: "object", noun, name: context.declarer(slot) ? name : nameOf(context, name) };
}

/** The most dangerous come first. */
export function groupPermissions(
  context: PermissionContext,
  subject: PermissionSubject,
  changes: readonly ChangedPermission[],
): NamedPermission[] {
  const { policyType, sources, actsOnObject } = subject;
  const redact = redactorOf(context, sources);
  const names: Names = { ...namesIn(context, subject.slot), isSensitive: (text) => code(redact(text)) !== code(text) };
  if (policyType === "trust") {
    // Beside the right to assume a role, `sts:TagSession` and the like are not worth a line.
    const assuming = changes.filter((change) =>
      assumeRoleGrants([{ ...change, action: { pattern: change.action.pattern } }]).some(({ action }) =>
        holdsAction(change.action, action.pattern),
      ),
    );
    const role = namedObject(context, subject);
    if (assuming.length > 0)
      return assuming.map((change) => ({ type: "assume-role", role, ...limitsOf(names, change) }));
  }

  const shown = changes.filter(
    (change) => !change.sources.some((text) => context.sensitivity.redactsAction(text, sources)),
  );
  // Roles with the same policies share one list of changes, which can hold thousands. Only a secret sets them apart.
  const isSensitive = ({ action, resource }: ChangedPermission) =>
    [action.from, resource.from].some((texts) => texts?.some((text) => names.isSensitive?.(text)));
  if (policyType === "identity" && shown.length === changes.length && !changes.some(isSensitive)) {
    const byAccount = grouped.get(changes) ?? new Map<string | undefined, NamedPermission[]>();
    const permissions = byAccount.get(names.account) ?? groupActions(names, subject, changes);
    grouped.set(changes, byAccount.set(names.account, permissions));
    return permissions;
  }
  const applicable = shown.filter(({ known }) => !known || !actsOnObject || actsOnObject(known));
  return [
    ...groupActions(names, subject, applicable, actsOnObject && namedObject(context, subject)),
    ...(shown.length < changes.length ? [{ type: "sensitive-actions" } as const] : []),
  ];
}

function limitsOf(names: Names, { conditions, unless = [], keptWhen = [] }: ChangedPermission): Conditional {
  const each = (lists: typeof unless) =>
    uniqueBy(
      lists.map((list) => nameConditions(names, list)),
      stableJson,
    );
  return {
    conditions: nameConditions(names, conditions),
    ...(unless.length > 0 && { unless: each(unless) }),
    ...(keptWhen.length > 0 && { keptWhen: each(keptWhen) }),
  };
}

/** `object` is given where the resource `*` means only that. */
function groupActions(
  names: Names,
  { managedPolicies }: PermissionSubject,
  changes: readonly ChangedPermission[],
  object?: NamedObject,
): ActionsPermission[] {
  const rows = changes.map((change) => {
    const policy = managedPolicies?.get(change.statement);
    const via = policy === undefined ? undefined : nameOf(names, policy);
    // AWS publishes its policies, so their actions are as public as their names.
    const isPublished = (text: string) => Boolean(via && change.statement.actions?.includes(text));
    const { action, id, ...category } = classify(
      { ...names, mayName: (text) => isPublished(text) || names.mayName(text) },
      change,
    );
    const shared = { ...category, ...(via !== undefined && { via }), ...limitsOf(names, change) };
    const isData = change.known !== undefined && readsData(change.known);
    return { shared, id, action, isData, resource: namePattern(names, change.resource) };
  });
  const actions = [...groupBy(rows, ({ shared, id }) => JSON.stringify([shared, id])).values()].map((group) => ({
    ...group[0],
    resources: resourcesOf(
      group.map(({ resource }) => resource),
      object,
    ),
  }));
  return [...groupBy(actions, ({ shared, resources }) => JSON.stringify([shared, resources])).values()]
    .map((group): ActionsPermission => {
      const [{ shared, resources }] = group;
      const dataFirst = group.toSorted((a, b) => Number(b.isData) - Number(a.isData));
      const data = dataFirst[0]?.isData && { readsData: true as const };
      return { type: "actions", ...shared, ...data, actions: dataFirst.map(({ action }) => action), resources };
    })
    .sort((a, b) => rank(a) - rank(b) || (a.service ?? a.level ?? "").localeCompare(b.service ?? b.level ?? "", "en"));
}

/** `id` tells actions apart even where their names may not be shown, so that they can be counted. */
function classify(
  names: Names,
  { known, sources, action, isUnlisted }: ChangedPermission,
): Pick<ActionsPermission, "service" | "level"> & { action: NamePattern; id: unknown } {
  if (known) {
    const { service, name } = known;
    const mayName = sources.every((text) => names.mayName(text));
    return { service, level: levelOf(known), action: { pattern: mayName ? name : null }, id: name };
  }
  const [pattern, prefix] = [namePattern(names, action), serviceOfPattern(action.pattern)];
  if (prefix !== "*" && !isUnlisted && splitAction(action.pattern)[1] === "*")
    return { service: prefix, level: "all", action: { ...pattern, pattern: "*" }, id: [action.except, action.kept] };
  return { ...(isUnlisted && { level: "unknown" }), action: pattern, id: action };
}

function resourcesOf(patterns: readonly NamePattern[], object?: NamedObject): ActionsPermission["resources"] {
  const everything = patterns.find(({ pattern, except, kept }) => pattern === "*" && !except && !kept);
  if (everything) return [object ?? everything];
  return uniqueBy(patterns, stableJson).sort((a, b) => (stableJson(a) < stableJson(b) ? -1 : 1));
}

function rank({ level = "", actions }: ActionsPermission): number {
  if (LEVELS.includes(level)) return LEVELS.indexOf(level);
  return actions.some(({ pattern }) => pattern === "*") ? -1 : LEVELS.length;
}
