/**
 * Comparing two policies gives one change for each action and resource. This groups one principal's changes into few
 * permissions: one for each service, access level, set of resources and set of conditions. So `s3:GetObject` and
 * `s3:GetObjectAcl`, each on `a/*` and `b/*`, are four changes and one permission.
 */
import { groupBy, uniqueBy } from "../../core/collections.ts";
import { splitObject } from "../../core/entry.ts";
import { stableJson } from "../../core/json.ts";
import type { ActionsPermission, NamedObject, NamedPermission, NamePattern } from "../../core/permission-change.ts";
import type { RuleContext } from "../../core/rule.ts";
import { hasSymbol } from "../../core/symbol.ts";
import { splitAction } from "../../policy/catalogue.ts";
import type { ChangedPermission } from "../../policy/compare.ts";
import { nameConditions, nameOf, namePattern } from "../../policy/names.ts";
import { assumeRoleGrants } from "../../policy/trust.ts";
import { hasWildcard } from "../../policy/wildcard.ts";
import type { PermissionSubject } from "../../services/permissions.ts";

/** Most dangerous first. */
const LEVELS = ["all", "permissions management", "write", "tagging", "read", "list"];

export function namedObject(context: RuleContext, { slot, noun }: PermissionSubject): NamedObject {
  const [, name] = splitObject(slot.on);
  return { type: "object", noun, name: context.declarer(slot) ? name : nameOf(context, name) };
}

/** The most dangerous come first. */
export function groupPermissions(
  context: RuleContext,
  subject: PermissionSubject,
  changes: readonly ChangedPermission[],
): NamedPermission[] {
  const { policyType, sources, actsOnObject } = subject;
  // Beside the right to assume a role, `sts:TagSession` and the like are not worth a line.
  const assuming = policyType === "trust" ? changes.filter((change) => assumeRoleGrants([change]).length > 0) : [];
  if (assuming.length > 0)
    return assuming.map(({ conditions, partly }) => ({
      type: "assume-role",
      role: namedObject(context, subject),
      conditions: nameConditions(context, conditions),
      partial: partly,
    }));

  const shown = changes.filter(({ source }) => !context.sensitivity.redactsAction(source, sources));
  const applicable = shown.filter(({ known }) => !known || !actsOnObject || actsOnObject(known));
  return [
    ...groupActions(context, applicable, actsOnObject && namedObject(context, subject)),
    ...(shown.length < changes.length ? [{ type: "sensitive-actions" } as const] : []),
  ];
}

/** `object` is given where the resource `*` means only that. */
function groupActions(
  context: RuleContext,
  changes: readonly ChangedPermission[],
  object?: NamedObject,
): ActionsPermission[] {
  const rows = changes.map((change) => {
    const { action, id, ...category } = classify(context, change);
    const partial = change.partly && !change.wholeService;
    const shared = { ...category, conditions: nameConditions(context, change.conditions), partial };
    return { shared, id, action, resource: namePattern(context, change.resource) };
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
      return { type: "actions", ...shared, actions: group.map(({ action }) => action), resources };
    })
    .sort((a, b) => rank(a) - rank(b) || (a.service ?? a.level ?? "").localeCompare(b.service ?? b.level ?? "", "en"));
}

/** `id` tells actions apart even where their names may not be shown, so that they can be counted. */
function classify(
  context: RuleContext,
  { known, source, wholeService, action }: ChangedPermission,
): Pick<ActionsPermission, "service" | "level"> & { action: NamePattern; id: unknown } {
  const [prefix] = splitAction(source);
  if (wholeService) return { service: prefix.toLowerCase(), level: "all", action: { pattern: "*" }, id: "*" };
  if (known) {
    const { service, level, name } = known;
    return { service, level, action: { pattern: context.mayName(source) ? name : null }, id: name };
  }
  const pattern = namePattern(context, action);
  return { ...(!hasSymbol(source) && !hasWildcard(prefix) && { level: "unknown" }), action: pattern, id: pattern };
}

function resourcesOf(patterns: readonly NamePattern[], object?: NamedObject): ActionsPermission["resources"] {
  const everything = patterns.find(({ pattern, except }) => pattern === "*" && !except);
  if (everything) return [object ?? everything];
  return uniqueBy(patterns, stableJson).sort((a, b) => (stableJson(a) < stableJson(b) ? -1 : 1));
}

function rank({ level = "", actions }: ActionsPermission): number {
  if (LEVELS.includes(level)) return LEVELS.indexOf(level);
  return actions.some(({ pattern }) => pattern === "*") ? -1 : LEVELS.length;
}
