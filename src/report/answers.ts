/** What `latchkey who-can` and `latchkey can` print. */
import { unique } from "../core/collections.ts";
import type { Position } from "../core/finding.ts";
import { capitalise, code, listOf, oneLine } from "../core/text.ts";
import type { Answer } from "../plan/index.ts";
import type { Paint } from "./text.ts";

export interface Answers {
  readonly answers: readonly Answer[];
  /** What was not read, and so could add to the answers. */
  readonly unchecked: readonly ({ readonly reason: string } & Partial<Position>)[];
}

export function renderAnswers({ answers, unchecked }: Answers, paint: Paint): string {
  const line = (text: string, { file, line }: Partial<Position>) =>
    `  ${oneLine(text)}${file ? `  ${paint("dim", oneLine(`${file}:${line}`))}` : ""}`;
  const blocks = answers.map(({ principal, certain, path, holds = [], environments }) => {
    const notes = [
      ...(certain ? [] : ["perhaps: an unknown value decides"]),
      ...(environments ? [`in ${listOf(environments.map(code))}`] : []),
    ];
    return [
      paint("bold", oneLine(capitalise(principal))) + (notes.length > 0 ? ` (${notes.join("; ")})` : ""),
      ...path.map((step) => line(`${step.from} ${step.how}`, step)),
      ...holds.map((held) => line(held.what, held)),
    ].join("\n");
  });
  const unread =
    unchecked.length > 0
      ? [[paint("bold", "Unchecked"), ...unchecked.map((item) => line(item.reason, item))].join("\n")]
      : [];
  const assumptions = unique(answers.flatMap((answer) => answer.assumptions)).map((text) => line(text, {}));
  const assumed = assumptions.length > 0 ? [[paint("bold", "Assumptions"), ...assumptions].join("\n")] : [];
  return [...(blocks.length > 0 ? blocks : ["Nobody that Latchkey knows of."]), ...assumed, ...unread].join("\n\n");
}
