import { expect, test } from "vitest";
import { lakeEntry, SETTINGS, targetObject } from "../../../src/services/aws/lakeformation/model.ts";
import { latchkey } from "../../cli/shell.ts";
import { role, useClouds } from "../../services/connection/support.ts";
import { temporaryFolder } from "../../support/folders.ts";
import { roleArn, tf } from "../../support/manifests.ts";
import { EMPTY_ROOT } from "./support.ts";

const clouds = await useClouds();
const { place, account, region } = clouds;
const principal = roleArn("analyst");
const grant = lakeEntry("lake-grant", place, targetObject(place, { type: "database", database: "sales" }), [
  principal,
  "ALTER",
]);
const declared = tf(
  "aws_lakeformation_permissions",
  "a",
  { principal, permissions: ["ALTER"] },
  'database { name = "sales" }',
);

test.each([
  ["lake-admin", "latchkey", 0, "Made 1"],
  ["lake-admin", "other", 1, "these credentials are neither"],
  ["lake-read-only-admin", "latchkey", 1, "is not a Lake Formation administrator"],
])("a revoke by role latchkey, where the %s is %s, exits %i", async (kind, name, status, says) => {
  clouds.seed([...role("analyst"), grant, lakeEntry(kind, place, SETTINGS, [roleArn(name)])]);
  const cwd = temporaryFolder({ "base/main.tf": EMPTY_ROOT + declared, "head/main.tf": EMPTY_ROOT });
  const line = `apply --base base --head head --account ${account} --region ${region} --mode manage --yes`;
  const result = await latchkey(line, { cwd, env: { XDG_STATE_HOME: temporaryFolder() } });
  expect(result).toMatchObject({ status, out: expect.stringContaining(says) });
  expect([clouds.has(grant), clouds.writes().length]).toEqual(status === 0 ? [false, 1] : [true, 0]);
});
