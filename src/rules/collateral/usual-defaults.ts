import { covers, keyOf } from "../../core/entry.ts";
import type { Violation } from "../../core/rule.ts";
import { capitalise, code } from "../../core/text.ts";
import { causeOf, nameOf, type SimulationResult } from "../../plan/index.ts";
import { describe } from "../../services/entries.ts";
import { serviceOf } from "../../services/index.ts";

/**
 * Where the cloud was not read, what it usually grants by itself in a scope that the change starts to own. Whatever
 * base owned has been stripped already.
 */
export function strippedDefaults(result: SimulationResult): Violation<"undeclared-stripped">[] {
  const owned = result.changes.flatMap(({ lastApplied }) => lastApplied.flatMap(({ owns = [] }) => owns));
  return [...result.touched].flatMap((change) =>
    change.enforced.flatMap(({ field, owns = [] }) =>
      owns.flatMap((scope): Violation<"undeclared-stripped">[] => {
        const usual = serviceOf(scope).model.usualDefault?.(scope, result.after);
        if (!usual || result.isLive(scope) || owned.some((other) => covers(other, usual.slot))) return [];
        return [
          {
            rule: "undeclared-stripped",
            severity: "warning",
            subject: keyOf(usual.slot),
            cause: causeOf(change, field),
            title: capitalise(`${usual.what} on ${describe(usual.slot).object} is removed, if it is still there`),
            detail: `${code(field)} of ${nameOf(change)} owns the whole set and leaves it out. ${usual.why} List it, or use an additive resource.`,
          },
        ];
      }),
    ),
  );
}
