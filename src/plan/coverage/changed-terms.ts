import { code, listOf } from "../../core/text.ts";
import { showPlaceholders } from "../../policy/arn.ts";
import type { AccessPart } from "../../tools/unread/access-part.ts";

const MOST_SHOWN = 6;

/** A sentence on the actions, principals and ARNs that come and go, with a space before it. Empty if none does. */
export function describeChangedTerms(base: AccessPart | undefined, head: AccessPart | undefined): string {
  const [before, after] = [new Set(base?.shown), new Set(head?.shown)];
  const only = (these: Set<string>, others: Set<string>) =>
    listOf(
      [...these].filter((term) => !others.has(term)).map((term) => code(showPlaceholders(term))),
      MOST_SHOWN,
    );
  const [added, removed] = [only(after, before), only(before, after)];
  if (added && removed) return ` It now names ${added}, and no longer ${removed}.`;
  if (added) return ` It now names ${added}.`;
  return removed ? ` It no longer names ${removed}.` : "";
}
