import { unique } from "../../access/collections.ts";
import { splitObject } from "../../access/entry.ts";
import { KINDS } from "../../access/kinds.ts";
import type { Operation } from "../../access/operation.ts";
import { code } from "../../access/text.ts";
import { shortName } from "../../clouds/arn.ts";
import type { Reading } from "../../manifests/reading.ts";
import { readText, type Snapshot } from "../../source/snapshot.ts";
import { holdsWhole } from "../naming.ts";
import type { Plan } from "../plan.ts";
import { digestOf } from "./order.ts";

/**
 * Withholds each revoke whose names all stand in a file that could hold access and is not rehearsed, such as a Helm
 * template. The change need not touch that file, and to withhold on every such file would stop all revokes.
 */
export async function withUnreadTwins(plan: Plan, readings: readonly Reading[], head: Snapshot): Promise<Plan> {
  if (!plan.operations.some(isOwnRevoke)) return plan;
  const read = new Set(readings.flatMap(({ resources }) => resources.map(({ span }) => span.file)));
  const files = unique(readings.flatMap(({ gaps }) => gaps.map(({ file }) => file))).filter((file) => !read.has(file));
  const unread: { file: string; text: string }[] = [];
  // A file that cannot even be fetched is a blind spot, which withholds already.
  for (const file of files) unread.push({ file, text: (await readText(head, file).catch(() => "")).toLowerCase() });

  const operations = plan.operations.map((operation) => {
    if (!isOwnRevoke(operation)) return operation;
    const { on, item } = operation.entry;
    const names = [splitObject(on)[1], ...item.slice(0, 1)].map((name) => shortName(name).toLowerCase());
    const twin = unread.find(({ text }) => names.every((name) => holdsWhole(text, name)));
    return twin
      ? { ...operation, withheld: `${code(twin.file)} is not rehearsed, and may still declare it.` }
      : operation;
  });
  return { ...plan, operations, digest: digestOf(operations) };
}

function isOwnRevoke({ action, mode, withheld, entry }: Operation): boolean {
  return action === "remove" && mode !== "review" && withheld === undefined && KINDS[entry.kind].nature !== "detail";
}
