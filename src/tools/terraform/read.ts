import { posix } from "node:path";
import type { ProjectSettings } from "../../config/projects.ts";
import { unique } from "../../core/collections.ts";
import type { ManifestReader, ParsedProject, ReadOptions } from "../project.ts";
import { type ProjectSpec, searchRoots } from "./evaluation/run.ts";
import { findProjects } from "./projects/find.ts";
import { StaticAccess } from "./projects/static-access.ts";
import { uncalledModuleInput } from "./projects/uncalled-modules.ts";
import { unloadedVariableFiles, withUnloadedVariables } from "./projects/unloaded-variables.ts";
import { unreadFolders } from "./projects/unread-folders.ts";
import { isVariableFile } from "./projects/variable-files.ts";
import { OnDemandReader } from "./reading/on-demand.ts";
import { inSentences } from "./reading/project.ts";
import { unreadScriptFile, unreadTerragruntFiles } from "./terragrunt/unread-files.ts";

/** A folder with unread inputs and nothing to evaluate, such as an uncalled module, gives a project with no resources. */
export const readTerraform: ManifestReader = async (snapshot, options) => {
  const found = await findProjects(snapshot, options);
  const { roots, uncalled, specs, units, paths } = found;
  const access = new StaticAccess(found);
  const reader = new OnDemandReader(found, options);
  const read = await Promise.all(specs.map(async (spec) => (await reusable(spec, options)) ?? reader.read(spec)));

  // A file that was only inferred to be one root's may also be that of a root with no inferred environments.
  const loadedBy = (chosen: readonly ParsedProject[]) =>
    new Set(chosen.flatMap(({ inputs }) => inputs).map((path) => snapshot.realPath(path)));
  const inferring = new Set(specs.filter(({ settings }) => settings.inferred).map(({ root }) => root));
  const named = specs.filter(({ settings }) => !settings.inferred);
  const loaded = new Set([
    ...named
      .flatMap(({ root, varFiles, automaticFiles }) => [...automaticFiles(root), ...varFiles])
      .map((path) => snapshot.realPath(path)),
    ...loadedBy(read.filter((_, index) => specs[index]?.unitFile)),
  ]);
  const inferred = new Set(specs.flatMap(({ varFiles }) => varFiles).map((path) => snapshot.realPath(path)));
  const unloaded = paths.filter((path) => isVariableFile(path) && !loaded.has(snapshot.realPath(path)));
  const isLoadedFor = (path: string, root: string) => inferring.has(root) && inferred.has(snapshot.realPath(path));
  const unreadVariableFiles = await unloadedVariableFiles(snapshot, unloaded, roots, access, isLoadedFor);
  const parsedProjects = read.map((parsed) =>
    withUnloadedVariables(parsed, unreadVariableFiles.get(parsed.project.root) ?? []),
  );
  const uncalledModules = await Promise.all(uncalled.map((module) => access.load(module)));

  const loose = [
    ...uncalledModules.flatMap((module) => uncalledModuleInput(module, access) ?? []),
    ...(await unreadTerragruntFiles(snapshot, paths, units)),
    ...unique(read.flatMap(({ behindUnknowns = [] }) => behindUnknowns)).map((path) => ({
      unreadInput: unreadScriptFile(snapshot, path),
      folder: posix.dirname(path),
      input: path,
    })),
  ];
  return [...parsedProjects, ...unreadFolders(loose, options).map(inSentences)];
};

/** Inferred settings and the other roots can differ between the sides, although no file that the other side read has changed. */
async function reusable(spec: ProjectSpec, { unchanged }: ReadOptions): Promise<ParsedProject | undefined> {
  const other = unchanged?.get(spec.id);
  const valuesOf = ({ varFiles, workspace }: ProjectSettings) => JSON.stringify([varFiles, workspace]);
  if (!other || valuesOf(other.project) !== valuesOf(spec.settings)) return undefined;
  const findsOthers = ({ searches = [] }: ParsedProject) =>
    searches.some(({ by, found }) => searchRoots(spec, by).found !== found);
  // A deferred project lists every search that it may make.
  return findsOthers(other) && findsOthers((await other.deferred?.read()) ?? other) ? undefined : other;
}
