import type { Dialect } from "./resource.ts";
import { rowFor } from "./rows.ts";

/** Whether a behaviour row exists for the type, spelled as in `Resource.type`. */
export function isSupported(dialect: Dialect, type: string): boolean {
  return rowFor(dialect, type) !== undefined;
}
