/** Reads which variable files and workspace each root is applied with, from the configs of the tools that apply it. */

import { posix } from "node:path";
import { groupBy, uniqueBy } from "../core/collections.ts";
import { passOverUserError } from "../core/errors.ts";
import { asList, isObject, type Json, type JsonObject } from "../core/json.ts";
import { memoizeByPaths } from "../source/file-lists.ts";
import type { Snapshot } from "../source/snapshot.ts";
import type { InferredEnvironment } from "./discover.ts";
import { matchesAny } from "./projects.ts";

/** One way in which Terraform is run in a folder. */
interface Invocation {
  readonly folder: string;
  readonly name?: string;
  readonly workspace?: string;
  /** Command lines and arguments. */
  readonly words: string;
}

type Reader = (document: JsonObject, roots: readonly string[]) => Invocation[];

const READERS: readonly (readonly [RegExp, Reader])[] = [
  [/^(atlantis|digger)\.ya?ml$/, projectsWithWorkflows],
  [/^\.terrateam\/config\.ya?ml$/, terrateam],
  [/^\.github\/workflows\/[^/]+\.ya?ml$/, githubWorkflow],
];
const VAR_FILE = /-var-file[= ]+["']?([^\s"']+)/g;
/** GitHub's own limit on the jobs of a matrix. */
const MAX_COMBINATIONS = 256;

const sourcesIn = memoizeByPaths((paths) =>
  READERS.flatMap(([pattern, read]) =>
    paths
      .filter((path) => pattern.test(path))
      .sort()
      .map((source) => ({ source, read })),
  ),
);

export async function automatedEnvironments(
  snapshot: Snapshot,
  roots: readonly string[],
): Promise<InferredEnvironment[]> {
  const found: InferredEnvironment[] = [];
  for (const { source, read } of roots.length > 0 ? sourcesIn(snapshot) : []) {
    const document = await documentIn(snapshot, source).catch(passOverUserError);
    for (const invocation of isObject(document) ? read(document, roots) : [])
      found.push(...environmentOf(invocation, source, snapshot, roots));
  }
  const distinct = uniqueBy(found, ({ root, varFiles, workspace }) => JSON.stringify([root, varFiles, workspace]));
  return [...groupBy(distinct, ({ root }) => root).values()].flatMap((all) =>
    all.some(({ name }) => name !== undefined) ? withDistinctNames(all) : [],
  );
}

async function documentIn(snapshot: Snapshot, path: string): Promise<Json | undefined> {
  const text = new TextDecoder().decode(await snapshot.read(path));
  if (!/var-file|workspace/.test(text)) return undefined;
  return (await import("../source/yaml.ts")).parseYaml(text)[0]?.value;
}

/** Nothing, if a file that it names is not in the tree: the others alone would give the wrong values. */
function environmentOf(
  { folder, name, workspace: named, words }: Invocation,
  source: string,
  snapshot: Snapshot,
  roots: readonly string[],
): InferredEnvironment[] {
  const root = posix.join(folder, ".").replace(/\/$/, "");
  const workspace = named === "default" ? undefined : named;
  const filled = words
    .replace(/\$\{?(TERRATEAM_)?WORKSPACE\b\}?/g, () => named ?? "default")
    .replace(/\$\{?PROJECT_NAME\b\}?/g, () => name ?? "");
  const written = new Set(Array.from(filled.matchAll(VAR_FILE), ([, path = ""]) => path));
  const varFiles = [...written].map((path) => posix.join(root, path));
  if (!roots.includes(root) || !varFiles.every((path) => snapshot.files.has(path))) return [];
  return [{ root, name: workspace ?? nameAfter(varFiles.at(-1), root), varFiles, workspace, source }];
}

/** The file's name, or its folder's if that of the file tells nothing. */
function nameAfter(path: string | undefined, root: string): string | undefined {
  const names = path?.replace(/\.tfvars(\.json)?$/, "").split("/");
  const general = ["terraform", "variables", "vars", "main", posix.basename(root)];
  return names && (names.findLast((name) => !general.includes(name)) ?? names.at(-1));
}

function withDistinctNames(all: readonly InferredEnvironment[]): InferredEnvironment[] {
  return [...groupBy(all, ({ name }) => name).values()].flatMap((same) =>
    same.map((environment, index) =>
      index === 0 ? environment : { ...environment, name: `${environment.name}-${index + 1}` },
    ),
  );
}

const objectAt = (value: Json | undefined): JsonObject => (isObject(value) ? value : {});
const textAt = (value: Json | undefined) => (typeof value === "string" ? value : undefined);

function wordsIn(value: Json | undefined): string {
  if (typeof value !== "object" || value === null) return textAt(value) ?? "";
  return Object.values(value).map(wordsIn).join(" ");
}

/** Atlantis and Digger share this shape. */
function projectsWithWorkflows({ projects, workflows }: JsonObject): Invocation[] {
  return asList(projects).map((entry) => {
    const { dir, name, workspace, workflow } = objectAt(entry);
    const steps = objectAt(objectAt(workflows)[textAt(workflow) ?? "default"]).plan;
    return { folder: textAt(dir) ?? ".", name: textAt(name), workspace: textAt(workspace), words: wordsIn(steps) };
  });
}

/** The first workflow whose query fits is used. Only queries that are a list of tags are understood. */
function terrateam({ dirs, workflows }: JsonObject, roots: readonly string[]): Invocation[] {
  return roots.flatMap((folder) => {
    const entries = Object.entries(objectAt(dirs));
    const entry =
      entries.find(([glob]) => glob === folder) ?? entries.find(([glob]) => glob && matchesAny(folder, [glob]));
    const settings = objectAt(entry?.[1]);
    return Object.entries(objectAt(settings.workspaces ?? { default: {} })).map(([workspace, own]) => {
      const tags = [`dir:${folder}`, `workspace:${workspace}`, ...asList(settings.tags), ...asList(objectAt(own).tags)];
      const fits = ({ tag_query: query }: JsonObject) =>
        wordsIn(query)
          .split(/\s+/)
          .every((word) => ["", "and", ...tags].includes(word));
      return { folder, workspace, words: wordsIn(asList(workflows).map(objectAt).find(fits)?.plan) };
    });
  });
}

function githubWorkflow(workflow: JsonObject): Invocation[] {
  const folderOf = ({ defaults }: JsonObject) => textAt(objectAt(objectAt(defaults).run)["working-directory"]);
  return Object.values(objectAt(workflow.jobs))
    .map(objectAt)
    .flatMap((job) =>
      asList(job.steps)
        .map(objectAt)
        .filter(({ run }) => textAt(run)?.includes("-var-file"))
        .flatMap((step) =>
          combinations(objectAt(objectAt(job.strategy).matrix)).flatMap((matrix) => {
            const contexts = {
              matrix,
              env: { ...objectAt(workflow.env), ...objectAt(job.env), ...objectAt(step.env) },
            };
            const fill = (text: string) => substitute(substitute(text, contexts), contexts);
            const folder = textAt(step["working-directory"]) ?? folderOf(job) ?? folderOf(workflow) ?? ".";
            return commandsIn(fill(wordsIn(step.run)), fill(folder));
          }),
        ),
    );
}

/** Fills in `${{ matrix.a }}`, `${{ env.A }}` and `$A`, and leaves the rest as it is. */
function substitute(text: string, contexts: JsonObject): string {
  return text.replace(/\$\{\{ *([\w.-]+) *\}\}|\$\{?(\w+)\}?/g, (whole, path?: string, variable?: string) => {
    const steps = (path ?? `env.${variable}`).split(".");
    const value = textAt(steps.reduce<Json | undefined>((inner, step) => objectAt(inner)[step], contexts));
    return value !== undefined && value.length <= 200 ? value : whole;
  });
}

function commandsIn(script: string, start: string): Invocation[] {
  let folder = start;
  return script
    .replaceAll("\\\n", " ")
    .split(/\n|&&|;/)
    .flatMap((words) => {
      const into = (pattern: RegExp) => posix.join(folder, pattern.exec(words)?.[1] ?? ".");
      folder = into(/^\s*cd\s+["']?([^\s"']+)/);
      return words.includes("-var-file") ? [{ folder: into(/-chdir=["']?([^\s"']+)/), words }] : [];
    });
}

function combinations({ include, exclude: _, ...axes }: JsonObject): JsonObject[] {
  const product = Object.entries(axes).reduce<JsonObject[]>(
    (rows, [name, values]) =>
      rows
        .flatMap((row) =>
          asList(values)
            .slice(0, MAX_COMBINATIONS)
            .map((value) => ({ ...row, [name]: value })),
        )
        .slice(0, MAX_COMBINATIONS),
    [{}],
  );
  return [...product, ...asList(include).map(objectAt)].slice(0, MAX_COMBINATIONS);
}
