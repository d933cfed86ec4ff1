/** Finds the unread access that a changed document feeds, when the document itself holds none. */

import { posix } from "node:path";
import { unique } from "../../core/collections.ts";
import { isList, isObject, type Json, sameJson } from "../../core/json.ts";
import { pathsUnder } from "../../source/file-lists.ts";
import { CONTROLLERS } from "../controllers.ts";
import { foldersAround, scanOf } from "../kubernetes/files.ts";
import { couldBeManifest } from "../kubernetes/manifest-index.ts";
import { groupOf, kindOf, nameOf } from "../kubernetes/metadata.ts";
import { at, objectAt } from "../kubernetes/tree.ts";
import type { ChartValues } from "../project.ts";
import type { Remainder, Unconsumed } from "./unconsumed.ts";

/** One document in its two versions. At least one is there. */
export interface Edit {
  readonly base?: Remainder;
  readonly head?: Remainder;
}

export interface Sides {
  readonly base: Unconsumed;
  readonly head: Unconsumed;
  /** Whether a path is not documentation, ignored, or a source of rendered output. */
  readonly counts: (path: string) => boolean;
}

const PACKAGE_GROUP = "pkg.crossplane.io";
const IDENTITY_REFERENCE = /(role|instanceProfile|serviceAccount)(Arn|Email)?(Refs?|Selector)$/i;
const DEPLOYER = /^kind:\s*["']?(Application|ApplicationSet|HelmRelease|Kustomization)\b/m;

const holdsRight = ({ part }: Remainder) => part?.kinds.has("right") === true;

export async function fedBy(edit: Edit, sides: Sides): Promise<Remainder | undefined> {
  const latest = edit.head ?? edit.base;
  if (latest?.value === undefined || sameJson(edit.base?.value, edit.head?.value)) return undefined;
  const { file, value } = latest;
  const folder = posix.dirname(file);
  const search = async (side: Unconsumed, paths: Iterable<string>, matches = (_: Remainder) => true) => {
    for (const path of paths) {
      if (!sides.counts(path)) continue;
      const found = (await side.in(path)).find((other) => holdsRight(other) && matches(other));
      if (found) return found;
    }
    return undefined;
  };
  const differs = (...path: string[]) => !sameJson(at(edit.base?.value, ...path), at(edit.head?.value, ...path));
  const manifests = () => [...sides.head.snapshot.files.keys()].filter(couldBeManifest);

  // A package can define any custom kind. This is the one case in which the whole repository is searched.
  if (groupOf(value) === PACKAGE_GROUP && kindOf(value) === "Configuration" && differs("spec", "package"))
    return search(sides.head, manifests(), isCustomObject);
  // A chart hands its values to the charts that it depends on.
  if (differs("dependencies") && posix.basename(file) === "Chart.yaml")
    return search(sides.head, [posix.join(folder, "values.yaml")]);

  // A path that comes or goes brings its file with it. A file that comes or goes too is listed by itself.
  const [before, after] = [textsIn(edit.base?.value), textsIn(edit.head?.value)];
  const named = (side: Unconsumed, texts: Set<string>, others: Set<string>) =>
    [...texts]
      .filter((text) => !others.has(text))
      .flatMap((text) => filesNamed(text, file, side))
      .filter((path) => path !== file && sides.base.snapshot.files.has(path) && sides.head.snapshot.files.has(path));
  const byPath =
    (await search(sides.head, named(sides.head, after, before))) ??
    (await search(sides.base, named(sides.base, before, after)));
  // Manifests are simulated where they lie, but not a second time for an object that delivers them somewhere.
  const isDelivery = latest.name !== "" && groupOf(value) !== "kustomize.config.k8s.io";
  const delivered = isDelivery ? [...named(sides.head, after, before), ...named(sides.head, before, after)] : [];
  for (const path of byPath ? [] : delivered.filter(sides.counts)) {
    if ((await scanOf(sides.head.snapshot, path)).access) return { file: path, line: 1, endLine: 1, name: "" };
  }
  if (byPath || !latest.name || !["spec", "data", "stringData"].some((key) => differs(key))) return byPath;

  const beside = manifests().filter((path) => posix.dirname(path) === folder);
  return search(sides.head, beside, (other) => other.name !== latest.name && refersTo(other.value, value));
}

/** The new or edited references by which a cloud object, such as a function, names the role or service account that it runs as. */
export function changedIdentityReferences({ base, head }: Edit): string[] {
  if (!CONTROLLERS.some(({ cloudGroup }) => cloudGroup.test(groupOf(head?.value)))) return [];
  const changedIn = (before: Json | undefined, after: Json | undefined): string[] =>
    unique([before, after].flatMap((value) => (isList(value) || isObject(value) ? Object.keys(value) : []))).flatMap(
      (key) => {
        const [earlier, later] = [before, after].map((value) => at(value, isList(value) ? Number(key) : key));
        if (sameJson(earlier, later)) return [];
        return IDENTITY_REFERENCE.test(key) ? [key] : changedIn(earlier, later);
      },
    );
  return unique(changedIn(at(base?.value, "spec"), at(head?.value, "spec")));
}

/**
 * The guessed chart that a file outside all charts may be the values of, if it edits or brings one that access depends on. Keys
 * such as `name` are in every kind of file, so most of the file's keys must be the chart's.
 */
export function chartFedBy(
  { base, head }: Edit,
  { head: { snapshot } }: Sides,
  charts: readonly ChartValues[],
): ChartValues | undefined {
  if (!head || head.name || !isObject(head.value)) return undefined;
  if (foldersAround(head.file).some((folder) => snapshot.files.has(posix.join(folder, "Chart.yaml")))) return undefined;
  const written = Object.keys({ ...objectAt(base?.value), ...head.value });
  return charts.find(
    ({ isGuessed, keys, accessPaths }) =>
      isGuessed &&
      written.filter((key) => keys.includes(key)).length * 2 > written.length &&
      accessPaths.some((path) => !sameJson(at(base?.value, ...path), at(head.value, ...path))),
  );
}

/** The folders of the charts that these files lie in, and that have a template of a Flux or Argo CD object. */
export async function chartsOfDeployers(files: readonly string[], side: Unconsumed): Promise<string[]> {
  const isChart = (folder: string) => side.snapshot.files.has(posix.join(folder, "Chart.yaml"));
  const found: string[] = [];
  for (const chart of unique(files.flatMap((file) => foldersAround(file).filter(isChart)))) {
    const templates = pathsUnder(side.snapshot, posix.join(chart, "templates/"));
    if ((await Promise.all(templates.map((path) => side.text(path)))).some((text) => DEPLOYER.test(text)))
      found.push(chart);
  }
  return found;
}

function isCustomObject({ value }: Remainder): boolean {
  return groupOf(value).includes(".") && !/(k8s|fluxcd|argoproj|crossplane|upbound)\.io$/.test(groupOf(value));
}

function textsIn(value: Json | undefined, found = new Set<string>()): Set<string> {
  if (typeof value === "string") found.add(value);
  else if (isList(value) || isObject(value)) for (const item of Object.values(value)) textsIn(item, found);
  return found;
}

/** The file, or the manifests of the folder, that a text names from `file` or from the top of the repository. */
function filesNamed(text: string, file: string, { snapshot }: Unconsumed): string[] {
  if (!/^[\w./-]{1,300}$/.test(text) || !/\w/.test(text)) return [];
  const folders = foldersAround(file);
  const paths = [folders[0] ?? ".", "."].map((folder) => posix.join(folder, text).replace(/\/$/, ""));
  const files = paths.filter((path) => snapshot.files.has(path));
  const roots = paths.filter((path) => snapshot.files.has(`${path}/kustomization.yaml`) || text.includes("/"));
  if (files.length > 0 || roots.length === 0) return files;
  return [...snapshot.files.keys()].filter((path) => roots.includes(posix.dirname(path)) && couldBeManifest(path));
}

/** Whether a value has a reference, by kind and name, to the object. */
function refersTo(value: Json | undefined, object: Json): boolean {
  if (isObject(value) && value.kind === kindOf(object) && value.name === nameOf(object)) return true;
  return (isList(value) || isObject(value)) && Object.values(value).some((item) => refersTo(item, object));
}
