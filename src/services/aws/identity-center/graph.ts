/** Identity Center in the access graph: user ─▶ group ─▶ wherever the roles of its permission sets lead. */
import { getOrCompute, memoize, uniqueBy } from "../../../core/collections.ts";
import { objectKey, type Scope, type Slot } from "../../../core/entry.ts";
import { UNKNOWN_ACCOUNT } from "../../../core/places.ts";
import { code } from "../../../core/text.ts";
import {
  type Edge,
  type Grant,
  type GraphView,
  type Names,
  NO_EDGES,
  type Principal,
  principalKey,
  type ServiceGraph,
} from "../../graph.ts";
import { policiesOf } from "../iam/attached-policies.ts";
import { iamGraph } from "../iam/graph/index.ts";
import { accountAdministrator, accountName, iamPrincipal } from "../iam/graph/principals.ts";
import { assignmentsOf, displayName, isPermissionSet, nounOf, objectOf, type SsoObject, scopeOf } from "./model.ts";
import { isPolicy, POLICY_KINDS, policiesOn, roleOf, withRole } from "./role.ts";

const TYPE = "identity-center";

function phrase(names: Names, object: SsoObject, { state }: GraphView): string {
  const [noun, name] = [nounOf(object.on), displayName(object, state)];
  return names.mayName(name) ? `${noun} ${code(name)}` : `a ${noun} that the manifests do not name`;
}

/** A user or group. A permission set stands for those that it is assigned to, where none is known. */
function principalOf({ place, on }: SsoObject, view: GraphView): Principal {
  const object = { place, on };
  const name = displayName(object, view.state);
  return {
    type: TYPE,
    place,
    name: on,
    spellings: [name, `${nounOf(on)}/${name}`],
    describe: (names) => `${isPermissionSet(object) ? "whoever is assigned " : ""}${phrase(names, object, view)}`,
  };
}

const objectOfPrincipal = ({ place, name }: Principal): SsoObject => ({ place, on: name });

interface Provisioned {
  readonly role: Slot;
  readonly view: GraphView;
  /** The role's edges, by the key of their target. They are the same for all who are assigned the set. */
  readonly edges: Map<string, Edge[]>;
}

const roles = memoize((_view: GraphView) => new Map<string, Provisioned>());

/** The set's role in the account, and a view that has it. The cloud is never asked about that role. */
function provision(set: Slot, account: string, view: GraphView): Provisioned {
  const key = `${objectKey(set)} ${account}`;
  const known = roles(view).get(key);
  if (known) return known;
  if (!view.isNew(objectOf(set))) view.need([objectOf(set), ...POLICY_KINDS.map((kind) => scopeOf(kind, set))]);
  const role = roleOf(set, account, view.state);
  const real = (scopes: readonly Scope[]) => scopes.filter(({ on }) => on !== role.on);
  const made = {
    role,
    edges: new Map(),
    view: {
      ...view,
      state: withRole(view.state, set, role),
      need: (scopes: readonly Scope[]) => view.need(real(scopes)),
      needToFollow: (scopes: readonly Scope[]) => view.needToFollow(real(scopes)),
    },
  };
  roles(view).set(key, made);
  return made;
}

/** The grant, as one that comes through the assignment. */
function through<T extends Grant>(grant: T, assignment: Slot, view: GraphView): T {
  const account = assignment.item[1] ?? UNKNOWN_ACCOUNT;
  return {
    ...grant,
    describe: (names: Names) =>
      `has ${phrase(names, assignment, view)} in ${accountName(names, account)}, which ${grant.describe(names)}`,
    slots: [assignment, ...policiesOn(view.state, assignment), ...grant.slots],
  };
}

function edgesThrough(from: Principal, assignment: Slot, view: GraphView, target?: Principal): Edge[] {
  const account = assignment.item[1] ?? UNKNOWN_ACCOUNT;
  const { role, view: inner, edges: known } = provision(assignment, account, view);
  const edges = getOrCompute(known, target ? principalKey(target) : "", () =>
    iamGraph.edgesFrom(iamPrincipal(role), inner, target),
  );
  const isKnown =
    view.state.get(objectOf(assignment)) !== undefined &&
    policiesOf(inner.state, role).grants.every(({ policy }) => policy?.opaque.length === 0);
  const unread: Edge = {
    from,
    to: accountAdministrator(account),
    label: "permission set",
    describe: () => "allows every action through a policy that is not known",
    isCertain: false,
    slots: [],
  };
  return [...edges, ...(isKnown ? [] : [unread])].map((edge) =>
    through({ ...edge, from, hasOwnRule: false }, assignment, view),
  );
}

function assignments(principal: Principal, view: GraphView): Slot[] {
  if (principal.type !== TYPE) return [];
  const object = objectOfPrincipal(principal);
  if (isPermissionSet(object)) return [scopeOf("sso-assignment", object)];
  if (!view.isNew(objectOf(object))) view.need([assignmentsOf(object)]);
  return view.state.within(assignmentsOf(object));
}

function memberships(from: Principal, view: GraphView): Edge[] {
  if (from.type !== TYPE) return [];
  return view.state.within({ kind: "sso-membership", place: from.place, item: [from.name] }).map((membership) => ({
    from,
    to: principalOf(membership, view),
    label: "is in",
    describe: (names) => `is in ${phrase(names, membership, view)}`,
    isCertain: true,
    slots: [membership],
  }));
}

const holderOf = ({ place, item: [on = ""] }: Slot, view: GraphView) => principalOf({ place, on }, view);

export const identityCenterGraph: ServiceGraph = {
  ...NO_EDGES,
  openings({ slot, after }, { context, after: view }) {
    if (slot.kind === "sso-assignment" || slot.kind === "sso-membership")
      return after ? [{ from: holderOf(slot, view) }] : [];
    if (!isPolicy(slot) || view.isNew(objectOf(slot))) return [];
    const scope = scopeOf("sso-assignment", slot);
    view.need([scope]);
    const holders = view.state.within(scope).map((assignment) => ({ from: holderOf(assignment, view) }));
    const isGone = context.before.get(objectOf(slot)) && !view.state.get(objectOf(slot));
    return holders.length > 0 || isGone || context.isLive(scope) ? holders : [{ from: principalOf(slot, view) }];
  },
  edgesFrom: (from, view, target) => [
    ...memberships(from, view),
    ...assignments(from, view).flatMap((assignment) => edgesThrough(from, assignment, view, target)),
  ],
  namedBy: (principal, view) =>
    principal.type === TYPE
      ? view.state.within(scopeOf("sso-membership", objectOfPrincipal(principal))).map((one) => holderOf(one, view))
      : [],
  principals: (view) =>
    uniqueBy(
      [...view.entriesOf("sso-assignment"), ...view.entriesOf("sso-membership")].map((entry) => holderOf(entry, view)),
      principalKey,
    ),
  grants: (principal, request, view) =>
    assignments(principal, view).flatMap((assignment) => {
      const { role, view: inner } = provision(assignment, assignment.item[1] ?? UNKNOWN_ACCOUNT, view);
      return iamGraph.grants(iamPrincipal(role), request, inner).map((grant) => through(grant, assignment, view));
    }),
};
