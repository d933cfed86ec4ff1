/** Who can assume a role: its trust policy and the caller's own policies, evaluated together. */
import { getOrCompute, groupBy, unique, uniqueBy } from "../../../../core/collections.ts";
import type { Entry, Slot } from "../../../../core/entry.ts";
import { UNKNOWN_ACCOUNT } from "../../../../core/places.ts";
import { hasSymbol, lowerCase } from "../../../../core/symbol.ts";
import { code } from "../../../../core/text.ts";
import { parseArn } from "../../../../policy/arn.ts";
import { isMatch, patternsOf } from "../../../../policy/conditions.ts";
import type { Policy, Principals, Statement } from "../../../../policy/document.ts";
import { matchesRequest, type Request } from "../../../../policy/evaluate.ts";
import { permissionsOf } from "../../../../policy/permission.ts";
import { isSharedIssuer } from "../../../../policy/public-access.ts";
import { all, any, not, type Tristate } from "../../../../policy/tristate.ts";
import { assumingAction } from "../../../../policy/trust.ts";
import { policyOf } from "../../../documents.ts";
import { type Edge, type GraphView, type Principal, principalKey } from "../../../graph.ts";
import { objectSlot } from "../model.ts";
import { about, type Caller, commercial, type Decision, type Facts, REFUSED, requestOf } from "./caller.ts";
import { accountPrincipal, claimsOf, federatedPrincipal, iamPrincipal, principalNamed } from "./principals.ts";
import { ASSUME_ROLE } from "./techniques.ts";

/** What a request carries without each safeguard. */
const SAFEGUARDS: readonly (readonly [name: string, without: Facts])[] = [
  ["MFA", { "aws:multifactorauthpresent": "false", "aws:multifactorauthage": null }],
  ["an external id", { "sts:externalid": null }],
  ["a listed network", { "aws:sourceip": null, "aws:sourcevpc": null, "aws:sourcevpce": null }],
];

/** A token's holder chooses these claims, or they say nothing of who it is. */
const NOT_IDENTIFYING = /^(aws|sts):|:(amr|iss)$|^saml:aud$/;
const AUDIENCE_IDENTIFIES = /^(accounts\.google\.com|cognito-identity\.amazonaws\.com):|^oidc\.circleci\.com/;

function isClaim(key: string): boolean {
  return !NOT_IDENTIFYING.test(key) && (!key.endsWith(":aud") || AUDIENCE_IDENTIFIES.test(key));
}

export function trustSlot({ place, on }: Slot): Slot {
  return { kind: "trust", place, on, item: [] };
}

/** Everyone that a trust or resource policy tells apart. Those that it shuts out are among them, as a change may let them in. */
export function namedIn(entry: Entry, view: GraphView): Principal[] {
  const { statements } = policyOf(entry);
  const providers = unique(statements.flatMap(({ principals }) => principals?.Federated ?? []));
  const named = statements.flatMap((statement) => {
    const valuesOf = (test: (key: string) => boolean) =>
      statement.conditions
        .filter(({ key }) => test(lowerCase(key)))
        .flatMap((condition) => patternsOf(condition).map((value) => ({ condition, value })));
    const narrowers = valuesOf((key) => key === "aws:principalarn" || key === "aws:principalaccount");
    const ids = [
      ...awsIds(statement.principals),
      ...awsIds(statement.notPrincipals),
      ...narrowers.map(({ value }) => value),
    ];
    const excluded = valuesOf((key) => key.endsWith(":sub")).filter(
      ({ condition }) => statement.effect === "Deny" || !isMatch(condition),
    );
    return [
      ...ids.map((id) => principalNamed(commercial(id), entry.place, view)),
      ...tokenHolders(statement),
      ...excluded.flatMap(({ condition, value }) =>
        providers.map((provider) => federatedPrincipal(provider, { [lowerCase(condition.key)]: value })),
      ),
    ];
  });
  return uniqueBy(named, principalKey);
}

function awsIds(principals: Principals | undefined): string[] {
  return [...(principals?.AWS ?? []), ...(principals?.["*"] ?? [])];
}

function tokenHolders(statement: Statement): Principal[] {
  const providers = statement.principals?.Federated;
  if (!providers || statement.effect !== "Allow") return [];
  const once = { ...statement, actions: ["*"], notActions: undefined, principals: { Federated: providers } };
  return permissionsOf(once).map(({ principal, conditions }) => {
    const claims = conditions.filter((condition) => isMatch(condition) && isClaim(lowerCase(condition.key)));
    const pairs = claims.flatMap((claim) => patternsOf(claim).map((value) => [lowerCase(claim.key), value]));
    return federatedPrincipal(principal.pattern, Object.fromEntries(pairs));
  });
}

/** Trust policies by what they name: a service, an identity provider, an account, or a role's or user's key. */
function indexTrust(view: GraphView) {
  const pairs = view.entriesOf("trust").flatMap((entry) => {
    const principals = policyOf(entry).statements.map((statement) => statement.principals);
    const direct = principals.flatMap((named) => [...(named?.Service ?? []), ...(named?.Federated ?? [])]);
    const callers = principals.flatMap(awsIds).map((id) => principalNamed(commercial(id), entry.place, view));
    const keys = callers.flatMap((caller) => [principalKey(caller), `in ${caller.place}`]);
    return unique([...direct, ...keys]).map((key) => ({ key, role: objectSlot(entry.place, entry.on) }));
  });
  return groupBy(pairs, ({ key }) => key);
}

/** The views that add a permission set's role have the same trust policies, and share an index. */
const trustIndexes = new WeakMap<readonly Entry[], ReturnType<typeof indexTrust>>();

/** The roles whose trust policy names one of these. `in ACCOUNT` stands for the account and each of its principals. */
export function rolesTrusting(view: GraphView, keys: readonly string[]): Slot[] {
  const index = getOrCompute(trustIndexes, view.entriesOf("trust"), () => indexTrust(view));
  return keys.flatMap((key) => index.get(key) ?? []).map(({ role }) => role);
}

function trustOf(view: GraphView, role: Slot, action: string): Policy | undefined {
  if (!view.isNew(role)) view.need([trustSlot(role)]);
  const entry = view.state.get(trustSlot(role));
  if (!entry) return undefined;
  const policy = policyOf(entry);
  // A trust policy names no resource: it is about its own role.
  const statements = about(policy, action, role.place).statements.map((s) => ({ ...s, resources: ["*"] }));
  return { ...policy, statements };
}

function admits(policy: Policy, request: Request): Tristate {
  return all([matchesRequest(policy, "Allow", request), not(matchesRequest(policy, "Deny", request))]);
}

/** Whether one of these services may assume the role. A role that is only referred to may trust anything. */
export function trustsService(view: GraphView, role: Slot, services: readonly string[]): Tristate {
  const trust = trustOf(view, role, ASSUME_ROLE);
  if (!trust) return "maybe";
  // A service's conditions name the workloads that may use the role, and a caller can name a new one to fit.
  const statements = trust.statements.map((s) => (s.effect === "Allow" ? { ...s, conditions: [] } : s));
  const request = (caller: string) => requestOf(view, { caller, callerType: "Service", action: ASSUME_ROLE }, {});
  return any(services.map((service) => admits({ ...trust, statements }, request(service))));
}

/**
 * Whether a policy on a resource lets the request in, given what the caller's own policies say. Within an account, a
 * policy that names the caller needs no allow from the caller's side. One that names only the account does.
 * Where the policy `isOptional`, the caller's own allow is enough.
 */
export function decideWith(
  caller: Caller,
  policy: Policy,
  home: string,
  request: Request,
  own: Tristate,
  isOptional = false,
): Tristate {
  const namesCaller = (id: string) => id === "*" || (parseArn(id) !== undefined && !id.endsWith(":root"));
  const direct = policy.statements.map((s) => ({
    ...s,
    principals: { AWS: awsIds(s.principals).filter(namesCaller) },
  }));
  const isLocal = caller.slot.place === home;
  const alone = all([
    isLocal ? matchesRequest({ ...policy, statements: direct }, "Allow", request) : "no",
    caller.principal.type === "role" ? caller.isWithinBoundary(request) : "yes",
  ]);
  const allowed = isOptional ? not(matchesRequest(policy, "Deny", request)) : admits(policy, request);
  return all([allowed, any([own, alone]), not(caller.isDenied(request))]);
}

function assumeEdge(from: Principal, role: Slot, action: string, decide: (facts: Facts) => Decision): Edge[] {
  const { answer, slots } = decide({});
  if (answer === "no") return [];
  const to = iamPrincipal(role);
  return [
    {
      from,
      to,
      label: code(action),
      describe: (names) => `can assume ${to.describe(names)}`,
      isCertain: answer === "yes",
      slots: [trustSlot(role), ...slots],
      safeguards: SAFEGUARDS.filter(([, without]) => decide(without).answer === "no").map(([name]) => name),
    },
  ];
}

/** `isSingledOut` is set where the question is about this caller and this role, which one side of a change may not name. */
export function assumeAsCaller(view: GraphView, caller: Caller, role: Slot, isSingledOut: boolean): Edge[] {
  const trust = trustOf(view, role, ASSUME_ROLE);
  return assumeEdge(caller.principal, role, ASSUME_ROLE, (facts) => {
    const own = caller.may(ASSUME_ROLE, role, facts);
    if (!trust) return own.answer === "no" ? REFUSED : { ...own, answer: "maybe" };
    const request = caller.request(ASSUME_ROLE, role, facts);
    // A principal that is only referred to is presumed to be allowed what it is trusted with.
    const isPresumed = !caller.isKnown && (isSingledOut || isNamedIn(view, role, caller.principal));
    const asWritten = role.place === UNKNOWN_ACCOUNT ? inAccount(trust, role.place, view) : trust;
    return { ...own, answer: decideWith(caller, asWritten, role.place, request, isPresumed ? "yes" : own.answer) };
  });
}

function isNamedIn(view: GraphView, role: Slot, principal: Principal): boolean {
  const entry = view.state.get(trustSlot(role));
  return !!entry && namedIn(entry, view).some((named) => principalKey(named) === principalKey(principal));
}

/** The policy with each ARN of a declared principal spelt as `principalNamed` takes it. */
function inAccount(policy: Policy, home: string, view: GraphView): Policy {
  const local = (id: string) => {
    const { type, place, name } = principalNamed(id, home, view);
    return place === home && parseArn(id) && ["role", "user"].includes(type)
      ? `arn:aws:iam::${home}:${type}/${name}`
      : id;
  };
  const statements = policy.statements.map((s) =>
    s.principals?.AWS ? { ...s, principals: { ...s.principals, AWS: s.principals.AWS.map(local) } } : s,
  );
  return { ...policy, statements };
}

/** For a principal that has no policies of its own here: an account, a pattern of ARNs, or a token's holder. */
export function admitsOutsider(
  view: GraphView,
  from: Principal,
  policy: Policy,
  call: Pick<Request, "action" | "resource">,
  facts: Facts = {},
): Tristate {
  const claims = claimsOf(from);
  if (claims) {
    const keys = policy.statements.flatMap(({ conditions }) => conditions.map(({ key }) => lowerCase(key)));
    const unconstrained = Object.fromEntries(keys.filter(isClaim).map((key) => [key, "*"]));
    const request = requestOf(
      view,
      { ...call, caller: from.place, callerType: "Federated" },
      { ...unconstrained, ...claims, ...facts },
    );
    return admits(policy, request);
  }
  // Anyone at all is in no organisation of the policy's choosing, and an account's administrators choose their own tags.
  const outside: Facts = from.isBroad ? { "aws:principalorgid": "o-other", "aws:principalorgpaths": "o-other/" } : {};
  const request = requestOf(view, { ...call, caller: from.name }, { ...outside, ...facts });
  return admits(policy, { ...request, isChosen: () => true });
}

export function assumeAsOutsider(view: GraphView, from: Principal, role: Slot): Edge[] {
  const claims = claimsOf(from);
  const webIdentity = hasSymbol(from.place) && assumingAction(from.place) === ASSUME_ROLE;
  const action = !claims ? ASSUME_ROLE : webIdentity ? "sts:AssumeRoleWithWebIdentity" : assumingAction(from.place);
  const trust = trustOf(view, role, action);
  if (!trust) return [];
  const edges = assumeEdge(from, role, action, (facts) => ({
    answer: admitsOutsider(view, from, trust, { action }, facts),
    slots: [],
  }));
  const issuer = from.place.replace(/^.*:oidc-provider\//s, "");
  const isAnySubject = (pattern: string) => /^((repo|project_path|organization):?)?\*/.test(pattern);
  const isOpen = claims ? isSharedIssuer(issuer) && Object.values(claims).every(isAnySubject) : from.isBroad;
  const isDelegation = principalKey(from) === principalKey(accountPrincipal(role.place));
  return edges.map((edge) => ({ ...edge, hasOwnRule: isOpen, isDelegation }));
}
