/** Whether a principal may make one request as itself: its own policies and the resource's, evaluated together. */
import { memoize, unique } from "../../../../core/collections.ts";
import { splitPlace, UNKNOWN_ACCOUNT } from "../../../../core/places.ts";
import { isSymbol, lowerCase } from "../../../../core/symbol.ts";
import { code } from "../../../../core/text.ts";
import { parseArn } from "../../../../policy/arn.ts";
import { canApply, expand, splitAction } from "../../../../policy/catalogue.ts";
import type { Policy } from "../../../../policy/document.ts";
import { all, type Tristate } from "../../../../policy/tristate.ts";
import { contains, hasWildcard, mayOverlap } from "../../../../policy/wildcard.ts";
import { policyOf } from "../../../documents.ts";
import { type AccessRequest, type Grant, type GraphView, type Principal, principalKey } from "../../../graph.ts";
import { SERVICES } from "../../../index.ts";
import { admitsOutsider, decideWith } from "./assume.ts";
import { about, callerOf, commercial, type Decision } from "./caller.ts";
import { accountAdministrator, accountPrincipal, isCallers, policyName, slotOfPrincipal } from "./principals.ts";
import { REPLACE_POLICY } from "./techniques.ts";

export function isAwsRequest({ action, resource }: AccessRequest): boolean {
  return action.includes(":") && (resource === "*" || parseArn(resource) !== undefined);
}

export async function checkAwsRequest(request: AccessRequest): Promise<string | true | undefined> {
  if (!isAwsRequest(request)) return undefined;
  const { action, resource } = request;
  if (hasWildcard(splitAction(action)[0])) return true;
  const actions = await expand(action);
  if (actions.length === 0) return `AWS has no action ${code(action)}.`;
  if (actions.some((known) => canApply(known, resource))) return true;
  const within = `${resource}/*`;
  const hint = actions.some((known) => canApply(known, within)) ? ` It applies to ${code(within)}.` : "";
  return `${code(action)} does not apply to ${code(resource)}.${hint}`;
}

/** The pattern, and the part of it that each of the others also matches. */
function partsOf(pattern: string, others: readonly string[]): string[] {
  if (!hasWildcard(pattern)) return [pattern];
  const joined = (other: string) => pattern.slice(0, pattern.indexOf("*")) + other.slice(other.indexOf("*"));
  const parts = others.flatMap((other) =>
    [other, joined(other)].filter((part) => contains(pattern, part) && contains(other, part)),
  );
  return unique([pattern, ...parts]);
}

function probesOf(request: AccessRequest, policies: readonly Policy[]): AccessRequest[] {
  if (request.isWhole) return [{ action: lowerCase(request.action), resource: commercial(request.resource) }];
  const allows = policies.flatMap(({ statements }) => statements.filter(({ effect }) => effect === "Allow"));
  const resources = partsOf(
    commercial(request.resource),
    allows.flatMap(({ resources = [] }) => resources.map(commercial)),
  );
  const actions = partsOf(
    lowerCase(request.action),
    allows.flatMap(({ actions = [] }) => actions.map(lowerCase)),
  );
  return actions.flatMap((action) => resources.map((resource) => ({ action, resource })));
}

function policyOn({ resource }: AccessRequest, principal: Principal, view: GraphView) {
  return SERVICES.flatMap(({ graph }) => graph.resourcePolicy?.(resource, view, principal.place) ?? [])[0];
}

/** The condition key that limits a listing to part of a bucket. */
const PREFIX = "s3:prefix";

export function iamParts(principal: Principal, request: AccessRequest, view: GraphView): AccessRequest[] {
  if (!isAwsRequest(request)) return [];
  const [slot, attached] = [slotOfPrincipal(principal), policyOn(request, principal, view)];
  const { grants = [], boundaries = [] } = slot ? callerOf(view, principal, slot).policies : {};
  const statements = [...grants, ...boundaries]
    .flatMap(({ policy }) => policy ?? [])
    .concat(attached ? policyOf(attached.entry) : [])
    .flatMap((policy) => policy.statements);
  const actions = statements.flatMap((s) => s.actions ?? s.notActions ?? []).map(lowerCase);
  // The right to replace a bucket's policy reaches its objects.
  const resources = statements
    .flatMap((s) => s.resources ?? s.notResources ?? [])
    .flatMap((resource) => (/:s3:::[^/]+$/.test(resource) ? [resource, `${resource}/*`] : resource))
    .map(commercial);
  const prefixes = statements
    .flatMap(({ conditions }) => conditions)
    .flatMap(({ key, values }) => (lowerCase(key) === PREFIX ? values : []));
  // Its own policies reach no other account, so `*` for the account adds nothing to them.
  const atHome = (arn: string) =>
    slot && !attached ? arn.replace(/^((?:[^:]*:){4})\*:/, (_, start) => `${start}${principal.place}:`) : arn;
  const withins = prefixes.length > 0 ? unique(["*", ...prefixes]) : [undefined];
  const narrowed = partsOf(commercial(request.resource), resources).map(atHome);
  return partsOf(lowerCase(request.action), actions).flatMap((action) =>
    narrowed.flatMap((resource) => withins.map((within) => ({ action, resource, within }))),
  );
}

const spansAccounts = memoize((view: GraphView) => new Set(view.entriesOf("role").map(({ place }) => place)).size > 1);

/** Whoever may replace a resource's policy can allow itself the rest. */
export function meansTo(request: AccessRequest): AccessRequest | undefined {
  const [means] = REPLACE_POLICY.flatMap(([pattern, action, ending = ""]) => {
    const resource = pattern.exec(request.resource)?.[0];
    return resource && action !== request.action ? [{ action, resource: resource + ending }] : [];
  });
  return isAwsRequest(request) ? means : undefined;
}

export function iamGrants(principal: Principal, request: AccessRequest, view: GraphView): Grant[] {
  const direct = directGrants(principal, request, view);
  const [means, slot] = [meansTo(request), slotOfPrincipal(principal)];
  if (!means || !slot || direct.some(({ isCertain, isPartial }) => isCertain && !isPartial)) return direct;
  const caller = callerOf(view, principal, slot);
  if (caller.allowing(means.action).length === 0) return direct;
  const wanted = caller.request(request.action, request.resource);
  if (caller.isDenied(wanted) === "yes" || caller.isWithinBoundary(wanted) === "no") return direct;
  const describe = () => `can use ${code(means.action)} to allow itself ${code(request.action)}`;
  return [...direct, ...directGrants(principal, means, view).map((grant) => ({ ...grant, describe }))];
}

function directGrants(principal: Principal, request: AccessRequest, view: GraphView): Grant[] {
  const slot = slotOfPrincipal(principal);
  const isAdministrator = principalKey(principal) === principalKey(accountAdministrator(principal.place));
  if (!isAwsRequest(request) || !(slot || isAdministrator || isCallers(principal))) return [];
  const attached = policyOn(request, principal, view);
  const named = parseArn(request.resource)?.account ?? "*";
  const home = attached ? splitPlace(attached.entry).account : hasWildcard(named) ? principal.place : named;
  // A bucket's ARN does not tell its account.
  const isLocal: Tristate =
    home === principal.place || (!attached && principal.place === UNKNOWN_ACCOUNT)
      ? "yes"
      : home !== ""
        ? "no"
        : spansAccounts(view)
          ? "maybe"
          : "yes";
  const granted = (
    { answer, slots }: Decision,
    describe: Grant["describe"] = () => `is allowed ${code(request.action)}`,
  ): Grant[] => (answer === "no" ? [] : [{ describe, isCertain: answer === "yes", slots }]);
  if (isAdministrator) return granted({ answer: isLocal, slots: [] }, () => "can do anything there");

  const policy = attached && policyOf(attached.entry);
  const caller = slot && callerOf(view, principal, slot);
  const own = caller?.policies.grants.flatMap((grant) => grant.policy ?? []) ?? [];
  const facts = request.within === undefined ? undefined : { [PREFIX]: request.within };
  const decide = ({ action, resource }: AccessRequest) => {
    const narrowed = policy && about(policy, action, home);
    // Some resource policies leave out their own resource.
    const onResource = narrowed && {
      ...narrowed,
      statements: narrowed.statements.map((s) => ({ ...s, resources: s.resources ?? ["*"] })),
    };
    if (!caller) {
      // Allowing the resource's own account only leaves the decision to IAM.
      if (!attached || !onResource || principalKey(principal) === principalKey(accountPrincipal(home))) return [];
      return granted({
        answer: admitsOutsider(view, principal, onResource, { action, resource }),
        slots: attached.slots,
      });
    }
    const mine = caller.may(action, resource, facts);
    if (!attached || !onResource) return granted({ ...mine, answer: all([mine.answer, isLocal]) });
    const presumed = caller.isKnown || isLocal === "yes" ? mine.answer : "yes";
    const isOptional = isLocal === "yes" && !attached.mustAllow;
    const answer = decideWith(caller, onResource, home, caller.request(action, resource, facts), presumed, isOptional);
    return granted({ answer, slots: [...mine.slots, ...attached.slots] });
  };
  // The first probe is the whole request.
  const decided = probesOf(request, [...own, ...(policy ? [policy] : [])]).flatMap((probe, index) =>
    decide(probe).map((grant) => ({ ...grant, isPartial: index > 0 })),
  );
  const mayAllow = (document: Policy | undefined) =>
    !document ||
    document.opaque.length > 0 ||
    document.statements.some(
      ({ effect, actions, resources = ["*"] }) =>
        effect === "Allow" &&
        actions?.some(isSymbol) &&
        resources.some((pattern) => mayOverlap(pattern, request.resource)),
    );
  const unread = isLocal === "no" ? [] : (caller?.policies.grants.filter((grant) => mayAllow(grant.policy)) ?? []);
  return [...decided, ...unread.flatMap(({ slots }) => granted({ answer: "maybe", slots }))];
}

export function iamHoldings(principal: Principal, view: GraphView): Grant[] {
  const slot = slotOfPrincipal(principal);
  if (!slot) return [];
  const { grants, boundaries } = callerOf(view, principal, slot).policies;
  return [...grants, ...boundaries].map((attached) => ({
    describe: (names) => `${boundaries.includes(attached) ? "is bounded by" : "holds"} ${policyName(names, attached)}`,
    isCertain: true,
    slots: attached.slots,
  }));
}
