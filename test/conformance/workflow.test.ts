import { expect, test } from "vitest";
import { codeBlocks, sectionOf } from "../support/manual.ts";
import { runTool } from "./support/tools.ts";

const [workflow] = codeBlocks(sectionOf("getting-started", "Comment from GitHub Actions"), "yaml");

test("the documented workflow passes actionlint, which would catch a slip in it", async () => {
  expect(await runTool("actionlint", ["-"], { input: workflow })).toEqual({ status: 0, stdout: "", stderr: "" });
  expect((await runTool("actionlint", ["-"], { input: workflow.replace("id-token", "id_token") })).status).toBe(1);
});
