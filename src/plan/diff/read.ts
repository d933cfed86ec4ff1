import { groupBy } from "../../core/collections.ts";
import { changedPaths } from "../../source/file-lists.ts";
import type { Snapshot } from "../../source/snapshot.ts";
import { addressScopeOf, readProjects, toolOf } from "../../tools/index.ts";
import type { ParsedProject, ReadOptions } from "../../tools/project.ts";
import type { ChangedFiles, MissingReason } from "../../tools/tool.ts";
import { editsOnlyUnreadProse } from "../../tools/unread/prose.ts";
import { withRead } from "../deferred.ts";
import type { ProjectGroup } from "./project-groups.ts";

/**
 * Reads both sides. A project that the change cannot affect is the same object on both, and with `defers` its reader
 * may leave it unread. Where no project can be affected, `defers` gives none.
 */
export async function readChange(
  base: Snapshot,
  head: Snapshot,
  given: ReadOptions,
  { defers = false } = {},
): Promise<ProjectGroup> {
  if (defers && (await editsOnlyUnreadProse(base, head))) return { base: [], head: [] };
  const options = { ...given, infers: true };
  const changed = changedPaths(base, head);
  const isAffected = ({ inputs }: ParsedProject) =>
    changed.some((path) => inputs.some((prefix) => path.startsWith(prefix)));
  const later = await readProjects(head, {
    ...options,
    counterpart: { snapshot: base, changed },
    ...(defers && { changed }),
  });
  if (changed.length === 0) return { base: later, head: later };
  const earlier = await readProjects(base, {
    ...options,
    counterpart: { snapshot: head, changed },
    unchanged: new Map(later.filter((parsed) => !isAffected(parsed)).map((parsed) => [parsed.project.id, parsed])),
    laterMoves: new Map(later.map(({ project, moves }) => [project.id, moves])),
  });
  // A module that gains or loses its last caller starts or stops being a project, and nothing in it changes.
  const isReal = (others: readonly ParsedProject[]) => (parsed: ParsedProject) =>
    isAffected(parsed) || others.some(({ project }) => project.id === parsed.project.id);
  const real = { base: earlier.filter(isReal(later)), head: later.filter(isReal(earlier)) };
  const oneSided = [...real.base, ...real.head].filter((parsed) => earlier.includes(parsed) !== later.includes(parsed));
  const sides = await withRead(real, new Map(oneSided.map(({ project }) => [project.id, "read"])));
  return { base: sides.base, head: await withMissingExplained(sides, { base, head, changed, config: options.config }) };
}

/**
 * Head, with an unread input for each file whose resources are missing and may not have been deleted. A reader skips
 * a file that is ignored or holds nothing that it knows, so only a comparison with base tells that from a deletion.
 */
async function withMissingExplained(sides: ProjectGroup, files: ChangedFiles): Promise<ParsedProject[]> {
  const changed = sides.base.filter((parsed) => !sides.head.includes(parsed));
  const addresses = new Map(changed.map(({ project }) => [addressScopeOf(project), new Set<string>()]));
  for (const { project, resources } of sides.head) {
    const own = addresses.get(addressScopeOf(project));
    if (own) for (const { address } of resources) own.add(address);
  }
  const reported = new Set(sides.head.flatMap(({ unreadInputs }) => unreadInputs.map(({ file }) => file)));
  const head = new Map(sides.head.map((parsed) => [parsed.project.id, parsed]));
  for (const earlier of changed) {
    const { project } = earlier;
    const present = addresses.get(addressScopeOf(project));
    const missing = earlier.resources.filter(({ address }) => !present?.has(address));
    const { deletion } = toolOf(project);
    const add = (id: string, found: MissingReason | undefined) => {
      if (!found) return;
      const unreadInput = { ...found, id, fingerprint: files.head.files.get(found.file) ?? "", line: 1 };
      const later = head.get(project.id) ?? { ...earlier, resources: [], unreadInputs: [] };
      head.set(project.id, { ...later, unreadInputs: [...later.unreadInputs, unreadInput] });
    };
    if (earlier.resources.length > 0)
      add(`unapplied ${project.id}`, await deletion.explainUnapplied(project, sides.head, files));
    for (const [file, resources] of groupBy(missing, ({ span }) => span.file))
      add(`lost ${file}`, await deletion.explainMissing({ file, resources, isReported: reported.has(file) }, files));
  }
  return [...head.values()];
}
