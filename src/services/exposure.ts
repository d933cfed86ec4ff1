import { groupBy } from "../core/collections.ts";
import { type Declared, declared } from "../core/declared.ts";
import { type Entry, keyOf, sameValue } from "../core/entry.ts";
import type { RuleContext } from "../core/rule.ts";
import { isDocument, isRefused } from "./documents.ts";
import { serviceOf } from "./index.ts";

/** The declared documents that pass the test and are in force after the change. */
export function effectivePolicies(context: RuleContext, test: (entry: Entry) => boolean): Declared[] {
  const written = groupBy(context.writes, ({ slot }) => keyOf(slot));
  return declared(context, (entry) => isDocument(entry) && test(entry)).flatMap(({ entry: wanted, cause }) => {
    // Either of two writers can win. A live document that neither wrote is skipped, since it may not be shown.
    const candidates = [wanted, ...(written.get(keyOf(wanted)) ?? []).flatMap(({ after }) => after ?? [])];
    const entry = candidates.find((candidate) => sameValue(candidate, context.after.get(wanted)));
    if (!entry || isRefused(entry) || serviceOf(entry).checks.isExposureBlocked?.(context, entry)) return [];
    return [{ entry, cause }];
  });
}
