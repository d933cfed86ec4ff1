import { execFile } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { pipeline } from "node:stream";
import { LOOPBACK_ONLY } from "../../support/environment.ts";
import { QUICK, reattachTo } from "./reattach.ts";
import { TOOLS, toolPath } from "./tools.ts";

export const CURRENT_PROVIDERS = { aws: "6.46.0", google: "7.33.0" };

function providerBinary(name, version) {
  const plugins = [join(TOOLS, "envs", `${name}-${version}`), join(TOOLS, "plugins")].filter(existsSync);
  const binary = plugins
    .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: "utf8" }).map((path) => join(folder, path)))
    .find((path) => basename(path).startsWith(`terraform-provider-${name}_v${version}`));
  if (!binary) throw new Error(`Provider ${name} ${version} is not installed: run .ci/install-tools`);
  return binary;
}

/** Overridden providers need no `tofu init` and are not hashed on each run. The empty mirror rules out any download. */
function cliConfig(providers, emptyFolder) {
  const overrides = Object.entries(providers).map(
    ([name, version]) => `    "hashicorp/${name}" = "${dirname(providerBinary(name, version))}"\n`,
  );
  return `provider_installation {
  dev_overrides {
${overrides.join("")}  }
  filesystem_mirror {
    path = "${emptyFolder}"
  }
}
`;
}

/**
 * Runs a program in a network namespace with only loopback, where of this machine's listeners only `ports` answer.
 * It inherits no credentials. Where there can be no such namespace the program is not started, and the status is not 0.
 */
export async function runIsolated(
  program,
  args,
  { cwd = undefined, env = {}, ports = [], onStart = (_child) => {} } = {},
) {
  const home = mkdtempSync(join(tmpdir(), "latchkey-isolated-"));
  const sockets = join(home, "sockets");
  mkdirSync(sockets);
  const bridges = ports.map((port) =>
    createServer((client) =>
      pipeline(client, connect({ port, host: "127.0.0.1", noDelay: true }), client, () => {}),
    ).listen(join(sockets, String(port))),
  );
  await Promise.all(bridges.map((bridge) => once(bridge, "listening")));

  const command = ["-rn", process.execPath, join(import.meta.dirname, "isolate.mjs"), sockets, program, ...args];
  const options = { cwd, env: { PATH: process.env.PATH, HOME: home, ...LOOPBACK_ONLY, ...env }, maxBuffer: 1 << 28 };
  const result = await new Promise((done) => {
    const child = execFile("unshare", command, options, (error, stdout, stderr) =>
      done({ status: error ? (error.code ?? 1) : 0, stdout, stderr }),
    );
    child.stdin.end();
    onStart(child);
  });
  for (const bridge of bridges) bridge.close();
  rmSync(home, { recursive: true });
  return result;
}

/**
 * The only way to run the Google provider, which calls Google's user-info host and the metadata server whatever its
 * endpoints are. `providers` gives the version of each. Do not run `init`; a root with modules needs `get`.
 */
export async function isolatedTofu(args, { providers = CURRENT_PROVIDERS, env = {}, ...options } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "latchkey-tofu-"));
  try {
    const config = join(folder, "tofurc");
    writeFileSync(config, cliConfig(providers, folder));
    return await runIsolated(toolPath("tofu"), args, {
      ...options,
      env: { TF_CLI_CONFIG_FILE: config, TF_IN_AUTOMATION: "1", ...QUICK, ...env },
    });
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Starts a provider under the same isolation, to serve many runs. Those need `env`, and only one provider block. */
export async function startIsolatedProvider(name, version, { env, ports }) {
  let ended = Promise.resolve();
  const child = await new Promise((onStart, fail) => {
    ended = runIsolated(providerBinary(name, version), ["-debug"], { env: { ...QUICK, ...env }, ports, onStart }).catch(
      fail,
    );
  });
  return { env: await reattachTo(child, name), stop: () => child.kill("SIGINT") && ended };
}
