/**
 * The comment's table of who gains and loses what, riskiest first. Each permission change gives one row, and rows that
 * differ in one cell are merged: first their actions, then their principals, then their resources.
 *
 *     | role `reports` | can now **read data** (`s3:GetObject`) | bucket `ledger` |
 */
import { groupBy, unique } from "../core/collections.ts";
import {
  type ActionsPermission,
  type AssumePermission,
  type Conditional,
  describeConditions,
  describeName,
  describePrincipal,
  type GrantPermission,
  type NamedCondition,
  type NamedObject,
  type NamedPermission,
  type NamePattern,
  type PermissionChange,
  type Principal,
} from "../core/permission-change.ts";
import { code, count, listOf } from "../core/text.ts";
import { describePermission, describeProjects } from "./permissions.ts";
import { actionNames, CALLER_KEYS, describeNeeds, listNames, Namer, verbFor, verbOf } from "./summary-cells.ts";

/** The middle cell is `lead`, `verb` and `rest`, since only a template can make the verb bold. */
export interface SummaryRow {
  readonly who: string;
  readonly lead: string;
  readonly verb: string;
  readonly rest: string;
  readonly isGrave: boolean;
  readonly on: string;
}

export interface Summary {
  readonly rows: readonly SummaryRow[];
  /** Stands above the rows of a large change, of which only the first few are shown. */
  readonly sentence?: string;
}

/** A row before it is merged. Its middle cell reads: lead, verbs, (names), tail. */
interface Draft {
  readonly who: readonly string[];
  readonly isGain: boolean;
  readonly risk: number;
  readonly lead: string;
  readonly verbs: readonly string[];
  readonly names: readonly string[];
  readonly tail: string;
  readonly on: readonly string[];
  /** "to", where the row says what something is narrowed or widened to. */
  readonly preposition?: string;
  /** Follows `who`: ", in `prod`". */
  readonly where: string;
  /** Actions with exceptions. They share no row with others, which would read as more exceptions. */
  readonly excepting?: string;
}

type Cells = Omit<Draft, "who" | "isGain" | "where">;

const MOST_ROWS = 6;
const ROWS_OF_LARGE_CHANGE = 4;
/** From here up, the verb of a gain is bold. */
const GRAVE = 4;
const OUTSIDER = 4;
const SINGULAR_LEAD = /^((?:now |no longer )?(?:gain|get|lose|need|turn))s\b/;

export function summariseForComment(changes: readonly PermissionChange[]): Summary {
  const namer = new Namer(changes);
  const gaining = new Set(changes.filter(isGained).map(({ principal }) => principalKey(principal)));
  const drafts = [...groupBy(withJoinedValues(withoutLesserGains(changes)), managedPolicyKey).values()]
    .map((group) => draftOf(group, namer, gaining))
    .sort((a, b) => Number(b.isGain) - Number(a.isGain) || b.risk - a.risk);
  const rows = merge(merge(merge(drafts, ["verbs", "names"]), ["who"]), ["on"]).map(rowOf);
  if (rows.length <= MOST_ROWS) return { rows };
  const principals = (isGain: boolean) =>
    unique(drafts.filter((d) => d.isGain === isGain).flatMap(({ who }) => who)).length;
  const [gainers, losers] = [principals(true), principals(false)];
  const clause = (amount: number, verb: string) =>
    amount === 0 ? `nobody ${verb}s` : `${count(amount, "principal")} ${verb}${amount === 1 ? "s" : ""}`;
  const sentence = `${clause(gainers, "gain")} access and ${clause(losers, "lose")} ${losers === 0 ? "any" : "some"}. The ${ROWS_OF_LARGE_CHANGE} riskiest of ${rows.length} changes:`;
  return { rows: rows.slice(0, ROWS_OF_LARGE_CHANGE), sentence };
}

/** Makes one change of those that differ only in the value that a condition asks for, such as a region. */
function withJoinedValues(changes: readonly PermissionChange[]): readonly PermissionChange[] {
  const conditionsOf = (change: PermissionChange) => ("conditions" in change ? change.conditions : []);
  // Keys that say who the caller is go in the first cell, and are merged there.
  const keys = changes
    .flatMap(conditionsOf)
    .flatMap(({ key, matches }) => (key && matches && key !== "sub" && !CALLER_KEYS.test(key) ? key : []));
  return unique(keys).reduce((joined, key) => {
    const testOf = (change: PermissionChange) => conditionsOf(change).find((one) => one.key === key && one.matches);
    const withValues = (change: PermissionChange, values: NamedCondition["values"]) => ({
      ...change,
      conditions: conditionsOf(change).map((one) => (one === testOf(change) ? { ...one, values } : one)),
    });
    const alike = groupBy(joined, (change) => (testOf(change) ? JSON.stringify(withValues(change, [])) : change));
    return [...alike.values()].map((group) =>
      group.length === 1 ? group[0] : withValues(group[0], unique(group.flatMap((one) => testOf(one)?.values ?? []))),
    );
  }, changes);
}

function principalKey(principal: Principal): string {
  return JSON.stringify([
    principal.type,
    "noun" in principal && principal.noun,
    "name" in principal && principal.name,
    "account" in principal && principal.account,
    "except" in principal && principal.except,
  ]);
}

function isGained({ direction }: PermissionChange): boolean {
  return direction === "gained";
}

/** Of a principal that can now do anything, that is all there is to say. */
function withoutLesserGains(changes: readonly PermissionChange[]): PermissionChange[] {
  const isAll = (item: NamePattern | NamedObject) => "pattern" in item && item.pattern === "*" && !item.except;
  const isEverything = (change: PermissionChange) =>
    change.type === "actions" &&
    isGained(change) &&
    !change.service &&
    !change.byDeny &&
    change.conditions.length === 0 &&
    change.actions.some(isAll) &&
    change.resources.some(isAll);
  const administrators = new Set(changes.filter(isEverything).map(({ principal }) => principalKey(principal)));
  return changes.filter(
    (change) =>
      change.type !== "actions" ||
      !isGained(change) ||
      isEverything(change) ||
      !administrators.has(principalKey(change.principal)),
  );
}

/** All that comes with one AWS-managed policy is one row. Any other change is alone under its key. */
function managedPolicyKey(change: PermissionChange): unknown {
  const via = change.type === "actions" && change.via;
  return via ? JSON.stringify([change.principal, change.direction, via]) : change;
}

function merge(drafts: readonly Draft[], fields: readonly ("who" | "verbs" | "names" | "on")[]): Draft[] {
  const blank = Object.fromEntries(fields.map((field) => [field, null]));
  return [...groupBy(drafts, (draft) => JSON.stringify({ ...draft, ...blank, risk: null })).values()].map((group) => ({
    ...group[0],
    ...Object.fromEntries(fields.map((field) => [field, unique(group.flatMap((draft) => draft[field]))])),
  }));
}

function rowOf({ who, isGain, risk, lead, verbs, names, tail, on, preposition, where }: Draft): SummaryRow {
  const listed = listOf(names, names.length > 3 ? 2 : 3);
  return {
    who: listNames(who) + where,
    lead: who.length > 1 ? lead.replace(SINGULAR_LEAD, "$1") : lead,
    verb: listOf(verbs.map((verb) => verbFor(verb, isGain))),
    rest: `${verbs.length > 0 && listed ? `(${listed})` : listed}${tail}`,
    isGrave: isGain && risk >= GRAVE,
    on: [preposition, listNames(on)].filter(Boolean).join(" "),
  };
}

function draftOf(
  group: readonly [PermissionChange, ...PermissionChange[]],
  namer: Namer,
  gaining: ReadonlySet<string>,
): Draft {
  const [change] = group;
  const { who, conditions } = namer.who(change);
  const isGain = isGained(change);
  const cells = (): Cells => {
    switch (change.type) {
      case "actions":
        return change.via
          ? managedCells(
              group.flatMap((one) => (one.type === "actions" ? [one] : [])),
              isGain,
              namer,
            )
          : actionCells({ ...change, conditions }, isGain, change.byDeny, namer);
      case "assume-role": {
        // A role that gains in this change has rows of its own.
        const allows = gaining.has(principalKey(change.role)) ? undefined : change.allows;
        const isService = change.principal.type === "other" && !change.principal.short;
        return { ...assumeCells({ ...change, conditions, allows }, isGain, namer), ...(isService && { risk: 2 }) };
      }
      case "grant":
        return grantCells(change, isGain);
      case "restricted-by-setting":
        return {
          ...plainCells(isGain ? "turns off" : "turns on", [describeName(change.name, "a setting")]),
          on: ["its public access block"],
          risk: 3.5,
        };
      default:
        return { ...plainCells(isGain ? "gains" : "loses", describePermission(change)), risk: 3.5 };
    }
  };
  const { risk, ...rest } = cells();
  const isOutsider = change.principal.type === "anyone" || change.principal.type === "account" || !!change.assumedBy;
  const accounts = change.assumedBy?.map((name) => describePrincipal({ type: "account", name }));
  return {
    who: [accounts ? `${who}, which ${listNames(accounts)} can assume` : who],
    isGain,
    where: describeProjects(change),
    ...(change.type === "actions" && change.actions.some(({ except }) => except) && { excepting: rest.names.join() }),
    ...rest,
    risk: risk + (isOutsider && !change.byDeny ? OUTSIDER : 0),
  };
}

function plainCells(lead: string, names: readonly string[]): Omit<Cells, "risk"> {
  return { lead, verbs: [], names, tail: "", on: [] };
}

/** The words around a verb: "can now … when", "no longer needs MFA to …", "can now … only when". */
function frameOf({ conditions, keptWhen }: Conditional, isGain: boolean): Pick<Cells, "lead" | "tail"> {
  const when = describeConditions(conditions);
  if (!keptWhen) return { lead: isGain ? "can now" : "can no longer", tail: when };
  if (isGain && keptWhen.flat().some(({ key }) => key === "sub" || conditions.some((own) => own.key === key)))
    return {
      lead: "can now",
      tail: `${when} (before, only${keptWhen.map((list) => describeConditions(list)).join(" or")})`,
    };
  return { lead: `${isGain ? "no longer" : "now"} needs ${describeNeeds(keptWhen)} to`, tail: when };
}

function actionCells(permission: ActionsPermission, isGain: boolean, byDeny: true | undefined, namer: Namer): Cells {
  const { verb, risk: base } = verbOf(permission);
  const { resources, actions } = permission;
  const names = actionNames(permission);
  const on = unique(resources.map((resource) => namer.resource(resource)));
  const risk = base + (resources.some((resource) => "pattern" in resource && resource.pattern === "*") ? 0.4 : 0);
  const frame = frameOf(permission, isGain);
  if (byDeny) return { ...denyCells(permission, isGain), risk, on };

  const keptOf = (resource: (typeof resources)[number]) => ("noun" in resource ? [] : (resource.kept ?? []));
  if (!permission.keptWhen && resources.every((resource) => keptOf(resource).length > 0)) {
    const kept = unique(resources.flatMap(keptOf).map((resource) => namer.resource(resource)));
    const [from, to] = isGain ? [kept, on] : [on, kept];
    const tail = ` ${isGain ? "widened" : "narrowed"} from ${listOf(from, 2)}${frame.tail}`;
    return { ...plainCells("", names), risk, tail, on: to, preposition: "to" };
  }
  const keptActions = actions.flatMap(({ kept = [] }) => kept.map(({ pattern }) => describeName(pattern, "others")));
  if (!isGain && !permission.keptWhen && keptActions.length > 0)
    return { ...plainCells("", names), risk, tail: ` narrowed to ${listOf(unique(keptActions), 3)}${frame.tail}`, on };
  const withKept = resources.map((resource) => {
    const kept = keptOf(resource).map((one) => namer.resource(one));
    return namer.resource(resource) + (kept.length > 0 ? ` beyond ${listOf(unique(kept), 2)}` : "");
  });
  return { ...frame, verbs: [verb], names, risk, on: unique(withKept) };
}

/** A deny lists the callers that it spares. A row about one caller does not repeat the others. */
function denyCells(permission: ActionsPermission, isGain: boolean): Omit<Cells, "risk"> {
  const spares = ({ key, matches }: NamedCondition) => matches === false && CALLER_KEYS.test(key ?? "");
  const { conditions, keptWhen = [] } = permission;
  const tail = [
    describeConditions(conditions.filter((condition) => !spares(condition))),
    keptWhen.map((list) => describeConditions(list, "unless")).join(" or"),
    !isGain && conditions.some(spares) ? ", but for the callers that it lists" : "",
  ].join("");
  return { ...plainCells(isGain ? "now exempt from the deny of" : "now denied", actionNames(permission)), tail };
}

/** The policy by name, with the riskiest thing that comes or goes with it. */
function managedCells(parts: readonly ActionsPermission[], isGain: boolean, namer: Namer): Cells {
  const weightOf = (part: ActionsPermission) =>
    verbOf(part).risk -
    (part.conditions.length > 0 ? 3 : 0) -
    (part.resources.some((resource) => "pattern" in resource && resource.pattern === "*") ? 0 : 2);
  const top = parts.reduce((best, part) => (weightOf(part) > weightOf(best) ? part : best));
  const { verb, risk } = verbOf(top);
  const alike = parts.filter((part) => weightOf(part) === weightOf(top) && part.conditions.length === 0);
  const services = unique(alike.flatMap(({ service }) => service ?? []));
  const names =
    services.length > 1 && top.level !== "all"
      ? [`in ${listOf(services.toSorted((a, b) => a.length - b.length).map(code), 3)}`]
      : unique([top, ...alike].flatMap(actionNames));
  return {
    lead: `${isGain ? "gets" : "loses"} ${describeName(top.via ?? null, "a policy")}, so can ${isGain ? "now" : "no longer"}`,
    verbs: [verb],
    names,
    tail:
      describeConditions(top.conditions) + (parts.length > alike.length && parts.length > 1 ? ", among others" : ""),
    on: unique(top.resources.map((resource) => namer.resource(resource))),
    risk,
  };
}

function assumeCells(permission: AssumePermission, isGain: boolean, namer: Namer): Cells {
  const [first, ...others] = permission.allows ?? [];
  const viaOf = (part: NamedPermission | undefined) => (part?.type === "actions" ? part.via : undefined);
  const hasMore = others.some((other) => !viaOf(first) || viaOf(other) !== viaOf(first));
  const power = first ? `, which ${describePower(first, namer)}${hasMore ? " and more" : ""}` : "";
  const risk = Math.max(5, first?.type === "actions" ? verbOf(first).risk : 0);
  return {
    ...frameOf(permission, isGain),
    verbs: ["assume"],
    names: [],
    on: [describePrincipal(permission.role) + power],
    risk,
  };
}

function describePower(permission: NamedPermission, namer: Namer): string {
  if (permission.type !== "actions") return `has ${listOf(describePermission(permission), 2)}`;
  if (permission.via) return `has ${code(permission.via)}`;
  const on = listOf(unique(permission.resources.map((resource) => namer.resource(resource))), 2);
  return `can ${verbOf(permission).verb} (${listOf(actionNames(permission), 1)}) on ${on}`;
}

function grantCells(grant: GrantPermission, isGain: boolean): Cells {
  const { title, condition } = grant;
  const { verb, risk } = verbOf(grant);
  const names = title ? [] : [describeName(grant.name ?? null, "a grant that the manifests do not name")];
  const tail = condition === undefined ? "" : ` when ${describeName(condition, "a condition holds")}`;
  const shared = { names, tail, risk, on: [grant.on ?? "an object that the manifests do not name"] };
  if (title) return { ...shared, lead: isGain ? "now" : "no longer", verbs: [title] };
  // The name of a lesser grant says enough.
  if (risk < GRAVE) return { ...shared, lead: isGain ? "gets" : "loses", verbs: [] };
  return { ...shared, lead: isGain ? "can now" : "can no longer", verbs: [verb] };
}
