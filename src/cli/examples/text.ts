import { oneLine } from "../../core/text.ts";
import { type ExampleResult, isFine, type Phase, secondsOf } from "../../examples/result.ts";
import type { Paint } from "../../report/text.ts";

export function exampleText(result: ExampleResult, paint: Paint): string {
  const { path, status, reasons, phases, skipped, notes, findings, leftovers } = result;
  const phaseLine = (phase: Phase) =>
    `${phase.name.padEnd(13)}${phase.state.padEnd(8)}${secondsOf([phase]).padStart(8)}  ${phase.detail ?? ""}`.trimEnd();
  const lines = [
    ...phases.map(phaseLine),
    ...reasons,
    ...leftovers.map((leftover) => `Left behind, until a later sweep can remove it: ${leftover}.`),
    ...skipped.map(({ what, reason }) => `Skipped ${what}. ${reason}`),
    ...notes,
    ...findings.map(
      ({ severity, title, detail }) => `With the provider's own controller (${severity}): ${title}. ${detail}`,
    ),
  ];
  const color = status === "passed" ? "green" : isFine(result) ? "yellow" : "red";
  const heading = `${paint("bold", oneLine(path))}: ${paint(color, status)}`;
  return [heading, ...lines.map((line) => `  ${oneLine(line)}`), ""].join("\n");
}
