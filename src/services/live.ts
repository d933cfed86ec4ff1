/**
 * How a service is read and written in the live cloud. `connection/` supplies credentials, pacing and error messages,
 * and knows no service. Readers and writers are loaded on first use, so an offline plan loads no SDK, and a live plan
 * loads no writer.
 */
import { type Entry, type Scope, type Slot, splitObject } from "../core/entry.ts";
import type { Kind } from "../core/kind.ts";
import type { Operation } from "../core/operation.ts";
import type { Guard } from "./connection/pacing.ts";
import type { Scaffolder } from "./connection/scaffolding.ts";
import type { ReadSessions, Sessions } from "./connection/sessions.ts";

export interface ServiceLive {
  readonly names: NameMatching;
  readonly reader: () => Promise<Reader>;
  readonly writer: Writer | Absent;
  /** For a service whose example tests need something empty to grant on. */
  readonly scaffolder?: () => Promise<Scaffolder>;
}

/** The service lacks something, such as a writer. The reason is shown to users, as a clause without a full stop. */
export interface Absent {
  readonly none: string;
}

export const NO_WRITER: Absent = { none: "Latchkey only reads this kind of access" };

/** What the operator's name patterns are matched against. */
export interface NameMatching {
  /** Reading the slot needs the first to match, and writing it needs all. With no name, no pattern matches. */
  namesOf(slot: Pick<Slot, "kind" | "on" | "item">): readonly string[];
  /** The slot is read whatever the patterns are, or its reader applies them itself. */
  isAlwaysRead(slot: Pick<Slot, "kind" | "on">): boolean;
}

/** Patterns match the `NAME` of an object `TYPE/NAME`. */
export const BY_OBJECT_NAME: NameMatching = { namesOf: ({ on }) => [splitObject(on)[1]], isAlwaysRead: () => false };

/** Serves the scopes that it was opened for, sharing requests between them. It may return more than a scope covers. */
export type ScopeReader = (scope: Scope) => Promise<readonly Entry[]>;

export interface Reader {
  /** Every call that it can make, as `iam:GetRole` or `storage.buckets.get`. `config/policies` must allow them. */
  readonly calls: readonly string[];
  /** The scopes are all in one place. Both steps fail with a `CloudError` or an `OutOfReach`. */
  open(sessions: ReadSessions, scopes: readonly [Scope, ...Scope[]]): Promise<ScopeReader>;
}

/** Operations that one request makes together. Where an object is created or deleted, that operation comes first. */
export type Batch = [Operation, ...Operation[]];

/** Checks that a batch may be made, writing nothing, and returns the step that makes it. */
export type PrepareBatch = (sessions: Sessions, batch: Batch, guard: Guard | undefined) => Promise<() => Promise<void>>;

export interface Writer {
  readonly batching: Batching;
  /** Why an entry of a writable kind is still never written, as a clause. */
  refusal?(entry: Entry): string | undefined;
  load(): Promise<PrepareBatch>;
}

export interface Batching {
  /** The kinds that are sent in the request that creates their object, and dropped by the one that deletes it. */
  readonly objectParts: readonly Kind[];
  /** Operations with the same key can share a request. One with no key is sent alone. */
  requestKey(operation: Operation): string | undefined;
  /** Whether an operation may move forward to join an earlier batch. `passed` are the batches after that one. */
  mayJoin(operation: Operation, batch: Batch, passed: readonly Batch[]): boolean;
  /** Corrects the order where `objectParts` has moved a write. It is given the batches of all services. */
  reorder?(batches: readonly Batch[]): Batch[];
}
