import { join } from "node:path";
import { expect, test } from "vitest";
import { IAM_EXAMPLES, inline, role } from "../examples/fixtures.ts";
import { useClouds } from "../services/connection/support.ts";
import { temporaryFolder, temporaryRepository, writeFiles } from "../support/folders.ts";
import { expression, tfRole } from "../support/manifests.ts";
import { latchkey } from "./shell.ts";

const clouds = await useClouds();
const { account } = clouds;
const FILES = { "iam/a.yaml": IAM_EXAMPLES["policy.yaml"], "iam/b.yaml": role("${data.team}") };

function testIn(cwd, line, { sandbox = account, ...options } = {}) {
  return latchkey(`test ${line} --sandbox ${sandbox}`, {
    cwd,
    env: { LATCHKEY_STORE: join(temporaryFolder(), "db") },
    ...options,
  });
}

test("one failure fails the command, and the other examples still run", async () => {
  const { status, out } = await testIn(temporaryFolder(FILES), "iam/b.yaml,iam/a.yaml --yes");
  expect(out).toMatch(
    /iam\/b.yaml: failed\n.*has no value.*iam\/a.yaml: passed\n +create +passed +\d+\.\d s.*1 failed, 1 passed$/s,
  );
  expect([status, ...clouds.entries()]).toEqual([1]);
});

test("the operator's config gives the values", async () => {
  const operator = JSON.stringify({ aws: [{ account, sandbox: { values: { team: "shop" } } }] });
  const { status } = await testIn(
    temporaryFolder({ ...FILES, "operator.yml": operator }),
    "iam/b.yaml --config operator.yml --yes",
  );
  expect(status).toBe(0);
  expect(clouds.calls.find(({ name }) => name === "iam:CreateRole").input.RoleName).toMatch(/^shop-lk\w{8}$/);
});

test("in a repository, the edit since the merge base is the update", async () => {
  const { folder } = temporaryRepository({ "iam/a.yaml": role("a", inline("old")) });
  writeFiles(folder, { "iam/a.yaml": role("a", inline("new")) });
  expect((await testIn(join(folder, "iam"), "a.yaml --yes")).out).toMatch(/update +passed .*gone: inline policy `old`/);
});

test("a Terraform directory may call a module beside it, and takes variables", async () => {
  const folder = temporaryFolder({
    "demo/main.tf": 'variable "n" {}\nmodule "m" {\n source = "../modules/role"\n n = var.n\n}\n',
    "modules/role/main.tf": `variable "n" {}\n${tfRole("a", { name: expression("var.n") })}`,
  });
  expect(await testIn(folder, "demo --var n=app --yes")).toMatchObject({
    status: 0,
    out: expect.stringContaining("1 passed"),
  });
});

test.each([
  ["credentials of another account", {}, "iam --yes", { sandbox: "999999999999" }, "belong to account"],
  [
    "an account that the operator did not mark",
    { "o.yml": `aws: [{ account: "${account}" }]` },
    "iam --config o.yml --yes",
    {},
    "does not mark",
  ],
  [
    "an account that a project is bound to",
    { ".github/latchkey.yml": `account: "${account}"` },
    "iam/a.yaml --yes",
    {},
    "binds a project",
  ],
  ["a path that is not there", {}, "nope.yaml --yes", {}, "does not exist"],
  ["no terminal and no --yes", {}, "iam", {}, "no terminal"],
])("%s stops it before any write", async (_name, files, line, options, cause) => {
  const { status, err } = await testIn(temporaryFolder({ ...FILES, ...files }), line, options);
  expect([status, err, ...clouds.writes()]).toEqual([2, expect.stringContaining(cause)]);
});

test("any answer but yes writes nothing", async () => {
  const { status } = await testIn(temporaryFolder(FILES), "iam", { answer: () => "y" });
  expect([status, ...clouds.writes()]).toEqual([1]);
});
