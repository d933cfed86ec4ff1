/** Works out from a template's text what its output can depend on. It may name too much, and never too little. */
import { getOrCompute, memoize, unique, uniqueBy } from "../../../core/collections.ts";
import type { Chart, ChartFile, Template } from "./chart.ts";
import { actionsIn, type Branch, STRING, valuePathsIn } from "./outline.ts";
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
}

const CALL =
  /(?<![\w.$])(?:include|template|block)\s+(?:"([^"]*)"|\(\s*print\w*\s+\$?\.Template\.BasePath\s+"([^"]*)")?/g;
const EXTERNAL = /(?<![\w.$])(lookup|getHostByName|now)\b|\.Capabilities\b|\.Release\.(IsInstall|IsUpgrade|Revision)\b/;
const EVALUATES_TEXT = /(?<![\w.$])tpl\b/;
/** The functions that change the map in their first argument, with the start of that argument. */
const CHANGE = /(?<![\w.$])(?:set|unset|(?:mustM|m)erge\w*)\s+\(?\s*([^\s)]+)/g;
const NEW_MAP = /^(dict|(mustD|d)eepCopy|from(Yaml|Json))$/;
const ASSIGNMENT = /(\$\w+)\s*:?=\s*(.*)/s;
/** With a variable or a call among its arguments, a change could reach any value. */
const CHANGES_ONE_PATH =
  /^(\$_\s*:?=\s*)?(un)?set\s+\$?\.Values[\w.]*(\s+("[^"]*"|\$?\.Values[\w.]*|true|false|\d+))+$/;

export const withoutStrings = (action: string) => action.replace(STRING, '""');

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
 * The actions that may change the values. Go passes maps by reference, so a variable, the dot or a helper's argument can be
 * a part of them. Only a map that the same text makes is known not to be.
 */
function changesIn(body: Branch): string[] {
  const actions = actionsIn(body);
  const assignments = actions
    .map((action) => ASSIGNMENT.exec(withoutStrings(action)))
    .filter((match) => match !== null);
  const targetsIn = (text: string) => [...text.matchAll(CHANGE)].map(([, target = ""]) => target);
  // The last step of a pipeline gives its result, and a change gives the map that it changed.
  const isNew = (pipeline: string) => {
    const last = pipeline.split("|").at(-1) ?? "";
    return NEW_MAP.test(/\w+|[.$]/.exec(last)?.[0] ?? "") || targetsIn(last).length > 0;
  };
  const isOwn = (target: string) => {
    const values = assignments.filter(([, name]) => name === target).map(([, , value = ""]) => value);
    return NEW_MAP.test(target) || (values.length > 0 && values.every(isNew));
  };
  return actions.filter((action) => !targetsIn(withoutStrings(action)).every(isOwn));
}

/** What changes the values, with every path in the release that it may change. Any chart can include it. */
const changersOf = memoize((chart: Chart) => {
  const callers = uniqueBy(chart.templates, ({ scope }) => String(scope));
  return [...helpersOf(chart).values(), ...chart.templates.map(asHelper)].flatMap((helper) => {
    const paths = changesIn(helper.body)
      .flatMap((action) => (CHANGES_ONE_PATH.test(action) ? valuePathsIn(action) : [[]]))
      .flatMap((path) => callers.flatMap((caller) => inRelease(path, caller)));
    return paths.length > 0 ? [{ helper, paths }] : [];
  });
});

const changersByTemplate = new WeakMap<Template, readonly Helper[]>();

/** All templates share one set of values, so the changers bear on a template that reads anything that one changes. */
function changersFor(template: Template, chart: Chart): readonly Helper[] {
  const changers = changersOf(chart);
  if (changers.length === 0) return [];
  return getOrCompute(changersByTemplate, template, () => {
    const { actions, valuePaths } = follow(template.outline.body, template, chart, "", []);
    const isRead = (path: ValuePath) => valuePaths.some((read) => startsWith(read, path) || startsWith(path, read));
    const bears =
      actions.some((action) => EVALUATES_TEXT.test(withoutStrings(action))) ||
      changers.some(({ paths }) => paths.some(isRead));
    return bears ? changers.map(({ helper }) => helper) : [];
  });
}

/** `values` is the JSON of the release's values, where `tpl` finds more template text. */
export function inputsOf(branch: Branch, template: Template, chart: Chart, values: string): Inputs {
  return follow(branch, template, chart, values, changersFor(template, chart));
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
    if (evaluatesText || !actions.some((action) => EVALUATES_TEXT.test(withoutStrings(action)))) return;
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
