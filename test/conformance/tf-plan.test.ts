import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { latchkey } from "../cli/shell.ts";
import { temporaryFolder, writeFiles } from "../support/folders.ts";
import { MOTO_PROVIDER, startMoto, tofu } from "./support/tools.ts";

const code = (action) => `${MOTO_PROVIDER}
variable "team" {}
variable "token" { sensitive = true }

data "aws_ssm_parameter" "secret" { name = "secret" }
data "aws_sqs_queue" "jobs" { name = "jobs" }

resource "aws_iam_user" "u" { name = "u" }
resource "aws_iam_group" "g" { name = var.team }
resource "aws_iam_role" "r" {
  name_prefix        = "worker-"
  assume_role_policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }] })
}
resource "aws_iam_role_policy" "p" {
  name = "p"
  role = aws_iam_role.r.name
  policy = jsonencode({ Version = "2012-10-17", Statement = [
    { Effect = "Allow", Action = "s3:${action}Object", Resource = "arn:aws:s3:::\${var.team}/\${aws_iam_user.u.unique_id}" },
    { Effect = "Allow", Action = "s3:${action}ObjectTagging", Resource = "arn:aws:s3:::b/\${var.token}/\${data.aws_ssm_parameter.secret.value}" },
    { Effect = "Allow", Action = "s3:${action}ObjectAcl", Resource = "arn:aws:s3:::b/\${data.aws_sqs_queue.jobs.tags.owner}" },
  ] })
}
output "names" { value = [aws_iam_role.r.name, aws_iam_user.u.unique_id] }
`;

test("a plan from OpenTofu fills in variables, data sources, generated names and ids, but no secret", async () => {
  const moto = await startMoto();
  onTestFinished(() => void moto.stop());
  const call = (target, body) =>
    fetch(moto.url, {
      method: "POST",
      headers: {
        "x-amz-target": target,
        "content-type": "application/x-amz-json-1.0",
        authorization: `AWS4-HMAC-SHA256 Credential=test/20260101/us-east-1/${target.includes("SSM") ? "ssm" : "sqs"}/aws4_request`,
      },
      body: JSON.stringify(body),
    });
  await call("AmazonSSM.PutParameter", { Name: "secret", Type: "SecureString", Value: "hush-parameter" });
  await call("AmazonSQS.CreateQueue", { QueueName: "jobs", tags: { owner: "billing" } });

  const folder = temporaryFolder({
    "base/main.tf": code("Get"),
    "head/main.tf": code("Put"),
    "work/main.tf": code("Get"),
  });
  const run = async (...args) => {
    const env = { ...moto.env, TF_VAR_team: "payments", TF_VAR_token: "hush-token" };
    const { status, stdout, stderr } = await tofu(args, { cwd: join(folder, "work"), env });
    expect(status, stderr).toBe(0);
    return stdout;
  };
  await run("init");
  await run("apply", "-auto-approve");
  writeFiles(folder, { "work/main.tf": code("Put") });
  await run("plan", "-out=plan");
  const json = await run("show", "-json", "plan");
  writeFiles(folder, { "plan.json": json });
  const [role, userId] = JSON.parse(json).planned_values.outputs.names.value;
  expect(json).toMatch(/hush-token.*hush-parameter/s);

  const { out, status } = await latchkey(
    "plan --offline --base ./base --head ./head --tf-plan plan.json --format json",
    { cwd: folder },
  );
  expect(status).toBe(0);
  const gains = JSON.stringify(JSON.parse(out).effects);
  for (const value of [role, `payments/${userId}`, "b/billing"]) expect(gains).toContain(value);
  expect(out).not.toContain("hush");
});
