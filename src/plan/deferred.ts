/**
 * Plans a change without the resources of the projects that it cannot meet. Such a project takes part as a summary, and
 * every look-up that the simulation and the rules make is also put to the summaries. If one may have had an answer, that
 * project is read and the plan is made again. So the last plan saw all that it asked for.
 *
 * A rule needs to know nothing of this. One that goes through a whole state or index makes the plan read every project.
 */

import { memoize, unique } from "../core/collections.ts";
import { type Entry, isObjectEntry, keyOf, type Scope } from "../core/entry.ts";
import type { Resource } from "../core/resource.ts";
import type { State } from "../core/state.ts";
import { requires } from "../services/entries.ts";
import { wantedBy } from "../tools/claims.ts";
import type { ParsedProject, Query, Summary } from "../tools/project.ts";
import type { DeclarationIndex } from "./diff/declaration-index.ts";
import type { ChangeSet, GroupDiff } from "./diff/group-diff.ts";
import { claimedScopes, requiredScopes } from "./diff/neighbours.ts";
import type { ProjectGroup } from "./diff/project-groups.ts";

/** By project id, whether it is needed whole, or only has to be known more closely than it is. */
export type Lacking = Map<string, "closer" | "read">;

/** Finds which of some deferred projects a plan has asked about. */
export class Lookups {
  readonly #lacking: Lacking;
  readonly #incomplete: readonly ParsedProject[];
  /** Those of them whose resources are left out. */
  readonly #deferred: readonly ParsedProject[];
  readonly #asked = new Set<string>();

  constructor(projects: readonly ParsedProject[] = [], lacking: Lacking = new Map()) {
    this.#incomplete = projects.filter(({ deferred }) => deferred);
    this.#deferred = this.#incomplete.filter(({ deferred }) => deferred?.summary?.size !== 0);
    this.#lacking = lacking;
  }

  get isLacking(): boolean {
    return this.#incomplete.some(({ project }) => this.#lacking.has(project.id));
  }

  ask(query: Query): void {
    if (this.#deferred.length === 0) return;
    const key = `${query.anyKind} ${keyOf({ place: "", ...query })}`;
    if (this.#asked.has(key)) return;
    this.#asked.add(key);
    this.#need(({ deferred }) => deferred?.summary?.mayAnswer(query) ?? true);
  }

  /** Asks for every resource. */
  askAll(): void {
    for (const { project } of this.#deferred) this.#lacking.set(project.id, "read");
  }

  /** Asks for their unread inputs and assumptions too, and for the files that they really read. */
  askWhole(): void {
    for (const { project } of this.#incomplete) this.#lacking.set(project.id, "read");
  }

  /** Of a project with no summary, not even its actors or its sensitive values are known. */
  askForSummaries(): void {
    this.#need(({ deferred }) => !deferred?.summary);
  }

  /** A project that is only known by its text may be an alternative to one of these, if it may create the same object. */
  askForAlternatives(projects: readonly ParsedProject[]): void {
    if (this.#deferred.every(({ deferred }) => deferred?.summary?.conflictKeys)) return;
    const lists = unique(projects.map(({ resources }) => resources)).filter(({ length }) => length > 0);
    // Base comes first, and a server has its answers from earlier plans. So each later list is asked about what it adds.
    const known = new Set<Resource>();
    const added = lists.map((list) => {
      const own = list.filter((resource) => !known.has(resource));
      for (const resource of own) known.add(resource);
      return own.length === list.length ? list : own;
    });
    this.#need(({ deferred }) => {
      const summary = deferred?.summary;
      return !summary || (!summary.conflictKeys && added.some((resources) => mayCreateAny(resources)(summary)));
    });
  }

  /** Asks for all that could be a neighbour of the touched resources. */
  askAround({ merge }: GroupDiff): void {
    if (this.#deferred.length === 0) return;
    for (const change of merge.touched) {
      for (const scope of [...claimedScopes(change), ...requiredScopes(change)]) this.ask(scope);
    }
  }

  watchState(state: State): State {
    if (this.#deferred.length === 0) return state;
    // Whether an entry is there also depends on the objects that it needs.
    const found = (query: Query, entries: Entry[]) => {
      for (const scope of [query, ...entries, ...entries.flatMap(requires)]) this.ask(scope);
      return entries;
    };
    return {
      get: (slot) => found(slot, [state.get(slot) ?? []].flat())[0],
      within: (scope) => found(scope, state.within(scope)),
      beside: (slot) => found({ ...slot, anyKind: true }, state.beside(slot)),
      ofKind: (kind) => found({ kind, item: [] }, state.ofKind(kind)),
      [Symbol.iterator]: () => {
        this.askAll();
        return state[Symbol.iterator]();
      },
    };
  }

  watchDiff(diff: GroupDiff): GroupDiff {
    if (this.#deferred.length === 0) return diff;
    const watch = (changeSet: ChangeSet): ChangeSet => {
      const { base, head } = changeSet.declarations;
      return { ...changeSet, declarations: { base: this.#watchIndex(base), head: this.#watchIndex(head) } };
    };
    return { ...diff, merge: watch(diff.merge), baseline: watch(diff.baseline) };
  }

  #watchIndex(index: DeclarationIndex): DeclarationIndex {
    return new Proxy(index, {
      get: (_, name: keyof DeclarationIndex) => {
        const member = index[name];
        if (!LOOKS_NEAR.has(name)) this.askAll();
        if (typeof member !== "function") return member;
        return (...args: [Scope]) => {
          if (LOOKS_NEAR.has(name)) this.ask(args[0]);
          return Reflect.apply(member, index, args);
        };
      },
    });
  }

  #need(test: (parsed: ParsedProject) => boolean): void {
    for (const parsed of this.#deferred) {
      if (!this.#lacking.has(parsed.project.id) && test(parsed)) this.#lacking.set(parsed.project.id, "closer");
    }
  }
}

const mayCreateAny = memoize((resources: readonly Resource[]) => {
  const objects = resources.flatMap(wantedBy).filter(isObjectEntry);
  return memoize((summary: Summary) => objects.some((object) => summary.mayAnswer(object)));
});

/** The members of an index that answer for the slot that they are given, or for what has been asked before. */
const LOOKS_NEAR = new Set<keyof DeclarationIndex>(["of", "declares", "names", "retains", "atHand"]);

/** A path through the access graph can lead into one more project with each pass. After these, all are read. */
const MOST_PASSES = 6;

/** Calls `plan` until it lacks nothing. It notes what it lacks, and may then leave its result unfinished. */
export async function untilComplete<T>(
  given: ProjectGroup,
  plan: (sides: ProjectGroup, lacking: Lacking) => Promise<T>,
): Promise<T> {
  let sides = given;
  for (let pass = 1; ; pass += 1) {
    const lacking: Lacking = new Map();
    const result = await plan(sides, lacking);
    if (lacking.size === 0) return result;
    if (pass >= MOST_PASSES) new Lookups(sides.head, lacking).askAll();
    sides = await withRead(sides, lacking);
  }
}

/** A deferred project is one object on both sides, and so is what takes its place. */
export async function withRead({ base, head }: ProjectGroup, lacking: Lacking): Promise<ProjectGroup> {
  const next = async (parsed: ParsedProject) => {
    const step = lacking.get(parsed.project.id);
    return [parsed, step && parsed.deferred ? await parsed.deferred[step]() : parsed] as const;
  };
  const read = new Map(await Promise.all([...new Set([...head, ...base])].map(next)));
  const replace = (parsed: ParsedProject) => read.get(parsed) ?? parsed;
  return { base: base.map(replace), head: head.map(replace) };
}
