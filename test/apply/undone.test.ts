import { expect, test } from "vitest";
import { latchkey } from "../cli/shell.ts";
import { iam, role, useClouds } from "../services/connection/support.ts";
import { temporaryFolder } from "../support/folders.ts";
import { awsPolicy, tf, tfAttachment, UNWRITTEN } from "../support/manifests.ts";
import { EMPTY_ROOT } from "./gates/support.ts";

const clouds = await useClouds();
const grant = tfAttachment("a", "app", awsPolicy("AmazonS3ReadOnlyAccess"));

test.each([
  ["manage", "a skipped resource", 3, UNWRITTEN.terraform, []],
  ["manage", "a grant and a skipped resource", 3, grant + UNWRITTEN.terraform, ["iam:AttachRolePolicy"]],
  ["manage", "a grant", 0, grant, ["iam:AttachRolePolicy"]],
  ["cleanup", "an unsupported type that its owner applies", 0, tf("aws_iam_made_up_policy", "p", { name: "p" }), []],
])("with --allow-unchecked, %s of %s exits %i", async (mode, _, status, head, writes) => {
  clouds.seed([...role("app"), iam("attachment", "role/latchkey", [awsPolicy("AdministratorAccess")])]);
  const cwd = temporaryFolder({ "base/main.tf": EMPTY_ROOT, "head/main.tf": EMPTY_ROOT + head });
  const line = `apply --base base --head head --account ${clouds.account} --mode ${mode} --yes --allow-unchecked`;
  const result = await latchkey(line, { cwd, env: { XDG_STATE_HOME: temporaryFolder() } });
  expect([result.status, /not done: .*web/.test(result.out)]).toEqual([status, status === 3]);
  expect(clouds.writes()).toEqual(writes);
});
