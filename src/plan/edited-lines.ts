/**
 * A finding is traced to a field, and a field can be a policy of fifty lines or a reference to one elsewhere. This moves
 * the finding to the line that was edited: the first within the field, or else the change's only edit.
 */
import type { Finding, Position } from "../core/finding.ts";
import { fieldSpan } from "../core/resource.ts";
import { changedPaths } from "../source/file-lists.ts";
import type { Snapshot } from "../source/snapshot.ts";
import type { TracedFinding } from "./findings.ts";
import type { Plan } from "./plan.ts";

export async function atEditedLines(
  plan: Plan,
  found: readonly TracedFinding[],
  base: Snapshot,
  head: Snapshot,
): Promise<Plan> {
  const movable = found.filter(({ finding }) => finding.introduced && finding.side === "head");
  if (movable.length === 0) return plan;
  const paths = changedPaths(base, head);
  const known = new Map<string, Promise<number[]>>();
  const editsIn = (file: string) => {
    const lines = known.get(file) ?? (paths.includes(file) ? editedLines(file, base, head) : Promise.resolve([]));
    known.set(file, lines);
    return lines;
  };
  const moved = new Map<Finding["id"], Position>();
  for (const { finding, violations } of movable) {
    const { resource, field } = violations[0].cause;
    const span = fieldSpan(resource, field);
    if (!span) continue;
    const own = await editsIn(span.file);
    const within = own.find((line) => line >= span.line && line <= span.endLine);
    const [file = "", ...others] = paths;
    const edits = others.length === 0 ? await editsIn(file) : [];
    const isOneEdit = edits.every((line, index) => line === (edits[0] ?? 0) + index);
    const isInBlock = own.some((line) => line >= resource.span.line && line <= resource.span.endLine);
    if (within !== undefined) moved.set(finding.id, { file: span.file, line: within });
    else if (edits[0] !== undefined && isOneEdit && !isInBlock) moved.set(finding.id, { file, line: edits[0] });
  }
  return { ...plan, findings: plan.findings.map((finding) => ({ ...finding, ...moved.get(finding.id) })) };
}

/** The lines of head that base lacks, however they are spaced. None for a file that is new, or cannot be read. */
async function editedLines(file: string, base: Snapshot, head: Snapshot): Promise<number[]> {
  const linesOf = async (snapshot: Snapshot) =>
    new TextDecoder()
      .decode(await snapshot.read(file))
      .split("\n")
      .map((line) => line.replace(/\s+|,\s*$/g, ""));
  const sides = await Promise.all([linesOf(base), linesOf(head)]).catch(() => undefined);
  if (!sides) return [];
  const old = new Set(sides[0]);
  return sides[1].flatMap((text, index) => (text === "" || old.has(text) ? [] : [index + 1]));
}
