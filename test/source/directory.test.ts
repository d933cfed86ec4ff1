import { existsSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { directorySnapshot } from "../../src/source/directory.ts";
import { changedPaths } from "../../src/source/file-lists.ts";
import { gitSnapshot } from "../../src/source/git.ts";
import { readText } from "../../src/source/snapshot.ts";
import { temporaryFolder, temporaryRepository, writeFiles } from "../support/folders.ts";

const pathsIn = async (folder) => [...(await directorySnapshot(folder)).files.keys()].sort();

test("a plain folder is read whole, but for what tools download", async () => {
  const folder = temporaryFolder({
    "a/main.tf": "1",
    ".github/x.yml": "2",
    "a/.terraform/m.tf": "",
    "node_modules/y": "",
  });
  expect(await pathsIn(folder)).toEqual([".github/x.yml", "a/main.tf"]);
});

test("a working tree differs from its commit by edited, new and deleted files, and not by ignored ones", async () => {
  const { folder, git } = temporaryRepository({
    ".gitignore": "*.log",
    same: "1",
    "é d\tit": "2",
    gone: "3",
    hid: "4",
  });
  git("update-index", "--assume-unchanged", "hid");
  writeFiles(folder, { "é d\tit": "two", new: "5", "a.log": "6", hid: "four" });
  rmSync(join(folder, "gone"));
  const [base, head] = [await gitSnapshot(folder, "HEAD"), await directorySnapshot(folder)];
  expect(changedPaths(base, head).sort()).toEqual(["gone", "hid", "new", "é d\tit"]);
  expect([await readText(head, "same"), await readText(head, "é d\tit")]).toEqual(["1", "two"]);
});

test("a folder inside a repository has paths of its own, even if git ignores it", async () => {
  const { folder } = temporaryRepository({ ".gitignore": "tmp/", "infra/main.tf": "1", "tmp/base/old.tf": "2" });
  expect(await pathsIn(join(folder, "infra"))).toEqual(["main.tf"]);
  expect(await pathsIn(join(folder, "tmp/base"))).toEqual(["old.tf"]);
});

test("files outside a sparse checkout are not taken for deleted", async () => {
  const { folder, git } = temporaryRepository({ "a/1.tf": "1", "b/2.tf": "2" });
  git("sparse-checkout", "set", "a");
  expect(existsSync(join(folder, "b"))).toBe(false);
  expect(await readText(await directorySnapshot(folder), "b/2.tf")).toBe("2");
});

test("a tracked folder that became a link out of the tree is not read", async () => {
  const { folder } = temporaryRepository({ "dir/a.tf": "1", keep: "" });
  rmSync(join(folder, "dir"), { recursive: true });
  symlinkSync(temporaryFolder({ "a.tf": "private" }), join(folder, "dir"));
  expect(await pathsIn(folder)).toEqual(["keep"]);
});

test("git runs no filter or file monitor for it", async () => {
  const { folder, git } = temporaryRepository({ ".gitattributes": "*.tf filter=mark", "a.tf": "1" });
  git("config", "filter.mark.clean", "touch ran; cat");
  git("config", "filter.mark.required", "true");
  git("config", "core.fsmonitor", "touch ran");
  utimesSync(join(folder, "a.tf"), 1, 1);
  expect(await readText(await directorySnapshot(folder), "a.tf")).toBe("1");
  expect(existsSync(join(folder, "ran"))).toBe(false);
});
