import { type ProjectSettings, settingsFor } from "../../config/projects.ts";
import { groupBy, unique, uniqueBy } from "../../core/collections.ts";
import { code } from "../../core/text.ts";
import type { Snapshot } from "../../source/snapshot.ts";
import type { Project, ReadOptions, UnreadInput } from "../project.ts";
import type { Bundle, UnreadFile } from "./bundle.ts";
import type { Deployers } from "./gitops/projects.ts";
import { helmBundles } from "./helm/projects.ts";
import { looseBundles } from "./loose.ts";
import { indexManifests, type ManifestIndex } from "./manifest-index.ts";
import { groupOf } from "./metadata.ts";
import type { KubernetesProject } from "./object-index.ts";
import { addressOf, describe, type KubeObject } from "./objects.ts";
import { withVariables } from "./placeholders.ts";
import { unreadObject } from "./unread-inputs.ts";

/** The objects that each of a repository's projects sends to its cluster, and what is known of Flux and Argo CD. */
export async function readKubernetesProjects(
  snapshot: Snapshot,
  options: ReadOptions,
  tool: Project["tool"],
): Promise<{ projects: KubernetesProject[]; deployers?: Deployers }> {
  const files = await indexManifests(snapshot, options.config);
  const { bundles, deployers } = await bundlesOf(files, options);
  return { projects: projectsOf(bundles, files, options, tool), deployers };
}

/** Each source of objects adds its bundles here. What none accounts for is read as loose manifests. */
async function bundlesOf(
  files: ManifestIndex,
  options: ReadOptions,
): Promise<{ bundles: Bundle[]; deployers?: Deployers }> {
  const { config } = options;
  const followsGitOps = options.infers && files.usesGitOps;
  const kustomizations =
    followsGitOps || files.kustomizations.length > 0
      ? await (await import("./kustomize/projects.ts")).Kustomizations.load(files, config)
      : undefined;
  const roots = (await kustomizations?.roots()) ?? [];
  const plainWithout = async (taken: ReadonlySet<string>) => {
    const isFree = (path = "") => !taken.has(path) && !taken.has(files.snapshot.realPath(path));
    const paths = files.paths.filter(isFree);
    const { loose, unlisted } = kustomizations?.leftOver(paths) ?? { loose: paths };
    return [
      ...roots.filter((root) => isFree(root.files?.[0])),
      ...(await looseBundles(loose, files, config, unlisted)),
    ];
  };
  const deployed =
    followsGitOps && kustomizations
      ? await (await import("./gitops/projects.ts")).findDeployed(
          await plainWithout(new Set()),
          files,
          kustomizations,
          options,
        )
      : undefined;
  const helm = await helmBundles(deployed?.releases ?? [], files, options);
  const plain = await plainWithout(new Set([...helm.taken, ...(deployed?.taken ?? [])]));
  if (!deployed) return { bundles: [...helm.bundles, ...plain] };
  const { bundles, ...deployers } = await deployed.finish(helm.bundles, plain);
  return { bundles, deployers };
}

/** One project for each bundle in each of its environments. */
function projectsOf(
  bundles: readonly Bundle[],
  index: ManifestIndex,
  options: ReadOptions,
  tool: Project["tool"],
): KubernetesProject[] {
  const alternatives = conflictKeys(bundles, index);
  const unreadDefinitions = bundles.flatMap(({ unreadInputs }) =>
    unreadInputs.filter((unreadInput) => unreadInput.definesGroups?.length),
  );
  return bundles.flatMap((bundle) => {
    const groups = new Set(bundle.objects.map(({ value }) => groupOf(value)));
    const inherited = unreadDefinitions.filter((unreadInput) =>
      unreadInput.definesGroups?.some((group) => groups.has(group)),
    );
    return environmentsOf(bundle, options).map(({ id, ...settings }) => {
      const filled = withVariables(bundle.objects, { ...settings.variables, ...options.overrides?.rawVariables });
      const { objects, unreadInputs } = lastOfEachAddress(filled, index);
      return {
        project: {
          ...settings,
          id: settings.environment === undefined ? id : `${id}@${settings.environment}`,
          tool,
          root: bundle.root,
          includes: unique([...bundle.includes, ...(alternatives.get(bundle) ?? [])]),
          ...(bundle.deployment && { deployment: bundle.deployment }),
        },
        objects,
        unreadInputs: [...unique([...bundle.unreadInputs, ...inherited]).map(asUnreadInput), ...unreadInputs],
        assumptions: [...(bundle.rendering?.assumptions ?? []), ...(bundle.assumptions ?? [])],
        rendering: bundle.rendering,
        chart: bundle.chart,
      };
    });
  });
}

/** A bundle's cluster is its environment, unless the config lists others for its root. `id` is without the environment. */
function environmentsOf(
  { id, root, environment: own, cluster }: Bundle,
  { config, overrides }: ReadOptions,
): (ProjectSettings & { id: string })[] {
  const wanted = own ?? cluster;
  const all = settingsFor(config, root, overrides, wanted === undefined ? undefined : [wanted]);
  const matching = all.filter(({ environment }) => wanted === undefined || environment === wanted);
  if (cluster === undefined) return matching.map((settings) => ({ ...settings, id }));
  return matching.length > 0
    ? matching.map((settings) => ({ ...settings, id, mode: "review", inferred: {} }))
    : all.map((settings) => ({ ...settings, id: `${id}#${cluster}` }));
}

function asUnreadInput({ definesGroups: _, ...unreadInput }: UnreadFile): UnreadInput {
  return unreadInput;
}

/** Bundles that declare the same address go to different clusters. Each gets the address among its `includes`, as overlays of one base have it. */
function conflictKeys(bundles: readonly Bundle[], index: ManifestIndex): Map<Bundle, string[]> {
  const declared = bundles.flatMap((bundle) =>
    bundle.objects.filter(index.declaresAccess).map((object) => ({ bundle, address: addressOf(object) })),
  );
  const conflicts = [...groupBy(declared, ({ address }) => address)]
    .map(([address, declarations]) => ({ address, alternatives: unique(declarations.map(({ bundle }) => bundle)) }))
    .filter(({ alternatives }) => alternatives.length > 1);
  const keys = new Map(bundles.map((bundle): [Bundle, string[]] => [bundle, []]));
  for (const { address, alternatives } of uniqueBy(conflicts, (conflict) =>
    conflict.alternatives.map(({ id }) => id).join("\n"),
  )) {
    const shareBase = alternatives[0]?.includes.some((base) =>
      alternatives.every(({ includes }) => includes.includes(base)),
    );
    if (!shareBase) for (const bundle of alternatives) keys.get(bundle)?.push(address);
  }
  return keys;
}

function lastOfEachAddress(
  written: readonly KubeObject[],
  index: ManifestIndex,
): { objects: KubeObject[]; unreadInputs: UnreadInput[] } {
  const byAddress = [...groupBy(written, addressOf).values()];
  const overwritten = byAddress.flatMap((objects) => objects.slice(0, -1).filter(index.declaresAccess));
  return {
    objects: byAddress.flatMap((objects) => objects.slice(-1)),
    unreadInputs: overwritten.map((object) => {
      const reason = `${describe(object)} is declared again later in ${code(object.span.file)}, and only the last is read. Rename or remove one.`;
      return unreadObject(object, "repeated", "unreadable", reason);
    }),
  };
}
