/**
 * Gets a chart through Helm when the repository does not have all that it needs. Each unknown is given to Helm as a
 * made-up word, which becomes a symbol in the output: `role: {{ .Values.cluster }}-worker` gives `‹cluster›-worker`.
 * A second render with other words shows whether a template did more with one than print it.
 */
import { uniqueBy } from "../../../core/collections.ts";
import { hashOf, type Json, type JsonObject, mapStrings } from "../../../core/json.ts";
import { symbol } from "../../../core/symbol.ts";
import { nameOf } from "../metadata.ts";
import { at, withValue } from "../tree.ts";
import type { Chart, Template } from "./chart.ts";
import { type Branch, valuePathsIn, withoutStrings } from "./outline.ts";
import { type Inputs, inputsOf, inRelease } from "./template-inputs.ts";
import { startsWith, type ValuePath } from "./values.ts";

/** The functions that take text and give text. With any other, a value may be a list or have a default. */
const ON_TEXT = /^(required|s?quote|print[fl]?n?|lower|toString|replace|trunc|trim\w*|n?indent)$/;
/** A word in place of these would break the YAML around it, and they grant nothing. */
const LABELS = /labels|annotations/i;

const EMPTY_PART = /"(Statement|(?:Not)?(?:Action|Resource)|AWS|Service|Federated)"\s*:\s*(?:\[\s*\]|null)/g;

/** The words of one render. */
export class Words {
  readonly #seed: string;
  readonly #chart: string;
  readonly #meanings = new Map<string, string>();

  constructor(chart: string, round: number) {
    this.#chart = chart;
    this.#seed = `${chart} ${round}`;
  }

  /** Short and in lower case, so that it passes for a name and survives `lower` and `trunc`. */
  for(label: string, meaning = symbol(label, ["helm", this.#chart])): string {
    const word = `x${hashOf([this.#seed, label], 9)}`;
    this.#meanings.set(word, meaning);
    return word;
  }

  /** A word that Helm takes for a version. */
  version(): string {
    const label = "Chart.Version";
    const version = `0.0.0-${this.for(label)}`;
    this.#meanings.set(version, symbol(label, ["helm", this.#chart]));
    return version;
  }

  restore<T extends Json>(value: T): T {
    const restored = (text: string, pattern: RegExp) =>
      text.replace(pattern, (word) => this.#meanings.get(word) ?? word);
    return mapStrings(value, (text) => [/0\.0\.0-x[\da-f]{9}/g, /x[\da-f]{9}/g].reduce(restored, text));
  }
}

/**
 * The values that are empty, and that a template prints or requires without having tested for that. The test of an optional
 * grant does not count, so that the grant shows.
 */
export function valuesNotGiven(template: Template, { helpers }: Inputs, values: JsonObject): ValuePath[] {
  const printed = (branch: Branch, tested: readonly ValuePath[]): ValuePath[] => {
    const guards = isOptionalGrant(branch) ? tested : [...tested, ...branch.conditions.flatMap(valuePathsIn)];
    const own = branch.actions
      .filter((action) => {
        const functions = withoutStrings(action).match(/(?<![\w.$])[a-z]\w*/g) ?? [];
        return functions.every((name) => ON_TEXT.test(name)) && (!/^\$\w*\s*:?=/.test(action) || functions.length > 0);
      })
      .flatMap(valuePathsIn)
      .filter((path) => path.length > 0 && !guards.some((guard) => startsWith(path, guard)));
    return [...own, ...branch.branches.flatMap((inner) => printed(inner, guards))];
  };
  const paths = [template.outline.body, ...helpers.map(({ body }) => body)].flatMap((body) => printed(body, []));
  return uniqueBy(paths, (path) => path.join("."))
    .map((path) => inRelease(path, template))
    .filter((places) => places.every((place) => (at(values, ...place) ?? "") === ""))
    .flatMap((places) => places.slice(0, 1));
}

/** One `Allow` statement that is there only if the value that it prints is given. Giving one can only add to a policy. */
export function isOptionalGrant({ conditions, text, actions, branches }: Branch): boolean {
  const condition = conditions.join();
  if (!/^if [$(]*\.Values[\w.)]*$/.test(condition) || branches.length > 0) return false;
  const effects = [...text.matchAll(/\bEffect"?\s*:\s*"?(\w*)/g)].map(([, effect]) => effect);
  return (
    effects.join() === "Allow" &&
    actions.flatMap(valuePathsIn).some((path) => String(path) === String(valuePathsIn(condition)))
  );
}

/**
 * A policy with an empty `Statement` or `Action` is refused, so a chart that prints one expects values to fill it.
 * That is not the chart's fault, and the part becomes a symbol.
 */
export function withoutEmptyParts(value: JsonObject, { text, source }: Template): JsonObject {
  return mapStrings(value, (printed) =>
    printed.replace(EMPTY_PART, (part, key) =>
      text.includes(part) ? part : `"${key}": ["${symbol(`${key} from the chart's values`, [source, nameOf(value)])}"]`,
    ),
  );
}

export function valuesFor(paths: readonly ValuePath[], give: (name: string) => Json): JsonObject {
  return paths.reduce((values, path) => withValue(values, path, give(path.join("."))), {} as JsonObject);
}

export function switchValues(switchedOn: readonly ValuePath[] = []): JsonObject {
  return valuesFor(switchedOn, () => true);
}

/** The helpers that Helm cannot run here: those of a missing dependency, and those that look something up in the cluster. */
export function unavailableHelpers(template: Template, inputs: Inputs, chart: Chart): string[] {
  const looksUp = (body: Branch) =>
    inputsOf(body, template, chart, "").actions.some((action) => /(?<![\w.$])lookup\b/.test(withoutStrings(action)));
  return [
    ...(chart.missing.length > 0 ? inputs.undefinedHelpers : []),
    ...inputs.helpers
      .filter(({ name, body, template: file }) => name !== file.source && looksUp(body))
      .map(({ name }) => name),
  ];
}

/** Template text that defines each of the helpers as one word. */
export function stubsFor(helpers: readonly string[], words: Words): string {
  return helpers
    .map((name) => `{{ define ${JSON.stringify(name)} }}{{ "${LABELS.test(name) ? "" : words.for(name)}" }}{{ end }}`)
    .join("\n");
}
