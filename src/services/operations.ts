/**
 * What a service tells the code that turns a plan into writes: how its writes are ordered, where they land, how a name
 * that the cloud generated is found, and how a file that Latchkey cannot evaluate would spell one of its grants.
 *
 * A service that Latchkey never writes uses `REVIEW_ONLY`.
 */
import { type Entry, isObjectEntry, type Scope, type Slot, splitObject } from "../core/entry.ts";
import { isAwsAccount, splitPlace } from "../core/places.ts";
import type { Destination, Lifecycle } from "../core/resource.ts";
import type { State } from "../core/state.ts";
import { lastPart } from "../core/text.ts";
import { shortName } from "../policy/arn.ts";

export interface ServiceOperations {
  readonly order: WriteOrder;
  readonly target: WriteTarget;
  readonly lookups: LiveLookups;
  readonly vocabulary: Vocabulary;
  /** The verbs for putting and removing an entry, in an operation's summary. */
  verbs(slot: Slot): readonly [put: string, remove: string];
  /** Whether Latchkey never removes the entry: the cloud keeps it for itself, or its resource's lifecycle ignores it. */
  isIgnored(entry: Entry, lifecycle: Lifecycle): boolean;
}

/** Grants are written before revokes, and an object before what is on it. These are a service's exceptions. */
export interface WriteOrder {
  /** The revokes that the cloud will not let wait until after the grants. */
  forcedFirst(writes: PendingWrites): ForcedRevoke[];
  /** The objects whose document the entry hands to a principal. It is written after they have been narrowed. */
  attachedDocuments(entry: Entry): Slot[];
  /** Whether other objects can refer to this one until they are deleted themselves. */
  isDeletedLast(object: Slot): boolean;
  /** Whether the object is the cloud's own. Nobody can write it, so an apply need not lock it. */
  isCloudOwned(object: Slot): boolean;
}

/** The writes that a plan has for one service. */
export interface PendingWrites {
  readonly puts: readonly Entry[];
  readonly removals: readonly Entry[];
  readonly before: State;
  /** The most that the slot's object may hold of its kind. */
  limitFor(slot: Slot): number;
}

export interface ForcedRevoke {
  readonly slot: Slot;
  /** In whole sentences. */
  readonly reason: string;
}

/** How a write relates to the accounts in the operator's config. */
export interface WriteTarget {
  /** The key of the operator's config that names the identity to write as. */
  readonly identityKey: string;
  /** Whether a write to the slot may land in the account, given the accounts that its project's manifests name. */
  mayBeIn(slot: Slot, account: string, named: readonly string[]): boolean;
}

/** How to fill in what manifests leave open and the cloud knows. Each gives nothing where there is nothing to find. */
export interface LiveLookups {
  /** For an entry that base declares. `importId` is the id in an `import` block aimed at its resource. */
  generatedName(entry: Entry, importId: string | undefined): NameLookup | undefined;
  /** For the first entry of a resource: where its object really is. */
  destination(entry: Entry): DestinationLookup | undefined;
}

export interface NameLookup {
  /** The part of the entry that may hold a `generated` symbol. The lookup is made only if it holds exactly one. */
  readonly name: string;
  /** What to read first. */
  readonly scope?: Scope;
  /** The symbol's value, given the live entries in `scope`. */
  resolve(live: readonly Entry[]): string | undefined;
}

export interface DestinationLookup {
  readonly scopes: readonly Scope[];
  resolve(live: State): Partial<Destination> | undefined;
}

/** How other tools and languages write this service's access. A file that may declare a grant stops its revoke. */
export interface Vocabulary {
  /** A text that matches one of these can declare access in this service. */
  readonly patterns: readonly RegExp[];
  /** The names that any declaration of the slot must contain or be given. */
  namesOf(slot: Slot): DeclaredName[];
  /** Whether the slot's names, beside these words, mean a grant even in a text that matches no pattern. */
  isUnmistakable(slot: Slot, words: ReadonlySet<string>): boolean;
  /**
   * Words of which any Terraform resource that declares or needs something in the scope has one, as a field or in one.
   * Undefined where there are none. Only for a service whose types have no entries of other services.
   */
  spelledNames?(scope: Omit<Scope, "place">): string[] | undefined;
}

export interface DeclaredName {
  /** As a field would hold it, such as a whole ARN. */
  readonly full: string;
  /** The part that every way to write it has. */
  readonly short: string;
  /** Matches the keys of the fields that take it, in lower case and without punctuation. */
  readonly keys: RegExp;
}

export function declaredName(full: string, keys: RegExp, short = shortName(full)): DeclaredName {
  return { full, short, keys };
}

/** The name of the object that a slot is on: for `role/reports`, `reports` in a field such as `role` or `roleName`. */
export function holderName({ on }: Slot): DeclaredName {
  const [type, name] = splitObject(on);
  const key = type.toLowerCase().replace(/[^a-z0-9]/g, "");
  return declaredName(name, new RegExp(`^(iam)?${key}(name)?s?$`), lastPart(name));
}

export const ADD_AND_REMOVE = ["add", "remove"] as const;

export const GRANTS_FIRST: WriteOrder = {
  forcedFirst: () => [],
  attachedDocuments: () => [],
  isDeletedLast: () => false,
  isCloudOwned: () => false,
};

export const AWS_ACCOUNT: WriteTarget = {
  identityKey: "applyRole",
  mayBeIn: (slot, account) => splitPlace(slot).account === account,
};

/** A bucket's name does not tell its Google project. Where the manifests name none, it may be in any. */
export const GOOGLE_PROJECT: WriteTarget = {
  identityKey: "applyServiceAccount",
  mayBeIn: (_, account, named) => !isAwsAccount(account) && (named.every(isAwsAccount) || named.includes(account)),
};

export const NO_LOOKUPS: LiveLookups = { generatedName: () => undefined, destination: () => undefined };

/** For objects whose id the cloud assigns, and whose entry's value is a name that only one of them has. */
export function idByName(entry: Entry): NameLookup | undefined {
  if (!isObjectEntry(entry)) return undefined;
  return {
    name: entry.on,
    scope: { kind: entry.kind, place: entry.place, item: [] },
    resolve(live) {
      const [found, other] = live.filter(({ value }) => value === entry.value);
      return found && !other ? splitObject(found.on)[1] : undefined;
    },
  };
}

/** For a service whose kinds are all read-only. None of its entries is ever revoked, so it needs no patterns. */
export const REVIEW_ONLY: ServiceOperations = {
  order: GRANTS_FIRST,
  target: { identityKey: "allowWrites", mayBeIn: () => true },
  lookups: NO_LOOKUPS,
  vocabulary: { patterns: [], namesOf: (slot) => [holderName(slot)], isUnmistakable: () => false },
  verbs: () => ADD_AND_REMOVE,
  isIgnored: () => false,
};
