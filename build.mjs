// Builds the program twice. A plan is over in under a second, so how its code is loaded decides much of its time.
//
// dist/cli/ holds the program and the AWS SDK's common part as two CommonJS scripts, each with its compiled code beside
// it, since V8's code cache does not work with ES modules.
// dist/modules/ is the same program as ES modules, for the server, its workers, and a Node that cannot `require` one.
// Both sit two folders below the package, as the sources that look for templates/ and app.yml do.
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { tsImport } from "tsx/esm/api";

/**
 * The small packages that most plans load, some of them from a hundred files. An ES module whose default export is
 * used belongs here too, since esbuild takes what `require` returns for the default.
 */
const BUNDLED = ["commander", "fastest-levenshtein", "js-yaml", "lru-cache", "p-limit", "picomatch", "semver", "zod"];
const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));

const common = { bundle: true, platform: "node", target: "node20.20", logLevel: "warning" };
const commonJs = { ...common, outdir: "dist/cli", format: "cjs", define: { "import.meta.url": "ownUrl" } };
/** The form that src/cli/launch.ts runs. */
const script = {
  ...commonJs,
  supported: { "dynamic-import": false },
  minifyWhitespace: true,
  lineLimit: 200,
  banner: { js: '(function (require, module, ownUrl) { "use strict";' },
  footer: { js: "})" },
};
const sdkApart = {
  name: "sdk-apart",
  setup: ({ onResolve }) => onResolve({ filter: /\/sdk\.ts$/ }, () => ({ path: "script:aws-sdk", external: true })),
};

rmSync("dist", { recursive: true, force: true });
await Promise.all([
  build({
    ...common,
    entryPoints: {
      main: "src/cli/main.ts",
      worker: "src/github/planning/worker.ts",
      intake: "src/github/server/intake.ts",
    },
    outdir: "dist/modules",
    format: "esm",
    splitting: true,
    packages: "external",
  }),
  build({
    ...commonJs,
    entryPoints: { main: "src/cli/launch.ts" },
    banner: { js: '"use strict"; const ownUrl = require("node:url").pathToFileURL(__filename).href;' },
  }),
  build({
    ...script,
    entryPoints: { program: "src/cli/main.ts" },
    external: Object.keys(dependencies).filter((name) => !BUNDLED.includes(name)),
    plugins: [sdkApart],
  }),
  build({
    ...script,
    entryPoints: { "aws-sdk": "src/services/aws/sdk.ts" },
    // Unused code can be left out only of the SDK's ES modules.
    mainFields: ["module", "main"],
  }),
]);
// The scripts are read as ASCII, which halves their memory. esbuild leaves other characters only in regular expressions.
const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
for (const file of ["dist/cli/program.js", "dist/cli/aws-sdk.js"]) {
  writeFileSync(file, readFileSync(file, "utf8").replace(/[\u0080-\uffff]/g, escaped));
}
writeFileSync("dist/cli/package.json", JSON.stringify({ type: "commonjs" }));

const { extractManagedPolicies } = await tsImport("./src/policy/managed-files.ts", import.meta.url);
extractManagedPolicies();

// In a process of its own, because the program ends it and the cache holds only for Node's default flags.
execFileSync(process.execPath, ["build-cache.mjs"], {
  stdio: ["ignore", "ignore", "inherit"],
  env: { PATH: process.env.PATH },
});
