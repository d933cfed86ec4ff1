/** Finds the objects in the folder that a sync names. */
import { posix } from "node:path";
import { isIgnored } from "../../../config/projects.ts";
import type { RepositoryConfig } from "../../../config/repository.ts";
import { getOrCompute, groupBy, unique } from "../../../core/collections.ts";
import { hashOf } from "../../../core/json.ts";
import { foldersOf } from "../../../source/file-lists.ts";
import type { Bundle } from "../bundle.ts";
import { foldersAround } from "../files.ts";
import type { Kustomizations } from "../kustomize/projects.ts";
import { configuredFolder, looseFiles } from "../loose.ts";
import type { ManifestIndex } from "../manifest-index.ts";
import type { Sync } from "./sync.ts";

export class FolderContents {
  readonly #index: ManifestIndex;
  readonly #config: RepositoryConfig;
  readonly #kustomizations: Kustomizations;
  readonly #built = new Map<string, Promise<Bundle[]>>();

  constructor(index: ManifestIndex, config: RepositoryConfig, kustomizations: Kustomizations) {
    this.#index = index;
    this.#config = config;
    this.#kustomizations = kustomizations;
  }

  has({ path, release }: Sync): boolean {
    const { snapshot } = this.#index;
    return release ? snapshot.files.has(posix.join(path, "Chart.yaml")) : foldersOf(snapshot).has(path);
  }

  /** Whether any file below a folder could declare access. */
  async mayHoldAccess(folder: string): Promise<boolean> {
    const scans = await Promise.all(below(folder, this.#index.paths).map(this.#index.scan));
    return scans.some((scan) => scan.access || this.#index.composes(scan));
  }

  /** One bundle for each project that the folder would give if nothing deployed it, so that the config applies alike. */
  of(sync: Sync): Promise<Bundle[]> {
    const { path, edits, selects } = sync;
    const isKustomized = this.#kustomizations.has(path);
    const selected = !isKustomized && selects ? below(path, this.#index.paths, selects) : undefined;
    const key = hashOf([path, selected, edits && Object.keys(edits.value).length > 0 && [edits.value, edits.file]]);
    return getOrCompute(this.#built, key, () => this.#build(sync, isKustomized, selected));
  }

  /** Without a kustomization, Argo CD takes the `selected` files, and Flux every YAML file and kustomization below. */
  async #build({ path, edits }: Sync, isKustomized: boolean, selected?: string[]): Promise<Bundle[]> {
    const kustomizations = this.#kustomizations;
    if (isIgnored(this.#config, path)) return [];
    if (isKustomized) return kustomizations.in(path, edits);
    const outermost = (file: string) =>
      foldersAround(file).findLast((folder) => isBelow(path, folder) && kustomizations.has(folder));
    const files = selected ?? below(path, this.#index.paths, (file) => /\.ya?ml$|(^|\/)Kustomization$/.test(file));
    const folders = selected ? [] : unique(files.flatMap((file) => outermost(file) ?? []));
    const loose = await looseFiles(selected ?? files.filter((file) => !outermost(file)), this.#index);
    const bundles: Bundle[] = [
      ...(await Promise.all(folders.map((folder) => kustomizations.in(folder)))).flat(),
      ...[...groupBy(loose, (file) => configuredFolder(file.path, this.#config))].map(([root, members]) => ({
        id: `manifests:${isBelow(path, root) ? root : path}`,
        root,
        includes: [],
        files: members.map((file) => this.#index.snapshot.realPath(file.path)),
        objects: members.flatMap(({ objects }) => objects),
        unreadInputs: members.flatMap(({ unreadInputs }) => unreadInputs),
      })),
    ];
    return Promise.all(bundles.map((bundle) => kustomizations.edit(bundle, path, edits)));
  }
}

function isBelow(folder: string, path: string): boolean {
  return folder === "." ? path !== "." : path.startsWith(`${folder}/`);
}

/** `selects` is given each path from the folder. */
function below(folder: string, paths: readonly string[], selects = (_: string) => true): string[] {
  return paths.filter(
    (path) => isBelow(folder, path) && selects(folder === "." ? path : path.slice(folder.length + 1)),
  );
}
