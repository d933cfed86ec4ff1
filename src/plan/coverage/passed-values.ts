/**
 * A workflow or script can give a Terraform variable or a chart its value, as in `terraform apply -var bucket=logs` and
 * `helm upgrade --set bucket=logs`. Such a value is not evaluated and need not look like access, so a new one is listed
 * where access depends on it.
 */

import { posix } from "node:path";
import { groupBy, unique } from "../../core/collections.ts";
import type { Position } from "../../core/finding.ts";
import { hashOf, sameJson } from "../../core/json.ts";
import { code, listOf } from "../../core/text.ts";
import { variablesOfAccess } from "../../tools/index.ts";
import type { ChartValues } from "../../tools/project.ts";
import { COMMENT } from "../../tools/unread/access-part.ts";
import type { ChangedInput, Found } from "./change.ts";

/** The name, and the value up to the next flag or command, or the end of the line. */
const VARIABLE =
  /(?:\bTF_VAR_|(?<![\w-])--?var[ =]+["']?)([\w-]+)["']?[ \t]*[:=](.*?)(?=[ \t]--?[a-z]|\bTF_VAR_|&&|;|\\?$)/gm;
/** One flag can set several values, with commas between them. */
const CHART_VALUES = /(?<![\w-])--set(?:-string|-json|-file|-literal)?[ =]+(.*?)(?=[ \t]--?[a-z]|&&|;|\\?$)/gm;
const CHART_VALUE = /(?:^|,)["']?([\w.[\]\\/-]+)["']?=(.*?)(?=,[\w.[\]-]+=|$)/g;
/** `$BUCKET`, `${BUCKET}`, `$(BUCKET)` and `${{ env.BUCKET }}`. */
const REFERENCE = /\$(?:\{\{(?:env|matrix|inputs)\.|[{(])?(\w+)/g;
/** A line of a shell script, a Makefile or YAML that gives a name a value. */
const SETTING = /^[\s-]*(?:export\s+)?(\w+)\s*[:?]?[:=]/;
/** Many new scripts only validate or plan. */
const APPLIES = /\b(apply|install|upgrade)\b/;
const MOST_SHOWN = 6;

interface Assignment {
  readonly isOfChart: boolean;
  readonly name: string;
  /** With what the file sets the variables in it to. */
  readonly value: string;
  readonly line: number;
}

type Passed = Position & Assignment & { readonly text: string };

const keyOf = ({ isOfChart, name }: Assignment) => `${isOfChart} ${name}`;

export async function findPassedValues(input: ChangedInput): Promise<Found> {
  const passed = await editedAssignments(input);
  const { request, projects } = input;
  const names = unique(passed.filter(({ isOfChart }) => !isOfChart).map(({ name }) => name));
  const variables = names.length > 0 ? await variablesOfAccess(request.head, names, { config: request.config }) : [];
  const charts = projects.head.flatMap(({ chart }) => chart ?? []);
  const bearing = passed.filter((one) =>
    one.isOfChart ? charts.some((chart) => setsAccessOf(chart, one)) : variables.includes(one.name),
  );
  const unchecked = [...groupBy(bearing, ({ file }) => file)].map(([file, own]) => {
    const shown = listOf(
      own.map(({ name }) => code(name)),
      MOST_SHOWN,
    );
    const reason = `${code(file)} passes another value for ${shown}, which access depends on, and that is not simulated. Review it by hand, or move the value to a variable file.`;
    return { file, line: own[0].line, reason };
  });
  return { unchecked };
}

/** A deleted script applies nothing. A new one is compared with those beside it, from which it is often copied or moved. */
async function editedAssignments({ paths, sides: { base, head } }: ChangedInput): Promise<Passed[]> {
  const passed: Passed[] = [];
  for (const path of paths) {
    if (!head.snapshot.files.has(path) || [base, head].some((side) => side.isConsumedWhole(path))) continue;
    const [file, text] = [head.snapshot.realPath(path), await head.text(path)];
    const after = assignmentsIn(text);
    if (base.snapshot.files.has(path)) {
      const edited = differences(assignmentsIn(await base.text(path)), after);
      passed.push(...edited.map((one) => ({ ...one, file, text })));
    } else if (after.length > 0 && APPLIES.test(text)) {
      const isAlike = (other: string) =>
        posix.dirname(other) === posix.dirname(path) && posix.extname(other) === posix.extname(path);
      const texts = await Promise.all([...base.snapshot.files.keys()].filter(isAlike).map((other) => base.text(other)));
      const whole = (one: Assignment) => `${keyOf(one)} ${one.value}`;
      const known = new Set(texts.flatMap(assignmentsIn).map(whole));
      const fresh = after.filter((one) => !known.has(whole(one)));
      passed.push(...differences([], fresh).map((one) => ({ ...one, file, text })));
    }
  }
  return passed;
}

/** One assignment for each name whose values are not the same, from `after` if that has any. */
function differences(before: readonly Assignment[], after: readonly Assignment[]): Assignment[] {
  const [earlier, later] = [groupBy(before, keyOf), groupBy(after, keyOf)];
  const valuesOf = (same: readonly Assignment[] = []) => unique(same.map(({ value }) => value)).sort();
  return [...groupBy([...after, ...before], keyOf)]
    .filter(([key]) => !sameJson(valuesOf(earlier.get(key)), valuesOf(later.get(key))))
    .map(([key, [first]]) => (later.has(key) ? first : { ...first, line: 1 }));
}

/** Other charts have values of the same names, so the file must lie in this one's folder or name it. */
function setsAccessOf({ folder, accessPaths }: ChartValues, { file, name, text }: Passed): boolean {
  const isItsOwn =
    folder === "." || file.startsWith(`${folder}/`) || text.split(/[^\w.-]+/).includes(posix.basename(folder));
  const keys = name.replace(/\[\d+\]/g, "").split(".");
  return isItsOwn && accessPaths.some((path) => path.every((key, index) => key === (keys[index] ?? key)));
}

function assignmentsIn(written: string): Assignment[] {
  const rows = written.replace(COMMENT, "").split("\n");
  const found = rows.flatMap((row, index) => {
    const within = (text: string, pattern: RegExp, isOfChart: boolean) =>
      Array.from(text.matchAll(pattern), ([, name = "", value = ""]) => ({
        isOfChart,
        name,
        value: bare(value),
        line: index + 1,
      }));
    const ofChart = Array.from(row.matchAll(CHART_VALUES), ([, values = ""]) => within(values, CHART_VALUE, true));
    return [...within(row, VARIABLE, false), ...ofChart.flat()];
  });
  if (found.length === 0) return [];
  const byName = groupBy(rows, (row) => SETTING.exec(row)?.[1]);
  const settings = new Map([...byName].map(([name, own]) => [name, hashOf(own.map(bare).sort())]));
  return found.map((one) => {
    const referred = Array.from(one.value.matchAll(REFERENCE), ([, name]) => settings.get(name));
    return { ...one, value: [one.value, ...referred].join(" ") };
  });
}

function bare(text: string): string {
  return text.replace(/["'\s]/g, "");
}
