import pLimit, { type LimitFunction } from "p-limit";
import { isIgnored } from "../../config/projects.ts";
import type { RepositoryConfig } from "../../config/repository.ts";
import type { Snapshot } from "../../source/snapshot.ts";
import { type Scan, scanOf } from "../kubernetes/files.ts";
import { groupKindOf, groupOf, type KubeObject } from "../kubernetes/objects.ts";
import { isAccess } from "./kinds.ts";

const MANIFEST = /\.(ya?ml|json)$/i;
/** Templates and programs that print manifests. General languages count only where composition functions live. */
const GENERATOR =
  /\.((ya?ml|json)\.(j2|tmpl|template)|gotmpl|tpl|jsonnet|libsonnet|k|cue|pkl)$|(^|\/)functions\/.*\.(py|go)$/;
/** Never sent to a cluster, so not worth a read. */
const NEVER_MANIFESTS = [
  /(^|\/)(\.github|\.circleci|\.vscode|\.terraform|node_modules)\//,
  /(^|\/)(package|tsconfig|composer|renovate|\.[\w.-]+)\.(json|ya?ml)$/,
  /[.-](lock|tf|tofu|tfvars|tfstate|schema)\.(json|ya?ml)$/,
];
const KUSTOMIZATION = /(^|\/)(kustomization\.ya?ml|Kustomization)$/;
const READS_AT_ONCE = 16;

export const COMPOSITION_GROUP = "apiextensions.crossplane.io";
export const COMPOSITION = `${COMPOSITION_GROUP}/Composition`;

/** What the text of a repository's YAML and JSON files shows, before any is parsed. */
export interface ManifestIndex {
  readonly snapshot: Snapshot;
  /** Every file that could be a manifest and is not ignored. */
  readonly paths: readonly string[];
  readonly kustomizations: readonly string[];
  readonly usesControllers: boolean;
  /** Bounds the reads that run at once. */
  readonly limit: LimitFunction;
  scan(path: string): Promise<Scan>;
  /** Whether a file is worth parsing: it names a cloud controller, or a kind that a Composition may serve. */
  matters(scan: Scan): boolean;
  /** Whether a file defines composites or holds one, so that its resources are written elsewhere. */
  composes(scan: Scan): boolean;
  /** Whether an object is access, a Composition or a composite. */
  declaresAccess(object: KubeObject): boolean;
}

export function isGenerator(path: string): boolean {
  return GENERATOR.test(path);
}

export function couldBeManifest(path: string): boolean {
  return (MANIFEST.test(path) || isGenerator(path)) && !NEVER_MANIFESTS.some((pattern) => pattern.test(path));
}

export async function indexManifests(snapshot: Snapshot, config: RepositoryConfig): Promise<ManifestIndex> {
  const paths = [...snapshot.files.keys()].filter((path) => couldBeManifest(path) && !isIgnored(config, path)).sort();
  const limit = pLimit(READS_AT_ONCE);
  const scan = (path: string) => limit(() => scanOf(snapshot, path));
  const scans = await Promise.all(paths.map(scan));
  const compositeGroups = new Set(scans.flatMap(({ serves }) => serves));
  const usesControllers = scans.some(({ controllers }) => controllers);
  const composes = ({ groups }: Scan) =>
    groups.has(COMPOSITION_GROUP) || [...groups].some((group) => compositeGroups.has(group));
  return {
    snapshot,
    paths,
    kustomizations: [...snapshot.files.keys()].filter((path) => KUSTOMIZATION.test(path)).sort(),
    limit,
    usesControllers,
    scan,
    matters: (found) => found.controllers || composes(found) || (usesControllers && found.substitutes),
    composes,
    declaresAccess: ({ value }) =>
      isAccess(value) || groupKindOf(value) === COMPOSITION || compositeGroups.has(groupOf(value)),
  };
}
