import type { Entry, Slot } from "../access/entry.ts";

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
}
