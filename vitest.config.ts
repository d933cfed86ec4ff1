import { defineConfig } from "vitest/config";
import { LOOPBACK_ONLY } from "./test/support/environment.ts";

export default defineConfig({
  test: {
    env: LOOPBACK_ONLY,
    projects: [
      {
        extends: true,
        test: { name: "unit", include: ["test/**/*.test.ts"], exclude: ["test/conformance/**"], testTimeout: 60_000 },
      },
      {
        extends: true,
        test: {
          name: "conformance",
          include: ["test/conformance/**/*.test.ts"],
          testTimeout: 900_000,
          hookTimeout: 300_000,
        },
      },
    ],
  },
});
