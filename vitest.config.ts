import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";
import { HUNG_AFTER_MS, LOOPBACK_ONLY } from "./test/support/environment.ts";

/** The App's tests take longest, and mostly wait. They start first, and have a worker beyond the cores. */
class AppFirst extends BaseSequencer {
  async sort(files) {
    const isApp = ({ moduleId }) => Number(moduleId.endsWith("test/github/app.test.ts"));
    return (await super.sort(files)).sort((a, b) => isApp(b) - isApp(a));
  }
}

/**
 * The tests run much code briefly and allocate a lot, so V8's defaults spend about a third of the CPU time on optimising
 * and collecting. These make it do both later. Only Node 20 is known to take the second, and an unknown flag stops Node.
 */
const V8_FLAGS = [
  "--max-semi-space-size=64",
  ...(process.versions.node.startsWith("20.") ? ["--interrupt-budget=2000000"] : []),
];

export default defineConfig({
  test: {
    // Results must not depend on whether Helm is installed. The conformance tests name the one that they run.
    env: { ...LOOPBACK_ONLY, LATCHKEY_HELM: "off" },
    maxWorkers: availableParallelism() + 1,
    sequence: { sequencer: AppFirst },
    testTimeout: 1.5 * HUNG_AFTER_MS,
    hookTimeout: 1.5 * HUNG_AFTER_MS,
    projects: [
      {
        extends: true,
        // Loading the planner again for each file would take longer than the tests do.
        test: {
          name: "unit",
          isolate: false,
          execArgv: V8_FLAGS,
          include: ["test/**/*.test.ts"],
          exclude: ["test/conformance/**"],
        },
      },
      {
        extends: true,
        test: {
          name: "conformance",
          // These start servers and real tools, and the replicas go by leases of a few seconds.
          fileParallelism: false,
          include: ["test/conformance/**/*.test.ts"],
        },
      },
    ],
  },
});
