/**
 * Decides one request as IAM does: some policy must allow it, any boundary must allow it too, and nothing may deny it. The
 * answer is `maybe` where a symbol, an unread document or a condition key of unknown value decides it.
 */
import { lowerCase } from "../core/symbol.ts";
import { parseArn, principalOfArn } from "./arn.ts";
import { type Context, conditionHolds } from "./conditions.ts";
import { canonicalPrincipal, type Policy, type Principals, type Statement } from "./document.ts";
import { all, any, not, type Tristate, toTristate } from "./tristate.ts";
import { equals, matches } from "./wildcard.ts";

export interface Request {
  /** The ARN of the role or user that calls. */
  readonly caller: string;
  readonly action: string;
  /** Left out, it asks whether the action is allowed on anything at all. */
  readonly resource?: string;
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
  // An unread statement is seldom a deny, and counting it as one would put every answer in doubt.
  return found === "no" && effect === "Allow" && policy.opaque.length > 0 ? "maybe" : found;
}

function applies(statement: Statement, request: Request): Tristate {
  const action = lowerCase(request.action);
  const named = listed(statement.actions, statement.notActions, (pattern) => matches(lowerCase(pattern), action));
  if (named === "no") return named;
  const context = contextOf(request.caller);
  return all([
    named,
    coversResource(statement, request.resource),
    coversCaller(statement, request.caller),
    ...statement.conditions.map((condition) => conditionHolds(condition, context)),
  ]);
}

function listed(
  included: readonly string[] | undefined,
  excluded: readonly string[] | undefined,
  test: (pattern: string) => Tristate,
): Tristate {
  return excluded ? not(any(excluded.map(test))) : any(included?.map(test) ?? []);
}

function coversResource({ effect, resources, notResources }: Statement, resource: string | undefined): Tristate {
  if (resource === undefined) return toTristate(effect === "Allow" || resources?.includes("*") === true);
  return listed(resources, notResources, (pattern) => matches(pattern, resource));
}

function coversCaller({ principals, notPrincipals }: Statement, caller: string): Tristate {
  // An account in `NotPrincipal` exempts only its root user.
  if (notPrincipals) return not(names(notPrincipals, (id) => (id === "*" ? "yes" : isCaller(id, caller))));
  if (!principals) return "yes";
  const account = parseArn(caller)?.account ?? "";
  return names(principals, (id) => any([toTristate(id === "*"), equals(id, account), isCaller(id, caller)]));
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
