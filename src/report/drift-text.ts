import { capitalise, code, count, listOf, oneLine } from "../core/text.ts";
import {
  type Difference,
  type Drift,
  driftHeadline,
  effectLines,
  hasDrifted,
  isPartlyUnread,
  NOT_COMPARED,
  type Tally,
  tallyOf,
  UNTRACED,
  type Undeclared,
} from "./drift.ts";
import { printableJson } from "./json.ts";
import type { Paint } from "./text.ts";

const indented = (lines: readonly string[]) => lines.map((line) => line && `  ${line}`);

/** The whole report for a terminal, with the verdict last. With `redact`, the verdict alone. */
export function renderDriftText(drift: Drift, paint: Paint, redact: boolean): string {
  const ink: Paint = (style, text) => paint(style, oneLine(text));
  const tally = tallyOf(drift);
  const verdict = paint("bold", ink(colourOf(tally), capitalise(driftHeadline(tally))));
  if (redact) return `${verdict}\nThis log may be public, so drift is only counted.`;

  const section = (title: string, lines: readonly string[]) =>
    lines.length === 0 ? [] : [[ink("bold", title), ...indented(lines)].join("\n")];
  const placed = ({ what, file, line }: Omit<Difference, "effects">) =>
    `${oneLine(what)} ${ink("dim", `${file}:${line}`)}`;
  const explained = (item: Difference) => [placed(item), ...indented(effectLines(item).map(oneLine))];
  const caution = isPartlyUnread(drift) && tally.undeclared > 0;
  const basis = `Compared ${count(drift.resources, "access resource")} with ${listOf(drift.checkedAgainst.map(code))}. ${NOT_COMPARED}`;
  return [
    ...section("Not compared, being for other accounts", drift.otherAccounts.map(oneLine)),
    ...section(
      "Not checked",
      drift.unchecked.map(({ file, line, reason }) => `${ink("yellow", `${file}:${line}`)}: ${oneLine(reason)}`),
    ),
    ...section(
      "Standing problems",
      drift.findings.flatMap((found) => [placed({ ...found, what: found.title }), `  ${oneLine(found.detail)}`]),
    ),
    ...section("Declared, and missing from the cloud", drift.missing.flatMap(explained)),
    ...section("Different in the cloud", drift.different.flatMap(explained)),
    ...section("In the cloud, and declared nowhere", [
      ...(caution ? [ink("yellow", "What could not be read may declare these. Look there before removing any.")] : []),
      ...drift.undeclared.flatMap((grant) => [...explained(grant), ...indented(adviceOn(grant))]),
    ]),
    `${verdict}\n${ink("dim", basis)}`,
  ].join("\n\n");
}

function colourOf(tally: Tally) {
  if (hasDrifted(tally)) return "red";
  return tally.unchecked > 0 ? "yellow" : "green";
}

function adviceOn({ origin, isUntraced, adopt, remove }: Undeclared): string[] {
  const pull = origin?.pullRequest ? ` (#${origin.pullRequest})` : "";
  const dropped =
    origin && `Dropped from the code by ${origin.commit.slice(0, 7)}${pull} on ${origin.date}: ${origin.title}`;
  return [
    ...(dropped ? [dropped] : []),
    ...(isUntraced ? [UNTRACED] : []),
    ...(remove ? ["To remove it:", `  ${remove}`] : []),
    ...(typeof adopt === "string" ? [`To keep it: ${adopt}`] : []),
    ...(typeof adopt === "object" ? ["To keep it, add:", ...indented(adopt.text.split("\n"))] : []),
  ].map(oneLine);
}

export function renderDriftJson(drift: Drift, redact: boolean): string {
  const { managed: _managed, ...report } = drift;
  const summary = { version: 1, counts: tallyOf(drift) };
  const undeclared = drift.undeclared.map(({ trail: _trail, ...shown }) => shown);
  return printableJson(redact ? summary : { ...summary, ...report, undeclared });
}
