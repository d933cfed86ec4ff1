/**
 * Finds where a template may change the data that all templates share. Go passes maps by reference, so a variable, the dot
 * or a helper's argument can be a part of the values. Only a map that the same text makes is known not to be.
 */
import { actionsIn, type Branch, valuePathsIn, withoutStrings } from "./outline.ts";
import type { ValuePath } from "./values.ts";

export interface Changes {
  /** Below `.Values`. The empty path is all values. */
  readonly valuePaths: readonly ValuePath[];
  /** The fields that are set beside `.Values`, as in `set $ "appName" "web"`. */
  readonly fields: readonly string[];
}

/** The functions that change the map in their first argument, with the start of that argument. */
const CHANGE = /(?<![\w.$])(?:set|unset|(?:mustM|m)erge\w*)\s+\(?\s*([^\s)]+)/g;
/** With a variable or a call among its arguments, a change could reach any value. */
const CHANGES_ONE_PATH =
  /^(\$_\s*:?=\s*)?(un)?set\s+\$?\.Values[\w.]*(\s+("[^"]*"|\$?\.Values[\w.]*|true|false|\d+))+$/;
/** Helm's own fields, such as `Values` and `Release`, start with a capital. */
const CHANGES_FIELD = /^(?:\$_\s*:?=\s*)?(?:un)?set\s+\$\s+"([a-z_]\w*)"/;
const NEW_MAP = /^(dict|(mustD|d)eepCopy|from(Yaml|Json))$/;
const ASSIGNMENT = /(\$\w+)\s*:?=\s*(.*)/s;

/**
 * In a whole template, `$` is Helm's top-level object. In a helper, `$` is whatever the caller passed, which is taken to be that
 * object only if the helper reads `.Values` from it.
 */
export function changesIn(body: Branch, isTemplate: boolean): Changes {
  const actions = actionsIn(body);
  const isOwn = ownMapsIn(actions);
  const hasTopLevel = isTemplate || actions.some((action) => /(?<![\w.)])\$?\.Values\b/.test(action));
  const valuePaths: ValuePath[] = [];
  const fields: string[] = [];
  for (const action of actions) {
    const shared = targetsIn(withoutStrings(action)).filter((target) => !isOwn(target));
    const field = hasTopLevel && shared.length === 1 ? CHANGES_FIELD.exec(action)?.[1] : undefined;
    if (field) fields.push(field);
    else if (shared.length > 0) valuePaths.push(...(CHANGES_ONE_PATH.test(action) ? valuePathsIn(action) : [[]]));
  }
  return { valuePaths, fields };
}

/** The words that could name a field that the action reads. To set a field is not to read it. */
export function wordsReadIn(action: string): string[] {
  return action.replace(CHANGES_FIELD, "").split(/\W+/);
}

function targetsIn(action: string): string[] {
  return [...action.matchAll(CHANGE)].map(([, target = ""]) => target);
}

/** Tells whether the target of a change is a map that these actions make. */
function ownMapsIn(actions: readonly string[]): (target: string) => boolean {
  const assignments = actions.map((action) => ASSIGNMENT.exec(withoutStrings(action)) ?? []);
  // The last step of a pipeline gives its result. A change gives the map that it changed, which is judged as its target.
  const isNew = (pipeline: string) => {
    const last = pipeline.split("|").at(-1) ?? "";
    return NEW_MAP.test(/\w+|[.$]/.exec(last)?.[0] ?? "") || targetsIn(last).length > 0;
  };
  return (target) => {
    const values = assignments.filter(([, name]) => name === target).map(([, , value = ""]) => value);
    return NEW_MAP.test(target) || (values.length > 0 && values.every(isNew));
  };
}
