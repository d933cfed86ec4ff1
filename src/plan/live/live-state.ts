import type { CloudReader, Unread } from "../../core/cloud.ts";
import { getOrCompute, uniqueBy } from "../../core/collections.ts";
import { isOpen, keyOf, type Scope } from "../../core/entry.ts";
import type { Kind } from "../../core/kind.ts";
import { MutableState, type State } from "../../core/state.ts";

/** What has been read from the cloud for one plan. Nothing is asked for twice. */
export class LiveState {
  readonly #cloud: CloudReader | undefined;
  readonly #state = new MutableState();
  readonly #read = new Map<string, Scope>();
  /**
   * In lower case, the objects read, and by kind the first items read across objects, with an empty one for all. Most of a
   * large account is ruled out by these alone.
   */
  readonly #objects = new Set<string>();
  readonly #items = new Map<Kind, Set<string>>();
  readonly #unread = new Map<string, Unread>();

  constructor(cloud: CloudReader | undefined) {
    this.#cloud = cloud;
  }

  get isOffline(): boolean {
    return this.#cloud === undefined;
  }

  get state(): State {
    return this.#state;
  }

  get scopes(): Scope[] {
    return [...this.#read.values()];
  }

  isLive(scope: Scope): boolean {
    const items = this.#items.get(scope.kind);
    const isNear = items?.has("") || items?.has(firstItemOf(scope)) || this.#objects.has(scope.on?.toLowerCase() ?? "");
    return isNear && enclosing(scope).some((key) => this.#read.has(key));
  }

  whyUnread(scope: Scope): Unread | undefined {
    if (this.#unread.size === 0 || this.isLive(scope)) return undefined;
    return enclosing(scope)
      .map((key) => this.#unread.get(key))
      .find(Boolean);
  }

  /** The reason, if the cloud was asked for the scope and refused or failed. */
  failureAt(scope: Scope): string | undefined {
    const unread = this.whyUnread(scope);
    return unread?.cause === "denied" || unread?.cause === "failed" ? unread.reason : undefined;
  }

  /** Resolves with whether anything new was asked for. Scopes that hold symbols cannot be, and stay offline. */
  async read(wanted: readonly Scope[]): Promise<boolean> {
    if (!this.#cloud) return false;
    const scopes = uniqueBy(wanted, keyOf)
      .filter((scope) => !isOpen(scope) && !this.isLive(scope) && !this.#unread.has(keyOf(scope)))
      .map(
        ({ kind, place, on, item }): Scope => (on === undefined ? { kind, place, item } : { kind, place, on, item }),
      );
    if (scopes.length === 0) return false;
    const { entries, unread } = await this.#cloud.observe(scopes);
    for (const entry of entries) this.#state.put(entry);
    for (const failure of unread) this.#unread.set(keyOf(failure.scope), failure);
    for (const scope of scopes.filter((scope) => !this.#unread.has(keyOf(scope)))) {
      this.#read.set(keyOf(scope), scope);
      if (scope.on) this.#objects.add(scope.on.toLowerCase());
      else getOrCompute(this.#items, scope.kind, () => new Set()).add(firstItemOf(scope));
    }
    return true;
  }
}

const firstItemOf = ({ item }: Scope) => item[0]?.toLowerCase() ?? "";

/** The keys of the scope and of every scope that contains it. */
function enclosing({ kind, place, on, item }: Scope): string[] {
  const prefixes = Array.from({ length: item.length + 1 }, (_, length) => item.slice(0, length));
  return prefixes.flatMap((prefix) => [keyOf({ kind, place, on, item: prefix }), keyOf({ kind, place, item: prefix })]);
}
