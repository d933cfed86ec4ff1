import { hashOf } from "../../../core/json.ts";
import type { Snapshot } from "../../../source/snapshot.ts";
import { isCodeFile } from "../config/module.ts";
import { isDataFile } from "../evaluation/files.ts";
import { prefixOf, type Run } from "../evaluation/run.ts";

/**
 * Stands for a folder that cannot be evaluated: a hash of what lies under it and under the local modules it calls, or
 * of the link or submodule in its place. Those paths become inputs of the run.
 */
export function unreadFiles(run: Run, snapshot: Snapshot, folder: string): string {
  const folders = new Set([folder]);
  for (const each of folders) {
    const config = run.need(run.spec.moduleCache.module(snapshot, each));
    for (const called of config?.calledFolders ?? []) folders.add(called);
  }
  const prefixes = [...folders].map(prefixOf);
  const links = [...snapshot.brokenLinks].filter(([link]) =>
    prefixes.some((prefix) => prefix.startsWith(`${link}/`) || link.startsWith(prefix)),
  );
  const files = [...snapshot.files].filter(
    ([path]) => (isCodeFile(path) || isDataFile(path)) && prefixes.some((prefix) => path.startsWith(prefix)),
  );
  if (snapshot === run.spec.snapshot)
    for (const input of [...prefixes, ...links.map(([link]) => link)]) run.inputs.add(input);
  return hashOf([files.sort(), links.sort()]);
}
