import fc from "fast-check";
import { expect, test } from "vitest";
import { findCycles, reachableFrom } from "../../src/core/graph.ts";

test("a cycle holds exactly the nodes that lead to one another", () => {
  const node = fc.constantFrom(..."abcdefg");
  const property = fc.property(fc.dictionary(node, fc.array(node, { maxLength: 3 })), (edges) => {
    const graph = new Map(Object.entries(edges));
    const cycles = findCycles(graph);
    for (const start of graph.keys()) {
      const mutual = [...reachableFrom(graph, [start])].filter((other) => reachableFrom(graph, [other]).has(start));
      expect(
        cycles
          .filter((cycle) => cycle.includes(start))
          .flat()
          .sort(),
      ).toEqual(mutual.sort());
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a long chain does not exhaust the stack", () => {
  const length = 50_000;
  const ring = new Map(Array.from({ length }, (_, index) => [`${index}`, [`${(index + 1) % length}`]]));
  expect(findCycles(ring).map((cycle) => cycle.length)).toEqual([length]);
});
