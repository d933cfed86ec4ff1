import type { Unchecked } from "../core/finding.ts";
import type { ParsedProject } from "../tools/project.ts";
import type { ProjectGroup } from "./diff/project-groups.ts";
import { fillUnreadInputs } from "./diff/unread-inputs.ts";

/** What the change asks of a `manage` project beyond access. No other tool applies such a project, so nobody makes it. */
export function unwrittenChanges({ base, head }: ProjectGroup): Unchecked[] {
  const asGaps = (parsed: ParsedProject): ParsedProject => ({
    ...parsed,
    resources: [],
    unreadInputs: parsed.unwritten ?? [],
  });
  const { unchecked } = fillUnreadInputs({ base: base.map(asGaps), head: head.map(asGaps) });
  return unchecked.map((item) => ({ ...item, hidesNothing: true }));
}
