// Saves V8's code cache for the scripts in dist/cli/. V8 compiles a function at its first call, so this uses each
// first. A cache of all the functions is three times the size, and takes longer to load than it saves.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { Script } from "node:vm";

const ACTOR = "arn:aws:iam::123456789012:role/deployer";

const root = (action) => `
variable "env" { default = "prod" }
locals { names = { for name in ["api", "web"] : name => format("%s-%s", var.env, name) } }
provider "aws" { region = "us-east-1" }
data "aws_iam_policy_document" "trust" {
  statement {
    actions = ["sts:AssumeRole"]
    principals {
      type        = "Service"
      identifiers = ["ec2.amazonaws.com"]
    }
  }
}
resource "aws_iam_role" "app" {
  for_each           = local.names
  name               = each.value
  assume_role_policy = data.aws_iam_policy_document.trust.json
}
resource "aws_iam_policy" "app" {
  name   = "\${var.env}-app"
  policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "${action}", Resource = "arn:aws:s3:::data/*" }] })
}
resource "aws_iam_role_policy_attachment" "app" {
  role       = aws_iam_role.app["api"].name
  policy_arn = aws_iam_policy.app.arn
}
`;

const folder = mkdtempSync(join(tmpdir(), "latchkey-build-"));
const [base, head, config] = ["base", "head", "latchkey.yml"].map((name) => join(folder, name));
for (const side of [base, head]) mkdirSync(side);
writeFileSync(join(base, "main.tf"), root("s3:GetObject"));
writeFileSync(join(head, "main.tf"), root("s3:PutObject"));
writeFileSync(config, `actors: ["${ACTOR}"]`);

/** Runs a script of dist/cli/, and saves its cache when this process ends. */
function run(name, require) {
  const url = new URL(`dist/cli/${name}.js`, import.meta.url);
  const script = new Script(readFileSync(url, "latin1"), { filename: `${name}.js` });
  process.on("exit", () => writeFileSync(new URL(`${name}.cache`, url), script.createCachedData()));
  const module = { exports: {} };
  script.runInThisContext()(require, module, url.href);
  return module.exports;
}

process.on("exit", () => {
  rmSync(folder, { recursive: true });
  // What the plan finds is no fault of the build. Status 2 says that the program could not plan.
  if (process.exitCode !== 2) process.exitCode = 0;
});

// The plan is live, against answers from memory. It reads no profile, and gets no client that could open a socket.
Object.assign(process.env, {
  AWS_ACCESS_KEY_ID: "none",
  AWS_SECRET_ACCESS_KEY: "none",
  AWS_REGION: "us-east-1",
  AWS_CONFIG_FILE: join(folder, "none"),
  AWS_SHARED_CREDENTIALS_FILE: join(folder, "none"),
});
const POLICY = '{"Statement":[{"Effect":"Allow","Action":"iam:*","Resource":"*"}]}';
/** Each call takes the fields that it knows. */
const FIELDS = `<Arn>${ACTOR}</Arn><Role><Arn>${ACTOR}</Arn></Role>
  <Policy><Path>/</Path><DefaultVersionId>v1</DefaultVersionId></Policy>
  <PolicyVersion><Document>${POLICY}</Document></PolicyVersion>
  <PolicyRoles><member><RoleName>prod-api</RoleName></member></PolicyRoles>
  <PolicyNames><member>deploy</member></PolicyNames><PolicyDocument>${POLICY}</PolicyDocument>`;

async function handle({ body }) {
  const result = `${new URLSearchParams(body).get("Action")}Result`;
  const answer = Buffer.from(`<Response><${result}>${FIELDS}</${result}></Response>`);
  return { response: { statusCode: 200, headers: {}, body: Readable.from([answer]) } };
}

const fromMemory = (Client) =>
  class extends Client {
    constructor(settings) {
      super({ ...settings, requestHandler: { handle } });
    }
  };

const requirePackage = createRequire(import.meta.url);
const { IAM, STS } = run("aws-sdk", requirePackage);

process.argv.push("plan", "--base", base, "--head", head, "--config", config);
run("program", (id) => {
  if (id === "script:aws-sdk") return { IAM: fromMemory(IAM), STS: fromMemory(STS) };
  if (/^@(aws-sdk|google-cloud)\//.test(id)) throw new Error(`The build's plan must not load ${id}`);
  return requirePackage(id);
});
