import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { DEFAULT_REPOSITORY_CONFIG } from "../../src/config/defaults.ts";
import { attempt } from "../../src/hcl/errors.ts";
import { toJson } from "../../src/hcl/json.ts";
import { directorySnapshot } from "../../src/source/directory.ts";
import { ModuleInstance } from "../../src/tools/terraform/evaluation/module.ts";
import { openRoot } from "../../src/tools/terraform/evaluation/root.ts";
import { settled } from "../../src/tools/terraform/evaluation/run.ts";
import { findProjects } from "../../src/tools/terraform/projects/find.ts";
import { temporaryFolder } from "../support/folders.ts";
import { mirrorConfig, runTool, toolPath } from "./support/tools.ts";

/** A unit comes after the one that it depends on. The modules need no provider, so nothing is downloaded. */
const UNITS = ["network", "shallow", "deep", "plain"].map((name) => `live/prod/${name}`);

test("each unit has the outputs that Terragrunt gives it", async () => {
  const folder = temporaryFolder();
  cpSync(join(import.meta.dirname, "terragrunt-fixture"), folder, { recursive: true });
  execFileSync("git", ["init", "--quiet"], { cwd: folder });
  const { specs } = await findProjects(await directorySnapshot(folder), { config: DEFAULT_REPOSITORY_CONFIG });
  expect(specs.map(({ root }) => root).sort()).toEqual(UNITS.toSorted());
  const ours = {};
  for (const spec of specs) {
    const outputs = (run) => attempt(() => toJson(new ModuleInstance(run, openRoot(run).config).outputs()));
    ours[spec.root] = (await settled(spec, false, outputs)).result;
  }

  const env = {
    TG_TF_PATH: toolPath("tofu"),
    TG_NON_INTERACTIVE: "true",
    TG_NO_AUTO_PROVIDER_CACHE_DIR: "true",
    TG_TELEMETRY_TRACE_EXPORTER: "none",
    TG_TELEMETRY_METRIC_EXPORTER: "none",
    CHECKPOINT_DISABLE: "1",
    TF_CLI_CONFIG_FILE: mirrorConfig(),
  };
  const theirs = {};
  for (const unit of UNITS) {
    const terragrunt = async (...args) => {
      const { status, stdout, stderr } = await runTool("terragrunt", args, { cwd: join(folder, unit), env });
      expect(status, stderr).toBe(0);
      return stdout;
    };
    await terragrunt("apply", "-auto-approve");
    const outputs = Object.entries(JSON.parse(await terragrunt("output", "-json")));
    theirs[unit] = Object.fromEntries(outputs.map(([name, { value }]) => [name, value]));
  }
  expect(ours).toEqual(theirs);
});
