import type { Entry, Scope, Slot } from "../access/entry.ts";

/** An entry in words, for messages and tables. Names are already in backticks. */
export interface Description {
  /** The object that carries it: "role `reports`". */
  readonly object: string;
  /** The entry on that object: "`AmazonS3FullAccess`", "`SELECT` for `analyst`". */
  readonly what: string;
}

/** What the planner knows about one service. Pure. */
export interface ServiceModel {
  describe(slot: Slot): Description;
  /** The objects that must exist before this entry can. */
  requires(entry: Entry): Slot[];
  /** What the cloud puts on a new object, given the entries that it is created with. */
  defaults?(object: Slot, createdWith: readonly Entry[]): Entry[];
  /** What an account that nobody has set up holds in the scope. */
  initial?(scope: Scope): Entry[];
  isDefault?(entry: Entry): boolean;
  /** Where to find the entries that must be gone before the object can be deleted. The rest go with it. */
  blockers?(object: Slot, partition: string): Scope[];
}
