import type { Slot } from "../../core/entry.ts";
import type { RuleContext } from "../../core/rule.ts";
import type { Shift } from "../../policy/difference.ts";
import type { Effect } from "../plan.ts";

/** An action gives its service and access level away too, so a sensitive one is not described at all. */
export function describeOpenShifts(
  { sensitivity }: RuleContext,
  documents: readonly Slot[],
  shifts: readonly Shift[],
  describe: (open: readonly Shift[]) => string[],
): string[] {
  const open = shifts.filter(({ source }) => !sensitivity.redactsAction(source, documents));
  return [...describe(open), ...(open.length < shifts.length ? ["actions that a sensitive value names"] : [])];
}

/** `slots` are the documents and attachments that the effect comes from. */
export function redactedEffect({ sensitivity }: RuleContext, slots: readonly Slot[], effect: Effect): Effect {
  const redact = (text: string) => sensitivity.redact(text, { slots });
  return {
    ...effect,
    principal: redact(effect.principal),
    gains: effect.gains.map(redact),
    losses: effect.losses.map(redact),
  };
}
