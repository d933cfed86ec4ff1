/** Makes the applications of an Argo CD `ApplicationSet`, where its generators need nothing but the repository. */
import { posix } from "node:path";
import { attempt, UserError } from "../../../core/errors.ts";
import { isList, isObject, type Json, type JsonObject, mapStrings } from "../../../core/json.ts";
import { code } from "../../../core/text.ts";
import { foldersOf } from "../../../source/file-lists.ts";
import type { Snapshot } from "../../../source/snapshot.ts";
import { linesAt } from "../../../source/yaml.ts";
import { nameOf } from "../metadata.ts";
import { describe, type KubeObject } from "../objects.ts";
import { globMatcher } from "../regexp.ts";
import { at, deepMerge, listAt, objectAt, textAt } from "../tree.ts";
import { applicationSyncs } from "./argo.ts";
import type { Sync, SyncContext } from "./sync.ts";

const MAX_APPLICATIONS = 2000;

/** What a generator gives one application, by the name in a template: `path.basename`, `path[0]`, `values.team`. */
type Parameters = Readonly<Record<string, string>>;

export async function applicationSetSyncs(set: KubeObject, context: SyncContext): Promise<Sync[]> {
  const spec = objectAt(set.value, "spec");
  const lines = linesAt(set.lines, ["spec", "template"]);
  const syncsOf = (value: JsonObject) => applicationSyncs({ ...set, value, lines }, context, describe(set));
  const applications = attempt(() => generate(spec, context.snapshot));
  if (applications instanceof UserError) {
    const syncs = await syncsOf(objectAt(spec, "template"));
    // What it could apply lies below the fixed start of its path.
    const fixedStart = (path: string) => (path.includes("{{") ? posix.dirname(`${path.split("{{")[0]}x`) : path);
    return syncs.map((sync) => ({ ...sync, path: fixedStart(sync.path), unsupported: applications.message }));
  }
  const policy = textAt(spec, "syncPolicy", "applicationsSync") ?? "sync";
  const keeps = policy.startsWith("create-") && policy !== "create-delete" && `applicationsSync: ${policy}`;
  const preserves = at(spec, "syncPolicy", "preserveResourcesOnDeletion") === true;
  const setting = keeps || (preserves && "preserveResourcesOnDeletion: true");
  const onDeletion: Sync["onDeletion"] = setting
    ? { keptBy: `${code(setting)} in ${describe(set)}` }
    : { isPruned: true };
  const syncs = applications.map(async (application) =>
    (await syncsOf(application)).map((sync) => ({
      ...sync,
      key: nameOf(application),
      onDeletion,
    })),
  );
  return (await Promise.all(syncs)).flat();
}

/** Throws a `UserError` whose message is a phrase for `Sync.unsupported`. */
function generate(spec: JsonObject, snapshot: Snapshot): JsonObject[] {
  if (spec.templatePatch) throw new UserError(`has a ${code("templatePatch")}`);
  let count = 0;
  return listAt(spec, "generators").flatMap((generator) => {
    const [settings] = Object.values(objectAt(generator));
    const template = deepMerge(objectAt(spec, "template"), withoutEmpty(objectAt(settings, "template")));
    return parametersOf(generator, snapshot).map((parameters) => {
      if (++count > MAX_APPLICATIONS) throw new UserError(`makes over ${MAX_APPLICATIONS} applications`);
      const application = mapStrings(template, (text) => fill(text, parameters));
      const { source = null, sources = null, destination = null } = objectAt(application, "spec");
      if (JSON.stringify([nameOf(application), source, sources, destination]).includes("{{"))
        throw new UserError("has a template that does more than name its parameters");
      return { ...application, kind: "Application" };
    });
  });
}

/** A generator's template must spell out the required fields, and leaves them empty to keep the set's own. */
function withoutEmpty(template: JsonObject): JsonObject {
  const kept = Object.entries(template).filter(([, item]) => item !== "" && item !== null);
  return Object.fromEntries(kept.map(([key, item]) => [key, isObject(item) ? withoutEmpty(item) : item]));
}

function parametersOf(generator: Json, snapshot: Snapshot): Parameters[] {
  const { list, git, matrix, ...others } = objectAt(generator);
  const [unknown] = [
    ...Object.keys(others),
    ...(at(list, "elementsYaml") ? ["elementsYaml"] : []),
    ...(at(git, "files") ? ["git.files"] : []),
  ];
  if (unknown) throw new UserError(`uses ${code(unknown)} among its generators`);
  if (git) return directoryParameters(git, snapshot);
  return matrix ? matrixParameters(matrix, snapshot) : listAt(list, "elements").map((element) => flatten(element));
}

/** The second generator can use the parameters of the first. */
function matrixParameters(matrix: Json, snapshot: Snapshot): Parameters[] {
  const [first = {}, second = {}] = listAt(matrix, "generators");
  if (at(first, "matrix") || at(second, "matrix")) throw new UserError(`nests a ${code("matrix")}`);
  const all: Parameters[] = [];
  for (const outer of parametersOf(first, snapshot)) {
    const filled = mapStrings(second, (text) => fill(text, outer));
    all.push(...parametersOf(filled, snapshot).map((inner) => ({ ...inner, ...outer })));
    if (all.length > MAX_APPLICATIONS) break;
  }
  return all;
}

function directoryParameters(git: Json, snapshot: Snapshot): Parameters[] {
  const matcher = (excludes: boolean) => {
    const tests = listAt(git, "directories")
      .filter((entry) => (at(entry, "exclude") === true) === excludes)
      .map((entry) => attempt(() => globMatcher(textAt(entry, "path") ?? "", { crossesFolders: false })));
    // Argo CD passes over a malformed glob.
    return (folder: string) => tests.some((test) => !(test instanceof UserError) && test(folder));
  };
  const [includes, excludes] = [matcher(false), matcher(true)];
  const key = [textAt(git, "pathParamPrefix"), "path"].filter(Boolean).join(".");
  return [...foldersOf(snapshot)]
    .filter((folder) => folder !== "." && includes(folder) && !excludes(folder))
    .sort()
    .map((path) => {
      const [basename, segments] = [posix.basename(path), path.split("/")];
      const own = {
        ...flatten({ path, basename, basenameNormalized: normalise(basename), segments }, key),
        ...flatten(segments, key),
        [key]: path,
      };
      return { ...own, ...mapStrings(flatten(objectAt(git, "values"), "values"), (text) => fill(text, own)) };
    });
}

const joined = (parts: readonly Parameters[]): Parameters => Object.fromEntries(parts.flatMap(Object.entries));

function flatten(value: Json, name = ""): Parameters {
  if (isList(value)) return joined(value.map((item, index) => flatten(item, `${name}[${index}]`)));
  if (!isObject(value)) return { [name]: String(value) };
  return joined(Object.entries(value).map(([key, item]) => flatten(item, name ? `${name}.${key}` : key)));
}

function normalise(name: string): string {
  return name
    .toLowerCase()
    .replace(/[^a-z0-9.-]/g, "-")
    .slice(0, 253)
    .replace(/^[.-]+|[.-]+$/g, "");
}

/** Fills `{{name}}`, and Go's `{{ .name }}` and `{{ index .name 0 }}`. Anything else stays. */
function fill(text: string, parameters: Parameters): string {
  return text.replace(/\{\{([^{}]{1,200})\}\}/g, (whole, written: string) => {
    const name = written
      .trim()
      .replace(/^index +(\S+) +(\d+)$/, "$1[$2]")
      .replace(/^\./, "");
    return (Object.hasOwn(parameters, name) ? parameters[name] : undefined) ?? whole;
  });
}
