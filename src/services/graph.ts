/**
 * What a service adds to the access graph. Nodes are principals, and an edge says that one can act as another. "The
 * administrator of X" is a node too, so a path to administrator is only a path:
 *
 *     any pull request of `example/shop` ─▶ role `preview` ─▶ role `ops` ─▶ administrator of account `123456789012`
 *
 * Every service is asked about every principal, so one service can give edges to another's principals.
 */
import type { Entry, Scope, Slot } from "../core/entry.ts";
import type { Kind } from "../core/kind.ts";
import type { RuleContext, Write } from "../core/rule.ts";
import type { State } from "../core/state.ts";

export type Names = Pick<RuleContext, "mayName">;

export interface Principal {
  /** `type`, `place` and `name` together tell one principal from another. */
  readonly type: string;
  readonly place: string;
  readonly name: string;
  /** Set where the cloud takes two spellings of `name` for one. */
  readonly foldedName?: string;
  /** What a config or a command line may call it. */
  readonly spellings: readonly string[];
  /** Who it was under an earlier name, as a GitHub repository before its tokens carried ids. What that one had is no gain. */
  readonly formerly?: Principal;
  /** "role `ci`", or words that do not give a live name away. */
  describe(names: Names): string;
  /** More people can be it than the team has chosen one by one, as with any pull request. */
  readonly isBroad?: boolean;
  /** An unknown value says who it is, so it may be an administrator already. */
  readonly isUnknown?: boolean;
  /** For an administrator: the one who can do all that it can, as an account's can in its data lake. */
  readonly superior?: Principal;
  /** For an administrator that cannot manage access, as AWS's power user. Only a broad or less guarded way to it is reported. */
  readonly isLimited?: boolean;
}

/** Why a principal can do something. */
export interface Grant {
  /** What follows the principal's name in a sentence: "can assume role `ops`". */
  describe(names: Names): string;
  /** False where an unknown value or an unread document decides it. */
  readonly isCertain: boolean;
  /** The entries that give it, the most telling first. */
  readonly slots: readonly Slot[];
  /** It allows only part of the request that was asked about. */
  readonly isPartial?: boolean;
}

export interface Edge extends Grant {
  readonly from: Principal;
  readonly to: Principal;
  /** A few words for a diagram, with no name from a manifest or the cloud: "`sts:AssumeRole`". */
  readonly label: string;
  /** What the caller must also have, such as "MFA". An edge that loses one counts as opened. */
  readonly safeguards?: readonly string[];
  /** It stands for the principals of an account, which each have an edge of their own if their policies allow it. */
  readonly isDelegation?: boolean;
  /** It rests on something that is likely and cannot be read, such as that a workload uses a role. */
  readonly isAssumed?: boolean;
  /** What it takes for granted, in whole sentences. It is listed when a path through the edge is reported. */
  readonly assumption?: string;
  /** Another rule reports this edge when a change opens it. */
  readonly hasOwnRule?: boolean;
}

/** An action on a resource, in the words of the resource's cloud. Either may hold wildcards, and then any part counts. */
export interface AccessRequest {
  readonly action: string;
  readonly resource: string;
  /** A part of the resource that its name cannot express, such as a column. Only the resource's service reads it. */
  readonly within?: string;
  /** A grant of only part of it does not count. */
  readonly isWhole?: boolean;
}

/** The cloud on one side of a change. */
export interface GraphView {
  readonly state: State;
  /** The entries of a kind in every place, as far as they are declared or have been read. */
  entriesOf(kind: Kind): readonly Entry[];
  /** The answer depends on these scopes. Live they are read, and the question is asked again. */
  need(scopes: readonly Scope[]): void;
  /** As `need`, for a costly scope that only tells where a path goes on. It is read once some edge has opened. */
  needToFollow(scopes: readonly Scope[]): void;
  /** The change creates this object, so the cloud has nothing on it. */
  isNew(object: Slot): boolean;
}

/** Where a write may have opened an edge. */
export type Opening =
  /**
   * `isAdoption` is set where the write may only declare what the cloud, which was not read, has already. `assumptions`
   * say what a search from there cannot see, and are listed when it finds nothing.
   */
  | { readonly from: Principal; readonly isAdoption?: boolean; readonly assumptions?: readonly string[] }
  /** `fromUnnamed` is set where principals that `namedBy` does not give may have gained the edge. */
  | { readonly to: Principal; readonly fromUnnamed: boolean };

export interface GraphChange {
  readonly context: RuleContext;
  readonly before: GraphView;
  readonly after: GraphView;
  /** What the config's guards are about. A write that may allow one of these is an opening too. */
  readonly guarded: readonly AccessRequest[];
}

export interface ServiceGraph {
  /** For a write to one of this service's entries. It keeps the cost in step with the change, so give none where it can open nothing. */
  openings(write: Write, change: GraphChange): Opening[];
  /** Evaluated, so that denies and conditions count. With `through`, edges that do not involve that principal may be left out. */
  edgesFrom(principal: Principal, view: GraphView, through?: Principal): Edge[];
  /** Who is named in the principal's own policy, as in a role's trust. They need not have an edge to it. */
  namedBy(principal: Principal, view: GraphView): Principal[];
  /** Every principal in these AWS accounts and Google projects, or in all that the state has. Live, it is a costly read. */
  principals(view: GraphView, accounts: readonly string[]): Principal[];
  /** What lets the principal make the request as itself. */
  grants(principal: Principal, request: AccessRequest, view: GraphView): Grant[];
  /** The request, and the parts of it that the principal's grants and denies tell apart. A guard compares each by itself. */
  parts?(principal: Principal, request: AccessRequest, view: GraphView): AccessRequest[];
  /** True for a request that `grants` can decide. Else why not, in whole sentences, or nothing if it is another service's. */
  checkRequest?(request: AccessRequest): Promise<true | string | undefined>;
  /** What this service must allow as well, or instead, for another's request. Each is guarded along with it. */
  counterparts?(request: AccessRequest): AccessRequest[];
  /** A sentence on what can deny access in this place whatever the graph says, such as an organization's policies. */
  unseenDenies?(place: string): string | undefined;
  /** The kinds of entry that hold such denies. */
  readonly denyingKinds?: readonly Kind[];
  /** The policies or roles that the principal has, for `latchkey can`. */
  holdings?(principal: Principal, view: GraphView): Grant[];
  /** The principals that apply the manifests. */
  actors?(context: RuleContext): Principal[];
  /** For an ARN with wildcards: the same ARN for each resource that it matches and that has a policy among the entries. */
  resourcesMatching?(pattern: string, entries: Iterable<Entry>): string[];
  /** The policy on the resource with this ARN, if the resource is this service's. */
  resourcePolicy?(arn: string, view: GraphView, callerAccount: string): ResourcePolicyEntry | undefined;
}

export interface ResourcePolicyEntry {
  /** All the statements on the resource, as one policy. */
  readonly entry: Entry;
  /** The entries that they come from. */
  readonly slots: readonly Slot[];
  /** IAM policies count only where this one allows the account, as with a KMS key. */
  readonly mustAllow: boolean;
}

/** For a service that adds nothing to the graph. One that adds a little spreads it. */
export const NO_EDGES: ServiceGraph = {
  openings: () => [],
  edgesFrom: () => [],
  namedBy: () => [],
  principals: () => [],
  grants: () => [],
};

const ADMINISTRATOR = "administrator";

/** The node for whoever can do anything in something. `of` names that: "account `123456789012`". */
export function administratorOf(
  place: string,
  name: string,
  of: (names: Names) => string,
  superior?: Principal,
): Principal {
  return {
    type: ADMINISTRATOR,
    place,
    name,
    spellings: [],
    describe: (names) => `administrator of ${of(names)}`,
    superior,
  };
}

export function isAdministrator({ type }: Principal): boolean {
  return type === ADMINISTRATOR;
}

export function principalKey({ type, place, name, foldedName = name }: Principal): string {
  return `${type} ${place} ${foldedName}`;
}
