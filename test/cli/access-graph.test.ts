import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { ops, PULL_REQUEST } from "../plan/graph/manifests.ts";
import { allow, arn, bucketPolicy, inline, role, S3, trusts, trustsTokens } from "../rules/terraform.ts";
import { latchkey } from "./shell.ts";

const cwd = mkdtempSync(join(tmpdir(), "latchkey-graph-"));
afterAll(() => rmSync(cwd, { recursive: true }));
writeFileSync(
  join(cwd, "main.tf"),
  role("preview", [trustsTokens({ sub: PULL_REQUEST })]) +
    ops(trusts({ AWS: arn("role/preview") })) +
    role("reports") +
    inline("reports", "read", allow("s3:GetObject", "arn:aws:s3:::ledger/2026/*")) +
    role("web") +
    bucketPolicy(allow("s3:GetObject", `${S3}/*`, { Principal: { AWS: arn("role/web") } })),
);
const ask = (line) => latchkey(`${line} --offline --head . --account 123456789012`, { cwd });

test("who-can lists those with the access and those with a path to it", async () => {
  const { status, out } = await ask("who-can s3:GetObject arn:aws:s3:::ledger/* --format json");
  const { answers } = JSON.parse(out);
  expect(status).toBe(0);
  expect(answers.map(({ principal, path }) => [principal, path.length])).toEqual([
    ["role `ops`", 1],
    ["role `reports`", 1],
    ["role `preview`", 2],
    ["any pull request of `example/shop`", 3],
  ]);
  expect(answers[1].path[0]).toMatchObject({ file: "main.tf", line: 20 });
});

test("who-can with a pattern reads the policies of the buckets that it matches", async () => {
  const { out } = await ask("who-can s3:GetObject arn:aws:s3:::lo*/* --format json");
  expect(JSON.parse(out).answers.map(({ principal }) => principal)).toContain("role `web`");
});

test("can lists whom a subject can act as, with the declaring lines", async () => {
  const { status, out } = await ask(`can ${PULL_REQUEST}`);
  expect(status).toBe(0);
  expect(out).toContain("role `preview` can assume role `ops`  main.tf:7");
  expect(out).toContain("Assumptions\n  An AWS organization's control policies");
  expect(out).toContain("Administrator of account `123456789012`");
  expect(out).not.toContain("reports");
});

test.each([
  [
    "a workload that runs as a role",
    'resource "aws_ecs_task_definition" "web" { task_role_arn = aws_iam_role.web.arn }',
    0,
  ],
  ["a module that cannot be read", 'module "roles" { source = "./missing" }', 3],
])("who-can beside %s", async (_, block, expected) => {
  const folder = mkdtempSync(join(tmpdir(), "latchkey-graph-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "main.tf"), `${role("web")}\n${block}\n`);
  const line = "who-can s3:GetObject arn:aws:s3:::ledger/* --offline --head . --format json";
  const { status, out } = await latchkey(line, { cwd: folder });
  expect(JSON.parse(out).unchecked.map(({ reason }) => reason)).toEqual(
    expected ? [expect.stringContaining("missing")] : [],
  );
  expect(status).toBe(expected);
});

test.each([
  ["who-can s3:GetObjects arn:aws:s3:::ledger/*", "AWS has no action"],
  ["who-can s3:GetObject arn:aws:s3:::ledger", "It applies to `arn:aws:s3:::ledger/*`"],
  ["who-can read ledger", "Give an IAM action and an ARN"],
  ["can nobody", "No principal is called `nobody`"],
])("%s is refused", async (line, message) => {
  expect(await ask(line)).toMatchObject({ status: 2, err: expect.stringContaining(message) });
});
