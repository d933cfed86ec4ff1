import { posix } from "node:path";
import { unique } from "../core/collections.ts";
import { UserError } from "../core/errors.ts";
import { code } from "../core/text.ts";
import type { Snapshot } from "../source/snapshot.ts";
import { isCodeFile } from "../tools/terraform/config/module.ts";

const MOST_EXAMPLES = 50;

const isManifest = (path: string) => /\.ya?ml$/.test(path) && !/(^|\/)kustomization\.ya?ml$/.test(path);
const isUnder = (path: string, folder: string) => folder === "." || path.startsWith(`${folder}/`);

/** An example is a YAML file or a Terraform directory. Any other directory stands for the examples below it. */
export function findExamples(snapshot: Snapshot, paths: readonly string[]): string[] {
  const examples = unique(paths.flatMap((path) => examplesAt(snapshot, path)));
  if (examples.length <= MOST_EXAMPLES) return examples;
  throw new UserError(`That names ${examples.length} examples, and one command may run ${MOST_EXAMPLES}.`);
}

function examplesAt({ files }: Snapshot, typed: string): string[] {
  const path = posix.normalize(typed).replace(/\/$/, "");
  if (files.has(path)) {
    if (isCodeFile(path)) return [posix.dirname(path)];
    if (isManifest(path)) return [path];
    throw new UserError(`${code(typed)} is neither a manifest in YAML nor Terraform code.`);
  }
  const inside = [...files.keys()].filter((file) => isUnder(file, path)).sort();
  const folders = unique(inside.filter(isCodeFile).map(posix.dirname));
  if (folders.includes(path)) return [path];
  const roots = folders.filter(
    (folder) => !/(^|\/)modules\//.test(posix.relative(path, folder)) && !folders.some((top) => isUnder(folder, top)),
  );
  const manifests = inside.filter((file) => isManifest(file) && !folders.some((folder) => isUnder(file, folder)));
  if (roots.length + manifests.length > 0) return [...manifests, ...roots];
  throw new UserError(`${code(typed)} ${inside.length > 0 ? "holds no example" : "does not exist"}.`);
}
