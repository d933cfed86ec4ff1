import { expect, it } from "vitest";
import { highestAllowed, newestMatch } from "../../../src/tools/terraform/versions.ts";

it.each([
  ["6.47.0", "6.47.0"],
  ["= 6.47", "6.47.0"],
  ["~> 6.2", "6.999.999"],
  ["~> 7.10.1", "7.10.999"],
  [">= 5.0, < 7.11.0", "7.10.999"],
  [">= 5.0", undefined],
  ["latest", undefined],
])("takes %s to allow at most %s", (constraint, highest) => {
  expect(highestAllowed(constraint)).toBe(highest);
});

it.each([
  [undefined, "v2.0.0"],
  ["~> 1.2", "1.10.0"],
  ["~> 1.2.0, != 1.2.9", "1.2.3"],
  ["3.0.0-beta", "3.0.0-beta"],
  ["> 2", undefined],
])("picks for %s the newest release that fits", (constraint, version) => {
  expect(newestMatch(["1.2.3", "1.10.0", "1.2.9", "v2.0.0", "3.0.0-beta", "nightly"], constraint)).toBe(version);
});
