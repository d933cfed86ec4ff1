import type { Unchecked } from "../access/finding.ts";
import type { Reading } from "../manifests/reading.ts";
import { bridgeGaps } from "./change/gaps.ts";
import type { World } from "./change/worlds.ts";

/** What the change asks of a `manage` project beyond access. No other tool applies such a project, so nobody makes it. */
export function unwrittenChanges({ base, head }: World): Unchecked[] {
  const asGaps = (reading: Reading): Reading => ({ ...reading, resources: [], gaps: reading.unwritten ?? [] });
  const { unchecked } = bridgeGaps({ base: base.map(asGaps), head: head.map(asGaps) });
  return unchecked.map((item) => ({ ...item, hidesNothing: true }));
}
