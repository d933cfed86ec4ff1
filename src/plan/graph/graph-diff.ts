/** The access graph before and after a change, and the edges that the change opens. Only what the writes can touch is evaluated. */
import { groupBy, unique, uniqueBy } from "../../core/collections.ts";
import { lastWrites } from "../../core/declared.ts";
import { keyOf, type Scope, type Slot } from "../../core/entry.ts";
import type { Cause, RuleContext, Write } from "../../core/rule.ts";
import { acceptedWrites } from "../../services/documents.ts";
import { type AccessRequest, type Edge, type Grant, type Principal, principalKey } from "../../services/graph.ts";
import { serviceOf } from "../../services/index.ts";
import { AccessGraph, GraphLimitError } from "./access-graph.ts";

export interface OpenedEdge {
  readonly edge: Edge;
  /** False where the edge may not be there, or may have been there before. */
  readonly isCertain: boolean;
  readonly cause: Cause;
  readonly isAdoption?: boolean;
}

/** A principal whose own rights a write may have widened. */
export interface Widened {
  readonly principal: Principal;
  readonly write: Write;
  readonly isAdoption?: boolean;
}

/** Roles that may all pass each other have as many edges as the square of their number. */
const MAX_EDGES = 60_000;

export class GraphDiff {
  readonly before: AccessGraph;
  readonly after: AccessGraph;
  readonly widened: readonly Widened[];
  /** What a search from the writes cannot see. */
  readonly assumptions: readonly string[];
  readonly #entered: readonly (Widened & { readonly fromUnnamed: boolean })[];
  readonly #writes: ReadonlyMap<string, Write>;
  #hasOpened = false;

  constructor(context: RuleContext, guarded: readonly AccessRequest[] = []) {
    const writes = lastWrites(acceptedWrites(context));
    this.#writes = new Map(writes.map((write) => [keyOf(write.slot), write]));
    const isNew = (object: Slot) => this.#writes.has(keyOf(object)) && !context.before.get(object);
    this.before = new AccessGraph(context.before, isNew, MAX_EDGES);
    this.after = new AccessGraph(context.after, isNew, MAX_EDGES);
    const change = { context, before: this.before.view, after: this.after.view, guarded };
    const openings = writes.flatMap((write) =>
      serviceOf(write.slot)
        .graph.openings(write, change)
        .map((opening) => ({ opening, write })),
    );
    // A new object is written first, and what is put on it says more.
    openings.sort((a, b) => Number(a.write.after?.item.length === 0) - Number(b.write.after?.item.length === 0));
    this.widened = uniqueBy(
      openings.flatMap(({ opening, write }) =>
        "from" in opening ? [{ principal: opening.from, isAdoption: opening.isAdoption, write }] : [],
      ),
      ({ principal }) => principalKey(principal),
    );
    this.assumptions = unique(openings.flatMap(({ opening }) => ("from" in opening && opening.assumptions) || []));
    this.#entered = openings.flatMap(({ opening, write }) =>
      "to" in opening ? [{ principal: opening.to, fromUnnamed: opening.fromUnnamed, write }] : [],
    );
  }

  /** What must be read for the answers so far to hold. */
  get needs(): Scope[] {
    const graphs = [this.before, this.after];
    return graphs.flatMap((graph) => [...graph.needs, ...(this.#hasOpened ? graph.needsToFollow : [])]);
  }

  /** What `search` finds, or undefined if it meets too many edges. */
  withinLimit<T>(search: () => T): T | undefined {
    try {
      return search();
    } catch (error) {
      if (error instanceof GraphLimitError) return undefined;
      throw error;
    }
  }

  /** The first write that may have opened an edge. */
  get firstCause(): Cause | undefined {
    return (this.widened[0] ?? this.#entered[0])?.write.cause;
  }

  /** A whole account is searched for new ways into a principal only if that principal `matters`. */
  openedEdges(matters: (principal: Principal) => boolean): OpenedEdge[] {
    const opened = [
      ...this.#entered.flatMap(({ principal, fromUnnamed, write }) => {
        const named = [...this.after.namedBy(principal), ...this.before.namedBy(principal)];
        const unnamed = fromUnnamed && matters(principal) ? this.after.principals([principal.place]) : [];
        return uniqueBy([...named, ...unnamed], principalKey).flatMap((from) => this.#opened(from, write, principal));
      }),
      ...this.widened.flatMap(({ principal, write, isAdoption }) =>
        this.#opened(principal, write).map((open) => ({ ...open, isAdoption })),
      ),
    ];
    this.#hasOpened ||= opened.some(({ edge }) => !edge.hasOwnRule);
    opened.sort((a, b) => Number(b.isCertain) - Number(a.isCertain));
    return uniqueBy(opened, ({ edge }) => edgeKey(edge));
  }

  /** The write that completes the grants. Where none gives them, `fallback` took away what stood in their way. */
  causeOf(grants: readonly Grant[], fallback: Cause): Cause {
    const causes = grants.flatMap(({ slots }) => slots).flatMap((slot) => this.#writes.get(keyOf(slot))?.cause ?? []);
    return causes.includes(fallback) ? fallback : (causes[0] ?? fallback);
  }

  isWritten({ slots }: Grant): boolean {
    return slots.some((slot) => this.#writes.has(keyOf(slot)));
  }

  #opened(from: Principal, write: Write, through?: Principal): OpenedEdge[] {
    const edges = this.after.edgesFrom(from, through);
    if (edges.length === 0) return [];
    const earlier = [from, from.formerly ?? []].flat().flatMap((one) => this.before.edgesFrom(one, through));
    const former = groupBy(earlier, ({ to }) => principalKey(to));
    return edges.flatMap((edge) => {
      const asEasy = former.get(principalKey(edge.to))?.filter((old) => needsOnly(old, edge.safeguards)) ?? [];
      if (asEasy.some((old) => old.isCertain || !edge.isCertain)) return [];
      const isCertain = edge.isCertain && asEasy.length === 0 && !from.isUnknown;
      return [{ edge, isCertain, cause: this.causeOf([edge], write.cause) }];
    });
  }
}

export function edgeKey({ from, to }: Edge): string {
  return `${principalKey(from)}\n${principalKey(to)}`;
}

/** Whether someone who has just these safeguards can use the edge. */
export function needsOnly(edge: Edge, safeguards: readonly string[] = []): boolean {
  return edge.safeguards?.every((safeguard) => safeguards.includes(safeguard)) ?? true;
}
