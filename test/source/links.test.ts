import { realpathSync, statSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { directorySnapshot } from "../../src/source/directory.ts";
import { changedPaths } from "../../src/source/file-lists.ts";
import { FILE_MODE, LINK_MODE, resolveLinks, SUBMODULE_MODE } from "../../src/source/links.ts";
import { MAX_FILE_BYTES, readText } from "../../src/source/snapshot.ts";
import { temporaryFolder } from "../support/folders.ts";

/** Each blob's content is its hash. */
function tree(files, links = {}) {
  const listing = [
    ...files.map((path) => ({ path, mode: FILE_MODE, hash: `content of ${path}` })),
    ...Object.entries(links).map(([path, hash]) => ({ path, mode: LINK_MODE, hash })),
  ];
  return resolveLinks("test", listing, async ({ hash }) => Buffer.from(hash));
}

test("a link to a file reads as that file, and remembers its real path", async () => {
  const snapshot = await tree(["shared/common.tf"], { "prod/common.tf": "../shared/common.tf" });
  expect(await readText(snapshot, "prod/common.tf")).toBe("content of shared/common.tf");
  expect(snapshot.realPath("prod/common.tf")).toBe("shared/common.tf");
});

test("a link to a folder lists all under it, through further links", async () => {
  const snapshot = await tree(["modules/a/main.tf", "x.tf"], {
    "prod/m": "../modules/",
    "modules/a/x.tf": "../../x.tf",
  });
  expect([...snapshot.files.keys()].filter((path) => path.startsWith("prod")).sort()).toEqual([
    "prod/m/a/main.tf",
    "prod/m/a/x.tf",
  ]);
  expect(snapshot.realPath("prod/m/a/x.tf")).toBe("x.tf");
});

test.each(["/etc/passwd", "../../a.tf", "../../top/a.tf", "gone.tf", "link", ".", "..", "../a.tf/b", ""])(
  "a link to %j leaves the tree, dangles or loops, so it is broken",
  async (target) => {
    const snapshot = await tree(["a.tf", "etc/passwd"], { "dir/link": target });
    expect([...snapshot.brokenLinks]).toEqual([["dir/link", target]]);
    await expect(snapshot.read("dir/link")).rejects.toThrow("does not exist");
  },
);

test("folders that link to each other are listed once round", async () => {
  const snapshot = await tree(["a/1.tf", "b/2.tf"], { "a/b": "../b", "b/a": "../a" });
  expect([...snapshot.files.keys()].sort()).toEqual(["a/1.tf", "a/b/2.tf", "b/2.tf", "b/a/1.tf"]);
  expect([...snapshot.brokenLinks.keys()].sort()).toEqual(["a/b/a", "b/a/b"]);
});

test("links that double the tree at each level are refused", async () => {
  const links = Array.from({ length: 30 }, (_, n) => ["x", "y"].map((name) => [`d${n}/${name}`, `../d${n + 1}`]));
  await expect(tree(["d30/a.tf"], Object.fromEntries(links.flat()))).rejects.toThrow("more than 200000 paths");
});

test("downloaded folders are left out, and cannot be reached by a link", async () => {
  const snapshot = await tree(["a/.terraform/m.tf", "node_modules/b.yaml"], { "c.yaml": "node_modules/b.yaml" });
  expect(snapshot.files.size).toBe(0);
});

test("moving a submodule is a change", async () => {
  const at = (hash) => resolveLinks("test", [{ path: "vendor", mode: SUBMODULE_MODE, hash }], () => Promise.reject());
  expect(changedPaths(await at("aaa"), await at("bbb"))).toEqual(["vendor"]);
});

test("a file past the limit is refused without being fetched", async () => {
  const listing = [{ path: "big.tf", mode: FILE_MODE, hash: "a", size: MAX_FILE_BYTES + 1 }];
  const snapshot = await resolveLinks("test", listing, () => Promise.reject(new Error("fetched")));
  await expect(snapshot.read("big.tf")).rejects.toThrow("`big.tf` is larger than the limit of 16 MiB");
});

test("random links lead to the files that the operating system finds", async () => {
  const names = ["a/l", "a/b/m", "n"];
  const target = fc.array(fc.constantFrom("..", "..", ".", "a", "b", "f", "f", "l", "m", "n"), {
    minLength: 1,
    maxLength: 3,
  });
  let followed = 0;
  const property = fc.asyncProperty(fc.tuple(target, target, target), async (targets) => {
    const folder = join(temporaryFolder({ "top/f": "1", "top/a/f": "2", "top/a/b/f": "3" }), "top");
    for (const [index, name] of names.entries()) symlinkSync(targets[index].join("/"), join(folder, name));
    const snapshot = await directorySnapshot(folder);
    for (const name of names) {
      const real = realFile(join(folder, name));
      expect(snapshot.files.has(name) ? snapshot.realPath(name) : undefined).toBe(real && relative(folder, real));
      if (real) followed += 1;
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
  expect(followed).toBeGreaterThan(10);
});

function realFile(path) {
  try {
    return statSync(path).isFile() ? realpathSync.native(path) : undefined;
  } catch {
    return undefined;
  }
}
