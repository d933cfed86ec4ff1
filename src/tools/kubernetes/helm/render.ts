/**
 * Has Helm render a release, and says what was guessed on the way. The chart is first given to Helm as it is. If that
 * fails for want of something outside the repository, it is given again with only the templates that matter, and with
 * a word in place of each helper that cannot run here.
 */
import { unique } from "../../../core/collections.ts";
import { fault, UserError } from "../../../core/errors.ts";
import { hashOf, type JsonObject, sameJson } from "../../../core/json.ts";
import { code, listOf } from "../../../core/text.ts";
import type { Snapshot } from "../../../source/snapshot.ts";
import type { ManifestIndex } from "../manifest-index.ts";
import { at, deepMerge, objectAt, without } from "../tree.ts";
import type { ChartFile, Template } from "./chart.ts";
import type { Install, ScannedTemplate } from "./install.ts";
import { withoutStrings } from "./outline.ts";
import { documentsBySource, objectsOf } from "./output.ts";
import type { Release } from "./release.ts";
import { CannotRun, type ChartCopy, findHelm, helmTemplate } from "./run.ts";
import { externalIn } from "./template-inputs.ts";
import {
  stubsFor,
  switchValues,
  unavailableHelpers,
  valuesFor,
  valuesNotGiven,
  Words,
  withoutEmptyParts,
} from "./unknowns.ts";
import { isOpen, startsWith, type ValuePath, valuesAt, valuesText } from "./values.ts";

export interface Output extends ScannedTemplate {
  /** Each with the text that it was printed as. */
  readonly objects: readonly { readonly value: JsonObject; readonly text: string }[] | UserError;
}

export interface Rendered {
  readonly outputs: readonly Output[];
  /** The helpers that a word stood in for. */
  readonly stubbed: readonly string[];
  /** Empty when the output is what the cluster gets. */
  readonly assumptions: readonly string[];
}

/** Why a chart is not rendered, with a way forward other than to fix it. */
export class NotRendered extends UserError {
  readonly advice: string;

  constructor(message: string, advice: string) {
    super(message);
    this.advice = advice;
  }
}

interface Attempt {
  readonly templates: readonly ScannedTemplate[];
  readonly stubbed: readonly string[];
  readonly notGiven: readonly ValuePath[];
}

/** Can print something else each time. `keys` and `values` give Go's random order, and `tpl` can call any function. */
const UNSTABLE = /(?<![\w.$])(rand\w+|uuidv4|shuffle|gen[A-Z]\w*|bcrypt|htpasswd|encryptAES|keys|values|tpl|ago)\b/;

const lacksValues = ({ isInferred, unreadValues }: Release) => isInferred || unreadValues !== undefined;
/** `helm package --version` gives a chart its version. Flux and Argo CD take the folder as it is, and refuse it. */
const lacksVersion = ({ release, chart }: Pick<Install, "release" | "chart">) =>
  !release.declaredAt && !/^v?\d/.test(String(chart.metadata.version));

/** Rejects with a `UserError`. */
export async function render(install: Install, index: ManifestIndex, mayGuess: boolean): Promise<Rendered> {
  const { release, chart, values, templates } = install;
  const doubts = doubtsAbout(install);
  const helm = findHelm();
  if (!helm) throw new NotRendered(`${code("helm")} is not available`, `Put Helm 3.16 or later on ${code("PATH")}.`);
  if (doubts.length > 0 && !mayGuess) {
    const advice = release.declaredAt
      ? "Review it by hand."
      : `Name its values under ${code("varFiles")} in the config.`;
    throw new NotRendered(`${listOf(doubts)}, and a guess is made only for a review`, advice);
  }

  const needed = templates.filter(({ matters }) => matters);
  const stubbed = unique(needed.flatMap(({ template, inputs }) => unavailableHelpers(template, inputs, chart)));
  const assuming = (reasons: readonly string[]) =>
    reasons.length > 0
      ? [`Chart ${code(release.chart)} may render otherwise when it is installed: ${listOf(reasons)}.`]
      : [];

  const notGiven = lacksValues(release)
    ? needed.flatMap(({ template, inputs }) => valuesNotGiven(template, inputs, values))
    : [];
  // The chart's other environments show the rest of it, which may need more values once it is switched on.
  const used = new Set(needed.flatMap(({ inputs }) => inputs.helpers.map(({ template }) => template)));
  const wanted = release.switchedOn
    ? templates.filter(({ matters, template }) => matters || used.has(template))
    : templates;
  const whole = await renderStable(helm, install, { templates: wanted, stubbed: [], notGiven }, index).catch(fault);
  if (!(whole instanceof UserError)) return { outputs: whole, stubbed: [], assumptions: assuming(doubts) };

  const wantsMore =
    lacksValues(release) || chart.missing.length > 0 || templates.some(({ inputs }) => externalIn(inputs.actions));
  if (!mayGuess || !wantsMore || whole instanceof CannotRun) throw whole;
  const outputs = await renderStable(helm, install, { templates: needed, stubbed, notGiven }, index);
  return { outputs, stubbed, assumptions: assuming([...doubts, "only part of it could be rendered"]) };
}

/** Why the access that Helm prints here may not be what the cluster gets, as clauses. */
function doubtsAbout({ release, chart, values, templates }: Install): string[] {
  const inputs = templates.filter(({ isAccess }) => isAccess).map((each) => each.inputs);
  const [actions, paths] = [inputs.flatMap((each) => each.actions), inputs.flatMap((each) => each.valuePaths)];

  const external = externalIn(actions);
  const missing = chart.missing.filter(({ scope }) =>
    paths.some((path) => startsWith(path, scope) || startsWith(scope, path)),
  );
  const switches = (release.switchedOn ?? []).map((path) => code(path.join(".")));
  if (switches.length > 0)
    return [`an edited template is off in all the values that were found, and was tried with ${listOf(switches)} on`];
  if (release.isInferred) return ["nothing names its values"];
  return [
    lacksVersion({ release, chart }) && `its ${code("Chart.yaml")} has no version`,
    release.unreadValues && `its values in ${release.unreadValues} are not read`,
    isOpen(valuesAt(values, paths)) && "its values hold placeholders",
    ...unknownOf(release, actions).map((field) => `${code(field)} is not known`),
    external && `it uses ${code(external)}`,
    missing[0] && `it can use the defaults of ${code(missing[0].scope.join("."))}, which is not in the repository`,
  ].filter((doubt) => typeof doubt === "string");
}

/** What the actions can use of the release's name and namespace, and nothing gives. */
function unknownOf({ name, namespace }: Release, actions: readonly string[]): string[] {
  const isUsed = (field: string) =>
    actions.some((action) => new RegExp(`\\.Release(\\.${field}\\b|(?![\\w.]))`).test(action));
  return Object.entries({ Name: name, Namespace: namespace })
    .filter(([field, given]) => (given === undefined || isOpen(given)) && isUsed(field))
    .map(([field]) => `Release.${field}`);
}

/** Renders twice where the output could be random or made from a made-up word, and refuses a template whose two differ. */
async function renderStable(
  helm: string,
  install: Install,
  how: Attempt,
  { snapshot, declaresAccess }: ManifestIndex,
): Promise<Output[]> {
  const first = await renderOnce(helm, install, how, snapshot, 1);
  const actions = how.templates.filter(({ matters }) => matters).flatMap(({ inputs }) => inputs.actions);
  const usesWords =
    how.notGiven.length + how.stubbed.length + unknownOf(install.release, actions).length > 0 || lacksVersion(install);
  if (!usesWords && !actions.some((action) => UNSTABLE.test(withoutStrings(action)))) return first;
  // In a guess, a template that prints nothing is listed when it is edited, whatever the reason.
  const printsNothing = ({ isAccess, objects }: Output) =>
    !isAccess || (Array.isArray(objects) && objects.length === 0);
  if (install.release.isInferred && first.every(printsNothing)) return first;

  const second = await renderOnce(helm, install, how, snapshot, 2);
  const accessOf = (objects: Output["objects"] = []) =>
    objects instanceof UserError
      ? []
      : objects
          .filter(({ value }) => declaresAccess({ value }))
          .map(({ value }) => [
            without(value, "metadata"),
            at(value, "metadata", "name"),
            Object.entries(objectAt(value, "metadata", "annotations")).filter(([key]) =>
              key.endsWith("/external-name"),
            ),
          ]);
  const unstable = new UserError(
    "its output differs between two renders, being random or computed from a value that is not known",
  );
  return first.map((output, position) =>
    sameJson(accessOf(output.objects), accessOf(second[position]?.objects)) ? output : { ...output, objects: unstable },
  );
}

async function renderOnce(
  helm: string,
  install: Install,
  how: Attempt,
  snapshot: Snapshot,
  round: number,
): Promise<Output[]> {
  const { release, chart } = install;
  const words = new Words(chart.name, round);
  const named = (label: string, given: string | undefined) =>
    given === undefined || isOpen(given) ? words.for(label, given) : given;
  const given = valuesFor(how.notGiven, (name) => at(release.variables, name) ?? words.for(name));
  const invocation = {
    chart: copyOf(install, how, words, round),
    name: named("Release.Name", release.name),
    namespace: named("Release.Namespace", release.namespace),
    values: [
      ...(await Promise.all(release.values.map((layer) => valuesText(layer, snapshot)))),
      JSON.stringify(deepMerge(given, switchValues(release.switchedOn))),
    ],
  };
  const documents = documentsBySource(await helmTemplate(helm, invocation, snapshot));
  return how.templates.map((scanned) => {
    const { template } = scanned;
    const filled = (value: JsonObject) => (lacksValues(release) ? withoutEmptyParts(value, template) : value);
    const objects: { value: JsonObject; text: string }[] = [];
    for (const text of documents.get(template.source) ?? []) {
      const values = objectsOf(text, template);
      if (values instanceof UserError) return { ...scanned, objects: values };
      objects.push(...values.map((value) => ({ value: filled(words.restore(value)), text })));
    }
    return { ...scanned, objects };
  });
}

function copyOf(install: Install, how: Attempt, words: Words, round: number): ChartCopy {
  const { chart, templates } = install;
  const left = new Set(templates.filter((each) => !how.templates.includes(each)).map(({ template }) => template.path));
  for (const { template } of how.templates) left.delete(template.path);
  // The chart's other environments show whether Helm can parse the rest.
  const isParsed = ({ path, outline }: Template) =>
    !install.release.switchedOn || !left.has(path) || outline.helpers.size > 0;
  const readsFiles = chart.templates.some(({ text }) => text.includes(".Files"));
  const text = (content: string) => ({ hash: hashOf([content, round], 40), read: async () => content });
  // Made from the chart's own paths, so that it is none of them.
  const stubsPath = `templates/!${hashOf(chart.templates.map(({ path }) => path))}.tpl`;
  return new Map<string, Pick<ChartFile, "hash" | "read">>([
    ...[...chart.manifests, ...(readsFiles ? chart.data : [])].map((file) => [file.path, file] as const),
    ...(lacksVersion(install)
      ? [["Chart.yaml", text(JSON.stringify({ ...chart.metadata, version: words.version() }))] as const]
      : []),
    // Helm prints nothing of a file whose name starts with `_`, and still takes its helpers.
    ...chart.templates
      .filter(isParsed)
      .map((file) => [left.has(file.path) ? file.path.replace(/[^/]*$/, "_-$&") : file.path, file] as const),
    // Of two definitions Helm takes that in the file whose name sorts first. The round makes each render a new one.
    [stubsPath, text(stubsFor(how.stubbed, words))],
  ]);
}
