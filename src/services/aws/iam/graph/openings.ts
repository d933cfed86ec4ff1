/** Where a write to IAM may open an edge. Most writes say nothing of any technique's actions, and cost no read. */
import { type Entry, type Slot, splitObject } from "../../../../core/entry.ts";
import type { Write } from "../../../../core/rule.ts";
import { lowerCase } from "../../../../core/symbol.ts";
import {
  canonicalStatement,
  losesAccess,
  lostAllowances,
  type Policy,
  type Statement,
} from "../../../../policy/document.ts";
import { mayOverlap } from "../../../../policy/wildcard.ts";
import { policyOf } from "../../../documents.ts";
import type { GraphChange, GraphView, Opening } from "../../../graph.ts";
import { attachmentScope, policiesOf, principalsOf } from "../attached-policies.ts";
import { holdersScope, objectSlot } from "../model.ts";
import { powerOf } from "../powers.ts";
import { namedIn, trustSlot } from "./assume.ts";
import { about, documentScopes } from "./caller.ts";
import { isAwsRequest, meansTo } from "./grants.ts";
import { iamPrincipal, isCallers } from "./principals.ts";
import { RESTORE_POLICY, REWRITE_POLICY, TECHNIQUE_ACTIONS } from "./techniques.ts";

export function iamOpenings(write: Write, change: GraphChange): Opening[] {
  const { slot, before, after } = write;
  const object = objectSlot(slot.place, slot.on);
  if (slot.kind === "trust") return trustOpenings(write, change.after);
  if (slot.kind === "tag") return tagOpenings(slot, change.after);
  if (!widens(write, change)) return [];
  if (slot.kind === "policy-document" && before) change.after.need([attachmentScope(write), holdersScope(slot)]);
  const members = (group: Slot) => {
    const scope = { kind: "membership", place: group.place, on: group.on, item: [] } as const;
    if (!change.after.isNew(group)) change.after.need([scope]);
    return change.after.state.within(scope).map(({ item }) => objectSlot(group.place, `user/${item[0]}`));
  };
  const principals = principalsOf(change.context, write)
    .flatMap((principal) => (principal.kind === "group" ? [principal, ...members(principal)] : [principal]))
    .filter((principal) => change.after.state.get(principal) || !change.before.state.get(principal))
    .filter((principal) => change.guarded.length > 0 || !becomesAdministrator(principal, change));
  // Whoever could already edit and assume a role was held back by its boundary.
  const trust = slot.kind === "boundary" && before && before !== after && change.after.state.get(trustSlot(object));
  const trusted = trust ? namedIn(trust, change.after) : [];
  return [...principals.map(iamPrincipal), ...trusted].map((from) => ({ from }));
}

/** The rule `administrator` reports that, and nothing that it could reach would be news. */
function becomesAdministrator(principal: Slot, { before, after }: GraphChange): boolean {
  const isAdministrator = ({ state }: GraphView) => powerOf(policiesOf(state, principal)) !== undefined;
  return isAdministrator(after) && !isAdministrator(before);
}

function trustOpenings({ slot, before, after }: Write, view: GraphView): Opening[] {
  if (!after || (before && !losesAccess(after.value, before.value))) return [];
  const added = lostAllowances(after.value, before?.value ?? {});
  const namesMany = (entry: Entry) =>
    namedIn(entry, view).some((named) => isCallers(named) && [slot.place, "*"].includes(named.place));
  const fromUnnamed =
    added.length === 0 || added.some(({ principals }) => principals?.Service || (principals?.AWS && namesMany(after)));
  return [{ to: iamPrincipal(slot), fromUnnamed }];
}

/** A tag matters only to a policy with a condition on it. */
function tagOpenings(slot: Slot, view: GraphView): Opening[] {
  const [type] = splitObject(slot.on);
  if ((type !== "role" && type !== "user") || view.isNew(objectSlot(slot.place, slot.on))) return [];
  const ending = `tag/${lowerCase(slot.item[0] ?? "")}`;
  const isTested = (["trust", "inline-policy", "policy-document"] as const).some((kind) =>
    view
      .entriesOf(kind)
      .some((entry) =>
        policyOf(entry).statements.some(({ conditions }) =>
          conditions.some(({ key }) => lowerCase(key).endsWith(ending)),
        ),
      ),
  );
  return isTested ? [{ from: iamPrincipal(slot) }, { to: iamPrincipal(slot), fromUnnamed: true }] : [];
}

function widens({ slot, before, after }: Write, change: GraphChange): boolean {
  switch (slot.kind) {
    case "role":
    case "user":
      return before === undefined;
    case "membership":
      return true;
    case "boundary":
      return before !== undefined;
    case "inline-policy":
    case "policy-document":
      return allowsMore(before && policyOf(before), after && policyOf(after), slot.place, change);
    case "attachment": {
      const view = after ? change.after : change.before;
      const { grants } = policiesOf(view.state, objectSlot(slot.place, slot.on));
      const attached = grants.find(({ entry }) => entry.kind === "attachment" && entry.item[0] === slot.item[0]);
      if (!attached) return false;
      if (after || !attached.policy) view.need(documentScopes(view, attached));
      if (after && !attached.policy && change.guarded.length > 0) return true;
      if (!after) return allowsMore(attached.policy, undefined, slot.place, change);
      const rewrites = grants.some(
        ({ policy }) =>
          policy &&
          [REWRITE_POLICY, RESTORE_POLICY].some((action) => about(policy, action, slot.place).statements.length > 0),
      );
      return rewrites || allowsMore(undefined, attached.policy, slot.place, change);
    }
    default:
      return false;
  }
}

/** Whether `after` has a new allow, or lacks a deny, that is about a technique's action or a guarded one. */
function allowsMore(
  before: Policy | undefined,
  after: Policy | undefined,
  account: string,
  { guarded }: GraphChange,
): boolean {
  const differ = (select: (policy: Policy) => readonly Statement[]) => {
    const texts = (policy: Policy | undefined, effect: string) =>
      (policy ? select(policy) : [])
        .filter((s) => s.effect === effect)
        .map((s) => canonicalStatement({ ...s, sid: "" }));
    const hasNew = (these: string[], those: string[]) => these.some((text) => !those.includes(text));
    return hasNew(texts(after, "Allow"), texts(before, "Allow")) || hasNew(texts(before, "Deny"), texts(after, "Deny"));
  };
  const sought = guarded.filter(isAwsRequest).flatMap((request) => [request, meansTo(request) ?? []].flat());
  const touches = ({ actions = ["*"] }: Statement) =>
    actions.some((pattern) => sought.some(({ action }) => mayOverlap(lowerCase(pattern), lowerCase(action))));
  return (
    TECHNIQUE_ACTIONS.some((action) => differ((policy) => about(policy, action, account).statements)) ||
    differ(({ statements }) => statements.filter(touches)) ||
    (guarded.length > 0 && after !== undefined && after.opaque.length > 0)
  );
}
