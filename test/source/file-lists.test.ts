import fc from "fast-check";
import { expect, test } from "vitest";
import { changedPaths, digestUnder, pathsUnder } from "../../src/source/file-lists.ts";
import { memorySnapshot } from "../../src/source/memory.ts";

const PREFIXES = ["", "a/", "a/b/", "c"];
const list = (...values) =>
  fc.dictionary(fc.constantFrom("a/one", "a/b/two", "c"), fc.constantFrom(...values), { noNullPrototype: true });
const lists = fc.record({
  files: list("old", "new"),
  linkedPaths: list("x", "y"),
  brokenLinks: fc.constantFrom({}, {}, { d: "z" }),
});

const snapshotOf = ({ files, linkedPaths, brokenLinks }) => ({
  ...memorySnapshot(files),
  linkedPaths: new Map<string, string>(Object.entries(linkedPaths)),
  brokenLinks: new Map<string, string>(Object.entries(brokenLinks)),
});
const answersOf = (snapshot) =>
  PREFIXES.map((prefix) => [pathsUnder(snapshot, prefix), digestUnder(snapshot, [prefix])]);

test("a snapshot's answers do not depend on what it was compared with", () => {
  const property = fc.property(fc.array(lists, { minLength: 2, maxLength: 4 }), (history) => {
    const snapshots = history.map(snapshotOf);
    for (const [index, head] of snapshots.entries()) {
      const base = snapshots.at(index - 1);
      const differs = (path) => ["files", "brokenLinks"].some((name) => base[name].get(path) !== head[name].get(path));
      expect(changedPaths(base, head).sort()).toEqual(["a/b/two", "a/one", "c", "d"].filter(differs));
      expect(answersOf(head)).toEqual(answersOf(snapshotOf(history[index])));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test("a folder's digest covers its files and where they are linked to, and the broken links anywhere", () => {
  const plain = { files: { "a/one": "old", c: "old" }, linkedPaths: {}, brokenLinks: {} };
  const isSame = (edit) =>
    digestUnder(snapshotOf(plain), ["a/"]) === digestUnder(snapshotOf({ ...plain, ...edit }), ["a/"]);
  expect(isSame({ files: { "a/one": "old" }, linkedPaths: { c: "x" } })).toBe(true);
  for (const edit of [{ files: { "a/one": "new" } }, { linkedPaths: { "a/one": "c" } }, { brokenLinks: { d: "z" } }])
    expect(isSame(edit)).toBe(false);
});
