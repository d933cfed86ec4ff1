import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { gitSnapshot, mergeBase } from "../../src/source/git.ts";
import { blobHash, MAX_FILE_BYTES, readText } from "../../src/source/snapshot.ts";
import { temporaryFolder, temporaryRepository } from "../support/folders.ts";

test("blobs of any size come back whole when many are asked for at once", async () => {
  const files = Object.fromEntries([0, 1, 65_535, 65_536, 300_000].map((size) => [`f${size}`, "x\n".repeat(size)]));
  const { folder, first } = temporaryRepository(files);
  const snapshot = await gitSnapshot(folder, "main");
  expect(snapshot.label).toBe(first);
  const hashes = await Promise.all([...snapshot.files.keys()].map(async (path) => blobHash(await snapshot.read(path))));
  expect(hashes).toEqual([...snapshot.files.values()]);
});

test.each(["a full clone", "a partial clone"])("in %s, a missing or huge blob spoils no other read", async (kind) => {
  const { folder, git } = temporaryRepository({ lost: "1", huge: Buffer.alloc(MAX_FILE_BYTES + 1), kept: "2" });
  const hash = git("rev-parse", "HEAD:lost");
  rmSync(join(folder, ".git/objects", hash.slice(0, 2), hash.slice(2)));
  if (kind === "a partial clone") {
    git("remote", "add", "origin", temporaryRepository({ lost: "1" }).folder);
    git("config", "remote.origin.promisor", "true");
  }
  const snapshot = await gitSnapshot(folder, "HEAD");
  const reads = ["lost", "huge", "kept"].map((path) => readText(snapshot, path).catch((error) => error.message));
  expect(await Promise.all(reads)).toEqual([
    expect.stringContaining("missing"),
    expect.stringContaining("16 MiB"),
    "2",
  ]);
});

test("a revision is never taken for an option", async () => {
  const { folder } = temporaryRepository({ a: "1" });
  await expect(gitSnapshot(folder, "--output=made")).rejects.toThrow("neither a directory nor a git revision");
  expect(existsSync(join(folder, "made"))).toBe(false);
});

test("the base is where the branch left the default branch, not that branch's tip", async () => {
  const { folder, git, commit, first } = temporaryRepository({ a: "1" });
  commit({ a: "2" });
  git("switch", "--quiet", "--create", "topic", first);
  commit({ b: "3" });
  expect(await mergeBase(folder, "HEAD")).toBe(first);
});

test("a shallow clone is named as the reason that there is no base", async () => {
  const { folder, git, commit } = temporaryRepository({ a: "1" });
  git("switch", "--quiet", "--create", "topic");
  commit({ a: "2" });
  git("switch", "--quiet", "main");
  const clone = temporaryFolder();
  git("clone", "--quiet", "--depth=1", "--branch=topic", `file://${folder}`, clone);
  await expect(mergeBase(clone, "HEAD")).rejects.toThrow(/shallow.*fetch-depth: 0/);
});
