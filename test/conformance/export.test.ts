import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeEach, expect, test } from "vitest";
import { hclText } from "../../src/hcl/write.ts";
import { declaredEntries } from "../../src/tools/claims.ts";
import { latchkey } from "../cli/shell.ts";
import { AWKWARD_TEXTS, GOOGLE_MANIFESTS, IAM_MANIFESTS, OTHER_AWS_MANIFESTS, read } from "../export/support.ts";
import { apply, pointAt, put } from "../services/connection/support.ts";
import { temporaryFolder, writeFiles } from "../support/folders.ts";
import { MOTO_ACCOUNT, MOTO_PROVIDER, runTool, startMoto, tofu } from "./support/tools.ts";

const moto = await startMoto();
afterAll(moto.stop);
beforeEach(async () => {
  await moto.reset();
  pointAt(moto.env);
});

async function exported(manifests, options) {
  const cwd = temporaryFolder({ "main.yaml": manifests });
  const { status, err } = await latchkey(`export --out out ${options}`, { cwd, env: moto.env });
  expect(status, err).toBe(0);
  return join(cwd, "out");
}

async function succeeds(cwd, command, ...args) {
  const { status, stdout, stderr } = await tofu([command, "-no-color", ...args], { cwd, env: moto.env });
  expect(status, stdout + stderr).toBe(0);
  return stdout;
}

test("every kind of AWS access is formatted and valid, with the account left to Terraform", async () => {
  const cwd = await exported(IAM_MANIFESTS + OTHER_AWS_MANIFESTS, "--to terraform --offline");
  await succeeds(cwd, "fmt", "-check", "-diff");
  await succeeds(cwd, "init");
  expect(JSON.parse(await succeeds(cwd, "validate", "-json")).diagnostics).toEqual([]);
});

test("Google's access is formatted", async () => {
  expect(await succeeds(await exported(GOOGLE_MANIFESTS, "--to terraform --offline"), "fmt", "-check", "-diff")).toBe(
    "",
  );
});

test("OpenTofu reads awkward text as the text that it was", async () => {
  const value = Object.fromEntries([...AWKWARD_TEXTS, "for", "null"].map((text) => [text, text]));
  const cwd = temporaryFolder({ "main.tf": hclText([{ type: "output", labels: ["texts"], attributes: { value } }]) });
  await succeeds(cwd, "fmt", "-check", "-diff");
  await succeeds(cwd, "apply", "-auto-approve");
  expect(JSON.parse(await succeeds(cwd, "output", "-json", "texts"))).toEqual(value);
});

test.each([
  ["the manifests declare", "--to terraform"],
  ["the cloud holds", "--to terraform --live *"],
])("what %s is imported with no change, and leaves no drift", async (_, options) => {
  await apply(declaredEntries(await read(IAM_MANIFESTS)).map(put));
  const cwd = await exported(IAM_MANIFESTS, options);
  writeFiles(cwd, { "provider.tf": MOTO_PROVIDER });
  await succeeds(cwd, "fmt", "-check", "-diff");
  await succeeds(cwd, "init");
  expect(await succeeds(cwd, "apply", "-auto-approve")).toMatch(/\d\d imported, 0 added, 0 changed, 0 destroyed/);
  expect(await succeeds(cwd, "plan", "-detailed-exitcode")).toContain("No changes");
  expect(JSON.parse(await succeeds(cwd, "output", "-json"))).toMatchObject({
    token_example_com_tenant_arn: { value: `arn:aws:iam::${MOTO_ACCOUNT}:oidc-provider/token.example.com/tenant` },
    token_example_com_tenant_issuer: { value: "token.example.com/tenant" },
  });
  expect(await latchkey("drift", { cwd, env: moto.env })).toMatchObject({ status: 0 });
});

test("what OpenTofu creates from an export is what the manifests declare", async () => {
  const cwd = await exported(IAM_MANIFESTS, "--to terraform");
  writeFiles(cwd, { "provider.tf": MOTO_PROVIDER });
  await succeeds(cwd, "init");
  await succeeds(cwd, "apply", "-auto-approve");
  const { status, out } = await latchkey("drift", {
    cwd: temporaryFolder({ "main.yaml": IAM_MANIFESTS }),
    env: moto.env,
  });
  expect(status, out).toBe(0);
});

test("cfn-lint finds nothing but properties newer than itself, with the account known or not", async () => {
  const templates = [];
  for (const account of ["", ` --account ${MOTO_ACCOUNT}`]) {
    const out = await exported(IAM_MANIFESTS + OTHER_AWS_MANIFESTS, `--to cloudformation${account}`);
    templates.push(join(out, "template.yaml"));
    expect(readFileSync(templates.at(-1), "utf8")).toContain("arn:aws:s3:::homes/${aws:username}/*");
  }
  const { stdout, stderr } = await runTool("cfn-lint", ["--format", "json", "--", ...templates]);
  const complaints = new Set(JSON.parse(stdout).map(({ Message }) => Message));
  // These properties are newer than the linter's schema.
  const newer = ["CreateTableDefaultPermissions", "MutationType"];
  expect([...complaints].sort(), stderr).toEqual(
    newer.map((name) => `Invalid Property Resources/DataLakeSettings/Properties/${name}`),
  );
});
