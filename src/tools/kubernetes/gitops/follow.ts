/**
 * Walks from the outermost Flux and Argo CD objects to everything that they apply. Those objects are called deployers.
 * A folder can hold more deployers, which its own deployer patches and fills in:
 *
 *     clusters/prod/flux-system ─▶ clusters/prod ─▶ Kustomization/iam ─▶ iam/
 */
import { posix } from "node:path";
import { groupBy, unique, uniqueBy } from "../../../core/collections.ts";
import { code } from "../../../core/text.ts";
import { type Bundle, isKustomization } from "../bundle.ts";
import { foldersAround } from "../files.ts";
import type { ManifestIndex } from "../manifest-index.ts";
import { groupKindOf, kindOf, nameOf } from "../metadata.ts";
import { addressOf, type KubeObject } from "../objects.ts";
import { textAt } from "../tree.ts";
import { applicationSetSyncs } from "./application-set.ts";
import { applicationSyncs } from "./argo.ts";
import type { FolderContents } from "./contents.ts";
import { helmReleaseSyncs, kustomizationSyncs } from "./flux.ts";
import { substitute } from "./substitution.ts";
import { BOOTSTRAP_SOURCE, pathFromTop, repositoryOf, type Sync, type SyncContext } from "./sync.ts";

const MAX_SYNCS = 5000;
const MAX_DEPTH = 20;
/** A walk learns of values and sources that the next can use. */
const MAX_WALKS = 3;

const READERS = new Map<string, (deployer: KubeObject, context: SyncContext) => Promise<Sync[]>>([
  ["kustomize.toolkit.fluxcd.io/Kustomization", kustomizationSyncs],
  ["helm.toolkit.fluxcd.io/HelmRelease", helmReleaseSyncs],
  ["argoproj.io/Application", applicationSyncs],
  ["argoproj.io/ApplicationSet", applicationSetSyncs],
]);

const isDeployer = ({ value }: KubeObject) => READERS.has(groupKindOf(value));

/** Where an object is applied. */
interface Target {
  readonly cluster?: string;
  /** The folder of the outermost deployer, which stands for the cluster where nothing names one. */
  readonly origin: string;
}

export interface Deployer extends Target {
  readonly id: string;
  readonly object: KubeObject;
  /** The bundle that it is in. */
  readonly home: Bundle;
  readonly parent?: Applied;
  readonly applied: Applied[];
}

/** A sync in its cluster. */
export interface Applied extends Target {
  readonly deployer: Deployer;
  readonly sync: Sync;
  /** Before and after substitution. Empty for a chart. */
  readonly written: readonly Bundle[];
  readonly bundles: readonly Bundle[];
  /** Why it is not followed, as a phrase. */
  readonly refusal?: string;
}

export const clusterKeyOf = ({ cluster, origin }: Target) => cluster ?? origin;

/** Every deployer, parents first. `plain` are the repository's bundles as if nothing deployed them. */
export async function follow(
  plain: readonly Bundle[],
  index: ManifestIndex,
  contents: FolderContents,
): Promise<Deployer[]> {
  const bootstrapped = plain
    .flatMap(({ objects }) => objects)
    .filter(({ value }) => nameOf(value) === BOOTSTRAP_SOURCE);
  const sourceFolders = new Set(bootstrapped.flatMap((object) => sourceFolderOf(object) ?? []));
  let walk = new Walk(index, contents, sourceFolders, new SourceLookup(plain, []));
  let deployers = await walk.from(plain);
  for (let walks = 1; walks < MAX_WALKS; walks++) {
    const [lookup, own] = [new SourceLookup(plain, deployers), ownRepositories(deployers, contents, bootstrapped)];
    if (!walk.wouldDiffer(lookup, own)) break;
    walk = new Walk(index, contents, sourceFolders, lookup, own);
    deployers = await walk.from(plain);
  }
  return deployers;
}

/**
 * The Kustomization that bootstraps a cluster lies in the folder that it applies, which tells where its source starts.
 * One at `system/clusters/prod/flux-system/sync.yaml` with the path `./clusters/prod` gives `system`.
 */
function sourceFolderOf(object: KubeObject): string | undefined {
  const path = isDeployer(object) ? textAt(object.value, "spec", "path") : undefined;
  const folders = foldersAround(object.span.file);
  return path ? folders.findLast((folder) => folders.includes(pathFromTop(folder, path))) : undefined;
}

/**
 * A snapshot does not say which repository it is of. It is taken for the one that Flux is bootstrapped from, and the one
 * whose folders it has most of.
 */
function ownRepositories(
  deployers: readonly Deployer[],
  contents: FolderContents,
  bootstrapped: readonly KubeObject[],
): Set<string> {
  const syncs = deployers.flatMap(({ applied }) => applied.map(({ sync }) => sync));
  const found = syncs.filter((sync) => sync.path !== "." && !sync.unsupported && contents.has(sync));
  const counts = [...groupBy(found, ({ repository }) => repository)].map(([repository, its]) => ({
    repository,
    count: unique(its.map(({ path }) => path)).length,
  }));
  const most = Math.max(...counts.map(({ count }) => count));
  return new Set([
    BOOTSTRAP_SOURCE,
    ...bootstrapped.flatMap(({ value }) => textAt(value, "spec", "url") ?? []).map(repositoryOf),
    ...counts.filter(({ count }) => count === most).map(({ repository }) => repository),
  ]);
}

/** `clusters/prod/apps` gives `prod`. */
function clusterIn(folder: string): string | undefined {
  return /(?:^|\/)clusters?\/(?!base\b|common\b|flux-system\b)([^/]+)/.exec(folder)?.[1];
}

function originOf(object: KubeObject, home: Bundle): Target {
  const origin = isKustomization(home.id) ? home.root : posix.dirname(object.span.file);
  return { origin, cluster: clusterIn(origin) };
}

interface Query extends Target {
  readonly kind: string;
  readonly name: string;
  readonly namespace?: string;
}

function matches({ value }: KubeObject, { kind, name, namespace }: Query): boolean {
  if (kindOf(value) !== kind || nameOf(value) !== name) return false;
  return namespace === undefined || (textAt(value, "metadata", "namespace") ?? namespace) === namespace;
}

/** Finds the ConfigMaps, Secrets and sources that deployers name. */
class SourceLookup {
  readonly #byName: ReadonlyMap<string, readonly { object: KubeObject; target: Target; isApplied: boolean }[]>;

  constructor(plain: readonly Bundle[], deployers: readonly Deployer[]) {
    const applied = deployers.flatMap((deployer) => deployer.applied);
    const taken = new Set(applied.flatMap(({ bundles }) => bundles.flatMap(({ files = [] }) => files)));
    const located = [
      ...applied.flatMap((target) =>
        target.bundles.flatMap(({ objects }) => objects.map((object) => ({ object, target, isApplied: true }))),
      ),
      ...plain.flatMap((home) =>
        home.objects
          .filter(({ span }) => !taken.has(span.file))
          .map((object) => ({ object, target: originOf(object, home), isApplied: false })),
      ),
    ];
    this.#byName = groupBy(located, ({ object }) => nameOf(object.value));
  }

  /** The one in the same cluster, or else the only one that belongs to no cluster, which may be applied by hand. */
  find(query: Query): KubeObject | undefined {
    const found = (this.#byName.get(query.name) ?? []).filter(({ object }) => matches(object, query));
    const near = found.filter(({ target }) => clusterKeyOf(target) === clusterKeyOf(query));
    const candidates = near.length > 0 ? near : found.filter(({ target, isApplied }) => !isApplied && !target.cluster);
    return unique(candidates.map(({ object }) => JSON.stringify(object.value))).length === 1
      ? candidates[0]?.object
      : undefined;
  }
}

class Walk {
  readonly #index: ManifestIndex;
  readonly #contents: FolderContents;
  readonly #sourceFolders: ReadonlySet<string>;
  readonly #lookup: SourceLookup;
  readonly #own?: ReadonlySet<string>;
  readonly #asked: { query: Query; answer: KubeObject | undefined }[] = [];
  readonly #guessed: { sync: Sync; isOwn: boolean }[] = [];
  #syncs = 0;

  /** Without `own`, every repository is this one unless a sync names its top folder. */
  constructor(
    index: ManifestIndex,
    contents: FolderContents,
    sourceFolders: ReadonlySet<string>,
    lookup: SourceLookup,
    own?: ReadonlySet<string>,
  ) {
    this.#index = index;
    this.#contents = contents;
    this.#sourceFolders = sourceFolders;
    this.#lookup = lookup;
    this.#own = own;
  }

  wouldDiffer(lookup: SourceLookup, own: ReadonlySet<string>): boolean {
    const text = (object: KubeObject | undefined) => JSON.stringify(object?.value);
    return (
      this.#guessed.some(({ sync, isOwn }) => own.has(sync.repository) !== isOwn) ||
      this.#asked.some(({ query, answer }) => text(lookup.find(query)) !== text(answer))
    );
  }

  /** Any deployer may be outermost, so each is tried. Those that apply the most then rule out what they apply. */
  async from(plain: readonly Bundle[]): Promise<Deployer[]> {
    const tops = plain.flatMap((home) => home.objects.filter(isDeployer).map((object) => ({ object, home })));
    const isBootstrap = ({ object }: (typeof tops)[number]) => Number(nameOf(object.value) === BOOTSTRAP_SOURCE);
    const fileOf = ({ object, home }: (typeof tops)[number]) => home.files?.[0] ?? object.span.file;
    const cover = (files: Set<string>, tree: readonly Deployer[]) => {
      for (const { bundles } of tree.flatMap(({ applied }) => applied))
        for (const file of bundles.flatMap((bundle) => bundle.files ?? [])) files.add(file);
    };
    const reached = new Set<string>();
    const trees: { file: string; tree: Deployer[] }[] = [];
    for (const top of tops.sort((a, b) => isBootstrap(b) - isBootstrap(a))) {
      if (reached.has(fileOf(top))) continue;
      const tree = await this.#visit(top.object, top.home, originOf(top.object, top.home));
      trees.push({ file: fileOf(top), tree });
      cover(reached, tree);
    }
    const covered = new Set<string>();
    const outermost = trees
      .sort((a, b) => b.tree.length - a.tree.length)
      .flatMap(({ file, tree }) => {
        if (covered.has(file)) return [];
        cover(covered, tree);
        return tree;
      });
    return uniqueBy(outermost, ({ id }) => id);
  }

  async #visit(object: KubeObject, home: Bundle, target: Target, parent?: Applied): Promise<Deployer[]> {
    const { cluster, origin } = target;
    const id = `${clusterKeyOf(target)} ${addressOf(object)}`;
    const ancestors = ancestorsOf(parent);
    // The deployer that bootstraps a cluster applies itself.
    if (ancestors.some((ancestor) => addressOf(ancestor.object) === addressOf(object))) return [];
    const deployer: Deployer = { id, object, home, parent, cluster, origin, applied: [] };
    const find = (kind: string, name: string, namespace: string | undefined) => {
      const query = { cluster, origin, kind, name, namespace };
      const beside = home.files ? home.objects.filter((other) => matches(other, query)) : [];
      if (beside.length === 1) return beside[0];
      const answer = this.#lookup.find(query);
      this.#asked.push({ query, answer });
      return answer;
    };
    const read = READERS.get(groupKindOf(object.value));
    const sourceFolder = foldersAround(object.span.file).find((folder) => this.#sourceFolders.has(folder)) ?? ".";
    const found = [deployer];
    for (const sync of (await read?.(object, { snapshot: this.#index.snapshot, sourceFolder, find })) ?? []) {
      const refusal = this.#refusalOf(sync, ancestors.length);
      const written = refusal || sync.release ? [] : await this.#contents.of(sync);
      const bundles = written.map((bundle) => substituted(bundle, sync));
      const applied = { deployer, sync, cluster: sync.cluster ?? cluster, origin, written, bundles, refusal };
      deployer.applied.push(applied);
      for (const bundle of bundles) {
        for (const inner of bundle.objects.filter(isDeployer))
          found.push(...(await this.#visit(inner, bundle, applied, applied)));
      }
    }
    return found;
  }

  #refusalOf(sync: Sync, depth: number): string | undefined {
    if (sync.unsupported) return sync.unsupported;
    if (!this.#contents.has(sync)) return `names ${code(sync.path)}, which is not in this repository`;
    const isOwn = this.#own?.has(sync.repository) ?? (sync.path !== "." || sync.repository === BOOTSTRAP_SOURCE);
    this.#guessed.push({ sync, isOwn });
    if (!isOwn) return OTHER_REPOSITORY;
    if (depth < MAX_DEPTH && ++this.#syncs <= MAX_SYNCS) return undefined;
    return `is past the limit of ${MAX_SYNCS} deployments or ${MAX_DEPTH} levels`;
  }
}

/** Whether neither the sync nor any above it names a cluster, so that a folder tells it. */
export function hasInferredCluster({ sync, deployer: { parent } }: Applied): boolean {
  return sync.cluster === undefined && (!parent || hasInferredCluster(parent));
}

export const OTHER_REPOSITORY = "seems to be for another repository";

export function ancestorsOf(parent: Applied | undefined): Deployer[] {
  return parent ? [...ancestorsOf(parent.deployer.parent), parent.deployer] : [];
}

function substituted(bundle: Bundle, { variables }: Sync): Bundle {
  if (!variables) return bundle;
  const objects = bundle.objects.map((object) => ({ ...object, value: substitute(object.value, variables) }));
  return { ...bundle, objects };
}
