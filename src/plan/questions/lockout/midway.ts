import type { Scene, Write } from "../../scene.ts";

/** Whether the removal is a request of its own that can come before the grants, and so leaves a moment with neither. */
export function isGapBetweenWrites({ midway }: Scene, { slot, cause }: Write): boolean {
  return cause.mode !== "manage" && midway.get(slot) === undefined;
}
