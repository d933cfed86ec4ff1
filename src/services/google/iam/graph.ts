/** Google's members in the access graph: who can act as a service account, and who can set the policy of a project or above. */
import { groupBy, memoize, unique, uniqueBy } from "../../../core/collections.ts";
import { type Entry, type Scope, splitObject } from "../../../core/entry.ts";
import { GOOGLE, isAwsAccount, UNKNOWN_GOOGLE_PROJECT } from "../../../core/places.ts";
import { hasSymbol, isSymbol } from "../../../core/symbol.ts";
import { code } from "../../../core/text.ts";
import { all, type Tristate } from "../../../policy/tristate.ts";
import { googleActors } from "../../aws/iam/actors.ts";
import {
  administratorOf,
  type Edge,
  type GraphView,
  type Names,
  NO_EDGES,
  type Principal,
  type ServiceGraph,
} from "../../graph.ts";
import { definitionScopes, permissionOf, permissionScope, roleEntry } from "../custom-roles/model.ts";
import { bindingParts, canonicalMember, describeObject, namesOfMember, PUBLIC_MEMBERS } from "../model.ts";
import { accountObject, DISABLED, statusEntry } from "../service-accounts/model.ts";
import { isContainer, isCustomRole, OWNER, projectScope } from "./roles.ts";
import {
  ATTACHES,
  DEPLOYS,
  EDITS_ROLES,
  IMPERSONATES,
  LIKE_ROLE,
  RUNS_AS_DEFAULT,
  SETS_POLICY,
  SETS_PROJECT_POLICY,
  TECHNIQUE_ROLES,
} from "./techniques.ts";

const MEMBER_NOUNS: Readonly<Record<string, string>> = {
  user: "user",
  group: "group",
  serviceAccount: "service account",
  domain: "anyone in domain",
};

const UNSEEN_GRANTS =
  "Paths are not followed through a Google group's members, through what a project inherits, or through bindings on a service account that the manifests do not declare.";
const UNDEFINED_ROLE = "A custom role whose permissions are neither declared nor read is taken to open no path.";
const CAN_ENABLE = "A disabled service account on a path is taken to be enabled again.";

export function googleMember(member: string): Principal {
  const [, name = member] = namesOfMember(member);
  const noun = MEMBER_NOUNS[member.slice(0, member.indexOf(":"))];
  return {
    type: "google-member",
    place: GOOGLE,
    name: member,
    spellings: namesOfMember(member),
    isBroad: PUBLIC_MEMBERS.includes(member) || member.startsWith("domain:") || member.endsWith("/*"),
    isUnknown: isSymbol(member) || isSymbol(name),
    describe(names) {
      // A service account's address is put together from fields of its resource.
      const isDeclared =
        noun === "service account" && names.mayName(name.split("@")[0] ?? "") && names.mayName(projectOf(member) ?? "");
      if (!isDeclared && !names.mayName(name)) return "a member that the manifests do not name";
      return noun ? `${noun} ${code(name)}` : code(member);
    },
  };
}

export function memberOfPrincipal({ type, name }: Principal): string | undefined {
  return type === "google-member" ? name : undefined;
}

function containerName(names: Names, on: string): string {
  const [type, id] = splitObject(on);
  return id !== UNKNOWN_GOOGLE_PROJECT && names.mayName(id) ? `${type} ${code(id)}` : `the ${type}`;
}

function containerAdministrator(on: string): Principal {
  return administratorOf(GOOGLE, on, (names) => containerName(names, on));
}

/** Undefined for a default account, whose address has only its project's number. */
function projectOf(member: string): string | undefined {
  const [, own, app] = /^serviceAccount:(?:.*@(.*)\.iam|(.*)@appspot)\.gserviceaccount\.com$/s.exec(member) ?? [];
  return own ?? app;
}

function accountOn({ on }: Entry): string | undefined {
  const [type, name] = splitObject(on);
  return type === "service_account" ? canonicalMember(`serviceAccount:${name}`) : undefined;
}

const index = memoize((view: GraphView) => {
  const bindings = view.entriesOf("google-binding");
  const onAccounts = groupBy(bindings, accountOn);
  const homes = bindings.flatMap((entry) => {
    const { member } = bindingParts(entry);
    // A default account with a role on a project is nearly always that project's.
    const isDefault = /^serviceAccount:.*(-compute@developer|@cloudbuild|@cloudservices)\.gserviceaccount\.com$/s.test(
      member,
    );
    const home = (account: string | undefined) =>
      account && projectOf(account) ? [{ account, on: `project/${projectOf(account)}` }] : [];
    return [...(isDefault ? [{ account: member, on: entry.on }] : home(member)), ...home(accountOn(entry))];
  });
  return {
    byMember: groupBy(bindings, (entry) => bindingParts(entry).member),
    onAccounts,
    homes: groupBy(homes, ({ on }) => on),
  };
});

export function bindingsHeldBy(view: GraphView, member: string): readonly Entry[] {
  return index(view).byMember.get(member) ?? [];
}

/** The service accounts that a binding on this object covers. */
function accountsUnder(view: GraphView, entry: Entry): string[] {
  const own = accountOn(entry);
  if (own) return [own];
  view.need(policyScopes(entry.on));
  return unique(
    index(view)
      .homes.get(entry.on)
      ?.map(({ account }) => account) ?? [],
  );
}

function policyScopes(on: string): Scope[] {
  const [type, id] = splitObject(on);
  return type === "project" ? [projectScope(id)] : [];
}

/** A condition on time only says when. One that lists the roles which may be granted takes the danger away. */
export function bindingHolds(entry: Entry): Tristate {
  const { role, condition } = bindingParts(entry);
  if (condition === "") return "yes";
  const expression = /"expression":"((?:[^"\\]|\\.)*)"/.exec(condition)?.[1] ?? condition;
  if (SETS_POLICY.includes(role) && expression.includes("modifiedGrantsByRole") && !hasSymbol(expression)) {
    return [OWNER, ...SETS_POLICY].some((granted) => expression.includes(granted)) ? "yes" : "no";
  }
  return /^\s*request\.time\s*[<>]=?\s*timestamp\([^()]*\)\s*$/.test(expression) ? "yes" : "maybe";
}

/** A binding, as the predefined role whose technique it allows. For a custom role, `permission` is what allows it. */
interface HeldRole {
  readonly entry: Entry;
  readonly role: string;
  readonly permission?: Entry;
}

function rolesOf(view: GraphView, entry: Entry): HeldRole[] {
  const { role } = bindingParts(entry);
  if (!isCustomRole(role) || !(isContainer(entry.on) || accountOn(entry))) return [{ entry, role }];
  view.need(definitionScopes(role));
  const likes = view.state.within(permissionScope(role)).flatMap((permission): HeldRole[] => {
    // An unknown permission may be the worst that a binding there can give.
    const worst = isContainer(entry.on) ? SETS_PROJECT_POLICY : "iam.serviceAccounts.getAccessToken";
    const like = LIKE_ROLE.get(hasSymbol(permission.item) ? worst : permissionOf(permission));
    // A right over folders or organizations does nothing when it is bound on a project.
    const isIdle = entry.on.startsWith("project/") && /^resourcemanager\.(?!projects)/.test(permissionOf(permission));
    return like && !isIdle ? [{ entry, role: like, permission }] : [];
  });
  return [{ entry, role }, ...likes];
}

function labelOf({ role, permission }: HeldRole): string[] {
  if (permission) return [hasSymbol(permission.item) ? "a custom role" : code(permissionOf(permission))];
  return isCustomRole(role) ? [] : [code(role)];
}

function isDisabled({ state }: GraphView, { name }: Principal): boolean {
  return state.get(statusEntry(accountObject(name.replace(/^serviceAccount:/, "")), DISABLED))?.value === DISABLED;
}

function edgesOfRole(view: GraphView, from: Principal, held: HeldRole, allHeld: readonly HeldRole[]): Edge[] {
  const { entry, role } = held;
  const edge = (to: Principal, how: (names: Names) => string, others: readonly HeldRole[] = []): Edge[] => {
    const used = [held, ...others];
    const slots = used.flatMap((one) => (one.permission ? [one.permission, one.entry] : [one.entry]));
    const answer = all(
      used.flatMap((one): Tristate[] => [bindingHolds(one.entry), hasSymbol(one.permission?.item) ? "maybe" : "yes"]),
    );
    const roles = unique(used.flatMap(labelOf));
    if (answer === "no" || to.name === from.name) return [];
    const describe = (names: Names) => `can use ${roles.join(" and ")} to ${how(names)}`;
    const assumption = isDisabled(view, to) ? CAN_ENABLE : undefined;
    return [{ from, to, label: roles.join(", "), describe, isCertain: answer === "yes", slots, assumption }];
  };
  const beside = (test: (other: HeldRole) => boolean) => allHeld.filter(test).slice(0, 1);
  if (isContainer(entry.on)) {
    const administrator = containerAdministrator(entry.on);
    const where = (names: Names) => containerName(names, entry.on);
    if (role === OWNER)
      return edge(administrator, where).map((owns) => ({
        ...owns,
        describe: (names) => `owns ${where(names)}`,
        hasOwnRule: true,
      }));
    if (SETS_POLICY.includes(role)) return edge(administrator, (names) => `grant itself any role on ${where(names)}`);
    if (EDITS_ROLES.includes(role)) {
      const [type, id] = splitObject(entry.on);
      const custom = beside((other) => other.entry.on === entry.on && other.role.startsWith(`${type}s/${id}/roles/`));
      return custom.length > 0
        ? edge(administrator, () => "add any permission to a custom role that it holds", custom)
        : [];
    }
  } else if (!accountOn(entry)) return [];

  const ending = RUNS_AS_DEFAULT[role];
  if (!IMPERSONATES[role] && role !== ATTACHES && !ending) return [];
  return accountsUnder(view, entry).flatMap((account) => {
    const to = googleMember(account);
    if (IMPERSONATES[role]) return edge(to, (names) => `${IMPERSONATES[role]} ${to.describe(names)}`);
    if (ending)
      return account.endsWith(ending)
        ? edge(to, (names) => `run its own ${DEPLOYS[role]} as ${to.describe(names)}`)
        : [];
    const home = projectOf(account) === undefined ? entry.on : `project/${projectOf(account)}`;
    view.need(policyScopes(home));
    const [deploys] = beside((other) => other.entry.on === home && other.role in DEPLOYS);
    const noun = deploys && DEPLOYS[deploys.role];
    return deploys ? edge(to, (names) => `run its own ${noun} as ${to.describe(names)}`, [deploys]) : [];
  });
}

function edgesFrom(principal: Principal, view: GraphView): Edge[] {
  const member = memberOfPrincipal(principal);
  if (member === undefined) return [];
  const home = projectOf(member);
  if (home !== undefined) view.needToFollow([projectScope(home)]);
  const held = bindingsHeldBy(view, member).flatMap((entry) => rolesOf(view, entry));
  return held.flatMap((one) => edgesOfRole(view, principal, one, held));
}

export const googleIamGraph: ServiceGraph = {
  ...NO_EDGES,
  openings({ slot, after }, { guarded, after: view }) {
    if (!after) return [];
    const { role, member } = bindingParts(slot);
    const isTechnique =
      TECHNIQUE_ROLES.includes(role) ||
      (isCustomRole(role) && (isContainer(slot.on) || accountOn(after) !== undefined));
    if (isTechnique && !isCustomRole(role) && role !== OWNER) view.needToFollow(policyScopes(slot.on));
    if (!isTechnique && guarded.length === 0) return [];
    const isUndefined = isCustomRole(role) && !view.state.get(roleEntry(role));
    // The rule `administrator` reports an owner, and nothing that it could reach would be news.
    const leadsOn = isTechnique && role !== OWNER;
    const assumptions = [...(leadsOn ? [UNSEEN_GRANTS] : []), ...(isUndefined ? [UNDEFINED_ROLE] : [])];
    return [{ from: googleMember(member), assumptions }];
  },
  unseenDenies: (place) =>
    place === GOOGLE
      ? "Google's deny policies and organization policies are taken to deny nothing more than is reported."
      : undefined,
  edgesFrom,
  namedBy: (principal, view) =>
    (index(view).onAccounts.get(memberOfPrincipal(principal) ?? "") ?? []).map((entry) =>
      googleMember(bindingParts(entry).member),
    ),
  principals(view, accounts) {
    view.need(accounts.filter((id) => id !== GOOGLE && !isAwsAccount(id)).map(projectScope));
    const containers = uniqueBy(view.entriesOf("google-binding"), ({ on }) => on).filter(({ on }) => isContainer(on));
    return [
      ...[...index(view).byMember.keys()].map(googleMember),
      ...containers.map(({ on }) => containerAdministrator(on)),
    ];
  },
  holdings: (principal, view) =>
    bindingsHeldBy(view, memberOfPrincipal(principal) ?? "").map((entry) => {
      const [{ role }, [type, name]] = [bindingParts(entry), splitObject(entry.on)];
      const describe = (names: Names) =>
        `holds ${names.mayName(role) ? code(role) : "a role"} on ${names.mayName(name) ? describeObject(entry) : `a ${type}`}`;
      return { describe, isCertain: true, slots: [entry] };
    }),
  actors: (context) => googleActors(context).map(({ member }) => googleMember(member)),
};
