/**
 * A render shows nothing of the branches that it did not take, so an edit there would pass in silence. Where the values
 * are known, that matters only for a template that prints nothing. In a guess it holds for every branch.
 *
 * Each branch has an unread input whether or not it was taken, and a taken one is never listed. So a value that turns
 * a branch on or off, which the plan shows, is not also listed as unchecked.
 */

import { groupBy, memoize, unique, uniqueBy } from "../../../core/collections.ts";
import { UserError } from "../../../core/errors.ts";
import { hashOf, isObject, sameJson } from "../../../core/json.ts";
import { code } from "../../../core/text.ts";
import { linesAt } from "../../../source/yaml.ts";
import type { UnreadInput } from "../../project.ts";
import type { Bundle } from "../bundle.ts";
import { at } from "../tree.ts";
import { TEMPLATE_PART } from "../unread-inputs.ts";
import type { Install } from "./install.ts";
import { actionsIn, type Branch, valuePathsIn, withoutStrings } from "./outline.ts";
import type { Output, Rendered } from "./render.ts";
import { codeOf, type Helper, inputsOf, inRelease } from "./template-inputs.ts";
import { isOptionalGrant } from "./unknowns.ts";
import { pathsIn, type ValuePath, valuesAt } from "./values.ts";

// An `onlyEdits` that is the same on both sides keeps an input from being listed.
export const UNLISTED = { onlyEdits: "unlisted" };
const TAKEN = { ...UNLISTED, isTaken: true };
const CHOOSES =
  /^(if|else|with|range)\b|(?<![\w.$])(ternary|default|coalesce|and|or|index|get|dig|toYaml|toJson|join)\b/;
const DECORATES = /(labels|annotations|tags)\b/i;

const squeezed = (text: string) => text.replace(/\s+/g, " ").trim();

/** A branch that one release of a chart takes is checked, although the others pass it over. */
export function sharingBranches(bundles: readonly Bundle[]): Bundle[] {
  const all = bundles.flatMap(({ unreadInputs }) => unreadInputs);
  const taken = new Set(all.filter((input) => "isTaken" in input).map(({ id }) => id));
  return bundles.map((bundle) => ({
    ...bundle,
    unreadInputs: bundle.unreadInputs.map((input) => (taken.has(input.id) ? { ...input, ...TAKEN } : input)),
  }));
}

/** A branch with where it stands. */
interface Placed {
  readonly branch: Branch;
  readonly helper: Helper;
  /** The branches around it, outermost first. */
  readonly around: readonly Branch[];
}

export function untakenBranches(install: Install, output: Output, { assumptions, stubbed }: Rendered): UnreadInput[] {
  const { release, values } = install;
  const { template, inputs, objects } = output;
  const isGuess = assumptions.length > 0;
  const printed = objects instanceof UserError ? [] : objects.map(({ text }) => text);
  const own = { name: "", body: template.outline.body, template };
  const helpers = [own, ...inputs.helpers.filter(({ name }) => !stubbed.includes(name))];
  const isTaken = takenTest(printed, [...helpers.map(({ body }) => body.text), JSON.stringify(values)], inputs.actions);
  const fingerprint = (placed: Placed) => fingerprintOf(placed, install, output);
  const wayOut = release.declaredAt
    ? "Review it by hand."
    : `Name values that do under ${code("varFiles")} in the config.`;
  const id = `${TEMPLATE_PART}${release.chart} ${template.source}`;
  const about = { cause: "unknown", file: template.file, line: 1 } as const;

  const whole: UnreadInput = {
    ...about,
    id,
    fingerprint: fingerprint({ branch: own.body, helper: own, around: [] }),
    values: own.body.text,
    reason: `${code(template.file)} could declare access, and renders nothing with the values that are known. ${wayOut}`,
    ...(printed.length > 0 && TAKEN),
  };

  const all = helpers.flatMap((helper) => placedIn(helper.body, helper, []));
  const keyOf = ({ branch, helper, around }: Placed) =>
    `${id} ${helper.name} ${hashOf([...around, branch].map(({ conditions }) => conditions))}`;
  const branches = [
    ...groupBy(
      all.filter((placed) => !isMinor(placed)),
      keyOf,
    ),
  ].flatMap(([key, same]) =>
    same.map((placed, ordinal): UnreadInput => {
      const { branch, helper, around } = placed;
      const isInsideListed =
        printed.length === 0 || around.some((outer) => !isTaken(outer) && !isMinor({ ...placed, branch: outer }));
      return {
        ...about,
        id: `${key} ${ordinal}`,
        fingerprint: fingerprint(placed),
        values: branch.text,
        reason: `The branch ${code(branch.conditions.at(-1)?.slice(0, 200) ?? "")} could declare access, and the values that are known do not take it. ${wayOut}`,
        file: helper.template.file,
        line: helper.template.isPackaged ? 1 : branch.line,
        ...(isTaken(branch) ? TAKEN : (isInsideListed || !isGuess) && UNLISTED),
      };
    }),
  );
  if (!isGuess) return [whole, ...branches];

  // Other values can tell apart two conditions that these do not. It is listed only when the choices that were made and
  // all choices both differ, so not for a branch that is turned on, nor again for one that is new and untaken.
  const minor = all.filter((placed) => isMinor(placed) && !decorates(placed.branch)).map(fingerprint);
  const hashChoices = (actions: readonly string[]) =>
    hashOf([
      unique(actions.filter((action) => CHOOSES.test(withoutStrings(action)) && !DECORATES.test(action))).sort(),
      minor,
    ]);
  const ran = [...helpers.map(({ body }) => body), ...all.map(({ branch }) => branch).filter(isTaken)];
  const choices: UnreadInput = {
    ...about,
    id: `choices ${release.environment ?? ""} ${id}`,
    fingerprint: hashChoices(
      ran.flatMap((branch) => [...(isOptionalGrant(branch) ? [] : branch.conditions), ...branch.actions]),
    ),
    onlyEdits: hashChoices(helpers.flatMap(({ body }) => actionsIn(body))),
    values: null,
    reason: `The conditions or defaults in ${code(template.file)} or its helpers changed, and were tried with one guessed set of values. Review them by hand.`,
  };
  return [whole, ...branches, choices];
}

function placedIn({ branches }: Branch, helper: Helper, around: readonly Branch[]): Placed[] {
  return branches.flatMap((branch) => [{ branch, helper, around }, ...placedIn(branch, helper, [...around, branch])]);
}

const decorates = ({ conditions }: Branch) => DECORATES.test(conditions.join());

/** A branch that only picks a name or adds labels is in every chart, and would be listed for each new template. */
function isMinor({ branch, helper }: Placed): boolean {
  const hasText = branch.literals.some((text) => /[a-z]{2}/i.test(text.replace(DECORATES, "")));
  return !hasText && (helper.name !== "" || decorates(branch));
}

/**
 * A branch was taken if some text of its own is in the output and can have come from nowhere else. So it is written
 * once, or, where no loop can repeat it, printed as often as it is written. A branch that prints no text never passes.
 */
function takenTest(
  printed: readonly string[],
  written: readonly string[],
  actions: readonly string[],
): (branch: Branch) => boolean {
  const [output, source] = [squeezed(printed.join("\n")), squeezed(written.join("\n"))];
  const loops = actions.some((action) => /^range\b/.test(action));
  const isPrinted = (text: string) => {
    if (!/\w/.test(text) || !output.includes(text)) return false;
    const times = source.split(text).length - 1;
    return times === 1 || (!loops && output.split(text).length > times);
  };
  const isTaken: (branch: Branch) => boolean = memoize(
    (branch: Branch) =>
      branch.literals
        .flatMap((text) => text.split(/^---/m))
        .map(squeezed)
        .some(isPrinted) || branch.branches.some(isTaken),
  );
  return isTaken;
}

/**
 * Covers the branch's text and the chart's defaults that bear on it. Every release takes those, whereas a values file is
 * for one. Where a release has values that are not read, its others may reach the branch too. A value that alone turns
 * the branch on is left out, and so is a list that it is repeated for.
 */
function fingerprintOf(
  { branch, around }: Placed,
  { chart, release, values }: Install,
  { template, inputs }: Output,
): string {
  const own = inputsOf(branch, template, chart, "");
  const variables = new Set(own.actions.flatMap((action) => action.match(/\$\w+/g) ?? []));
  const assignments = inputs.actions.filter((action) => variables.has(/^(\$\w+)\s*:?=/.exec(action)?.[1] ?? ""));
  const outer = around.flatMap(({ conditions }) => conditions).filter((action) => !action.startsWith("range"));
  const switches = (branch.conditions.length > 0 ? [branch] : branch.branches)
    .map(({ conditions }) => conditions.flatMap(valuePathsIn))
    .flatMap((paths) => (paths.length === 1 ? paths.map(String) : []));
  const paths = [...own.actions, ...branch.conditions, ...outer, ...assignments]
    .flatMap(valuePathsIn)
    .filter((path) => !switches.includes(String(path)))
    .flatMap((path) => inRelease(path, template));
  return hashOf([codeOf(branch, own), valuesAt(release.unreadValues ? values : chart.defaults, paths)]);
}

/** The chart may also be installed with its defaults alone, so one that every guessed environment overrides is watched. */
export function overriddenDefaults({ release, chart, values }: Install, access: readonly Output[]): UnreadInput[] {
  const own = chart.valuesFiles.find(({ scope }) => scope.length === 0);
  if (!release.isInferred || !own) return [];
  const leaves = (path: ValuePath): ValuePath[] => {
    const value = at(own.values, ...path);
    return isObject(value) ? Object.keys(value).flatMap((key) => leaves([...path, key])) : [path];
  };
  const used = pathsIn(
    own,
    access.flatMap(({ inputs }) => inputs.valuePaths),
  ).flatMap(leaves);
  return uniqueBy(used, String).map((path) => {
    const [name, value] = [path.join("."), at(own.values, ...path)];
    const fingerprint = hashOf(value);
    return {
      id: `${TEMPLATE_PART}${release.chart} default ${name}`,
      fingerprint,
      onlyEdits: fingerprint,
      values: null,
      cause: "unknown",
      reason: `The default of ${code(name)} feeds access, and every values file that was found overrides it. Review it by hand, or name the chart's environments in the config.`,
      file: own.file,
      line: linesAt(own.lines, path).line,
      ...(sameJson(value, at(values, ...path)) && TAKEN),
    };
  });
}
