import { groupBy } from "../../../../core/collections.ts";
import { type Declared, declared } from "../../../../core/declared.ts";
import { type Entry, keyOf, type Scope, type Slot } from "../../../../core/entry.ts";
import { defineRule, type RuleContext, type RuleResult, type Violation } from "../../../../core/rule.ts";
import { hasSymbol } from "../../../../core/symbol.ts";
import { capitalise, code, listOf } from "../../../../core/text.ts";
import { phrase } from "../../../entries.ts";
import { type LakeTarget, targetObject, targetOf } from "../model.ts";

const IDS = ["wrong-permission"] as const;
type Id = (typeof IDS)[number];

const DATABASE = ["ALL", "ALTER", "CREATE_TABLE", "DESCRIBE", "DROP"];
const TABLE = ["ALL", "ALTER", "DELETE", "DESCRIBE", "DROP", "INSERT", "SELECT"];
const CREATES = ["CREATE_CATALOG", "CREATE_DATABASE", "CREATE_LF_TAG", "CREATE_LF_TAG_EXPRESSION"];

const PERMISSIONS: Record<Exclude<LakeTarget["type"], "tag-policy">, readonly string[]> = {
  catalog: [...CREATES, "ALL", "ALTER", "DESCRIBE", "DROP", "SUPER_USER"],
  database: DATABASE,
  table: TABLE,
  columns: ["SELECT"],
  location: ["DATA_LOCATION_ACCESS"],
  tag: ["ALL", "ALTER", "ASSOCIATE", "DESCRIBE", "DROP", "GRANT_WITH_LF_TAG_EXPRESSION"],
  "cells-filter": ["DESCRIBE", "DROP", "SELECT"],
};

function permissionsOf(target: LakeTarget): readonly string[] {
  if (target.type !== "tag-policy") return PERMISSIONS[target.type];
  if (target.resourceType === "TABLE") return TABLE;
  return target.resourceType === "DATABASE" ? DATABASE : [...DATABASE, ...TABLE];
}

const isGrant = ({ kind }: Slot) => kind === "lake-grant";

function checkWrongPermission(context: RuleContext): RuleResult<Id> {
  const violation = ({ entry, cause }: Declared, detail: string | undefined): Violation<Id>[] =>
    detail
      ? [
          {
            rule: "wrong-permission",
            subject: keyOf(entry),
            cause,
            refused: [entry],
            title: `${capitalise(phrase(entry))} is refused`,
            detail,
          },
        ]
      : [];
  const grants = declared(context, isGrant);
  const options = declared(context, ({ kind }) => kind === "lake-grant-option");
  const conflict = conflicts(context, grants.length > 0);
  return {
    violations: [
      ...grants.flatMap((grant) => violation(grant, notTaken(grant.entry) ?? conflict(grant.entry))),
      ...options.flatMap((option) => violation(option, badOption(context, option.entry))),
    ],
  };
}

function notTaken(entry: Entry): string | undefined {
  const [, permission = ""] = entry.item;
  const taken = permissionsOf(targetOf(entry));
  if (hasSymbol(permission) || taken.includes(permission)) return undefined;
  return `Lake Formation takes only ${listOf(taken.map(code), taken.length)} there, so the apply fails. Grant ${code(permission)} on a target that takes it, or leave it out.`;
}

function badOption({ after }: RuleContext, entry: Entry): string | undefined {
  const target = targetOf(entry);
  if (target.type === "columns" && target.excluded) {
    return "A grant that excludes columns cannot carry the grant option. List the included columns, or drop the option.";
  }
  const held = after
    .within({ ...entry, kind: "lake-grant", item: entry.item.slice(0, 1) })
    .map(({ item }) => item[1] ?? "");
  const [, permission = ""] = entry.item;
  if (hasSymbol([permission, ...held]) || held.includes(permission) || held.includes("ALL")) return undefined;
  return `The grant option needs the permission itself. Add ${code(permission)} to the permissions, or drop the option.`;
}

/** The principal's grants on the whole of the table that a grant is on, or on some of whose columns it is. */
function tableScope(slot: Slot): Scope | undefined {
  const target = targetOf(slot);
  if (target.type !== "columns" && target.type !== "table") return undefined;
  const { catalog, database, table } = target;
  const on = targetObject(slot.place, { type: "table", catalog, database, table });
  return { kind: "lake-grant", place: slot.place, on, item: slot.item.slice(0, 1) };
}

/** One principal cannot hold both a part of a table and a permission on all of it. The newer grant is at fault. */
function conflicts(context: RuleContext, wanted: boolean): (entry: Entry) => string | undefined {
  const onColumns = wanted ? [...context.after].filter((e) => isGrant(e) && targetOf(e).type === "columns") : [];
  const partial = groupBy(onColumns, (entry) => keyOf(tableScope(entry) ?? entry));
  return (entry) => {
    const scope = tableScope(entry);
    if (!scope || context.before.get(entry)) return undefined;
    const whole = scope.on === entry.on;
    const others = whole
      ? (partial.get(keyOf(scope)) ?? []).filter((e) => context.before.get(e))
      : context.after.within(scope);
    if (others.length === 0) return undefined;
    return `It conflicts with ${context.phrase(others)}: a principal cannot hold some columns of a table and a permission on the whole. Keep one of the two.`;
  };
}

function lakeNeeds({ writes }: RuleContext): Scope[] {
  return writes.flatMap(({ slot, after }) => (after && isGrant(slot) && tableScope(slot)) || []);
}

export const wrongPermissionRule = defineRule({
  ids: IDS,
  needs: lakeNeeds,
  check: checkWrongPermission,
});
