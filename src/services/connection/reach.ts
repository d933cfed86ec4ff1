import picomatch from "picomatch";
import type { Slot } from "../../core/entry.ts";
import { serviceOf } from "../index.ts";

/** What the operator's name patterns let through. */
export interface Reach {
  allows(name: string): boolean;
  mayRead(slot: Pick<Slot, "kind" | "on">): boolean;
  mayWrite(slot: Slot): boolean;
}

export function reachOf(patterns: readonly string[] | undefined): Reach {
  if (!patterns) return { allows: () => true, mayRead: () => true, mayWrite: () => true };
  // With `bash`, a star also matches the slashes in a provider's URL or an alias.
  const anyOf = (globs: string[]) => picomatch(globs.filter(Boolean), { nocase: true, dot: true, bash: true });
  // Left in one list with the others, `!admin` would let every other name through.
  const included = anyOf(patterns.filter((glob) => !glob.startsWith("!")));
  const excluded = anyOf(patterns.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1)));
  const allows = (name: string | undefined) => name !== undefined && included(name) && !excluded(name);
  return {
    allows,
    mayRead({ kind, on }) {
      const { names } = serviceOf({ kind }).live;
      return names.isAlwaysRead({ kind, on }) || allows(names.namesOf({ kind, on, item: [] })[0]);
    },
    mayWrite(slot) {
      const names = serviceOf(slot).live.names.namesOf(slot);
      return names.length > 0 && names.every(allows);
    },
  };
}
