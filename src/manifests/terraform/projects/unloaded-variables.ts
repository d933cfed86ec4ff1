import { posix } from "node:path";
import { unique } from "../../../access/collections.ts";
import { hashOf } from "../../../access/json.ts";
import { code } from "../../../access/text.ts";
import { REPOSITORY_CONFIG_PATH } from "../../../config/defaults.ts";
import type { Body } from "../../../hcl/syntax/tree.ts";
import type { Snapshot } from "../../../source/snapshot.ts";
import type { Gap, Reading } from "../../reading.ts";
import { parseFile } from "../config/files.ts";
import type { ModuleConfig } from "../config/module.ts";
import { shapeOf } from "../config/section.ts";
import { prefixOf } from "../evaluation/run.ts";
import type { StaticAccess } from "./reach.ts";

const ID = "unloaded ";

/** By root folder, the gaps for variable files that no project loads and that set what the root's access depends on. */
export async function unloadedVariableGaps(
  snapshot: Snapshot,
  unloaded: readonly string[],
  roots: readonly ModuleConfig[],
  access: StaticAccess,
): Promise<Map<string, Gap[]>> {
  const gaps = new Map(roots.map(({ folder }) => [folder, [] as Gap[]]));
  const files = await Promise.all(
    unloaded.map(async (path) => ({ path, ...(await parseFile(snapshot, path, "values")) })),
  );
  for (const { path, body, fault } of files) {
    for (const root of rootsOf(path, body, roots)) {
      const { variables } = access.reachIn(root);
      const set = (body?.attributes ?? []).filter(({ name }) => variables.has(name));
      if (body ? set.length === 0 : variables.size === 0) continue;
      const values = Object.fromEntries(set.map(({ name, expression }) => [name, shapeOf(expression)]));
      gaps.get(root.folder)?.push({
        file: snapshot.realPath(path),
        line: set[0]?.range.line ?? fault?.line ?? 1,
        id: ID + path,
        fingerprint: hashOf(body ? values : snapshot.files.get(path)),
        cause: "unknown",
        reason: `${code(path)} sets variables that access depends on, and no project loads it. List it under ${code("varFiles")} in ${code(REPOSITORY_CONFIG_PATH)}, or pass ${code("--var-file")}`,
      });
    }
  }
  return gaps;
}

/** Such a file can appear anywhere, so these gaps are found anew even for a reading that is otherwise unchanged. */
export function withUnloadedVariables(reading: Reading, gaps: readonly Gap[]): Reading {
  const others = reading.gaps.filter(({ id }) => !id.startsWith(ID));
  if (gaps.length === 0 && others.length === reading.gaps.length) return reading;
  const inputs = unique([...reading.inputs, ...gaps.map(({ id }) => id.slice(ID.length))]);
  return { ...reading, gaps: [...others, ...gaps], inputs };
}

/** The root that it lies in or is named after, or else every root that declares most of what it sets. */
export function rootsOf(path: string, body: Body | undefined, roots: readonly ModuleConfig[]): readonly ModuleConfig[] {
  const names = body?.attributes.map(({ name }) => name) ?? [];
  const declared = ({ variables }: ModuleConfig) => names.filter((name) => variables.has(name)).length;
  const fitting = roots.filter((root) => declared(root) * 2 >= names.length);
  const around = roots.filter(({ folder }) => path.startsWith(prefixOf(folder))).at(-1);
  if (around && fitting.includes(around) && around.folder !== ".") return [around];
  const namesake = fitting.filter(({ folder }) => posix.basename(folder) === posix.basename(path).split(".")[0]);
  if (namesake.length > 0) return namesake;
  return fitting.length > 0 ? fitting : roots;
}
