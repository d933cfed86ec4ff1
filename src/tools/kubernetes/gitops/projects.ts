/** Turns what Flux and Argo CD deploy into bundles, which take the place of those that the same files give alone. */
import { settingsFor } from "../../../config/projects.ts";
import { groupBy, unique, uniqueBy } from "../../../core/collections.ts";
import { fault, UserError } from "../../../core/errors.ts";
import type { Span } from "../../../core/resource.ts";
import { code } from "../../../core/text.ts";
import type { ReadOptions, UnreadInput } from "../../project.ts";
import { type Bundle, isKustomization } from "../bundle.ts";
import { documentsOf, foldersAround } from "../files.ts";
import type { Release } from "../helm/release.ts";
import type { Kustomizations } from "../kustomize/projects.ts";
import { configuredFolder } from "../loose.ts";
import type { ManifestIndex } from "../manifest-index.ts";
import { nameOf } from "../metadata.ts";
import { addressOf, describe, type KubeObject } from "../objects.ts";
import { neverPrunedBy } from "../pruning.ts";
import { deepMerge, objectAt } from "../tree.ts";
import { unreadObject } from "../unread-inputs.ts";
import { FolderContents } from "./contents.ts";
import type { Deployment, GitOps, Unfollowed } from "./deployment.ts";
import { type Applied, ancestorsOf, clusterKeyOf, type Deployer, follow, OTHER_REPOSITORY } from "./follow.ts";
import { isSubstituted } from "./substitution.ts";
import { pathFromTop } from "./sync.ts";
import {
  assumptionsOf,
  bearingOnAccess,
  consumedBy,
  inferredElsewhere,
  inferredFor,
  unreadInWritingMode,
  unreadSettings,
  variablesOfRelease,
} from "./unread.ts";

/** What is known of the deployers themselves, which belongs to no project of theirs. */
export interface Deployers {
  readonly gitOps: GitOps;
  readonly unreadInputs: readonly UnreadInput[];
  readonly consumed: readonly Span[];
}

export interface Deployed {
  readonly releases: readonly Release[];
  /** The files that deployments take. */
  readonly taken: ReadonlySet<string>;
  /** `rendered` starts with the bundles of `releases`. The rest of it, and `others`, are what nothing deploys. */
  finish(rendered: readonly Bundle[], others: readonly Bundle[]): Promise<Deployers & { bundles: Bundle[] }>;
}

export async function findDeployed(
  plain: readonly Bundle[],
  index: ManifestIndex,
  kustomizations: Kustomizations,
  { config, overrides }: ReadOptions,
): Promise<Deployed> {
  const contents = new FolderContents(index, config, kustomizations);
  const deployers = await follow(plain, index, contents);
  const all = deployers.flatMap(({ applied }) => applied);
  const known = all.filter(({ refusal }) => !refusal);
  const rootOf = ({ deployer, sync }: Applied) => {
    const configured = configuredFolder(deployer.object.span.file, config);
    return configured === "." ? sync.path : configured;
  };
  // Repositories and clusters are inferred, so no write may rest on them. Any project can refer to another's objects.
  const roots = [
    ...[...plain, ...known.flatMap(({ bundles }) => bundles)]
      .filter(({ objects, unreadInputs }) => objects.some(index.declaresAccess) || unreadInputs.length > 0)
      .map(({ root }) => root),
    ...known.flatMap((applied) => (applied.sync.release ? [rootOf(applied), applied.sync.path] : [])),
  ];
  const isReviewed = (root: string) => settingsFor(config, root, overrides).every(({ mode }) => mode === "review");
  const followed = new Set(unique(roots).every(isReviewed) ? known : []);
  const charts = [...followed].flatMap((applied) => {
    const { path, release } = applied.sync;
    return release
      ? [{ applied, release: { ...release, id: `helm:${path}`, root: rootOf(applied), chart: path } }]
      : [];
  });

  const finish: Deployed["finish"] = async (rendered, others) => {
    const contentsOf = new Map(known.map((applied) => [applied, applied.bundles]));
    for (const [position, { applied }] of charts.entries()) {
      const chart = rendered.slice(position, position + 1);
      const edited = chart.map((bundle) => kustomizations.edit(bundle, applied.sync.path, applied.sync.edits));
      contentsOf.set(applied, await Promise.all(edited));
    }
    const objectsOf = (bundles: readonly Bundle[] = []) => bundles.flatMap(({ objects }) => objects);
    const bearing = (bundles?: readonly Bundle[]) => bearingOnAccess(objectsOf(bundles), index);
    const holding = known.filter(
      (applied) =>
        bearing(contentsOf.get(applied)).length > 0 ||
        contentsOf.get(applied)?.some(({ unreadInputs }) => unreadInputs.length > 0),
    );
    const isWhole = ({ applied }: Deployer) => applied.every((each) => followed.has(each));
    const isRead = (applied: Applied) =>
      isWhole(applied.deployer) && (!applied.sync.release || holding.includes(applied));
    const read = new Set(known.filter(isRead).map(({ deployer }) => positionOf(deployer.object)));
    const withoutRead = (bundle: Bundle) => ({
      ...bundle,
      objects: bundle.objects.filter((object) => !read.has(positionOf(object))),
    });
    const undeployed = [...rendered.slice(charts.length), ...others].map((bundle) => {
      const inferred = inferredElsewhere(all, bundle.objects);
      return inferred.length > 0 ? { ...bundle, assumptions: [...(bundle.assumptions ?? []), ...inferred] } : bundle;
    });
    const clusterCount = unique(holding.map(clusterKeyOf)).length;
    const parts = [...followed].flatMap((applied) =>
      (contentsOf.get(applied) ?? []).map((bundle) => ({ applied, bundle: asApplied(bundle, applied, clusterCount) })),
    );
    const unreadInputs = holding.flatMap((applied) =>
      followed.has(applied)
        ? unreadSettings(applied, bearing(contentsOf.get(applied)))
        : unreadInWritingMode(applied, bearing(applied.written)),
    );
    return {
      bundles: [...undeployed, ...withOwnIds(parts, undeployed)].map(withoutRead),
      gitOps: {
        deployments: deploymentsOf(known, (applied) => contentsOf.get(applied) ?? []),
        deployers: deployers.map(({ id }) => id),
        unfollowed: await unfollowedOf(all, [...plain, ...known.flatMap(({ bundles }) => bundles)], index, contents),
      },
      unreadInputs: [...unreadInputs, ...(await unsupportedInputs(all, contents))],
      consumed: holding
        .filter(isRead)
        .flatMap((applied) => [...consumedBy(applied, bearing(applied.written)), ...variablesOfRelease(applied)]),
    };
  };
  const taken = [...followed].flatMap(({ bundles }) => bundles.flatMap(({ files = [] }) => files));
  return { releases: charts.map(({ release }) => release), taken: new Set(taken), finish };
}

const positionOf = ({ span }: KubeObject) => `${span.file}:${span.line}`;
const idOf = ({ deployer, sync }: Applied) => `${deployer.id} ${sync.key ?? ""}`;

function asApplied(bundle: Bundle, applied: Applied, clusterCount: number): Bundle {
  const { defaults, variables } = applied.sync;
  const takesVariables = (variables?.unread.length ?? 0) > 0;
  const objects = bundle.objects.map((object) => ({
    ...object,
    ...(takesVariables && isSubstituted(object.value) && { takesVariables }),
    ...(defaults && { value: { ...object.value, metadata: deepMerge(defaults, objectAt(object.value, "metadata")) } }),
  }));
  return {
    ...bundle,
    objects,
    assumptions: [...(bundle.assumptions ?? []), ...assumptionsOf(applied), ...inferredFor(applied, clusterCount)],
    deployment: { id: idOf(applied), of: bundle.id },
  };
}

/** A folder that is deployed once keeps its id. Otherwise each cluster is an environment, and `#NAME` tells the rest apart. */
function withOwnIds(parts: readonly { applied: Applied; bundle: Bundle }[], undeployed: readonly Bundle[]): Bundle[] {
  const used = new Set(undeployed.map(({ id }) => id));
  return [...groupBy(parts, ({ bundle }) => bundle.id)].flatMap(([id, same]) => {
    const byCluster = groupBy(same, ({ applied }) => clusterKeyOf(applied));
    const names = shortNames([...byCluster.keys()]);
    return [...byCluster.values()].flatMap((together, position) => {
      const cluster = byCluster.size > 1 ? names[position] : undefined;
      const seen = new Set<string>();
      return together.map(({ applied, bundle }, count) => {
        const own = applied.sync.key ?? nameOf(applied.deployer.object.value);
        const name = seen.has(own) ? `${own}-${count + 1}` : own;
        seen.add(name);
        return { ...bundle, cluster, id: together.length > 1 || used.has(id) ? `${id}#${name}` : id };
      });
    });
  });
}

/** `envs/dev/iam` and `envs/prod/iam` give `dev` and `prod`. */
function shortNames(places: readonly string[]): string[] {
  const split = places.map((place) => place.replaceAll("@", "-").split("/"));
  const short = split.map((parts) => parts.filter((part) => !split.every((other) => other.includes(part))).join("/"));
  return short.includes("") || unique(short).length < short.length ? split.map((parts) => parts.join("/")) : short;
}

/** An application with several sources is one deployment. */
function deploymentsOf(known: readonly Applied[], bundlesOf: (applied: Applied) => readonly Bundle[]): Deployment[] {
  return [...groupBy(known, idOf)].map(([id, sources]) => {
    const [{ deployer, sync, cluster }] = sources;
    const { object, parent } = deployer;
    const annotation = neverPrunedBy(object.value);
    const lineage = [...ancestorsOf(parent), deployer].flatMap((each) => [
      each.id,
      each.object.span.file,
      ...(isKustomization(each.home.id) ? [each.home.root] : []),
    ]);
    const files = sources
      .flatMap(bundlesOf)
      .flatMap((bundle) => [...(bundle.files ?? []), ...bundle.objects.map(({ span }) => span.file)]);
    return {
      id,
      name: `${addressOf(object)} ${sync.key ?? ""}`,
      cluster,
      deployer: deployer.id,
      label: describe(object),
      parent: parent && idOf(parent),
      lineage,
      file: object.span.file,
      line: object.span.line,
      path: sync.path,
      files: unique(files),
      owners: [],
      pruning: sync.pruning,
      onDeletion: sync.onDeletion,
      forgetsUnpruned: sync.forgetsUnpruned,
      buildsEmpty: sync.buildsEmpty,
      deployerKeptBy: annotation && `${code(annotation)} on ${describe(object)}`,
    };
  });
}

async function unfollowedOf(
  all: readonly Applied[],
  bundles: readonly Bundle[],
  index: ManifestIndex,
  contents: FolderContents,
): Promise<Unfollowed[]> {
  const refused = all.flatMap(({ deployer, sync, refusal }) => {
    const missingPath = sync.unsupported || contents.has(sync) ? undefined : sync.path;
    return refusal ? [{ key: deployer.id, why: `${describe(deployer.object)} ${refusal}`, missingPath }] : [];
  });
  const unbuilt = bundles.flatMap(({ root, failure }) =>
    failure ? [{ key: root, why: `the kustomization in ${code(root)} does not build: ${failure}` }] : [],
  );
  const unparsed = await Promise.all(
    index.paths.map(async (path) => {
      const documents = (await index.scan(path)).deploys && (await documentsOf(index.snapshot, path).catch(fault));
      const key = index.snapshot.realPath(path);
      return documents instanceof UserError ? [{ key, why: `${code(key)} cannot be read: ${documents.message}` }] : [];
    }),
  );
  return [...refused, ...unbuilt, ...unparsed.flat()];
}

/**
 * For the deployers that name a folder with access here, and cannot be followed. A path that is not found from the top
 * may start at a folder above the deployer, if that folder is published as a repository of its own.
 */
async function unsupportedInputs(all: readonly Applied[], contents: FolderContents): Promise<UnreadInput[]> {
  const refused = all.flatMap(({ deployer, sync, refusal }) => {
    if (!refusal || refusal === OTHER_REPOSITORY || sync.path === ".") return [];
    const starts = sync.unsupported ? ["."] : foldersAround(deployer.object.span.file).reverse();
    const path = starts.map((start) => pathFromTop(start, sync.path)).find((path) => contents.has({ ...sync, path }));
    if (path === undefined) return [];
    const what =
      path === sync.path
        ? `${refusal}, so what it applies from ${code(path)} is not known`
        : `names ${code(sync.path)}, which may be ${code(path)} and is not followed`;
    return [{ deployer, path, reason: `${describe(deployer.object)} ${what}. Review it by hand.` }];
  });
  const inputs = uniqueBy(refused, ({ deployer }) => deployer).map(async ({ deployer, path, reason }) => {
    const input = { ...unreadObject(deployer.object, "", "unsupported", reason), id: `${deployer.id} unsupported` };
    return (await contents.mayHoldAccess(path)) ? [input] : [];
  });
  return (await Promise.all(inputs)).flat();
}
