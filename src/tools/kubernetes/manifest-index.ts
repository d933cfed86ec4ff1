import { posix } from "node:path";
import pLimit, { type LimitFunction } from "p-limit";
import { isIgnored } from "../../config/projects.ts";
import type { RepositoryConfig } from "../../config/repository.ts";
import { memoizeByPaths } from "../../source/file-lists.ts";
import type { Snapshot } from "../../source/snapshot.ts";
import { CONTROLLERS } from "../controllers.ts";
import { isAccess } from "./access.ts";
import { type Scan, scanOf } from "./files.ts";
import { groupKindOf, groupOf } from "./metadata.ts";
import type { KubeObject } from "./objects.ts";

const MANIFEST = /\.(ya?ml|json)$/i;
/** Templates and programs that print manifests. General languages count only in a controller's `functions` folder. */
const GENERATOR =
  /\.((ya?ml|json)\.(j2|tmpl|template)|gotmpl|tpl|jsonnet|libsonnet|k|cue|pkl)$|(^|\/)functions\/.*\.(py|go)$/;
const UNIT_TEST = /(^|\/)test_[^/]*\.py$|_test\.(go|py|k)$/;
/** Never sent to a cluster, so not worth a read. */
const NEVER_MANIFESTS = [
  /(^|\/)(\.github|\.circleci|\.vscode|\.terraform|node_modules)\//,
  /(^|\/)(package|tsconfig|composer|renovate|\.[\w.-]+)\.(json|ya?ml)$/,
  /[.-](lock|tf|tofu|tfvars|tfstate|schema)\.(json|ya?ml)$/,
];
export const KUSTOMIZATION_FILES = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
const READS_AT_ONCE = 16;

/** What the text of a repository's YAML and JSON files shows, before any is parsed. */
export interface ManifestIndex {
  readonly snapshot: Snapshot;
  /** Every file that could be a manifest and is not ignored. */
  readonly paths: readonly string[];
  readonly kustomizations: readonly string[];
  readonly usesControllers: boolean;
  readonly usesGitOps: boolean;
  /** Bounds the reads that run at once. */
  readonly limit: LimitFunction;
  scan(path: string): Promise<Scan>;
  /** Whether a file is worth parsing: it names a cloud controller, or a custom kind that a template may expand. */
  matters(scan: Scan): boolean;
  /** Whether a file is needed to tell what Flux and Argo CD deploy. */
  directsGitOps(scan: Scan): boolean;
  /** Whether a file holds a template or an object that one expands, so that its resources are written elsewhere. */
  composes(scan: Scan): boolean;
  /** Whether an object is access, a template, or an object that a template expands. */
  declaresAccess(object: Pick<KubeObject, "value">): boolean;
}

export function isGenerator(path: string): boolean {
  return GENERATOR.test(path) && !UNIT_TEST.test(path);
}

export function couldBeManifest(path: string): boolean {
  return (MANIFEST.test(path) || isGenerator(path)) && !NEVER_MANIFESTS.some((pattern) => pattern.test(path));
}

const candidatesIn = memoizeByPaths((paths) => paths.filter(couldBeManifest).sort());
const kustomizationsIn = memoizeByPaths((paths) =>
  paths.filter((path) => KUSTOMIZATION_FILES.includes(posix.basename(path))).sort(),
);

export async function indexManifests(snapshot: Snapshot, config: RepositoryConfig): Promise<ManifestIndex> {
  const paths = candidatesIn(snapshot).filter((path) => !isIgnored(config, path));
  const limit = pLimit(READS_AT_ONCE);
  const scan = (path: string) => limit(() => scanOf(snapshot, path));
  const scans = await Promise.all(paths.map(scan));
  const servedGroups = new Set(scans.flatMap(({ serves }) => serves));
  const usesControllers = scans.some(({ controllers }) => controllers);
  const takesValues = usesControllers && scans.some((found) => found.takesValues);
  const templates = CONTROLLERS.flatMap((controller) => controller.templates ?? []);
  const composes = ({ groups }: Scan) =>
    templates.some(({ group }) => groups.has(group)) || [...groups].some((group) => servedGroups.has(group));
  return {
    snapshot,
    paths,
    kustomizations: kustomizationsIn(snapshot),
    limit,
    usesControllers,
    usesGitOps: scans.some(({ deploys }) => deploys),
    scan,
    directsGitOps: ({ deploys, holdsValues }) => deploys || (takesValues && holdsValues),
    matters: (found) => found.controllers || composes(found) || (usesControllers && found.substitutes),
    composes,
    declaresAccess: ({ value }) =>
      isAccess(value) ||
      templates.some(({ group, kind }) => groupKindOf(value) === `${group}/${kind}`) ||
      servedGroups.has(groupOf(value)),
  };
}
