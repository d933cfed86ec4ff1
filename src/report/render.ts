import { fileURLToPath } from "node:url";
import { Liquid } from "liquidjs";
import { code, count, listOf } from "../access/text.ts";
import { toLinkTarget, toMarkdown } from "./markdown.ts";

const liquid = new Liquid({
  root: fileURLToPath(new URL("../../templates", import.meta.url)),
  extname: ".md.liquid",
  cache: true,
  strictFilters: true,
  jsTruthy: true,
  // A line that holds only a tag leaves no blank line behind.
  trimTagRight: true,
  greedy: false,
  outputEscape: (value: unknown) => toMarkdown(String(value ?? "")),
});

liquid.registerFilter("code", (name: unknown) => code(String(name ?? "")));
liquid.registerFilter("count", count);
liquid.registerFilter("list", listOf);
liquid.registerFilter("url", { raw: true, handler: (url: unknown) => toLinkTarget(String(url)) });

/**
 * Renders `templates/NAME.md.liquid`. Every `{{ value }}` becomes one line of inert text in which names between
 * backticks are code. Filters: `code` makes a name code, `count: "noun"` and `list` word amounts and lists, `url` is
 * for a link's destination, and `raw` is for Markdown that `render` made.
 */
export function render(template: string, data: object = {}): string {
  const markdown: string = liquid.renderFileSync(template, data);
  return markdown.replace(/\n{3,}/g, "\n\n").trim();
}

/** GitHub allows 65,536 characters in a comment and 65,535 bytes in a check's summary. The rest is room for markers. */
export const MAX_BODY_BYTES = 65_000;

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
