import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { COMMANDS } from "../../src/github/commands/index.ts";
import { appManifest } from "../../src/github/manifest.ts";
import { createMetrics } from "../../src/github/server/metrics.ts";

const page = (name) => readFileSync(new URL(`../../docs/${name}.md`, import.meta.url), "utf8");
const cells = (name, pattern) => [...page(name).matchAll(pattern)].map((match) => match.slice(1).join(" "));

test("the manual lists every slash command as it is typed", () => {
  expect(cells("operations", /^\| `(\/[^`]+)` +\|/gm)).toEqual(COMMANDS.map(({ usage }) => usage));
});

test("the manual lists every metric", () => {
  const names = createMetrics({})
    .registry.getMetricsAsArray()
    .map(({ name }) => name);
  expect(cells("operations", /^\| `(latchkey_\w+)`/gm).sort()).toEqual(names.sort());
});

test("the manual lists every permission that the App asks for", () => {
  const asked = Object.entries(appManifest().default_permissions).map((pair) => pair.join(" "));
  expect(cells("security", /^\| `(\w+)` +\| (read|write) /gm)).toEqual(asked);
});
