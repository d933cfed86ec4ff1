import type { Slot } from "../../access/entry.ts";
import type { Effect } from "../plan.ts";
import type { Scene } from "../scene.ts";
import type { Shift } from "./difference.ts";

/** An action gives its service and access level away too, so a sensitive one is not described at all. */
export function describeOpenShifts(
  { sensitivity }: Scene,
  documents: readonly Slot[],
  shifts: readonly Shift[],
  describe: (open: readonly Shift[]) => string[],
): string[] {
  const open = shifts.filter(({ source }) => !sensitivity.redactsAction(source, documents));
  return [...describe(open), ...(open.length < shifts.length ? ["actions that a sensitive value names"] : [])];
}

/** `slots` are the documents and attachments that the effect comes from. */
export function redactedEffect({ sensitivity }: Scene, slots: readonly Slot[], effect: Effect): Effect {
  const redact = (text: string) => sensitivity.redact(text, { slots });
  return {
    ...effect,
    principal: redact(effect.principal),
    gains: effect.gains.map(redact),
    losses: effect.losses.map(redact),
  };
}
