/** Draws a path through the access graph as a Mermaid flowchart, which GitHub renders. */
import type { PathStep } from "../core/finding.ts";
import { oneLine } from "../core/text.ts";

/** A sentence says one or two steps as well as a picture does, and a long chain is too wide for a comment. */
const STEPS = { fewest: 3, mostAcross: 4, most: 12 };
const LABEL_LENGTH = 80;

/** The diagram's source, or nothing for a path that needs none. The edge that the change opens is thick. */
export function pathDiagram(path: readonly PathStep[] = []): string | undefined {
  const [first] = path;
  if (!first || path.length < STEPS.fewest || path.length > STEPS.most) return undefined;
  return [
    `flowchart ${path.length > STEPS.mostAcross ? "TB" : "LR"}`,
    `  n0[${quoted(first.from)}]`,
    ...path.map(({ to, label, opened }, index) => {
      const arrow = opened ? `==>|${quoted(`new: ${label}`)}|` : `-->|${quoted(label)}|`;
      return `  n${index} ${arrow} n${index + 1}[${quoted(to)}]`;
    }),
  ].join("\n");
}

/** Mermaid reads Markdown, HTML, maths, icons and its own directives in a label, so all punctuation becomes an entity. */
function quoted(message: string): string {
  const characters = [...oneLine(message).replaceAll("`", "")];
  const text =
    characters.length > LABEL_LENGTH ? `${characters.slice(0, LABEL_LENGTH - 1).join("")}…` : characters.join("");
  // `direction TB` is a statement wherever it stands on a line, and Mermaid marks entities with letters outside ASCII.
  return `"${text.replace(/[^A-Za-z0-9 ]|(?<=direction) /gu, (character) => `#${character.codePointAt(0)};`) || " "}"`;
}
