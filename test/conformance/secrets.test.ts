import { join } from "node:path";
import { IAM } from "@aws-sdk/client-iam";
import { afterAll, beforeEach, expect, test } from "vitest";
import { latchkey } from "../cli/shell.ts";
import { pointAt } from "../services/connection/support.ts";
import { temporaryFolder, writeFiles } from "../support/folders.ts";
import { MOTO_ACCOUNT, MOTO_PROVIDER, runTool, startMoto, tofu } from "./support/tools.ts";

const moto = await startMoto();
const iam = new IAM({
  endpoint: moto.url,
  region: "us-east-1",
  credentials: { accessKeyId: "t", secretAccessKey: "t" },
});
const RoleName = "vendor";
const IDS = /LiveValue7|DeclaredValue9/;

const trust = (account, id) =>
  JSON.stringify({
    Version: "2012-10-17",
    Statement: [
      {
        Effect: "Allow",
        Action: "sts:AssumeRole",
        Principal: { AWS: `arn:aws:iam::${account}:root` },
        Condition: { StringEquals: { "sts:ExternalId": id } },
      },
    ],
  });

afterAll(moto.stop);
beforeEach(async () => {
  await moto.reset();
  pointAt(moto.env);
  await iam.createRole({ RoleName, AssumeRolePolicyDocument: trust("999999999999", "LiveValue7") });
});

test("neither a sensitive external id nor the live one is printed, and the apply writes the real value", async () => {
  const manifest = (account) => `variable "ext" {
  sensitive = true
}
resource "aws_iam_role" "r" {
  name               = "${RoleName}"
  assume_role_policy = jsonencode(${trust(account, "${var.ext}")})
}`;
  const cwd = temporaryFolder({ "base/main.tf": manifest("999999999999"), "head/main.tf": manifest("888888888888") });
  const run = async (line) => {
    const { out, err } = await latchkey(line, { cwd, env: { ...moto.env, XDG_STATE_HOME: cwd } });
    expect(out + err).not.toMatch(IDS);
    return out;
  };
  const flags = `--base base --head head --account ${MOTO_ACCOUNT} --var ext=DeclaredValue9`;
  for (const format of ["text", "markdown", "json"]) {
    expect(await run(`plan ${flags} --format ${format}`)).toContain("888888888888");
  }
  expect(await run(`apply ${flags} --mode manage --yes`)).toContain("Made 1");
  expect(await run("history")).toMatch(/before: .*999999999999.*\n.*after: .*888888888888/);
  expect((await iam.getRole({ RoleName })).Role.AssumeRolePolicyDocument).toContain("DeclaredValue9");
});

test("an exported role takes its external id as an input, and with it OpenTofu finds nothing to change", async () => {
  const cwd = temporaryFolder();
  for (const to of ["terraform", "cloudformation"]) {
    const line = `export --to ${to} --out ${to} --live role/${RoleName} --account ${MOTO_ACCOUNT}`;
    expect(await latchkey(line, { cwd, env: moto.env })).toMatchObject({ status: 0 });
  }
  expect(await runTool("cfn-lint", [join(cwd, "cloudformation/template.yaml")])).toMatchObject({ status: 0 });

  writeFiles(cwd, { "terraform/provider.tf": MOTO_PROVIDER });
  const run = (...args) => tofu([...args, "-no-color"], { cwd: join(cwd, "terraform"), env: moto.env });
  expect(await run("fmt", "-check")).toMatchObject({ status: 0 });
  await run("init");
  expect((await run("plan", "-input=false")).stderr).toContain("No value for required variable");
  expect((await run("apply", "-auto-approve", "-var=vendor_external_id=LiveValue7")).stdout).toContain(
    "1 imported, 0 added",
  );
  expect(await run("plan", "-detailed-exitcode", "-var=vendor_external_id=LiveValue7")).toMatchObject({ status: 0 });
  expect((await iam.getRole({ RoleName })).Role.AssumeRolePolicyDocument).toContain("LiveValue7");
});
