import { basename, dirname } from "node:path/posix";
import { groupBy, unique } from "../core/collections.ts";
import { fillPattern, type ProjectSettings } from "./projects.ts";

/** What the layout of a repository suggests for one Terraform root. */
export interface Layout {
  readonly root: string;
  readonly environments: readonly string[];
  /** In rising precedence, with `{env}`, `{root}` and `{path}` in place. */
  readonly varFiles: readonly string[];
  readonly workspace?: string;
}

/** One way in which a root seems to be applied. */
export interface InferredEnvironment {
  readonly root: string;
  /** Absent for a run with no variable file or workspace. */
  readonly name?: string;
  /** In rising precedence. */
  readonly varFiles: readonly string[];
  readonly workspace?: string;
  /** The file that says so. Without one it follows from where the variable files lie. */
  readonly source?: string;
}

interface VarFile {
  readonly pattern: string;
  readonly environment: string;
  /** Absent when the file seems to be for every root. */
  readonly root?: string;
}

const EXTENSION = /\.tfvars(\.json)?$/;
const LOADED_ANYWAY = /(^|\/)terraform\.tfvars(\.json)?$|\.auto\.tfvars(\.json)?$/;
const USUAL_NAME =
  /(^|[-_.])(dev|development|test|qa|uat|int|integration|stage|staging|stg|preprod|nonprod|prod|production|prd|live|sandbox|demo)($|[-_.\d])/;
/** A file to copy and fill in, which is never applied. */
const SAMPLE_NAME = /(^|[-_./])(example|sample|template)s?\.tfvars(\.json)?$/;
const SHARED_NAME = /(^|\/)(common|shared|globals?|defaults?)(\.tfvars(\.json)?)?$/;

/** Guesses environments from where the variable files lie. */
export function discoverLayouts(roots: readonly string[], paths: readonly string[]): Layout[] {
  const candidates = paths.filter(
    (path) => EXTENSION.test(path) && !(LOADED_ANYWAY.test(path) && roots.includes(dirname(path))),
  );
  const files = candidates.flatMap((path) =>
    SAMPLE_NAME.test(path) ? [] : (generalise(path, roots, candidates) ?? []),
  );
  const byRoot = groupBy(files, ({ root }) => root);
  const ownedFolders = new Set(files.flatMap(({ root, pattern }) => (root === undefined ? [] : dirname(pattern))));

  return roots.map((root) => {
    const own = byRoot.get(root) ?? [];
    // In a folder whose files are named after roots, a file with another name may be that of a root that is gone.
    const common = (byRoot.get(undefined) ?? []).filter(({ pattern }) =>
      ownedFolders.has(dirname(pattern))
        ? SHARED_NAME.test(pattern) &&
          (own.length === 0 || own.some((file) => dirname(file.pattern) === dirname(pattern)))
        : own.length === 0,
    );
    const patterns = unique([...common, ...own].map(({ pattern }) => pattern));
    return {
      root,
      environments: unique((own.length > 0 ? own : common).map(({ environment }) => environment)).sort(),
      varFiles: patterns.sort((a, b) => Number(SHARED_NAME.test(b)) - Number(SHARED_NAME.test(a))),
    };
  });
}

/** One root's environments as a config entry. Undefined if no list of patterns gives each exactly its files. */
export function layoutOf(
  root: string,
  environments: readonly Pick<ProjectSettings, "environment" | "varFiles" | "workspace">[],
  exists: (path: string) => boolean,
): Layout | undefined {
  const named = environments.flatMap(({ environment, ...rest }) =>
    environment ? [{ name: environment, ...rest }] : [],
  );
  const patternOf = (path: string, name: string) => {
    const below = path.startsWith(`${root}/`) ? path.slice(root.length) : undefined;
    return `${below === undefined ? "" : "{path}"}${(below ?? path).replaceAll(name, "{env}")}`;
  };
  const longestFirst = named.toSorted((a, b) => b.varFiles.length - a.varFiles.length);
  const varFiles = unique(longestFirst.flatMap((each) => each.varFiles.map((path) => patternOf(path, each.name))));
  const workspace = named.some((each) => each.workspace) ? "{env}" : undefined;
  const fits = named.every(({ name, ...own }) => {
    const files = varFiles.map((pattern) => fillPattern(pattern, root, name)).filter(exists);
    return files.join() === own.varFiles.join() && own.workspace === (workspace && name);
  });
  return fits ? { root, environments: named.map(({ name }) => name), varFiles, workspace } : undefined;
}

function generalise(path: string, roots: readonly string[], all: readonly string[]): VarFile | undefined {
  const home = roots.filter((root) => path.startsWith(`${root}/`)).sort((a, b) => b.length - a.length)[0];
  const below = home === undefined ? path : path.slice(home.length + 1);
  const names = below.replace(EXTENSION, "").split("/");
  const named = home === undefined ? roots.find((root) => names.includes(basename(root))) : undefined;
  const parts = names.map((name) => (named && name === basename(named) ? "{root}" : name));
  const index = environmentIndex(parts, path, all);
  const environment = names[index];
  if (environment === undefined) return undefined;
  const pattern = `${home === undefined ? "" : "{path}/"}${parts.with(index, "{env}").join("/")}${EXTENSION.exec(path)?.[0]}`;
  return { pattern, environment, root: home ?? named };
}

/** A usual name, or else a folder beside others like it, or else a file among several. */
function environmentIndex(parts: readonly string[], path: string, all: readonly string[]): number {
  const usual = parts.findIndex((name) => USUAL_NAME.test(name));
  if (usual >= 0) return usual;
  const others = all.filter((other) => other !== path);
  const isPeer = (other: string) =>
    dirname(dirname(other)) === dirname(dirname(path)) &&
    (basename(other) === basename(path) || USUAL_NAME.test(basename(dirname(other))));
  if (parts.length > 1 && parts.at(-2) !== "{root}" && others.some(isPeer)) return parts.length - 2;
  const isOneOfSeveral = others.some((other) => dirname(other) === dirname(path));
  return isOneOfSeveral && !SHARED_NAME.test(path) && parts.at(-1) !== "{root}" ? parts.length - 1 : -1;
}
