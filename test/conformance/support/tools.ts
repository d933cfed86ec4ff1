import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, linkSync, mkdirSync, mkdtempSync, readdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { LOOPBACK_ONLY } from "../../support/environment.ts";

/** The conda environment that `.ci/install-tools` creates. */
export const TOOLS = resolve(process.env.LATCHKEY_TOOLS ?? ".tools");
export const MOTO_ACCOUNT = "123456789012";
const AWS_PROVIDER_VERSION = "6.46.0";

/** A tool that cannot share the environment has one of its own. */
export function toolPath(name) {
  const own = join(TOOLS, "envs", name);
  const path = join(existsSync(own) ? own : TOOLS, "bin", name);
  if (!existsSync(path)) throw new Error(`${name} is not installed: run .ci/install-tools`);
  return path;
}

/** Runs an installed tool and resolves with its exit status and output, whatever the status. */
export function runTool(name, args, { cwd = undefined, env = {}, input = "" } = {}) {
  return new Promise((done) => {
    const options = { cwd, env: { ...process.env, ...LOOPBACK_ONLY, ...env }, maxBuffer: 1 << 28 };
    const child = execFile(toolPath(name), args, options, (error, stdout, stderr) =>
      done({ status: error ? (error.code ?? 1) : 0, stdout, stderr }),
    );
    child.stdin.on("error", () => {}).end(input);
  });
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((done) => server.close(done));
  return port;
}

/** Starts moto on loopback. `env` points the SDKs and OpenTofu at it. */
export async function startMoto({ managedPolicies = false } = {}) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const child = spawn(toolPath("moto_server"), ["-H", "127.0.0.1", "-p", String(port)], {
    env: { ...process.env, ...LOOPBACK_ONLY, MOTO_IAM_LOAD_MANAGED_POLICIES: String(managedPolicies) },
    stdio: "ignore",
  });
  const reset = () => fetch(`${url}/moto-api/reset`, { method: "POST" });
  while (!(await reset().catch(() => undefined))) {
    if (child.exitCode !== null) throw new Error("moto did not start");
    await sleep(200);
  }
  const env = {
    AWS_ENDPOINT_URL: url,
    AWS_ACCESS_KEY_ID: "test",
    AWS_SECRET_ACCESS_KEY: "test",
    AWS_REGION: "us-east-1",
  };
  return { url, env, reset, stop: () => child.kill() };
}

/**
 * A provider block for moto. `max_retries` counts attempts. By default an unimplemented call, which is a 500, is retried
 * for minutes. One attempt is too few: on a busy machine Go's client can close a connection while it still reads the
 * answer ("use of closed network connection"), and the SDK's remedy for that is to retry.
 */
export const MOTO_PROVIDER = `provider "aws" {
  region                  = "us-east-1"
  skip_metadata_api_check = true
  s3_use_path_style       = true
  max_retries             = 3
}
`;

/** Runs OpenTofu with a local mirror as its only source of providers. */
export function tofu(args, { cwd = undefined, env = {}, input = "" } = {}) {
  return runTool("tofu", args, {
    cwd,
    input,
    env: { TF_CLI_CONFIG_FILE: mirrorConfig(), TF_IN_AUTOMATION: "1", ...env },
  });
}

let config = "";

export function mirrorConfig() {
  if (config) return config;
  const mirror = join(TOOLS, "mirror");
  const folder = join(mirror, "registry.opentofu.org/hashicorp/aws", AWS_PROVIDER_VERSION, "linux_amd64");
  if (!existsSync(folder)) {
    const plugins = readdirSync(join(TOOLS, "plugins"), { recursive: true, encoding: "utf8" });
    const binary = plugins.find((path) => basename(path).startsWith("terraform-provider-aws"));
    mkdirSync(folder, { recursive: true });
    // OpenTofu does not follow a symbolic link here.
    linkSync(join(TOOLS, "plugins", binary), join(folder, basename(binary)));
  }
  config = join(mkdtempSync(join(tmpdir(), "latchkey-tofu-")), "tofurc");
  writeFileSync(config, `provider_installation {\n  filesystem_mirror {\n    path = "${mirror}"\n  }\n}\n`);
  return config;
}
