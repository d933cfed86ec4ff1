import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { lakeEntry, SETTINGS, targetObject } from "../../src/services/aws/lakeformation/model.ts";
import { binding } from "../../src/services/google/model.ts";
import { declaredEntries } from "../../src/tools/claims.ts";
import { read } from "../export/support.ts";
import { EVERY_IAM_KIND, iam, lines, role, useClouds } from "../services/connection/support.ts";
import { temporaryFolder } from "../support/folders.ts";
import { roleArn, tfRole } from "../support/manifests.ts";
import { attachment, latchkey, S3_READ } from "./shell.ts";

const clouds = await useClouds();

async function exporting(options, files = {}) {
  const cwd = temporaryFolder(files);
  const result = await latchkey(`export --out out ${options}`, { cwd, env: clouds.env });
  const out = join(cwd, "out");
  const names = existsSync(out) ? readdirSync(out) : [];
  return { ...result, files: Object.fromEntries(names.map((name) => [name, readFileSync(join(out, name), "utf8")])) };
}

test("offline, no call is made and the lack of imports is said", async () => {
  const { status, err, files } = await exporting("--to terraform --offline", { "main.tf": tfRole("reports") });
  expect([status, Object.keys(files), clouds.names()]).toEqual([0, ["iam.tf"], []]);
  expect(err).toContain("no `import` blocks, nor values");
});

test("an existing file is never overwritten, and then no other is written", async () => {
  clouds.seed(role("reports"));
  const { status, err, files } = await exporting("--to terraform --head in", {
    "in/main.tf": tfRole("reports"),
    "out/imports.tf": "# mine",
  });
  expect([status, files]).toEqual([2, { "imports.tf": "# mine" }]);
  expect(err).toContain("already has `imports.tf`");
});

test("an export that fails writes nothing", async () => {
  const { status, err, files } = await exporting("--to cloudformation", { "s3.yaml": attachment(S3_READ) });
  expect([status, files]).toEqual([2, {}]);
  expect(err).toContain("s3.yaml:7");
});

test("`--project` chooses among environments, and a misspelt one lists them", async () => {
  const both = {
    "dev/main.tf": tfRole("r", { description: "dev" }),
    "prod/main.tf": tfRole("r", { description: "prod" }),
  };
  expect((await exporting("--to terraform --offline --project prod/", both)).files["iam.tf"]).toContain('"prod"');
  expect((await exporting("--to terraform --offline --project prd", both)).err).toContain("`terraform:prod`");
});

test("`--live` exports all that the cloud holds, except what it put there itself", async () => {
  const on = targetObject(clouds.place, { type: "table", database: "sales", table: "orders" });
  const grant = (principal) => lakeEntry("lake-grant", clouds.place, on, [principal, "SELECT"]);
  const wanted = [
    ...EVERY_IAM_KIND,
    grant(roleArn("apps/Reports")),
    binding("bucket/assets", "roles/storage.objectViewer", "allUsers"),
  ];
  const admin = lakeEntry("lake-admin", clouds.place, SETTINGS, [`arn:aws:iam::${clouds.account}:user/ana`]);
  const linked = iam("role", "role/AWSServiceRoleForSupport", [], { path: "/aws-service-role/support.amazonaws.com/" });
  clouds.addLakeAdmins();
  clouds.seed([...wanted, admin, grant(admin.item[0]), grant("IAM_ALLOWED_PRINCIPALS"), linked]);
  const { files, err } = await exporting(
    `--to terraform --live * --account ${clouds.account} --account ${clouds.project}`,
  );
  expect(lines(declaredEntries(await read(files))), err).toEqual(lines(wanted));
  expect(clouds.writes()).toEqual([]);
});

test("an export that may not list Lake Formation says so, and fails only if it asks for databases", async () => {
  clouds.seed(role("ci"));
  const err = expect.stringContaining("only to an administrator");
  expect(await exporting("--to terraform --live ci")).toMatchObject({ status: 0, err });
  expect(await exporting("--to terraform --live ci --live database/sales")).toMatchObject({ status: 2, err });
});

test("a pattern can name one type, and leave names out", async () => {
  clouds.seed([
    ...["ci-a", "ci-b", "other"].flatMap((name) => role(name)),
    iam("user", "user/ci-c", [], { path: "/" }),
  ]);
  const { files } = await exporting("--to terraform --live role/ci-* --live !ci-b");
  expect(files["imports.tf"].match(/id = .*/g)).toEqual(['id = "ci-a"']);
  expect(await exporting("--to terraform --live nobody")).toMatchObject({ status: 2, files: {} });
});
