/**
 * What a change does to someone's access, as plain data. Granting role `reports` two actions on a bucket gives:
 *
 *     { direction: "gained", principal: { type: "object", noun: "role", name: "reports" }, type: "actions",
 *       service: "s3", level: "read", actions: [{ pattern: "GetObject" }, { pattern: "GetObjectAcl" }],
 *       resources: [{ pattern: "arn:aws:s3:::logs/*" }], conditions: [], partial: false }
 *
 * In a plan every `Name` is already safe to publish. The sentences are made in `report/`.
 */
import { code, listOf } from "./text.ts";

/** Text from a manifest or the cloud. It is `null` where only the cloud has it and the plan is public. */
export type Name = string | null;

/** A role, bucket, key or the like. */
export interface NamedObject {
  readonly type: "object";
  /** What its service calls it: "role", "KMS key". */
  readonly noun: string;
  readonly name: Name;
}

export type Principal =
  | NamedObject
  | { readonly type: "anyone"; readonly except?: readonly Principal[] }
  /** The account that the manifests are applied in, where its id is not known. */
  | { readonly type: "own-account" }
  /** `other` is an ARN, a service principal or anything else that a policy names, as the policy spells it. */
  | { readonly type: "account" | "oidc-provider" | "other"; readonly name: Name };

/** What a pattern matches. With `except`, which comes from `NotAction` or `NotResource`, the pattern is `*`. */
export interface NamePattern {
  readonly pattern: Name;
  readonly except?: readonly Name[];
}

export interface NamedCondition {
  /** `sub` and `aud` stand without their issuer, which is the principal. */
  readonly key: Name;
  readonly operator: Name;
  /** Set where the operator only asks whether the key matches one of the values. */
  readonly matches?: boolean;
  readonly values: readonly Name[];
}

interface Conditional {
  /** All of them must hold. */
  readonly conditions: readonly NamedCondition[];
  /** Some of it is held both before and after the change. */
  readonly partial: boolean;
}

/** Each of the actions on each of the resources. */
export interface ActionsPermission extends Conditional {
  readonly type: "actions";
  /** Set where the actions are known to be this service's. They then stand without its prefix. */
  readonly service?: string;
  /**
   * An access level of the cloud's catalogue, such as `read` or `write`; `all` for the whole of `service`; `unknown` for
   * actions that the catalogue lacks. Absent for patterns that span services, and for symbols.
   */
  readonly level?: string;
  readonly actions: readonly NamePattern[];
  readonly resources: readonly (NamePattern | NamedObject)[];
}

export type NamedPermission =
  | ActionsPermission
  | (Conditional & { readonly type: "assume-role"; readonly role: NamedObject })
  /** Whatever these policies allow. */
  | { readonly type: "policies"; readonly names: readonly Name[] }
  /** Whatever this permissions boundary does not allow. */
  | { readonly type: "outside-boundary"; readonly name: Name }
  /** Whatever a statement or document that is an unknown value allows. */
  | { readonly type: "unknown-statement"; readonly name: Name }
  /** Whatever this setting, such as `block_public_policy`, prevents. */
  | { readonly type: "restricted-by-setting"; readonly name: Name }
  /** Actions that come from a sensitive value. Their service and access level would give them away too. */
  | { readonly type: "sensitive-actions" };

export type PermissionChange = NamedPermission & {
  readonly direction: "gained" | "lost";
  /** Who gains or loses. Where that is not known, the policy or resource that changes. */
  readonly principal: Principal;
  /** It is lost to a resource's new `Deny`, or gained by dropping one, whichever policy allows it. */
  readonly byDeny?: true;
};

/** The change with every `Name` in it replaced. Redaction rests on this, so a new name must be added here. */
export function mapNames(change: PermissionChange, replace: (name: string) => string): PermissionChange {
  const name = (text: Name) => (text === null ? null : replace(text));
  const object = (named: NamedObject) => ({ ...named, name: name(named.name) });
  const principal = (who: Principal): Principal => {
    if (who.type === "anyone") return who.except ? { ...who, except: who.except.map(principal) } : who;
    return who.type === "own-account" ? who : { ...who, name: name(who.name) };
  };
  const pattern = ({ pattern, except }: NamePattern) =>
    except ? { pattern, except: except.map(name) } : { pattern: name(pattern) };
  const conditions = (all: readonly NamedCondition[]) =>
    all.map((one) => ({ ...one, key: name(one.key), operator: name(one.operator), values: one.values.map(name) }));

  const result = { ...change, principal: principal(change.principal) };
  switch (result.type) {
    case "actions":
      return {
        ...result,
        actions: result.actions.map((action) => (action.pattern === "*" && !action.except ? action : pattern(action))),
        resources: result.resources.map((resource) => ("noun" in resource ? object(resource) : pattern(resource))),
        conditions: conditions(result.conditions),
      };
    case "assume-role":
      return { ...result, role: object(result.role), conditions: conditions(result.conditions) };
    case "policies":
      return { ...result, names: result.names.map(name) };
    case "sensitive-actions":
      return result;
    default:
      return { ...result, name: name(result.name) };
  }
}

// Findings name principals and conditions in the same words as reports do, so these three are not in `report/`.

export function describeName(name: Name, otherwise: string): string {
  return name === null ? otherwise : code(name);
}

export function describePrincipal(principal: Principal): string {
  if (principal.type === "own-account") return "this account";
  if (principal.type === "anyone")
    return principal.except ? `anyone but ${listOf(principal.except.map(describePrincipal))}` : "anyone (`*`)";
  const { type, name } = principal;
  if (name === null) return `a ${type === "object" ? principal.noun : "principal"} that the manifests do not name`;
  if (type === "object") return `${principal.noun} ${code(name)}`;
  return type === "account" ? `account ${code(name)}` : code(name);
}

/** " when `sub` is `repo:a/b:*`", or nothing for no conditions. */
export function describeConditions(conditions: readonly NamedCondition[]): string {
  const phrases = conditions.map(({ key, operator, matches, values }) => {
    const test = matches === undefined ? describeName(operator, "is tested against") : matches ? "is" : "is not";
    const shown = values.map((value) => describeName(value, "another value"));
    return `${describeName(key, "a key")} ${test} ${listOf(shown, 3)}`;
  });
  return phrases.length > 0 ? ` when ${listOf(phrases.sort(), 3)}` : "";
}
