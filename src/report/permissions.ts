/** A plan's permission changes in words, by principal. */
import { groupBy, unique } from "../core/collections.ts";
import {
  type ActionsPermission,
  describeConditions,
  describeName,
  describePrincipal,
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

function describeWho(change: PermissionChange): string {
  const { principal } = change;
  const isConditional = "conditions" in change && change.conditions.length > 0;
  return principal.type === "anyone" && !principal.except && isConditional
    ? "whoever meets the conditions"
    : describePrincipal(principal);
}

function describeChange(change: PermissionChange): string[] {
  const deny = change.direction === "gained" ? "no longer denied " : "now denied ";
  return describePermission(change).map((phrase) => (change.byDeny ? deny : "") + phrase);
}

function describePermission(permission: NamedPermission): string[] {
  switch (permission.type) {
    case "actions":
      return [`${describeActions(permission)} on ${describeResources(permission)}${describeLimits(permission)}`];
    case "assume-role":
      return [`assume ${describePrincipal(permission.role)}${describeLimits(permission)}`];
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
  if (level === "all") return `${service}: every action`;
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

function describePattern({ pattern, except }: NamePattern, everything: string, unnamed: string): string {
  const describe = (name: Name) => describeName(name, unnamed);
  if (except) return `${everything} but ${listOf(except.map(describe), 4)}`;
  return pattern === "*" ? everything : describe(pattern);
}

function describeLimits({ conditions, partial }: Pick<ActionsPermission, "conditions" | "partial">): string {
  return describeConditions(conditions) + (partial ? " (in part)" : "");
}

function describePolicies(names: readonly Name[]): string[] {
  const hidden = names.filter((name) => name === null).length;
  return [
    ...names.flatMap((name) => (name === null ? [] : `policy ${code(name)}`)),
    ...(hidden > 0 ? [`${count(hidden, "policy", "policies")} that the manifests do not name`] : []),
  ];
}
