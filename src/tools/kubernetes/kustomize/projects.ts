import { posix } from "node:path";
import { isIgnored } from "../../../config/projects.ts";
import type { RepositoryConfig } from "../../../config/repository.ts";
import { getOrCompute, groupBy, unique } from "../../../core/collections.ts";
import { attempt, fault, UserError } from "../../../core/errors.ts";
import { hashOf } from "../../../core/json.ts";
import { code } from "../../../core/text.ts";
import type { Snapshot } from "../../../source/snapshot.ts";
import { CONTROLLERS } from "../../controllers.ts";
import type { UnreadInput } from "../../project.ts";
import type { Bundle, UnreadFile } from "../bundle.ts";
import type { Scan } from "../files.ts";
import { foldersAround } from "../files.ts";
import { configuredFolder } from "../loose.ts";
import type { ManifestIndex } from "../manifest-index.ts";
import { at, parsePath, textAt } from "../tree.ts";
import { build, type Omission, type Workspace } from "./build.ts";
import {
  BuildError,
  type Edits,
  type Item,
  itemsOf,
  type Kustomization,
  loadKustomization,
  MissingFile,
  resolvePath,
  withEdits,
} from "./kustomization.ts";
import { type Built, namesOf } from "./selection.ts";

/** A kustomization with every base, component and file that it includes. */
interface Closure {
  readonly root: Kustomization;
  readonly kustomizations: ReadonlySet<Kustomization>;
  readonly files: readonly string[];
}

/** A repository's kustomizations. Each is built once. */
export class Kustomizations {
  readonly #index: ManifestIndex;
  readonly #config: RepositoryConfig;
  readonly #loaded: readonly Kustomization[];
  readonly #byFolder: ReadonlyMap<string, Kustomization>;
  readonly #realFolder: ReadonlyMap<string, string>;
  readonly #workspace: Workspace;
  readonly #bundles = new Map<Kustomization, Promise<Bundle>>();

  static async load(index: ManifestIndex, config: RepositoryConfig): Promise<Kustomizations> {
    const loading = index.kustomizations.map((path) => index.limit(() => loadKustomization(index.snapshot, path)));
    return new Kustomizations(index, config, await Promise.all(loading));
  }

  private constructor(index: ManifestIndex, config: RepositoryConfig, loaded: readonly Kustomization[]) {
    this.#index = index;
    this.#config = config;
    this.#loaded = loaded;
    this.#byFolder = new Map(loaded.map((kustomization) => [kustomization.folder, kustomization]));
    this.#realFolder = folderLinks(index.snapshot, loaded);
    this.#workspace = {
      snapshot: index.snapshot,
      kustomizationIn: (folder) => this.#byFolder.get(this.#realFolder.get(folder) ?? folder),
    };
  }

  has(folder: string): boolean {
    return this.#byFolder.has(folder);
  }

  /** The bundles of those that nothing includes. */
  async roots(): Promise<Bundle[]> {
    const own = this.#loaded.filter(
      ({ folder, file }) => !this.#realFolder.has(folder) && !isIgnored(this.#config, file),
    );
    const bundles: Bundle[] = [];
    for (const { root } of rootsAmong(own, this.#workspace)) bundles.push(await this.#bundleOf(root));
    return bundles;
  }

  /** The bundle of the one in a folder, or none if the config ignores it. */
  async in(folder: string, edits?: Edits): Promise<Bundle[]> {
    const root = this.#workspace.kustomizationIn(folder);
    if (!root || isIgnored(this.#config, root.file)) return [];
    return [await this.#bundleOf(hasAny(edits) ? withEdits(root, edits) : root)];
  }

  /** Applies edits to objects that are already read, as a kustomization in `folder` that listed them would. */
  async edit(bundle: Bundle, folder: string, edits: Edits | undefined): Promise<Bundle> {
    if (!hasAny(edits) || bundle.objects.length === 0) return bundle;
    const root = withEdits({ ...edits, folder, value: {}, mentions: [] }, edits);
    const result = await build(root, { ...this.#workspace, isPartial: true }, bundle.objects).catch(fault);
    if (!(result instanceof UserError)) return { ...bundle, objects: result.objects };
    const fingerprint = hashOf([edits.value, bundle.objects.map(({ value }) => value)]);
    const unread = bundle.objects.some(this.#index.declaresAccess) ? [failure(root, result, fingerprint, [])] : [];
    return { ...bundle, objects: [], unreadInputs: [...bundle.unreadInputs, ...unread], failure: result.message };
  }

  /**
   * The manifests that no kustomization accounts for. The `unlisted` ones are in a folder below a kustomization, where
   * they may be left over or may be applied some other way.
   */
  leftOver(paths: readonly string[]): { loose: string[]; unlisted: Set<string> } {
    const [{ snapshot }, config, loaded, byFolder] = [this.#index, this.#config, this.#loaded, this.#byFolder];
    const used = new Set(loaded.flatMap(({ mentions }) => mentions.filter((path) => snapshot.files.has(path))));
    const taken = new Set([...used].map((path) => snapshot.realPath(path)));
    // Beside a kustomization, or beside the files that one lists, a manifest that is not listed is not applied.
    const listedFolders = new Set(
      [...used]
        .map(posix.dirname)
        .filter((folder) => foldersAround(`${folder}/.`).some((around) => byFolder.has(around))),
    );
    const isLoose = (path: string) => {
      const folder = posix.dirname(path);
      if (taken.has(snapshot.realPath(path)) || byFolder.has(folder)) return false;
      return !listedFolders.has(folder) || configuredFolder(path, config) === folder;
    };
    const loose = paths.filter(isLoose);
    const isUnlisted = (path: string) => {
      const around = foldersAround(path);
      return around.slice(0, around.indexOf(configuredFolder(path, config))).some((folder) => byFolder.has(folder));
    };
    return { loose, unlisted: new Set(loose.filter(isUnlisted)) };
  }

  #bundleOf(root: Kustomization): Promise<Bundle> {
    return getOrCompute(this.#bundles, root, () =>
      bundleOf(closureOf(root, this.#workspace), this.#workspace, this.#index),
    );
  }
}

function hasAny(edits: Edits | undefined): edits is Edits {
  return edits !== undefined && Object.keys(edits.value).length > 0;
}

/** The real folder of each kustomization that is reached through a link to a folder. */
function folderLinks(snapshot: Snapshot, kustomizations: readonly Kustomization[]): Map<string, string> {
  const linked = kustomizations.filter(({ folder, file }) => posix.dirname(file) !== folder);
  const filesIn = groupBy(linked.length > 0 ? snapshot.files.keys() : [], posix.dirname);
  const realFiles = (folder: string) =>
    (filesIn.get(folder) ?? [])
      .map((path) => snapshot.realPath(path))
      .sort()
      .join("\n");
  const pairs = linked.map(({ folder, file }) => [folder, posix.dirname(file)] as const);
  return new Map(pairs.filter(([folder, real]) => realFiles(folder) === realFiles(real)));
}

function closureOf(root: Kustomization, { snapshot, kustomizationIn }: Workspace): Closure {
  const kustomizations = new Set([root]);
  for (const { mentions } of kustomizations) {
    for (const included of mentions.map(kustomizationIn)) if (included) kustomizations.add(included);
  }
  const paths = [...kustomizations].flatMap(({ file, mentions }) => [file, ...mentions]);
  return { root, kustomizations, files: unique(paths).filter((path) => snapshot.files.has(path)) };
}

/** Those that nothing includes, and one of each cycle, so that the cycle is reported. */
function rootsAmong(kustomizations: readonly Kustomization[], workspace: Workspace): Closure[] {
  const included = new Set(kustomizations.flatMap(({ mentions }) => mentions.map(workspace.kustomizationIn)));
  const candidates = kustomizations.filter(({ value }) => value.kind !== "Component");
  const reached = new Set<Kustomization>();
  return candidates
    .toSorted((a, b) => Number(included.has(a)) - Number(included.has(b)))
    .flatMap((root) => {
      if (reached.has(root)) return [];
      const closure = closureOf(root, workspace);
      for (const kustomization of closure.kustomizations) reached.add(kustomization);
      return [closure];
    });
}

async function bundleOf(closure: Closure, workspace: Workspace, index: ManifestIndex): Promise<Bundle> {
  const { root, kustomizations, files } = closure;
  const includes = [...kustomizations].filter((included) => included !== root).map(({ folder }) => folder);
  const bundle = {
    id: `kustomize:${root.folder}`,
    root: root.folder,
    includes,
    files: files.map((path) => index.snapshot.realPath(path)),
  };
  const scans = await Promise.all(files.filter((path) => !/\.(env|properties)$/.test(path)).map(index.scan));
  const matters = scans.some(index.matters);
  const fingerprint = hashOf([files.map((path) => [path, index.snapshot.files.get(path)]), root.edits?.value]);
  const skims = !matters && !scans.some(index.directsGitOps);

  const result = await build(root, { ...workspace, skims }).catch(fault);
  if (result instanceof UserError) {
    // A file that is listed and gone could have held anything.
    const couldHoldAccess = result instanceof MissingFile || scans.some((scan) => scan.access || index.composes(scan));
    return {
      ...bundle,
      objects: [],
      failure: result.message,
      unreadInputs: couldHoldAccess
        ? [failure(root, result, matters ? fingerprint : hashOf(result.message), scans)]
        : [],
    };
  }
  // A patch may be for an object that is not seen.
  const patchesFor = ({ value }: Omission) =>
    matters || hintsAtAccess(JSON.stringify(value))
      ? [...kustomizations].flatMap((each) => patchesOf(each, index.snapshot))
      : [];
  const unreadInputs = result.omissions
    .filter(({ adds, value }) => matters || (adds && (index.usesControllers || hintsAtAccess(JSON.stringify(value)))))
    .map((omission) => unreadOmission(omission, omission.adds ? patchesFor(omission) : fingerprint, index.snapshot));
  const vars = [...kustomizations].flatMap((each) => itemsOf(each, "vars"));
  unreadInputs.push(...vars.flatMap((item) => unreadVar(item, result.objects, index)));
  return { ...bundle, objects: result.objects, unreadInputs };
}

/** Each patch as it is listed, with the hash of its file. */
function patchesOf(kustomization: Kustomization, { files }: Snapshot): unknown[] {
  return ["patches", "patchesStrategicMerge", "patchesJson6902"]
    .flatMap((key) => itemsOf(kustomization, key))
    .map(({ value }) => [
      value,
      files.get(resolvePath(kustomization.folder, textAt(value, "path") ?? textAt(value) ?? "")),
    ]);
}

/** `$(NAME)` stays a placeholder, so a new value for it changes access with no edit to the resource. */
function unreadVar({ value, span }: Item, objects: readonly Built[], index: ManifestIndex): UnreadInput[] {
  const placeholder = `$(${textAt(value, "name")})`;
  if (!objects.some((object) => index.declaresAccess(object) && JSON.stringify(object.value).includes(placeholder)))
    return [];
  const isSource = (object: Built) =>
    object.value.kind === textAt(value, "objref", "kind") &&
    namesOf(object).some(({ name }) => name === textAt(value, "objref", "name"));
  const field = textAt(value, "fieldref", "fieldPath") ?? textAt(value, "fieldref", "fieldpath") ?? "metadata.name";
  const path = attempt(() => parsePath(field));
  const given = objects
    .filter(isSource)
    .map((object) => (path instanceof UserError ? null : at(object.value, ...path)));
  const fingerprint = hashOf([value, given]);
  const reason = `${code(placeholder)} gets another value for manifests of access, and ${code("vars")} are not filled in. Use ${code("replacements")}, or review it by hand.`;
  const { file, line } = span;
  return [
    { id: `var ${file} ${placeholder}`, fingerprint, onlyEdits: fingerprint, cause: "unknown", reason, file, line },
  ];
}

/** What cannot be seen at all is guessed from its name, unless the repository uses a cloud controller somewhere. */
function hintsAtAccess(entry: string): boolean {
  return (
    /iam|irsa|role|polic|access|permission|platform|infra/i.test(entry) ||
    CONTROLLERS.some(({ urlMention }) => urlMention?.test(entry))
  );
}

function failure(root: Kustomization, error: UserError, fingerprint: string, scans: readonly Scan[]): UnreadFile {
  return {
    ...(error instanceof BuildError ? error.position : { file: root.file, line: 1 }),
    id: `kustomization ${root.folder}`,
    fingerprint,
    cause: "unreadable",
    reason: `The kustomization in ${code(root.folder)} does not build: ${error.message}. Fix it.`,
    hides: "all",
    definesGroups: scans.flatMap(({ serves }) => serves),
  };
}

function unreadOmission(
  { key, value, span, folder, adds }: Omission,
  context: unknown,
  snapshot: Snapshot,
): UnreadInput {
  const name = textAt(value, "name") ?? textAt(value, "path") ?? textAt(value)?.slice(0, 200) ?? "";
  const places = [name, `charts/${name}`, textAt(value, "valuesFile") ?? name].map((path) => resolvePath(folder, path));
  const inputs = [...snapshot.files, ...snapshot.brokenLinks].filter(([path]) =>
    places.some((place) => `${path}/`.startsWith(`${place}/`) || place.startsWith(`${path}/`)),
  );
  const what = key === "resources" ? "is outside the repository" : `in ${code(key)} is not run`;
  return {
    id: `${key} ${folder} ${name.split("?")[0]}`,
    fingerprint: hashOf([value, Object.fromEntries(inputs), context]),
    cause: "unsupported",
    reason: `${code(name)} ${what}, and could ${adds ? "declare" : "change"} access. Plan the output of ${code("kustomize build")} to check it.`,
    file: span.file,
    line: span.line,
    ...(adds && { hides: "all" }),
  };
}
