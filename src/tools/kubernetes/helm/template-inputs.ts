/** Works out from a template's text what its output can depend on. It may name too much, and never too little. */
import { getOrCompute, memoize, unique, uniqueBy } from "../../../core/collections.ts";
import type { Chart, ChartFile, Template } from "./chart.ts";
import { actionsIn, type Branch, valuePathsIn, withoutStrings } from "./outline.ts";
import { changesIn, wordsReadIn } from "./value-changes.ts";
import { startsWith, type ValuePath } from "./values.ts";

export interface Helper {
  readonly name: string;
  readonly body: Branch;
  readonly template: Template;
}

export interface Inputs {
  /** Those that it calls, however indirectly. A template that it includes by its path counts as one. */
  readonly helpers: readonly Helper[];
  /** The helpers that it calls and that no template defines. */
  readonly undefinedHelpers: readonly string[];
  /** Its own and those of its helpers. */
  readonly actions: readonly string[];
  /** In the values of the release. */
  readonly valuePaths: readonly (readonly string[])[];
  readonly data: readonly ChartFile[];
  /** It calls `tpl`, which runs a value or a data file as a template. */
  readonly evaluatesText: boolean;
}

const CALL =
  /(?<![\w.$])(?:include|template|block)\s+(?:"([^"]*)"|\(\s*print\w*\s+\$?\.Template\.BasePath\s+"([^"]*)")?/g;
const EXTERNAL = /(?<![\w.$])(lookup|getHostByName|now)\b|\.Capabilities\b|\.Release\.(IsInstall|IsUpgrade|Revision)\b/;
/** How long a chain of changers is followed. Past that, the template is taken to depend on all of them. */
const MAX_ROUNDS = 8;

const isTpl = (action: string) => /(?<![\w.$])tpl\b/.test(withoutStrings(action));

const helpersOf = memoize(
  ({ templates }: Chart) =>
    new Map(
      templates.flatMap((template) =>
        [...template.outline.helpers].map(([name, body]): [string, Helper] => [name, { name, body, template }]),
      ),
    ),
);

const asHelper = memoize(
  (template: Template): Helper => ({ name: template.source, body: template.outline.body, template }),
);

/**
 * A changer is a template or helper that may change the data that all templates share, as with `set` or `merge`. Any chart in the
 * release can include it, so its paths are given in the values of each.
 */
const changersOf = memoize((chart: Chart) => {
  const callers = uniqueBy(chart.templates, ({ scope }) => String(scope));
  return [...helpersOf(chart).values(), ...chart.templates.map(asHelper)].flatMap((helper) => {
    const isTemplate = helper.body === helper.template.outline.body;
    const { valuePaths, fields } = changesIn(helper.body, isTemplate);
    const paths = valuePaths.flatMap((path) => callers.flatMap((caller) => inRelease(path, caller)));
    return paths.length + fields.length > 0 ? [{ helper, paths, fields }] : [];
  });
});

const changersByValues = memoize((_: Template) => new Map<string, readonly Helper[]>());

/** The changers that a template depends on: those that change what it reads, those that change what they read, and so on. */
function changersFor(template: Template, chart: Chart, values: string): readonly Helper[] {
  const changers = changersOf(chart);
  const extend = (known: readonly Helper[], round: number): readonly Helper[] => {
    if (round > MAX_ROUNDS) return changers.map(({ helper }) => helper);
    const { actions, valuePaths, data, evaluatesText } = follow(template.outline.body, template, chart, values, known);
    const isRead = (path: ValuePath) => valuePaths.some((read) => startsWith(read, path) || startsWith(path, read));
    const readsChangedValue = evaluatesText || changers.some(({ paths }) => paths.some(isRead));
    const words = new Set(actions.flatMap(wordsReadIn));
    // Text in a data file can name any field.
    const readsField = (field: string) => words.has(field) || (evaluatesText && data.length > 0);
    const found = changers
      .filter(({ paths, fields }) => (readsChangedValue && paths.length > 0) || fields.some(readsField))
      .map(({ helper }) => helper);
    return found.length > known.length ? extend(found, round + 1) : known;
  };
  return changers.length === 0 ? [] : getOrCompute(changersByValues(template), values, () => extend([], 1));
}

/** `values` is the JSON of the release's values, where `tpl` finds more template text. */
export function inputsOf(branch: Branch, template: Template, chart: Chart, values: string): Inputs {
  return follow(branch, template, chart, values, changersFor(template, chart, values));
}

function follow(branch: Branch, template: Template, chart: Chart, values: string, changers: readonly Helper[]): Inputs {
  const defined = helpersOf(chart);
  const [helpers, undefinedHelpers] = [new Set(changers), new Set<string>()];
  const actions: string[] = [];
  const visit = (found: readonly string[]) => {
    for (const action of found) {
      actions.push(action);
      for (const [, name, path] of action.matchAll(CALL)) {
        const helper = name === undefined ? undefined : defined.get(name);
        const included = chart.templates.filter(({ source }) => source === name || (path && source.endsWith(path)));
        const isComputed = name === undefined && path === undefined;
        const called = isComputed ? [...defined.values()] : [...(helper ? [helper] : []), ...included.map(asHelper)];
        for (const each of called) helpers.add(each);
        if (name !== undefined && called.length === 0) undefinedHelpers.add(name);
      }
    }
  };
  visit(actionsIn(branch));
  let evaluatesText = false;
  const followText = () => {
    if (evaluatesText || !actions.some(isTpl)) return;
    evaluatesText = true;
    visit([...values.matchAll(/\{\{(.{1,1000}?)\}\}/g)].map(([, action = ""]) => action.replaceAll('\\"', '"')));
  };
  followText();
  for (const { body } of helpers) {
    visit(actionsIn(body));
    followText();
  }

  const data = dataFor(actions, chart);
  // Text in a data file can name any value.
  const named = chart.importsValues || (evaluatesText && data.length > 0) ? [[]] : actions.flatMap(valuePathsIn);
  const paths = [...named.flatMap((path) => inRelease(path, template)), ...template.switches];
  return {
    helpers: [...helpers],
    undefinedHelpers: [...undefinedHelpers],
    actions: unique(actions),
    valuePaths: uniqueBy(paths, (path) => path.join(".")),
    data,
    evaluatesText,
  };
}

/** The first thing that the actions ask of the cluster or the clock, as written. */
export function externalIn(actions: readonly string[]): string | undefined {
  return actions.map((action) => EXTERNAL.exec(withoutStrings(action))?.[0]).find(Boolean);
}

/** The text of a branch and of all that it uses, but for values. */
export function codeOf(branch: Branch, { helpers, data }: Inputs): string[] {
  return [branch.text, ...helpers.map(({ body }) => body.text), ...data.map(({ hash }) => hash)];
}

/** A dependency sees the release's `global` as its own. */
export function inRelease(path: readonly string[], { scope }: Template): (readonly string[])[] {
  const isGlobal = scope.length > 0 && (path[0] ?? "global") === "global";
  return [...(isGlobal ? [path.length > 0 ? path : ["global"]] : []), [...scope, ...path]];
}

/** The files under the fixed start of each path that `.Files` is asked for. */
function dataFor(actions: readonly string[], { data }: Chart): ChartFile[] {
  const asked = actions.flatMap((action) => [
    ...action.matchAll(/\.Files\.(?:Get\w*|Glob|Lines)\s*(?:\(\s*print\w*\s*)?(?:"([\w./-]*))?/g),
  ]);
  const isPassedOn = asked.length === 0 && actions.some((action) => /\.Files\b/.test(action));
  const starts = isPassedOn ? [""] : asked.map(([, start = ""]) => start);
  return data.filter(({ path }) => starts.some((start) => path.replace(/^(charts\/\d+\/)*/, "").startsWith(start)));
}
