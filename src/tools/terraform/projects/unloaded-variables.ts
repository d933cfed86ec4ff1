import { posix } from "node:path";
import { REPOSITORY_CONFIG_PATH } from "../../../config/defaults.ts";
import { unique } from "../../../core/collections.ts";
import { hashOf, sameJson } from "../../../core/json.ts";
import { code } from "../../../core/text.ts";
import type { Body } from "../../../hcl/syntax/tree.ts";
import type { Snapshot } from "../../../source/snapshot.ts";
import type { ParsedProject, UnreadInput } from "../../project.ts";
import { shapeOf } from "../config/block.ts";
import { parseFile } from "../config/files.ts";
import type { ModuleOutline } from "../config/outline.ts";
import { prefixOf } from "../evaluation/run.ts";
import type { StaticAccess } from "./static-access.ts";

const ID = "unloaded ";

/** By root folder, the unread inputs for variable files that no project loads and that set what the root's access depends on. */
export async function unloadedVariableFiles(
  snapshot: Snapshot,
  unloaded: readonly string[],
  roots: readonly ModuleOutline[],
  access: StaticAccess,
  isLoadedFor: (path: string, root: string) => boolean,
): Promise<Map<string, UnreadInput[]>> {
  const unreadInputs = new Map(roots.map(({ folder }) => [folder, [] as UnreadInput[]]));
  const files = await Promise.all(
    unloaded.map(async (path) => ({ path, ...(await parseFile(snapshot, path, "values")) })),
  );
  for (const { path, body, fault } of files) {
    for (const root of rootsOf(path, body, roots)) {
      if (isLoadedFor(path, root.folder)) continue;
      const { variables } = await access.codeOf(root);
      const set = (body?.attributes ?? []).filter(({ name }) => variables.has(name));
      if (body ? set.length === 0 : variables.size === 0) continue;
      const values = Object.fromEntries(set.map(({ name, expression }) => [name, shapeOf(expression)]));
      unreadInputs.get(root.folder)?.push({
        file: snapshot.realPath(path),
        line: set[0]?.range.line ?? fault?.line ?? 1,
        id: ID + path,
        fingerprint: hashOf(body ? values : snapshot.files.get(path)),
        cause: "unknown",
        reason: `${code(path)} sets variables that access depends on, and no project loads it. List it under ${code("varFiles")} in ${code(REPOSITORY_CONFIG_PATH)}, or pass ${code("--var-file")}.`,
      });
    }
  }
  return unreadInputs;
}

/** Such a file can be added anywhere, so these are computed again even for a project that is otherwise unchanged. */
export function withUnloadedVariables(parsed: ParsedProject, unreadInputs: readonly UnreadInput[]): ParsedProject {
  const others = parsed.unreadInputs.filter(({ id }) => !id.startsWith(ID));
  if (sameJson(parsed.unreadInputs.slice(others.length), unreadInputs)) return parsed;
  const inputs = unique([...parsed.inputs, ...unreadInputs.map(({ id }) => id.slice(ID.length))]);
  const later = (next: () => Promise<ParsedProject>) => async () => withUnloadedVariables(await next(), unreadInputs);
  const deferred = parsed.deferred && {
    ...parsed.deferred,
    closer: later(parsed.deferred.closer),
    read: later(parsed.deferred.read),
  };
  return { ...parsed, unreadInputs: [...others, ...unreadInputs], inputs, deferred };
}

/**
 * The roots that a variable file belongs to: the one that it is in or is named after, or else each that declares most
 * of its variables.
 */
export function rootsOf(
  path: string,
  body: Body | undefined,
  roots: readonly ModuleOutline[],
): readonly ModuleOutline[] {
  const names = body?.attributes.map(({ name }) => name) ?? [];
  const declared = ({ variables }: ModuleOutline) => names.filter((name) => variables.has(name)).length;
  const fitting = roots.filter((root) => declared(root) * 2 >= names.length);
  const around = roots.filter(({ folder }) => path.startsWith(prefixOf(folder))).at(-1);
  if (around && fitting.includes(around) && around.folder !== ".") return [around];
  const namesake = fitting.filter(({ folder }) => posix.basename(folder) === posix.basename(path).split(".")[0]);
  if (namesake.length > 0) return namesake;
  return fitting.length > 0 ? fitting : roots;
}
