import { expect, it } from "vitest";
import { inOrder, mover, withoutKeys } from "../../../src/tools/terraform/moves.ts";

it.each([
  ["a chain written backwards", ["r.b r.c", "r.a r.b"], "r.a[1]", "r.c[1]"],
  ["a name that only starts the same", ["r.a r.b"], "r.ab", "r.ab"],
  ["a move into an instance, made already", ['r.a r.a["x"]'], 'r.a["x"]', 'r.a["x"]'],
  [
    "a move inside a module that moves",
    ["module.b.r.x module.b.r.y", "module.a module.b"],
    "module.a.r.x",
    "module.b.r.y",
  ],
  [
    "a module that gains a count",
    ["module.a module.a[0]", "module.a[0].r.x module.a[0].r.y"],
    "module.a.r.x",
    "module.a[0].r.y",
  ],
  ["a move into a module that then moves", ["module.a module.b", "r.x module.a.r.x"], "r.x", "module.b.r.x"],
])("follows %s", (_, written, from, to) => {
  const moves = written.map((move) => ({ from: move.split(" ")[0], to: move.split(" ")[1] }));
  expect(mover(inOrder(moves))(from)).toBe(to);
});

it("drops keys that hold dots, brackets and quotes", () => {
  expect(withoutKeys('module.a["x.y]\\""].r.b[0]')).toBe("module.a.r.b");
});
