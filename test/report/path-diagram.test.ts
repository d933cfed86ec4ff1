import { readFileSync } from "node:fs";
import { JSDOM } from "jsdom";
import { afterAll, expect, test, vi } from "vitest";
import { pathDiagram } from "../../src/report/path-diagram.ts";
import { render } from "../../src/report/render.ts";

const pathThrough = (...names) =>
  names
    .slice(1)
    .map((to, index) => ({ from: names[index], to, label: "`sts:AssumeRole`", how: "", opened: index === 1 }));

// Mermaid looks for a browser's globals as it loads.
const { window } = new JSDOM("", { pretendToBeVisual: true });
for (const name of Object.getOwnPropertyNames(window).filter(
  (key) => /^[A-Za-z]/.test(key) && !/Storage$/.test(key) && !(key in globalThis),
)) {
  vi.stubGlobal(name, window[name]);
}
const { default: mermaid } = await import("mermaid");
afterAll(() => vi.unstubAllGlobals());

// jsdom lays nothing out.
Object.assign(SVGElement.prototype, {
  getBBox: () => ({ x: 0, y: 0, width: 10, height: 10 }),
  getComputedTextLength: () => 10,
});
HTMLCanvasElement.prototype.getContext = () => null;
CSSStyleSheet.prototype.replaceSync ??= () => {};

/** Mermaid wraps a label, and drops the space at each break. */
const unspaced = (text) => text.replaceAll(" ", "");

/** The texts that Mermaid draws for the nodes and the edges. */
async function parsed(source) {
  await mermaid.parse(source);
  document.body.innerHTML = (await mermaid.render("path", source)).svg;
  const texts = (selector) => [...document.querySelectorAll(selector)].map(({ textContent }) => unspaced(textContent));
  expect(texts("a, img, strong, math, i")).toEqual([]);
  return { nodes: texts("g.node"), edges: texts("g.edgeLabel") };
}

test("a path is a chain in which the new edge is marked", async () => {
  expect(
    await parsed(pathDiagram(pathThrough("any pull request of `a/b`", "role `c`", "role `d`", "administrator"))),
  ).toEqual({
    nodes: ["any pull request of a/b", "role c", "role d", "administrator"].map(unspaced),
    edges: ["sts:AssumeRole", "new: sts:AssumeRole", "sts:AssumeRole"].map(unspaced),
  });
});

test("a finding's diagram is a fenced block, and a finding with no path has none", () => {
  const path = pathThrough("a", "b", "c", "d");
  expect(render("parts/path", { item: { path } })).toBe(`\`\`\`mermaid\n${pathDiagram(path)}\n\`\`\``);
  expect(render("parts/path", { item: {} })).toBe("");
});

test("a short path is not drawn", () => {
  expect(pathDiagram(pathThrough("a", "b", "c"))).toBeUndefined();
});

test.each([
  'x"] --> y["z',
  "<img src=x onerror=alert(1)>",
  '%%{init: {"theme": "dark"}}%%',
  'x; click n0 "https://example.com"',
  "**bold** $$x$$ fa:fa-user #35; &amp;",
  "direction TB",
  "style n0 fill:#f00;",
  "ﬂ°°60¶ß é 🙂",
  "end",
])("the name %s stays text", async (name) => {
  const source = pathDiagram(pathThrough(name, name, name, name));
  expect((await parsed(source)).nodes).toEqual([name, name, name, name].map(unspaced));
  expect(source).not.toMatch(/[<`$%]/);
});

test("the manual's diagram parses", async () => {
  const [, source] = /```mermaid\n(.*?)```/s.exec(readFileSync("docs/access-graph.md", "utf8"));
  expect((await parsed(source)).nodes).toHaveLength(4);
});
