// The built CLI holds its own copy of the SDK's credential chain. Each way to sign in must work through that copy,
// and for the clients that are loaded from node_modules and borrow its credentials.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { afterAll, expect, test } from "vitest";
import { useClouds } from "../services/connection/support.ts";
import { serveLoopback } from "../stand-ins/http.ts";
import { LOOPBACK_ONLY } from "../support/environment.ts";
import { temporaryFolder } from "../support/folders.ts";

const clouds = await useClouds();
const ROLE = `arn:aws:iam::${clouds.account}:role/reader`;
const KEY = "ASIAISSUED";
const EXPIRES = new Date(Date.now() + 86_400_000);
const ISSUED = {
  AccessKeyId: KEY,
  SecretAccessKey: "secret",
  SessionToken: "token",
  Expiration: EXPIRES.toISOString(),
};

function stsAnswer(action: string) {
  const fields = Object.entries(ISSUED).map(([name, value]) => `<${name}>${value}</${name}>`);
  const result = `<Arn>${ROLE}</Arn><Credentials>${fields.join("")}</Credentials>`;
  return `<${action}Response><${action}Result>${result}</${action}Result></${action}Response>`;
}

/** STS, Identity Center's portal and a container's credential endpoint. */
const issuer = await serveLoopback(({ url, body }) => {
  const action = new URLSearchParams(body).get("Action");
  const roleCredentials = { accessKeyId: KEY, secretAccessKey: "secret", sessionToken: "token", expiration: +EXPIRES };
  const answers = { "/federation/credentials": { roleCredentials }, "/container": { ...ISSUED, Token: "token" } };
  return { name: action ?? url.pathname, run: () => ({ body: action ? stsAnswer(action) : answers[url.pathname] }) };
});
afterAll(issuer.stop);

const FILES = {
  "base/main.tf": "",
  "head/main.tf": `
    resource "aws_iam_user" "app" { name = "app" }
    resource "aws_s3_bucket_public_access_block" "data" { bucket = "data" }`,
  token: "identity",
  "process.cjs": `console.log(JSON.stringify(${JSON.stringify({ Version: 1, ...ISSUED })}))`,
  // A client that missed its endpoint fails here, and reaches no real host.
  "no-names.cjs": 'require("node:dns").lookup = (host) => { throw new Error("Not loopback: " + host) }',
  [`.aws/sso/cache/${createHash("sha1").update("team").digest("hex")}.json`]: JSON.stringify({
    accessToken: "token",
    expiresAt: EXPIRES,
  }),
  config: `
[profile keys]
aws_access_key_id = ${KEY}
aws_secret_access_key = secret
[profile other-keys]
aws_access_key_id = AKIAOTHER
aws_secret_access_key = secret
[profile role]
role_arn = ${ROLE}
source_profile = other-keys
[profile process]
credential_process = "${process.execPath}" process.cjs
[profile sso]
sso_session = team
sso_account_id = ${clouds.account}
sso_role_name = reader
[sso-session team]
sso_region = us-east-1
sso_start_url = https://start.example.com
`,
};

test.each([
  ["a profile's keys", { AWS_PROFILE: "keys" }, []],
  ["a profile's role", { AWS_PROFILE: "role" }, ["AssumeRole"]],
  ["a credential process", { AWS_PROFILE: "process" }, []],
  ["Identity Center", { AWS_PROFILE: "sso" }, ["/federation/credentials"]],
  ["a web identity", { AWS_ROLE_ARN: ROLE, AWS_WEB_IDENTITY_TOKEN_FILE: "token" }, ["AssumeRoleWithWebIdentity"]],
  ["a container's role", { AWS_CONTAINER_CREDENTIALS_FULL_URI: `${issuer.url}/container` }, ["/container"]],
])("the built CLI signs in with %s", async (_, chosen, issuing) => {
  issuer.clear();
  const cwd = temporaryFolder(FILES);
  const env = {
    ...LOOPBACK_ONLY,
    ...chosen,
    PATH: process.env.PATH,
    HOME: cwd,
    AWS_CONFIG_FILE: join(cwd, "config"),
    AWS_REGION: "us-east-1",
    AWS_ENDPOINT_URL_STS: issuer.url,
    AWS_ENDPOINT_URL_SSO: issuer.url,
    AWS_ENDPOINT_URL_IAM: clouds.url,
    AWS_ENDPOINT_URL_S3: clouds.url,
    AWS_ENDPOINT_URL_S3_CONTROL: clouds.url,
  };
  const args = ["--require=./no-names.cjs", resolve("dist/cli/main.js"), "plan", "--base=base", "--head=head"];
  const { stdout } = await promisify(execFile)(process.execPath, [...args, "--format=json"], { cwd, env });
  expect(JSON.parse(stdout)).toMatchObject({ checkedAgainst: [clouds.account], unchecked: [] });
  expect(issuer.names()).toEqual([...issuing, "GetCallerIdentity"]);
  const signers = clouds.calls.map(({ headers }) =>
    /=(\w+)\/\d+\/[^/]+\/(\w+)/.exec(headers.authorization).slice(1).join(),
  );
  expect(new Set(signers)).toEqual(new Set([`${KEY},iam`, `${KEY},s3`]));
});
