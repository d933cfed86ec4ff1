/** What is and is not known of what a deployer does. */
import { unique } from "../../../core/collections.ts";
import { hashOf, type Json } from "../../../core/json.ts";
import type { Span } from "../../../core/resource.ts";
import { code, listOf } from "../../../core/text.ts";
import type { Lines } from "../../../source/yaml.ts";
import { CONTROLLERS } from "../../controllers.ts";
import type { UnreadInput } from "../../project.ts";
import type { ManifestIndex } from "../manifest-index.ts";
import { groupOf } from "../metadata.ts";
import { describe, type KubeObject, spanOf } from "../objects.ts";
import { at } from "../tree.ts";
import { unreadObject } from "../unread-inputs.ts";
import { type Applied, ancestorsOf, hasInferredCluster, OTHER_REPOSITORY } from "./follow.ts";
import { expansionsIn, isSubstituted } from "./substitution.ts";
import { BOOTSTRAP_SOURCE, type Sync } from "./sync.ts";

/** These can also reach objects that are not simulated, so they are still searched for access when they change. */
const PASSED_ON = /^(patches\w*|postRenderers|substitute|values|valuesObject|parameters|plugin)$/;

/** The objects that declare access, or give values to those that do. */
export function bearingOnAccess(objects: readonly KubeObject[], index: ManifestIndex): KubeObject[] {
  const isForController = ({ value }: KubeObject) => CONTROLLERS.some(({ mention }) => mention.test(groupOf(value)));
  const isRead = (object: KubeObject) => /(Provider|Environment)Config$/.test(String(object.value.kind));
  return objects.filter((object) => index.declaresAccess(object) || (isForController(object) && isRead(object)));
}

function expansionsOf(objects: readonly KubeObject[]) {
  return objects.flatMap(({ value }) => (isSubstituted(value) ? expansionsIn(value) : []));
}

/** The lines of a deployer, and of its variables, that the plan of `written` accounts for. */
export function consumedBy({ deployer: { object }, sync }: Applied, written: readonly KubeObject[]): Span[] {
  const passesOn = ({ children }: Lines): boolean =>
    [...(children ?? [])].some(([key, child]) => PASSED_ON.test(key) || passesOn(child));
  const own = (lines: Lines): Span[] =>
    passesOn(lines)
      ? [...(lines.children ?? [])].flatMap(([key, child]) => (PASSED_ON.test(key) ? [] : own(child)))
      : [spanOf(object.span.file, lines)];
  return [...own(object.lines), ...variablesUsed(sync, written)];
}

/** The lines of the variables that Flux puts into a release's values. */
export function variablesOfRelease({ sync, deployer: { object, parent } }: Applied): Span[] {
  const written = parent?.written.flatMap(({ objects }) => objects.filter(({ span }) => span === object.span));
  return sync.release && parent && written ? variablesUsed(parent.sync, written) : [];
}

function variablesUsed({ variables }: Sync, written: readonly KubeObject[]): Span[] {
  return expansionsOf(written).flatMap(({ name }) => variables?.values.get(name)?.span ?? []);
}

/** Listed when both sides have it and `state` differs. */
function whenEdited(applied: Applied, topic: string, state: unknown, reason: string): UnreadInput {
  const { file, line } = applied.deployer.object.span;
  const fingerprint = hashOf(state);
  const id = `${applied.deployer.id} ${applied.sync.key ?? ""} ${topic}`;
  return { id, fingerprint, onlyEdits: fingerprint, cause: "unknown", reason, file, line };
}

/** For a sync that is followed. `objects` bear on access, and have what values are known. */
export function unreadSettings(applied: Applied, objects: readonly KubeObject[]): UnreadInput[] {
  const { deployer, sync } = applied;
  const who = describe(deployer.object);
  const destination = `${who} now applies ${code(sync.path)} to another cluster, which may write to another account. Review it by hand.`;
  const resumed = `${who} changes when it syncs. All that base declares in ${code(sync.path)} is taken to be applied already.`;
  const names = unique(expansionsOf(objects).map(({ name }) => name)).sort();
  // A deployer can hand on a placeholder that its own deployer fills.
  const sources = [...ancestorsOf(deployer.parent), deployer].flatMap((each) =>
    each.applied.flatMap(({ sync: { variables } }) => variables ?? []),
  );
  const givenTo = (name: string): Json[] =>
    sources
      .flatMap(({ values, unread }) => [
        values.get(name)?.text ?? [],
        ...unread.map((source) => (source.data ? (at(source.data, name) ?? []) : source.name)),
      ])
      .flat();
  const values = `${who} may now give ${listOf(names.map(code), 4)} another value, which is not read. Review it by hand.`;
  return [
    ...unreadRevision(applied),
    whenEdited(applied, "destination", sync.cluster ?? null, destination),
    { ...whenEdited(applied, "delay", null, resumed), assumption: { text: resumed, whenEdited: sync.delay ?? "" } },
    ...Object.entries(sync.ignored).map(([name, state]) =>
      whenEdited(
        applied,
        name,
        state,
        `The edit of ${code(name)} may change what is deployed, and is not simulated. Review it by hand.`,
      ),
    ),
    ...(names.length > 0 ? [whenEdited(applied, "variables", unique(names.flatMap(givenTo)), values)] : []),
    ...(sync.variables ? objects.flatMap((object) => erasedPolicyVariables(object, who)) : []),
  ];
}

/** What the plan of a sync's objects takes for granted. */
export function assumptionsOf({ deployer, sync: { variables, delay, ignored } }: Applied): string[] {
  const who = describe(deployer.object);
  const overrider = variables?.overriddenBy;
  const inUse = Object.entries(ignored).filter(([, state]) => state.length > 0);
  return [
    ...(overrider
      ? [`${overrider} is not in this repository, and is taken not to override the other variables of ${who}.`]
      : []),
    ...(delay ? [`${who} ${delay}. The change is planned as if it were applied now.`] : []),
    ...inUse.map(
      ([name]) => `${code(name)} is not simulated, and is taken not to affect the access that ${who} applies.`,
    ),
  ];
}

/** The repository and the cluster that a sync is taken to mean. A cluster matters only where there are several. */
export function inferredFor(applied: Applied, clusterCount: number): string[] {
  const { sync, origin, cluster } = applied;
  const repository =
    sync.repository === BOOTSTRAP_SOURCE
      ? `Flux's source ${code(BOOTSTRAP_SOURCE)} is taken to be this repository.`
      : `The source ${code(sync.repository)} is taken to be this repository, which has the folders that it is asked for.`;
  if (clusterCount < 2 || !hasInferredCluster(applied)) return [repository];
  const place = cluster ? `cluster ${code(cluster)}` : "a cluster of their own";
  return [repository, `The Flux or Argo CD objects in ${code(origin)} are taken to deploy to ${place}.`];
}

/** For objects that nothing is found to deploy, though a sync names their folder. */
export function inferredElsewhere(all: readonly Applied[], objects: readonly KubeObject[]): string[] {
  return all
    .filter(({ refusal }) => refusal === OTHER_REPOSITORY)
    .filter(({ sync }) => objects.some(({ span }) => span.file.startsWith(`${sync.path}/`)))
    .map(
      ({ sync }) =>
        `The source ${code(sync.repository)} is taken to be another repository, and so not to deploy ${code(sync.path)} from this one.`,
    );
}

/** Its place and reason are the source's, so that it is listed once for all syncs from there. */
function unreadRevision(applied: Applied): UnreadInput[] {
  if (!applied.sync.revision) return [];
  const { value, namedBy } = applied.sync.revision;
  const reason = `${describe(namedBy)} now deploys access from another revision or repository, which is not read. Plan one revision against the other.`;
  return [{ ...whenEdited(applied, "revision", value, reason), file: namedBy.span.file, line: namedBy.span.line }];
}

/** To envsubst, `${aws:username}` is a part of the variable `aws`. */
function erasedPolicyVariables(object: KubeObject, who: string): UnreadInput[] {
  const texts = expansionsOf([object]).flatMap(({ text }) => (/^\$\{\w+:[A-Za-z]/.test(text) ? [text] : []));
  if (texts.length === 0) return [];
  const reason = `${who} takes ${listOf(unique(texts).map(code), 3)} in ${describe(object)} for a variable of its own, and erases it or fails. Write ${code("$${")} for ${code("${")}.`;
  return [unreadObject(object, "policy variable", "unknown", reason)];
}

/** Where Latchkey writes for a Kubernetes project, every folder is read as if nothing deployed it. */
export function unreadInWritingMode(applied: Applied, written: readonly KubeObject[]): UnreadInput {
  const { deployer, sync } = applied;
  const values = expansionsOf(written).map(({ name }) => sync.variables?.values.get(name)?.text ?? []);
  const state = [
    unique(values.flat()).sort(),
    sync.edits?.value,
    sync.ignored,
    sync.release?.values.map((layer) => layer.values),
  ];
  const reason = `${describe(deployer.object)} changes how ${code(sync.path)} is applied, which is followed only while all manifests are in ${code("review")} mode. Review it by hand.`;
  return whenEdited(applied, "mode", state, reason);
}
