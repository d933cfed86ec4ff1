import { posix } from "node:path";
import { memoize } from "../../core/collections.ts";
import { changedPaths } from "../../source/file-lists.ts";
import type { Snapshot } from "../../source/snapshot.ts";
import { KUSTOMIZATION_FILES } from "../kubernetes/manifest-index.ts";
import { LANGUAGES } from "./sources.ts";

const PROSE = /\.(mdx?|markdown|rst|adoc)$/i;
/** A chart or a kustomization can put any file's text into an object. */
const INCLUDES_FILES = ["Chart.yaml", ...KUSTOMIZATION_FILES];

/**
 * Whether the change edits only prose that no project can read, in whichever account it is planned. It is told from
 * the text of the code, so one file function, chart or kustomization anywhere makes it false.
 */
export async function editsOnlyUnreadProse(base: Snapshot, head: Snapshot): Promise<boolean> {
  const changed = changedPaths(base, head);
  // The sides then have the same code, so head speaks for both.
  return changed.length > 0 && changed.every((path) => PROSE.test(path)) && !(await mayReadProse(head));
}

const mayReadProse = memoize(async (snapshot: Snapshot) => {
  if ([...snapshot.files.keys()].some((path) => INCLUDES_FILES.includes(posix.basename(path)))) return true;
  return (await Promise.all(LANGUAGES.map((language) => language.mayReadAnyFile(snapshot)))).includes(true);
});
