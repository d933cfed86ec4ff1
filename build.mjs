// Bundles src/ into dist/cli/. Loading a few chunks in place of 400 modules is half of a cold plan's time.
// The chunks sit two folders below the package, as the sources that look for templates/ and app.yml do.
import { rmSync } from "node:fs";
import { build } from "esbuild";
import { tsImport } from "tsx/esm/api";

rmSync("dist", { recursive: true, force: true });
await build({
  entryPoints: { main: "src/cli/main.ts", worker: "src/github/planning/worker.ts" },
  outdir: "dist/cli",
  bundle: true,
  splitting: true,
  packages: "external",
  platform: "node",
  format: "esm",
  target: "node20.20",
  logLevel: "warning",
});

const { extractManagedPolicies } = await tsImport("./src/policy/managed-files.ts", import.meta.url);
extractManagedPolicies();
