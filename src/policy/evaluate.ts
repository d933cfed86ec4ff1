/**
 * Decides one request as IAM does: some policy must allow it, any boundary must allow it too, and nothing may deny it. The
 * answer is `maybe` where a symbol, an unread document or a condition key of unknown value decides it.
 */
import { lowerCase } from "../core/symbol.ts";
import { parseArn, principalOfArn } from "./arn.ts";
import { type Context, conditionHolds } from "./conditions.ts";
import { type Condition, canonicalPrincipal, type Policy, type Principals, type Statement } from "./document.ts";
import { all, any, not, type Tristate, toTristate } from "./tristate.ts";
import { equals, matches } from "./wildcard.ts";

export interface Request {
  /** The ARN of the role or user that calls, unless `callerType` says that it is a service or an identity provider. */
  readonly caller: string;
  readonly callerType?: "Service" | "Federated";
  readonly action: string;
  /** Left out, it asks whether the action is allowed on anything at all. */
  readonly resource?: string;
  /** The value of a lower-case condition key, beyond what every call carries. `null` is absent and `undefined` unknown. */
  fact?(key: string): string | null | undefined;
  /** Whether the caller picks the value of a key that is unknown, and so meets an allow's condition and avoids a deny's. */
  isChosen?(key: string): boolean;
}

/** Keys that only a service, or a request about an object, carries. */
const ABSENT_KEYS = [
  "aws:calledvia",
  "aws:principalservicename",
  "aws:principalservicenameslist",
  "aws:sourceaccount",
  "aws:sourcearn",
  "kms:viaservice",
  "s3:dataaccesspointaccount",
  "s3:dataaccesspointarn",
];

/** What is known of a direct call that a current SDK makes inside the caller's own account. */
function contextOf(caller: string): Context {
  const account = parseArn(caller)?.account ?? "";
  return new Map<string, string | null>([
    ...ABSENT_KEYS.map((key) => [key, null] as const),
    ["aws:principalarn", caller],
    ["aws:principalaccount", account],
    ["aws:principaltype", caller.includes(":user/") ? "User" : "AssumedRole"],
    ["aws:principalisawsservice", "false"],
    ["aws:viaawsservice", "false"],
    ["aws:resourceaccount", account],
    ["aws:securetransport", "true"],
    ["kms:calleraccount", account],
    ["s3:resourceaccount", account],
    ["s3:signatureversion", "AWS4-HMAC-SHA256"],
    ["s3:tlsversion", "1.3"],
  ]);
}

/** Whether any statement of the policy with this effect applies to the request. */
export function matchesRequest(policy: Policy, effect: "Allow" | "Deny", request: Request): Tristate {
  const found = any(policy.statements.filter((s) => s.effect === effect).map((s) => applies(s, request)));
  // An unread statement is seldom a deny, and counting it as one would make every answer "maybe".
  return found === "no" && effect === "Allow" && policy.opaque.length > 0 ? "maybe" : found;
}

function applies(statement: Statement, request: Request): Tristate {
  const named = namesAction(statement, request.action);
  if (named === "no") return named;
  const covered = all([named, coversResource(statement, request), coversCaller(statement, request)]);
  if (covered === "no") return covered;
  const meets = (condition: Condition) => {
    const key = lowerCase(condition.key);
    const value = factOf(request, key);
    if (value === undefined) return request.isChosen?.(key) ? toTristate(statement.effect === "Allow") : "maybe";
    const values = condition.values.flatMap((text) => withVariables(text, request));
    return conditionHolds({ ...condition, values }, new Map([[key, value]]));
  };
  return all([covered, ...statement.conditions.map(meets)]);
}

export function namesAction(
  { actions, notActions }: Pick<Statement, "actions" | "notActions">,
  action: string,
): Tristate {
  const wanted = lowerCase(action);
  return listed(actions, notActions, (pattern) => matches(lowerCase(pattern), wanted));
}

function factOf(request: Request, key: string): string | null | undefined {
  const given = request.fact?.(key);
  return given !== undefined || request.callerType ? given : contextOf(request.caller).get(key);
}

/** The text with the policy variables that are known filled in. It matches nothing if the request lacks one. */
function withVariables(text: string, request: Request): string[] {
  if (!text.includes("${")) return [text];
  let isAbsent = false;
  const filled = text.replace(/\$\{([^{},]+)\}/g, (variable, key: string) => {
    const value = factOf(request, lowerCase(key));
    isAbsent ||= value === null;
    return value ?? variable;
  });
  return isAbsent ? [] : [filled];
}

function listed(
  included: readonly string[] | undefined,
  excluded: readonly string[] | undefined,
  test: (pattern: string) => Tristate,
): Tristate {
  return excluded ? not(any(excluded.map(test))) : any(included?.map(test) ?? []);
}

function coversResource({ effect, resources, notResources }: Statement, request: Request): Tristate {
  const { resource } = request;
  if (resource === undefined) return toTristate(effect === "Allow" || resources?.includes("*") === true);
  return listed(resources, notResources, (pattern) =>
    any(withVariables(pattern, request).map((filled) => matches(filled, resource))),
  );
}

function coversCaller({ principals, notPrincipals }: Statement, { caller, callerType }: Request): Tristate {
  if (callerType) {
    const isNamed = (named: Principals) =>
      any([
        toTristate(named.AWS?.includes("*") === true),
        ...(named[callerType] ?? []).map((id) => equals(id, caller)),
      ]);
    return notPrincipals ? not(isNamed(notPrincipals)) : isNamed(principals ?? {});
  }
  if (notPrincipals) return not(spares(notPrincipals, caller));
  if (!principals) return "yes";
  const account = parseArn(caller)?.account ?? "";
  return names(principals, (id) => any([toTristate(id === "*"), equals(id, account), isCaller(id, caller)]));
}

/**
 * Whether a `NotPrincipal` leaves the caller out. An account in it stands for its root user alone. A role calls as one of
 * its sessions, and AWS may test the account, the role and the session in turn, so a role that is listed alone is not spared.
 */
function spares(principals: Principals, caller: string): Tristate {
  const lists = (test: (id: string) => Tristate) => names(principals, test);
  if (lists((id) => toTristate(id === "*")) === "yes") return "yes";
  if (!principalOfArn(caller)?.on.startsWith("role/")) return lists((id) => isCaller(id, caller));
  const role = lists((id) => (id.includes(":assumed-role/") ? "no" : isCaller(id, caller)));
  const session = lists((id) => (id.includes(":role/") ? "no" : isCaller(id, caller)));
  const account = lists((id) => equals(id, parseArn(caller)?.account ?? ""));
  if (role === "yes" && session === "yes") return "yes";
  return session === "no" && (role === "no" || account === "no") ? "no" : "maybe";
}

function names(principals: Principals, test: (id: string) => Tristate): Tristate {
  return any([...(principals.AWS ?? []), ...(principals["*"] ?? [])].map((id) => test(canonicalPrincipal(id))));
}

/** Names are unique in an account whatever their path, and a session's ARN has no path to compare. */
function isCaller(id: string, caller: string): Tristate {
  const [named, calling] = [principalOfArn(id), principalOfArn(caller)];
  if (!named || !calling) return equals(id, caller);
  return all([equals(named.account, calling.account), equals(lowerCase(named.on), lowerCase(calling.on))]);
}

/** A principal's policies. `undefined` stands for a document that was not read. */
export interface Identity {
  readonly policies: readonly (Policy | undefined)[];
  /** Empty, or the one permissions boundary. */
  readonly boundaries: readonly (Policy | undefined)[];
}

export function evaluate({ policies, boundaries }: Identity, request: Request): Tristate {
  const allows = (policy: Policy | undefined) => (policy ? matchesRequest(policy, "Allow", request) : "maybe");
  const denials = [...policies, ...boundaries].map((policy) =>
    policy ? matchesRequest(policy, "Deny", request) : "no",
  );
  return all([any(policies.map(allows)), ...boundaries.map(allows), not(any(denials))]);
}
