import picomatch from "picomatch";
import type { Operation } from "../../core/operation.ts";
import { equivalentGlobs } from "../../services/entries.ts";

/** The operations that change the access of a principal that one of the globs names, and those that may. */
export function touchingProtected(operations: readonly Operation[], globs: readonly string[]) {
  const patterns = globs.filter(Boolean).flatMap((glob) => [glob, ...equivalentGlobs(glob)]);
  const isProtected = picomatch(patterns, { bash: true, dot: true, nocase: true });
  const touches = ({ principals }: Operation) => principals?.names.some((name) => isProtected(name));
  const mayTouch = (operation: Operation) => patterns.length > 0 && !operation.principals?.complete;
  return {
    certain: operations.filter(touches),
    possible: operations.filter((operation) => mayTouch(operation) && !touches(operation)),
  };
}
