import { readdirSync, readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { Liquid } from "liquidjs";
import { code, count, listOf } from "../core/text.ts";
import { toLinkTarget, toMarkdown } from "./markdown.ts";
import { pathDiagram } from "./path-diagram.ts";

const EXTENSION = ".md.liquid";
/** In Markdown a blank line means something, so a line that holds only a tag must not leave one. */
const LONE_TAG = /^(\{%(?:(?!%\}).)*%\})\r?\n/gm;

function readTemplates(folder: string): Record<string, string> {
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((file) => file.endsWith(EXTENSION));
  return Object.fromEntries(
    files.map((file) => [
      file.slice(0, -EXTENSION.length).replaceAll(sep, "/"),
      readFileSync(join(folder, file), "utf8").replace(LONE_TAG, "$1"),
    ]),
  );
}

const liquid = new Liquid({
  templates: readTemplates(fileURLToPath(new URL("../../templates", import.meta.url))),
  cache: true,
  strictFilters: true,
  jsTruthy: true,
  relativeReference: false,
  outputEscape: (value: unknown) => toMarkdown(String(value ?? "")),
});

liquid.registerFilter("code", (name: unknown) => code(String(name ?? "")));
liquid.registerFilter("count", count);
liquid.registerFilter("list", listOf);
liquid.registerFilter("diagram", pathDiagram);
liquid.registerFilter("url", { raw: true, handler: (url: unknown) => toLinkTarget(String(url)) });

/**
 * Renders `templates/NAME.md.liquid`. Every `{{ value }}` becomes one line of inert text in which names between
 * backticks are code. Filters: `code` makes a name code, `count: "noun"` and `list` word amounts and lists, `url` is
 * for a link's destination, `diagram` draws a path, and `raw` is for that and for Markdown that `render` made.
 */
export function render(template: string, data: object = {}): string {
  const markdown: string = liquid.renderFileSync(template, data);
  return markdown.replace(/\n{3,}/g, "\n\n").trim();
}

/** A list as a template shows it when only some of its items fit. */
export interface Section {
  readonly items: readonly unknown[];
  readonly total: number;
  readonly omitted: number;
}

export function sectionOf(list: readonly unknown[], room: number): Section {
  const items = list.slice(0, room);
  return { items, total: list.length, omitted: list.length - items.length };
}

/** GitHub allows 65,536 characters in a comment and 65,535 bytes in a check's summary. The rest is room for markers. */
const MAX_BODY_BYTES = 65_000;

/** The largest number of items, up to `most`, with which `renderWith` stays inside GitHub's limit, and that text. */
export function renderLargest(most: number, renderWith: (items: number) => string): { items: number; body: string } {
  let best: { items: number; body: string } | undefined;
  for (let low = 1, high = most, items = most; low <= high; items = Math.ceil((low + high) / 2)) {
    const body = renderWith(items);
    if (Buffer.byteLength(body) > MAX_BODY_BYTES) high = items - 1;
    else [best, low] = [{ items, body }, items + 1];
  }
  return best ?? { items: 0, body: renderWith(0) };
}
