import { unique, uniqueBy } from "../../../../core/collections.ts";
import { objectKey } from "../../../../core/entry.ts";
import { isAwsAccount } from "../../../../core/places.ts";
import { type Edge, type GraphView, type Principal, principalKey, type ServiceGraph } from "../../../graph.ts";
import { awsActors } from "../actors.ts";
import { assumeAsOutsider, namedIn, rolesTrusting, trustSlot } from "./assume.ts";
import { callerOf } from "./caller.ts";
import { CallerEdges } from "./edges.ts";
import { checkAwsRequest, iamGrants, iamHoldings, iamParts } from "./grants.ts";
import { iamOpenings } from "./openings.ts";
import {
  accountAdministrator,
  accountPrincipal,
  claimsOf,
  iamPrincipal,
  isCallers,
  slotOfPrincipal,
} from "./principals.ts";

const LISTED_KINDS = [
  "role",
  "user",
  "group",
  "trust",
  "inline-policy",
  "attachment",
  "boundary",
  "membership",
  "policy-document",
] as const;

function edgesFrom(principal: Principal, view: GraphView, through?: Principal): Edge[] {
  const slot = slotOfPrincipal(principal);
  if (slot) {
    const isNotYetMade = view.isNew(slot) && !view.state.get(slot);
    return isNotYetMade ? [] : new CallerEdges(view, callerOf(view, principal, slot), through).list();
  }
  const { place } = principal;
  if (principalKey(principal) === principalKey(accountAdministrator(place))) return acrossAccounts(principal, view);
  if (!isCallers(principal) && !claimsOf(principal)) return [];
  const roles = through
    ? [slotOfPrincipal(through) ?? []].flat().filter(({ kind }) => kind === "role")
    : rolesTrusting(view, isCallers(principal) ? [`in ${place}`, "in *"] : [place]);
  return uniqueBy(roles, objectKey).flatMap((role) => assumeAsOutsider(view, principal, role));
}

/** An account's administrator can be any of its principals, and so enter the roles that other accounts open to those. */
function acrossAccounts(administrator: Principal, view: GraphView): Edge[] {
  const { place } = administrator;
  return rolesTrusting(view, [`in ${place}`])
    .filter((role) => role.place !== place)
    .flatMap((role) => {
      const named = namedBy(iamPrincipal(role), view).filter((source) => source.place === place);
      return named.flatMap((source) => {
        const slot = slotOfPrincipal(source);
        const caller = slot ? { ...accountPrincipal(place), name: `arn:aws:iam::${place}:${slot.on}` } : source;
        return assumeAsOutsider(view, caller, role).map((edge) => ({ ...edge, from: administrator }));
      });
    });
}

function namedBy(principal: Principal, view: GraphView): Principal[] {
  const slot = slotOfPrincipal(principal);
  if (slot?.kind !== "role") return [];
  if (!view.isNew(slot)) view.need([trustSlot(slot)]);
  const trust = view.state.get(trustSlot(slot));
  return trust ? namedIn(trust, view) : [];
}

function principals(view: GraphView, accounts: readonly string[]): Principal[] {
  view.need(accounts.filter(isAwsAccount).flatMap((place) => LISTED_KINDS.map((kind) => ({ kind, place, item: [] }))));
  const objects = (["role", "user", "group", "inline-policy", "attachment"] as const).flatMap((kind) =>
    view.entriesOf(kind),
  );
  return [
    ...uniqueBy(objects, objectKey).map(iamPrincipal),
    ...view.entriesOf("trust").flatMap((trust) => namedIn(trust, view)),
    ...unique(objects.map(({ place }) => place)).map(accountAdministrator),
  ];
}

export const iamGraph: ServiceGraph = {
  openings: iamOpenings,
  edgesFrom,
  namedBy,
  principals,
  grants: iamGrants,
  parts: iamParts,
  checkRequest: checkAwsRequest,
  holdings: iamHoldings,
  actors: (context) => awsActors(context).map(({ principal }) => iamPrincipal(principal)),
};
