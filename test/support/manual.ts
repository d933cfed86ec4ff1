import { readFileSync } from "node:fs";

/** The text under a second-level heading of a page in docs/. */
export function sectionOf(page, heading) {
  const sections = readFileSync(`docs/${page}.md`, "utf8").split(/^## /m);
  const section = sections.find((text) => text.startsWith(`${heading}\n`));
  if (!section) throw new Error(`docs/${page}.md has no section "${heading}"`);
  return section;
}

/** The code that starts each table row. */
export function firstCells(markdown) {
  return [...markdown.matchAll(/^\| `([^`]+)`/gm)].map(([, cell]) => cell);
}

export function codeBlocks(markdown, language) {
  return [...markdown.matchAll(/^```(\w*)\n(.*?)^```/gms)]
    .filter(([, name]) => name === language)
    .map(([, , text]) => text);
}
