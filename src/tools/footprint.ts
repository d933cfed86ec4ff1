/**
 * Where a project's resources have entries, without the resources. It is small enough to keep for every project of a
 * large repository, and tells which of them a plan has to look at.
 */
import { getOrCompute, unique } from "../core/collections.ts";
import { isObjectEntry, type Scope, type Slot } from "../core/entry.ts";
import type { Kind } from "../core/kind.ts";
import type { Resource } from "../core/resource.ts";
import { fitsAround, hasSymbol, lowerCase, mayEqual } from "../core/symbol.ts";
import { defaultsOf, initialEntries, requires } from "../services/entries.ts";
import { claimsOf, consultedScopes, wantsOf } from "./claims.ts";
import type { Query, Summary } from "./project.ts";

/** An object's name with and without its path, since the cloud will not hold two that differ only in that. */
function spellingsOf(on: string): string[] {
  const short = on.replace(/\/.*\//, "/");
  return short === on ? [on] : [on, short];
}

/** A generated name equals no literal, but a live object of that name may be the one that it stands for. */
const mayBe = (a: string, b: string) => mayEqual(a, b) || fitsAround(a, b) || fitsAround(b, a);

/** The entries that can be in the cloud because of a resource, and the other scopes that it owns, needs or takes along. */
function slotsOf(resource: Resource): { entries: Slot[]; scopes: Scope[] } {
  const { claims, parent, resourceType } = claimsOf(resource);
  const wants = wantsOf(claims);
  const [entries, scopes]: [Slot[], Scope[]] = [[...wants], [...(parent?.scopes ?? [])]];
  const objects: Slot[] = wants.filter(isObjectEntry);
  for (const entry of wants) {
    objects.push(...requires(entry));
    entries.push(...initialEntries(entry));
  }
  for (const claim of claims) {
    for (const scope of claim.owns ?? []) {
      const { on } = scope;
      if (on !== undefined) objects.push(...requires({ ...scope, on, value: true }));
      entries.push(...initialEntries(scope));
      scopes.push(scope);
    }
    for (const slot of claim.expects ?? []) entries.push(slot);
    for (const scope of consultedScopes(claim, resourceType)) scopes.push(scope);
  }
  for (const object of objects) entries.push(object, ...defaultsOf(object), ...defaultsOf(object, wants));
  return { entries, scopes };
}

/** Names in any case. Those with a symbol have to be compared one by one. */
class Names {
  readonly #known = new Set<string>();
  readonly #open = new Set<string>();

  add(written: string): void {
    const name = lowerCase(written);
    // A slice of a string keeps the whole file alive; a clone does not.
    if (!this.#known.has(name)) (hasSymbol(name) ? this.#open : this.#known).add(structuredClone(name));
  }

  mayHave(written: string): boolean {
    const name = lowerCase(written);
    if (this.#known.has(name)) return true;
    return [...this.#open, ...(hasSymbol(name) ? this.#known : [])].some((own) => mayBe(own, name));
  }
}

/** The footprint in one account, or one region of it. */
interface Place {
  readonly objects: Names;
  readonly itemsByKind: Map<Kind, Names>;
  /** The scopes that span objects, such as all the attachments of one policy. */
  readonly spanning: Scope[];
}

export class Footprint implements Summary {
  readonly size: number;
  readonly accounts: readonly string[];
  readonly conflictKeys: readonly string[];
  readonly #places = new Map<string, Place>();

  constructor(resources: readonly Resource[], conflictKeys: readonly string[]) {
    this.size = 2 * resources.length + conflictKeys.length;
    this.accounts = unique(resources.map(({ destination }) => destination.account));
    this.conflictKeys = conflictKeys;
    for (const { entries, scopes } of resources.map(slotsOf)) {
      // An owner of a whole set adds no entry to it. If it removes another's, that entry's object is asked for.
      for (const { place, kind, item } of [...entries, ...scopes.filter(({ item }) => item.length > 0)])
        getOrCompute(this.#place(place).itemsByKind, kind, () => new Names()).add(item[0] ?? "");
      for (const scope of [...entries, ...scopes]) {
        const place = this.#place(scope.place);
        if (scope.on === undefined) place.spanning.push(scope);
        else for (const name of spellingsOf(scope.on)) place.objects.add(name);
      }
    }
  }

  #place(place: string): Place {
    return getOrCompute(this.#places, place, () => ({ objects: new Names(), itemsByKind: new Map(), spanning: [] }));
  }

  mayAnswer(query: Query): boolean {
    if (query.place === undefined)
      return [...this.#places.values()].some(({ itemsByKind }) => itemsByKind.has(query.kind));
    const place = this.#places.get(query.place);
    if (!place) return false;
    const [item] = query.item;
    const overlaps = (scope: Scope) =>
      query.anyKind ||
      (scope.kind === query.kind &&
        (item === undefined || scope.item.length === 0 || mayBe(lowerCase(scope.item[0] ?? ""), lowerCase(item))));
    if (place.spanning.some(overlaps)) return true;
    if (query.on !== undefined) return spellingsOf(query.on).some((name) => place.objects.mayHave(name));
    const items = place.itemsByKind.get(query.kind);
    return items !== undefined && (item === undefined || items.mayHave(item));
  }
}
