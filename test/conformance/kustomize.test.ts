import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, describe, expect, it } from "vitest";
import { fault } from "../../src/core/errors.ts";
import { memorySnapshot } from "../../src/source/memory.ts";
import { parseYaml } from "../../src/source/yaml.ts";
import { build } from "../../src/tools/kubernetes/kustomize/build.ts";
import { loadKustomization } from "../../src/tools/kubernetes/kustomize/kustomization.ts";
import { asTexts } from "../tools/crossplane/support.ts";
import { OVERLAYS } from "./support/overlays.ts";
import { runTool } from "./support/tools.ts";

const scratch = mkdtempSync(join(tmpdir(), "latchkey-kustomize-"));
afterAll(() => rmSync(scratch, { recursive: true }));

const customResources = (values) =>
  Object.fromEntries(
    values.filter(({ kind }) => kind !== "ConfigMap").map((value) => [`${value.kind}/${value.metadata.name}`, value]),
  );

async function byKustomize(files) {
  const root = mkdtempSync(join(scratch, "tree-"));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  const { status, stdout } = await runTool("kustomize", ["build", join(root, "top")]);
  return status === 0 ? customResources(parseYaml(stdout).map(({ value }) => value)) : "fails";
}

async function byLatchkey(files) {
  const snapshot = memorySnapshot(files);
  const paths = Object.keys(files).filter((path) => path.endsWith("kustomization.yaml"));
  const all = await Promise.all(paths.map((path) => loadKustomization(snapshot, path)));
  const kustomizationIn = (folder) => all.find((kustomization) => kustomization.folder === folder);
  const { objects } = await build(kustomizationIn("top"), { snapshot, kustomizationIn }).catch(fault);
  return objects ? customResources(objects.map(({ value }) => value)) : "fails";
}

describe("an overlay builds, or fails, as it does in kustomize", () => {
  it.each(Object.entries(OVERLAYS))("%s", async (name, tree) => {
    const files = asTexts(tree);
    const expected = await byKustomize(files);
    expect(expected === "fails").toBe(name.startsWith("refused"));
    expect(await byLatchkey(files)).toEqual(expected);
  });
});
