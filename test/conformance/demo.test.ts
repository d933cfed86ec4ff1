import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";

test("the demo walks pull requests from a finding to an applied merge", async () => {
  const { stdout } = await promisify(execFile)("npm", ["run", "--silent", "demo"]);
  expect(stdout).toMatch(/stays attached[\s\S]*applied 2 operations[\s\S]*was refused[\s\S]*applied 1 operation/);
});
