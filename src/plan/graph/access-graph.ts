import { getOrCompute, groupBy, uniqueBy } from "../../core/collections.ts";
import { type Entry, keyOf, type Scope, type Slot } from "../../core/entry.ts";
import type { Kind } from "../../core/kind.ts";
import type { State } from "../../core/state.ts";
import {
  type AccessRequest,
  type Edge,
  type Grant,
  type GraphView,
  type Principal,
  principalKey,
} from "../../services/graph.ts";
import { SERVICES } from "../../services/index.ts";

/** Edges in order, each starting where the last one ends. Empty from a principal to itself. */
export type Path = readonly Edge[];

/** A principal, and a shortest path between it and where the search began. */
export interface Reached {
  readonly principal: Principal;
  readonly path: Path;
}

/** A search passed the graph's limit, so its answer is not known. */
export class GraphLimitError extends Error {}

/** Following an edge that is known costs about this much of evaluating one. */
const FOLLOWING_COST = 0.02;

/** Who can act as whom in one state. Edges are evaluated when they are first asked for, and what they depend on is noted. */
export class AccessGraph {
  readonly view: GraphView;
  readonly #needs = new Map<string, Scope>();
  readonly #needsToFollow = new Map<string, Scope>();
  readonly #edges = new Map<string, Edge[]>();
  readonly #byKind = new Map<Kind, readonly Entry[]>();
  #edgesLeft: number;

  /** Past the work of evaluating `maxEdges`, questions throw a `GraphLimitError`. */
  constructor(state: State, isNew: (object: Slot) => boolean = () => false, maxEdges = Number.POSITIVE_INFINITY) {
    this.#edgesLeft = maxEdges;
    const noteIn = (noted: Map<string, Scope>) => (scopes: readonly Scope[]) => {
      for (const scope of scopes) noted.set(keyOf(scope), scope);
    };
    this.view = {
      state,
      isNew,
      need: noteIn(this.#needs),
      needToFollow: noteIn(this.#needsToFollow),
      entriesOf: (kind) => getOrCompute(this.#byKind, kind, () => state.ofKind(kind)),
    };
  }

  /** The scopes that the answers so far depend on. */
  get needs(): Scope[] {
    return [...this.#needs.values()];
  }

  get needsToFollow(): Scope[] {
    return [...this.#needsToFollow.values()];
  }

  edgesFrom(principal: Principal, through?: Principal): Edge[] {
    const key = `${principalKey(principal)}\n${through ? principalKey(through) : ""}`;
    const known = this.#edges.get(key);
    const edges = known ?? SERVICES.flatMap(({ graph }) => graph.edgesFrom(principal, this.view, through));
    this.#edgesLeft -= edges.length * (known ? FOLLOWING_COST : 1);
    if (this.#edgesLeft < 0) throw new GraphLimitError("The access graph has too many edges to search.");
    this.#edges.set(key, edges);
    return edges;
  }

  namedBy(principal: Principal): Principal[] {
    return uniqueBy(
      SERVICES.flatMap(({ graph }) => graph.namedBy(principal, this.view)),
      principalKey,
    );
  }

  principals(accounts: readonly string[]): Principal[] {
    return uniqueBy(
      SERVICES.flatMap(({ graph }) => graph.principals(this.view, accounts)),
      principalKey,
    );
  }

  /** What lets the principal make the request as itself: a certain grant, if it has one. */
  grant(principal: Principal, request: AccessRequest): Grant | undefined {
    const grants = SERVICES.flatMap(({ graph }) => graph.grants(principal, request, this.view)).filter(
      ({ isPartial }) => !(request.isWhole && isPartial),
    );
    return grants.find(({ isCertain }) => isCertain) ?? grants[0];
  }

  /** The start, then all that it can act as, nearest first. A certain path is preferred to a shorter one that is not. */
  reach(start: Principal, isUsable: (edge: Edge) => boolean = () => true): Reached[] {
    return search([start], "to", (principal) => this.edgesFrom(principal).filter(isUsable));
  }

  /**
   * The ends that each start can act as, by the key of the start and of every principal on the way. It searches back
   * from each end, so starts that can act as each other share one search.
   */
  endsReached(
    starts: readonly Principal[],
    isEnd: (principal: Principal) => boolean,
    isUsable: (edge: Edge) => boolean,
  ): Map<string, Reached[]> {
    const usable = (principal: Principal) => this.edgesFrom(principal).filter(isUsable);
    const principals = search(starts, "to", usable).map(({ principal }) => principal);
    const edgesTo = groupBy(principals.flatMap(usable), ({ to }) => principalKey(to));
    const found = new Map(principals.map((principal): [string, Reached[]] => [principalKey(principal), []]));
    for (const end of principals.filter(isEnd))
      for (const { principal, path } of search([end], "from", (next) => edgesTo.get(principalKey(next)) ?? []))
        found.get(principalKey(principal))?.push({ principal: end, path });
    return found;
  }

  /** The ends, then all who can act as one of them: those that a policy on the way names, and any of `others`. */
  reachedFrom(ends: readonly Principal[], others: readonly Principal[] = []): Reached[] {
    const edgesTo = groupBy(
      others.flatMap((other) => this.edgesFrom(other)),
      ({ to }) => principalKey(to),
    );
    return search(ends, "from", (principal) => {
      const key = principalKey(principal);
      const named = this.namedBy(principal).flatMap((source) => this.edgesFrom(source, principal));
      return [...named.filter(({ to }) => principalKey(to) === key), ...(edgesTo.get(key) ?? [])];
    });
  }
}

export function isCertain(grants: readonly Grant[]): boolean {
  return grants.every((grant) => grant.isCertain);
}

/** Breadth first, over the certain edges and then over the rest. `towards` is the end of each edge that the search moves to. */
function search(starts: readonly Principal[], towards: "from" | "to", next: (principal: Principal) => Path): Reached[] {
  const found = new Map<string, Reached>();
  const certain = starts.map((principal): Reached => ({ principal, path: [] }));
  const uncertain: Reached[] = [];
  const queuedAsCertain = new Set(starts.map(principalKey));
  // Both lists grow while they are walked.
  for (const queue of [certain, uncertain]) {
    for (const reached of queue) {
      const key = principalKey(reached.principal);
      if (found.has(key)) continue;
      found.set(key, reached);
      for (const edge of next(reached.principal)) {
        const principal = edge[towards];
        if (queuedAsCertain.has(principalKey(principal))) continue;
        const path = towards === "to" ? [...reached.path, edge] : [edge, ...reached.path];
        if (isCertain(path)) queuedAsCertain.add(principalKey(principal));
        (isCertain(path) ? certain : uncertain).push({ principal, path });
      }
    }
  }
  return [...found.values()];
}
