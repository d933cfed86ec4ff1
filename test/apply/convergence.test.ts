import { expect, test } from "vitest";
import { useClouds } from "../services/connection/support.ts";
import { checkConvergence } from "./convergence.ts";

const clouds = await useClouds();

test("for random manifests and clouds, an interrupted apply reaches head and touches nothing else", async () => {
  expect(await checkConvergence(clouds, 8)).toBeGreaterThan(4);
});
