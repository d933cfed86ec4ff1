import { expect, onTestFinished, test } from "vitest";
import { toCloudFormation } from "../../src/export/cloudformation.ts";
import { declaredAccess } from "../../src/export/declared.ts";
import { toTerraform } from "../../src/export/terraform.ts";
import { SERVICES } from "../../src/services/index.ts";
import { policy } from "../services/connection/support.ts";
import { allowing, encoded, tf, tfPolicy, tfRole } from "../support/manifests.ts";
import { ACCOUNT, cloudOf } from "../support/plan.ts";
import { exported, read } from "./support.ts";

function setExport(id, value) {
  const service = SERVICES.find((candidate) => candidate.id === id);
  const original = service.export;
  onTestFinished(() => void Object.assign(service, { export: original }));
  Object.assign(service, { export: value });
}

const BUCKET_POLICY = tf("aws_s3_bucket_policy", "b", { bucket: "ledger", policy: encoded(allowing("s3:GetObject")) });
const NOTE = /Left out access on .*`ledger`, which Latchkey cannot export/;

test.each([
  ["a service with no exporter", "not exported"],
  ["a kind that its service's exporter does not list", async () => ({ kinds: [], terraform() {} })],
])("%s is left out, and a note names the object", async (_, value) => {
  setExport("s3", value);
  const access = await declaredAccess(await read(tfRole("reports") + BUCKET_POLICY));
  expect(access.notes).toEqual([expect.stringMatching(NOTE)]);
  for (const target of [toTerraform, toCloudFormation]) expect((await target(access)).resources).toBe(1);
  await expect(declaredAccess(await read(BUCKET_POLICY))).rejects.toThrow(NOTE);
});

test("a kind that an exporter lists and does not write stops the export", async () => {
  setExport("s3", async () => ({ kinds: ["s3-policy"], terraform() {} }));
  await expect(exported(toTerraform, BUCKET_POLICY)).rejects.toThrow(/`ledger`: Terraform has no way to say this/);
});

const withAccount = (sensitive) => `
variable "account" {
  default   = "${ACCOUNT}"
  sensitive = ${sensitive}
}
provider "aws" {
  region              = "us-east-1"
  allowed_account_ids = [var.account]
}
`;

test("an account from a sensitive value is looked up by an import id, not written in it", async () => {
  const filesWith = async (sensitive) =>
    (
      await exported(toTerraform, withAccount(sensitive) + tfPolicy("p"), {
        cloud: cloudOf(policy("p")),
        overrides: {},
      })
    ).files;
  expect((await filesWith(false))["imports.tf"]).toContain(`"arn:aws:iam::${ACCOUNT}:policy/p"`);
  const files = await filesWith(true);
  expect(files["imports.tf"]).toContain('"arn:aws:iam::${data.aws_caller_identity.current.account_id}:policy/p"');
  expect(files["data.tf"]).toContain('data "aws_caller_identity" "current"');
  expect(JSON.stringify(files)).not.toContain(ACCOUNT);
});

test("an account from a sensitive value is not written as a catalog id", async () => {
  const fields = { principal: "arn:aws:iam::111111111111:role/analyst", permissions: ["DESCRIBE"] };
  const grant = tf("aws_lakeformation_permissions", "g", fields, 'database {\nname = "sales"\n}');
  const { files } = await exported(toCloudFormation, withAccount(true) + grant, { overrides: {} });
  expect(files["template.yaml"]).toContain("AWS::AccountId");
  expect(files["template.yaml"]).not.toContain(ACCOUNT);
});
