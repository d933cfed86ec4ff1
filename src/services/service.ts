import type { Entry, Scope, Slot } from "../core/entry.ts";
import type { EntryKind } from "../core/kind.ts";
import type { Rule } from "../core/rule.ts";
import type { State } from "../core/state.ts";
import type { ServiceChecks } from "./checks.ts";
import type { ServiceDrift } from "./drift.ts";
import type { ServiceExport } from "./export.ts";
import type { ServiceGraph } from "./graph.ts";
import type { ServiceLive } from "./live.ts";
import type { ServiceOperations } from "./operations.ts";
import type { ServicePermissions } from "./permissions.ts";
import type { ServiceSandbox } from "./sandbox.ts";
import type { ServiceTypes } from "./service-types.ts";

/** An entry in words, for messages and tables. Names are already in backticks. */
export interface Description {
  /** The object that carries it: "role `reports`". */
  readonly object: string;
  /** The entry on that object: "`AmazonS3FullAccess`", "`SELECT` for `analyst`". */
  readonly what: string;
}

/** The cloud on both sides of a change. */
export interface States {
  readonly before: State;
  readonly after: State;
}

/** Whose access depends on an entry. */
export interface Affected {
  /** Each principal, in every spelling that a config may use. */
  readonly names: readonly string[];
  /** What must have been read for the names to be complete. Reading it can reveal more to read. */
  readonly scopes?: readonly Scope[];
}

/** Access that the cloud grants by itself, under a name that only a live read gives. */
export interface UsualDefault {
  readonly slot: Slot;
  readonly what: string;
  /** What it is for, in whole sentences. */
  readonly why: string;
}

/** What the planner knows about one service. Pure. */
export interface ServiceModel {
  describe(slot: Slot): Description;
  /** The entry is all that its object is, as a managed policy is its document, so the object's name is enough. */
  isWholeObject?(slot: Slot): boolean;
  /** The objects that must exist before this entry can. */
  requires(entry: Entry): Slot[];
  /** Whose access changes when the entry is written or removed. */
  affected(entry: Entry, states: States): Affected;
  /** Other globs that mean the same principals as this one from a config. */
  equivalentGlobs?(glob: string): string[];
  /** What the cloud puts on a new object, given the entries that it is created with. */
  defaults?(object: Slot, createdWith: readonly Entry[]): Entry[];
  /** What an account that nobody has set up holds in the scope. */
  initial?(scope: Scope): Entry[];
  isDefault?(entry: Entry): boolean;
  /** What belongs in the scope and is not in `cloud`. */
  usualDefault?(scope: Scope, cloud: State): UsualDefault | undefined;
  /** The data that is deleted with the object: "its objects". */
  contents?(object: Slot): string;
  /** Making it again loses the grants to it, which matters more than that the creation may fail. */
  isCostlyToRecreate?(object: Slot): boolean;
  /** Where to find the entries that must be gone before the object can be deleted. The rest go with it. */
  blockers?(object: Slot, partition: string): Scope[];
}

/** All that Latchkey knows about one cloud service. The engine reaches a service only through this. */
export interface Service {
  readonly id: string;
  readonly kinds: Readonly<Record<string, EntryKind>>;
  readonly types: ServiceTypes;
  readonly model: ServiceModel;
  readonly live: ServiceLive;
  readonly permissions: ServicePermissions;
  readonly graph: ServiceGraph;
  readonly operations: ServiceOperations;
  /** The rules that hold only for this service. Those in `src/rules` apply to it as well. */
  readonly rules: readonly Rule[];
  readonly checks: ServiceChecks;
  readonly drift: ServiceDrift;
  readonly export: ServiceExport;
  readonly sandbox: ServiceSandbox;
}
