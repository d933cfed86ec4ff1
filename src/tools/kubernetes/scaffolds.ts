/**
 * A scaffold is a manifest that a script copies and renames, for someone to finish and commit:
 *
 *     cp -R starter/* "apps/$app_name"
 *     sed -i "s/app-name/$app_name/g" "apps/$app_name/iam.yaml"
 *
 * The same two commands also clone a folder that is in use, or fill in manifests on their way to a cluster. So the source
 * has to be called a template or the like, the copy has to go where the new name says, and nothing may run the script.
 */
import { posix } from "node:path";
import { memoize, unique } from "../../core/collections.ts";
import { fault, UserError } from "../../core/errors.ts";
import type { Resource } from "../../core/resource.ts";
import { code } from "../../core/text.ts";
import { memoizeByPaths } from "../../source/file-lists.ts";
import type { Snapshot } from "../../source/snapshot.ts";
import type { ParsedProject, ReadOptions } from "../project.ts";
import { COMMENT } from "../unread/access-part.ts";
import { isKustomization } from "./bundle.ts";
import { foldersAround, textOf } from "./files.ts";

interface Copy {
  readonly script: string;
  /** The end of the path that is copied, after any variable. */
  readonly source: string;
  readonly standIns: readonly string[];
}

const SCRIPT = /\.(sh|bash)$|(^|\/)(Makefile|[Jj]ustfile|Taskfile\.ya?ml)$/;
const PIPELINE = /\.ya?ml$|(^|\/)Jenkinsfile$/;
const COPY = /(?<![\w-])(?:cp|rsync)[ \t]([^\n;&|]*)/g;
const SCAFFOLD = /(?<![a-z])(template|scaffold|skeleton|starter|boilerplate)/i;
const REPLACEMENT = /\bs([/|#,@])([\w-]+)\1["']{0,2}\$[{(]?(\w+)/g;
/** Sends manifests to a cluster, or to a branch that one may follow. */
const APPLIES =
  /\b(kubectl|kustomize|kapp|oc|helm|flux|argocd)["})]*\s|\bgit\s.*\bpush\b|toolkit\.fluxcd\.io|argoproj\.io/i;

const scriptsIn = memoizeByPaths((paths) => paths.filter((path) => SCRIPT.test(path)));
const folded = (word: string) => word.toLowerCase().replace(/[_-]/g, "");

/** The project, with the resources of scaffolds marked. A change cannot make a scaffold of a manifest that was none. */
export async function withScaffolds(
  parsed: ParsedProject,
  snapshot: Snapshot,
  { infers, counterpart }: ReadOptions,
): Promise<ParsedProject> {
  const { project, resources } = parsed;
  if (!infers || project.mode !== "review" || project.deployment || resources.length === 0) return parsed;
  const copies = await copiesIn(snapshot);
  if (copies.length === 0) return parsed;
  const other = counterpart?.snapshot;
  const scripts = new Map<Resource, string>();
  for (const resource of resources) {
    const { file } = resource.owner ?? resource.span;
    // A kustomization outside the copied folder builds the manifest where it lies.
    const paths = [file, ...(isKustomization(project.id) ? [posix.join(project.root, "kustomization.yaml")] : [])];
    const isOf = ({ source, standIns }: Copy) =>
      standIns.some((word) => resource.address.includes(word)) && paths.every((path) => isIn(source, path));
    const copy = copies.find(isOf);
    if (copy && (!other?.files.has(file) || (await copiesIn(other)).some(isOf))) scripts.set(resource, copy.script);
  }
  if (scripts.size === 0) return parsed;
  const assumptions = [...scripts].map(
    ([{ owner, span }, script]) =>
      `${code((owner ?? span).file)} is taken not to be applied, since ${code(script)} copies and renames it. Its findings are notes, unless they expose something.`,
  );
  return {
    ...parsed,
    resources: resources.map((resource) => (scripts.has(resource) ? { ...resource, isScaffold: true } : resource)),
    assumptions: [...parsed.assumptions, ...unique(assumptions)],
  };
}

function isIn(source: string, file: string): boolean {
  return [file, ...foldersAround(file)].some((path) => `/${path}`.endsWith(`/${source}`));
}

/** Those of which neither the source nor the copy is seen to be applied. */
const copiesIn = memoize(async (snapshot: Snapshot): Promise<Copy[]> => {
  const copies: Copy[] = [];
  for (const script of scriptsIn(snapshot)) {
    const text = await commandsIn(snapshot, script);
    const standIns = [...text.matchAll(REPLACEMENT)].flatMap(([, , word = "", variable = ""]) =>
      folded(word) === folded(variable) ? [word] : [],
    );
    if (standIns.length === 0 || APPLIES.test(text)) continue;
    for (const source of sourcesIn(text, standIns)) {
      if (!(await mayBeApplied(snapshot, script, source))) copies.push({ script, source, standIns });
    }
  }
  return copies;
});

async function commandsIn(snapshot: Snapshot, path: string): Promise<string> {
  const text = await textOf(snapshot, path).catch(fault);
  return text instanceof UserError ? "" : text.replace(COMMENT, "").replaceAll("\\\n", " ");
}

function sourcesIn(script: string, standIns: readonly string[]): string[] {
  const isNamedAnew = (target = "") => standIns.some((word) => folded(target).includes(folded(word)));
  return [...script.matchAll(COPY)]
    .map(([, operands = ""]) => operands.replace(/["']/g, "").trim().split(/\s+/))
    .flatMap((operands) => (isNamedAnew(operands.at(-1)) ? operands.slice(0, -1) : []))
    .map((path) => path.replace(/^(.*[$})][^/]*\/)?(\.\.?\/)*/, "").replace(/\/[*.]?$/, ""))
    .filter((path) => /^\w[\w./-]*$/.test(path) && SCAFFOLD.test(path));
}

/** Whether something runs the script, and so may apply the copy as it is, or applies manifests from the source. */
async function mayBeApplied(snapshot: Snapshot, script: string, source: string): Promise<boolean> {
  for (const path of snapshot.files.keys()) {
    const isInside = isIn(source, path);
    if (path === script || !(SCRIPT.test(path) || (PIPELINE.test(path) && !isInside))) continue;
    const text = await commandsIn(snapshot, path);
    const names = (named: string) => text.split(/[^\w.:-]+/).includes(posix.basename(named));
    if (names(script) || (APPLIES.test(text) && (isInside || names(source)))) return true;
  }
  return false;
}
