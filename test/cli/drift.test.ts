import { describe, expect, test } from "vitest";
import { IAM_MANIFESTS } from "../export/support.ts";
import { iam, role, useClouds } from "../services/connection/support.ts";
import { temporaryFolder, temporaryRepository } from "../support/folders.ts";
import { awsPolicy, TRUST, tfAttachment, tfRole } from "../support/manifests.ts";
import { ACCOUNT } from "../support/plan.ts";
import { attachment, latchkey, S3_FULL, S3_READ } from "./shell.ts";

const clouds = await useClouds();
const attached = (name) => iam("attachment", "role/reports", [awsPolicy(name)]);

describe("the history", () => {
  function edited(before, after) {
    clouds.seed([attached(S3_FULL), attached(S3_READ)]);
    const repository = temporaryRepository(before);
    repository.commit(after);
    repository.git("commit", "--amend", "--allow-empty", "--quiet", "--message=Narrow reports (#12)");
    const edit = repository.git("rev-parse", "HEAD");
    for (const text of ["one", "two"]) repository.commit({ "README.md": text, "iam/notes.txt": text });
    return { ...repository, edit };
  }
  const leftovers = async (cwd) => JSON.parse((await latchkey("drift --format json", { cwd })).out).undeclared;

  test("an attachment that was edited three commits ago is reported with that commit", async () => {
    const { folder, edit } = edited({ "iam/s3.yaml": attachment(S3_FULL) }, { "iam/s3.yaml": attachment(S3_READ) });
    const { status, out } = await latchkey("drift", { cwd: folder });
    expect(status).toBe(1);
    expect(out).toContain("`AmazonS3FullAccess` on role `reports` iam/s3.yaml:");
    expect(out).toContain(`Dropped from the code by ${edit.slice(0, 7)} (#12)`);
    expect(out).toContain(`aws iam detach-role-policy --role-name reports --policy-arn ${awsPolicy(S3_FULL)}`);
    expect(out).not.toContain("No recent commit");
    expect(clouds.writes()).toEqual([]);
  });

  test("a grant that no commit dropped is said to be older than the search", async () => {
    const { folder } = edited({ "iam/s3.yaml": attachment(S3_READ) }, {});
    const { out } = await latchkey("drift", { cwd: folder });
    expect(out).toContain("was dropped before the history that is searched");
    expect(out).toContain("Objects that the manifests no longer mention are not compared");
  });

  test("an edit of a variable in another file is found too", async () => {
    const main = `variable "policy" {}\n${tfAttachment("s3", "reports", awsPolicy("${var.policy}"))}`;
    const policy = (name) => ({ "iam/terraform.tfvars": `policy = "${name}"\n` });
    const { folder, edit } = edited({ "iam/main.tf": main, ...policy(S3_FULL) }, policy(S3_READ));
    expect(await leftovers(folder)).toMatchObject([{ origin: { commit: edit, pullRequest: 12 } }]);
  });

  test("a grant that was never declared, or a folder with no history, names no commit", async () => {
    const files = { "iam/s3.yaml": attachment(S3_READ) };
    for (const folder of [edited(files, {}).folder, temporaryFolder(files)]) {
      expect((await leftovers(folder)).map(({ origin }) => origin)).toEqual([undefined]);
    }
  });
});

test("a repository that was just applied has no drift", async () => {
  const cwd = temporaryFolder({ "head/iam.yaml": IAM_MANIFESTS, "base/README.md": "" });
  const env = { LATCHKEY_STORE: `${cwd}/store.db` };
  const applied = await latchkey(`apply --base base --head head --mode manage --account ${ACCOUNT} --yes`, {
    cwd,
    env,
  });
  expect(applied.status, applied.out + applied.err).toBe(0);
  expect(await latchkey("drift --head head", { cwd })).toMatchObject({
    status: 0,
    out: expect.stringMatching(/^No drift/),
  });
});

test("what cannot be read is not a clean result", async () => {
  clouds.seed([attached(S3_READ)]);
  const cwd = temporaryFolder({ "s3.yaml": attachment(S3_READ) });
  clouds.fail("iam:ListAttachedRolePolicies", { status: 403, code: "AccessDenied", times: 99 });
  expect(await latchkey("drift", { cwd })).toMatchObject({ status: 3, out: expect.stringContaining("was denied") });
});

describe("reconcile", () => {
  const line = `reconcile --mode manage --account ${ACCOUNT}`;
  const checkout = () => {
    const cwd = temporaryFolder({ "main.tf": tfRole("reports", { managed_policy_arns: [awsPolicy(S3_READ)] }) });
    clouds.seed([...role("reports", TRUST), attached(S3_FULL)]);
    return { cwd, env: { LATCHKEY_STORE: `${temporaryFolder({})}/store.db` } };
  };

  test("writes nothing unasked, then puts the cloud back and records it", async () => {
    const shell = checkout();
    expect(await latchkey(line, { ...shell, answer: () => "no" })).toMatchObject({ status: 1 });
    expect(clouds.writes()).toEqual([]);
    const { status, out } = await latchkey(`${line} --yes`, shell);
    expect(status, out).toBe(0);
    expect(out).toContain("Left: no drift.");
    expect((await latchkey("history", shell)).out).toContain(`Detach \`${S3_FULL}\``);
  });

  test("stops when the cloud drifts further after the plan was shown", async () => {
    const answer = () => {
      clouds.seed([attached("AdministratorAccess")]);
      return "yes";
    };
    const { status, out } = await latchkey(line, { ...checkout(), answer });
    expect(status).toBe(1);
    expect(out).toContain("The plan now also calls for this: Detach `AdministratorAccess`");
    expect(clouds.writes()).toEqual([]);
  });
});
