import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";
import { HUNG_AFTER_MS, LOOPBACK_ONLY } from "./test/support/environment.ts";

/** The App's tests take over a minute, most of it waiting. They start first, and have a worker beyond the cores. */
class AppFirst extends BaseSequencer {
  async sort(files) {
    const isApp = ({ moduleId }) => Number(moduleId.endsWith("test/github/app.test.ts"));
    return (await super.sort(files)).sort((a, b) => isApp(b) - isApp(a));
  }
}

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
