/** A plan's permission changes in words, by principal. */
import { groupBy, unique } from "../core/collections.ts";
import {
  type ActionsPermission,
  type Conditional,
  describeConditions,
  describeName,
  describePrincipal,
  type GrantPermission,
  type Name,
  type NamedPermission,
  type NamePattern,
  type PermissionChange,
} from "../core/permission-change.ts";
import { code, count, listOf } from "../core/text.ts";

/** One item of `effects` in the JSON output. */
export interface PrincipalSummary {
  /** "role `reports`" */
  readonly principal: string;
  /** Short phrases, such as "s3 write: `PutObject` on `arn:aws:s3:::logs/*`". */
  readonly gains: readonly string[];
  readonly losses: readonly string[];
}

export function summariseByPrincipal(changes: readonly PermissionChange[]): PrincipalSummary[] {
  return [...groupBy(changes, describeWho)].map(([principal, own]) => {
    const phrases = (wanted: PermissionChange["direction"]) =>
      unique(own.filter(({ direction }) => direction === wanted).flatMap(describeChange));
    return { principal, gains: phrases("gained"), losses: phrases("lost") };
  });
}

export function describeWho(change: PermissionChange): string {
  const { principal } = change;
  const isConditional = "conditions" in change && change.conditions.length > 0;
  return principal.type === "anyone" && !principal.except && isConditional
    ? "whoever meets the conditions"
    : describePrincipal(principal);
}

function describeChange(change: PermissionChange): string[] {
  const deny = change.direction === "gained" ? "exemption from the deny of " : "to a new deny, ";
  return describePermission(change).map((phrase) => (change.byDeny ? deny : "") + phrase + describeProjects(change));
}

/** ", in `prod`", or nothing for a change that needs no telling apart. */
export function describeProjects({ onlyIn = [] }: PermissionChange): string {
  return onlyIn.length > 0 ? `, in ${listOf(onlyIn.map(code), 3)}` : "";
}

export function describePermission(permission: NamedPermission): string[] {
  switch (permission.type) {
    case "actions":
      return [
        `${describeActions(permission)} on ${describeResources(permission)}${describeLimits(permission)}${describeVia(permission)}`,
      ];
    case "assume-role": {
      const allows = permission.allows?.flatMap(describePermission).join("; ");
      return [
        `assume ${describePrincipal(permission.role)}${describeLimits(permission)}${allows ? `, which has ${allows}` : ""}`,
      ];
    }
    case "grant":
      return [describeGrant(permission)];
    case "policies":
      return describePolicies(permission.names);
    case "outside-boundary":
      return [`what the boundary ${describeName(permission.name, "policy")} does not allow`];
    case "unknown-statement":
      return [`whatever ${describeName(permission.name, "an unknown value")} allows`];
    case "restricted-by-setting":
      return [`no longer held back by ${describeName(permission.name, "a setting")}`];
    case "sensitive-actions":
      return ["actions that a sensitive value names"];
  }
}

function describeActions({ service, level, actions }: ActionsPermission): string {
  if (level === "all")
    return `${service}: ${listOf(actions.map((action) => describePattern(action, "every action", "another action")))}`;
  const names = actions.map((action) =>
    describePattern(action, "every action", "an action that the manifests do not name"),
  );
  const list = listOf(names.sort());
  if (service === undefined) return level === "unknown" ? `unknown action: ${list}` : list;
  const isCounted = actions.some(({ pattern }) => pattern === null);
  return `${service} ${level}: ${isCounted ? count(actions.length, "action") : list}`;
}

/** The shortest first, which tend to be the broadest. */
function describeResources({ resources }: ActionsPermission): string {
  const names = resources.map((resource) =>
    "noun" in resource
      ? describePrincipal(resource)
      : describePattern(resource, "`*`", "a resource that the manifests do not name"),
  );
  return listOf(
    unique(names).sort((a, b) => a.length - b.length || (a < b ? -1 : 1)),
    3,
  );
}

function describePattern(
  { pattern, except = [], kept = [] }: NamePattern,
  everything: string,
  unnamed: string,
): string {
  const list = (names: readonly Name[]) => listOf(unique(names.map((name) => describeName(name, unnamed))), 4);
  return [
    pattern === "*" ? everything : describeName(pattern, unnamed),
    except.length > 0 ? ` but ${list(except)}` : "",
    kept.length > 0 ? ` beyond ${list(kept.map((one) => one.pattern))}` : "",
  ].join("");
}

function describeLimits({ conditions, unless = [], keptWhen = [] }: Conditional): string {
  const each = (lists: typeof unless, word: string) => lists.map((list) => describeConditions(list, word)).join(" or");
  const kept = keptWhen.length > 0 ? `, beyond what is allowed${each(keptWhen, "when")}` : "";
  return describeConditions(conditions) + each(unless, "unless") + kept;
}

function describeVia({ via }: ActionsPermission): string {
  return via === undefined
    ? ""
    : `, through ${via === null ? "a policy that the manifests do not name" : `policy ${code(via)}`}`;
}

function describeGrant({ name, title, level, on, condition }: GrantPermission): string {
  const what = title ?? describeName(name ?? null, "a grant that the manifests do not name");
  const when = condition === undefined ? "" : ` when ${describeName(condition, "a condition holds")}`;
  return `${level === "grant" ? "the right to grant " : ""}${what} ${title ? "of" : "on"} ${on ?? "an object that the manifests do not name"}${when}`;
}

function describePolicies(names: readonly Name[]): string[] {
  const hidden = names.filter((name) => name === null).length;
  return [
    ...names.flatMap((name) => (name === null ? [] : `policy ${code(name)}`)),
    ...(hidden > 0 ? [`${count(hidden, "policy", "policies")} that the manifests do not name`] : []),
  ];
}
