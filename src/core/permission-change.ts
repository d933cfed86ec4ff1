/**
 * What a change does to someone's access, as plain data. Granting role `reports` two actions on a bucket gives:
 *
 *     { direction: "gained", principal: { type: "object", noun: "role", name: "reports" }, type: "actions",
 *       service: "s3", level: "read", actions: [{ pattern: "GetObject" }, { pattern: "GetObjectAcl" }],
 *       resources: [{ pattern: "arn:aws:s3:::logs/*" }], conditions: [] }
 *
 * In a plan every `Name` is already safe to publish. The sentences are made in `report/`.
 */
import { code, listOf, mapCodeSpans } from "./text.ts";

/** Text from a manifest or the cloud. It is `null` where only the cloud has it and the plan is public. */
export type Name = string | null;

/** A role, bucket, key or the like. */
export interface NamedObject {
  readonly type: "object";
  /** What its service calls it: "role", "KMS key". */
  readonly noun: string;
  readonly name: Name;
  /** Its account, given only where the plan has an object of the same name in another. */
  readonly account?: Name;
}

export type Principal =
  | NamedObject
  | { readonly type: "anyone"; readonly except?: readonly Principal[] }
  /** The account that the manifests are applied in, where its id is not known. */
  | { readonly type: "own-account" }
  /** `other` is an ARN, a service principal or anything else that a policy names, as the policy spells it. */
  | ({ readonly type: "account" | "oidc-provider" | "other"; readonly name: Name } & Shortened & Exceptions);

interface Shortened {
  /** The name as a person would say it, as a message: "bucket `ledger`". */
  readonly short?: string;
}

interface Exceptions {
  /** The principals of an account that are left out. */
  readonly except?: readonly Principal[];
}

/** What a pattern matches, less what `except` and `kept` do. */
export interface NamePattern extends Shortened {
  readonly pattern: Name;
  /** Left out by `NotAction`, `NotResource` or a deny. */
  readonly except?: readonly Name[];
  /** Allowed both before and after: what a loss narrows to, or what a gain widens. */
  readonly kept?: readonly NamePattern[];
}

export interface NamedCondition {
  /** `sub` and `aud` stand without their issuer, which is the principal. */
  readonly key: Name;
  readonly operator: Name;
  /** Set where the operator only asks whether the key matches one of the values. */
  readonly matches?: boolean;
  readonly values: readonly Name[];
}

export interface Conditional {
  /** All of them must hold. */
  readonly conditions: readonly NamedCondition[];
  /** It is denied where all the conditions of one of these lists hold. */
  readonly unless?: readonly (readonly NamedCondition[])[];
  /** It is allowed both before and after where all the conditions of one of these lists hold. */
  readonly keptWhen?: readonly (readonly NamedCondition[])[];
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
  /** One of the actions returns stored data or secrets. */
  readonly readsData?: true;
  /** The AWS-managed policy that it comes or goes with. */
  readonly via?: Name;
  readonly actions: readonly NamePattern[];
  readonly resources: readonly (NamePattern | NamedObject)[];
}

/** A Google role, or a Lake Formation permission or title. */
export interface GrantPermission {
  readonly type: "grant";
  /** `roles/viewer`, `SELECT`. Absent where there is a `title`. */
  readonly name?: Name;
  /** "administrator" */
  readonly title?: string;
  /** As for actions; or `administer`, `act as`, `sign in`, or `grant` for the right to pass it on. Absent if not known. */
  readonly level?: string;
  readonly readsData?: true;
  /** A message, such as "table `sales.orders`". */
  readonly on: string | null;
  /** The expression that limits it. */
  readonly condition?: Name;
}

export interface AssumePermission extends Conditional {
  readonly type: "assume-role";
  readonly role: NamedObject;
  /** For a gain, the riskiest of what the role may do. */
  readonly allows?: readonly NamedPermission[];
}

export type NamedPermission =
  | ActionsPermission
  | GrantPermission
  | AssumePermission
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
  /** For a role's gain, the other accounts that can assume the role. */
  readonly assumedBy?: readonly Name[];
  /** The environments or folders in which it happens, given where others change the same principal and resource in another way. */
  readonly onlyIn?: readonly string[];
};

/** The change with every `Name` in it replaced. Redaction rests on this, so a new name must be added here. */
export function mapNames(change: PermissionChange, replace: (name: string) => string): PermissionChange {
  const name = (text: Name) => (text === null ? null : replace(text));
  // A short form holds parts of its name, which `replace` might not know, so it goes when the name is altered.
  const named = (text: Name, short: string | undefined) => {
    const shown = name(text);
    const isIntact = short !== undefined && text !== null && shown !== null && code(shown) === code(text);
    return { shown, short: isIntact ? { short: mapCodeSpans(short, replace) } : {} };
  };
  const object = (one: NamedObject) => ({
    ...one,
    name: name(one.name),
    ...(one.account !== undefined && { account: name(one.account) }),
  });
  const principal = (who: Principal): Principal => {
    if (who.type === "own-account") return who;
    if (who.type === "object") return object(who);
    const except = who.except && { except: who.except.map(principal) };
    if (who.type === "anyone") return { ...who, ...except };
    const { shown, short } = named(who.name, who.short);
    return { type: who.type, name: shown, ...short, ...except };
  };
  const pattern = (one: NamePattern): NamePattern => {
    const { shown, short } = one.pattern === "*" ? { shown: "*", short: {} } : named(one.pattern, one.short);
    const { except, kept } = one;
    return {
      pattern: shown,
      ...short,
      ...(except && { except: except.map(name) }),
      ...(kept && { kept: kept.map(pattern) }),
    };
  };
  const conditions = (all: readonly NamedCondition[]) =>
    all.map((one) => ({ ...one, key: name(one.key), operator: name(one.operator), values: one.values.map(name) }));
  const limits = ({ conditions: own, unless, keptWhen }: Conditional) => ({
    conditions: conditions(own),
    ...(unless && { unless: unless.map(conditions) }),
    ...(keptWhen && { keptWhen: keptWhen.map(conditions) }),
  });
  const permission = (one: NamedPermission): NamedPermission => {
    switch (one.type) {
      case "actions":
        return {
          ...one,
          ...limits(one),
          ...(one.via !== undefined && { via: name(one.via) }),
          actions: one.actions.map(pattern),
          resources: one.resources.map((resource) => ("noun" in resource ? object(resource) : pattern(resource))),
        };
      case "assume-role":
        return {
          ...one,
          ...limits(one),
          role: object(one.role),
          ...(one.allows && { allows: one.allows.map(permission) }),
        };
      case "grant":
        return {
          ...one,
          on: one.on && mapCodeSpans(one.on, replace),
          ...(one.name !== undefined && { name: name(one.name) }),
          ...(one.condition !== undefined && { condition: name(one.condition) }),
        };
      case "policies":
        return { ...one, names: one.names.map(name) };
      case "sensitive-actions":
        return one;
      default:
        return { ...one, name: name(one.name) };
    }
  };
  const assumedBy = change.assumedBy && { assumedBy: change.assumedBy.map(name) };
  return { ...change, ...permission(change), principal: principal(change.principal), ...assumedBy };
}

// Findings name principals and conditions in the same words as reports do, so these are not in `report/`.

export function describeName(name: Name, otherwise: string): string {
  return name === null ? otherwise : code(name);
}

export function describePrincipal(principal: Principal): string {
  if (principal.type === "own-account") return "this account";
  if (principal.type === "anyone")
    return principal.except ? `anyone but ${listOf(principal.except.map(describePrincipal))}` : "anyone (`*`)";
  const { type, name } = principal;
  if (name === null) return `a ${type === "object" ? principal.noun : "principal"} that the manifests do not name`;
  if (type === "object")
    return `${principal.noun} ${code(name)}${principal.account ? ` of account ${code(principal.account)}` : ""}`;
  const but = principal.except ? ` but ${listOf(principal.except.map(describePrincipal))}` : "";
  return (type === "account" ? `account ${code(name)}` : code(name)) + but;
}

/** The operators on lists that have plain words. Any other is named. */
function describeOperator(operator: Name): string {
  const [, quantifier] = /^(ForAnyValue|ForAllValues):(?:String|Arn)(?:Equals|Like)$/.exec(operator ?? "") ?? [];
  if (!quantifier) return describeName(operator, "is tested against");
  return quantifier === "ForAnyValue" ? "includes" : "has nothing but";
}

/** " when `sub` is `repo:a/b:*`", or nothing for no conditions. */
export function describeConditions(conditions: readonly NamedCondition[], word = "when"): string {
  const phrases = conditions.map(({ key, operator, matches, values }) => {
    if (operator === "Null" && ["true", "false"].includes(values.join()))
      return `${describeName(key, "a key")} is ${values[0] === "true" ? "absent" : "present"}`;
    const test = matches === undefined ? describeOperator(operator) : matches ? "is" : "is not";
    const shown = values.map((value) => describeName(value, "another value"));
    return `${describeName(key, "a key")} ${test} ${listOf(shown, 3, "or")}`;
  });
  return phrases.length > 0 ? ` ${word} ${listOf(phrases.sort(), 3)}` : "";
}
