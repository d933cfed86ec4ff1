/**
 * Runs pairs through OpenTofu on moto and records what happens, as plain data. Starting the provider costs more than
 * most applies do, so one provider process serves them all, and many pairs share a root as independent modules.
 */
import { spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { IAMClient, paginateGetAccountAuthorizationDetails } from "@aws-sdk/client-iam";
import { LOOPBACK_ONLY } from "../../support/environment.ts";
import { QUICK, reattachTo } from "../support/reattach.ts";
import { MOTO_PROVIDER, startMoto, TOOLS, tofu } from "../support/tools.ts";
import { startStrictIam } from "./strict-iam.ts";

/** One apply for the merge, two for repairs, and one that must find nothing to do. */
const APPLIES = 4;
const PROVIDER = "plugins/registry.terraform.io/hashicorp/aws/6.46.0/linux_amd64/terraform-provider-aws_v6.46.0";

async function startProvider(env) {
  const child = spawn(join(TOOLS, PROVIDER), ["-debug"], {
    env: { ...process.env, ...LOOPBACK_ONLY, ...QUICK, ...env },
    stdio: ["ignore", "pipe", "ignore"],
  });
  return { env: { ...QUICK, ...(await reattachTo(child, "aws")) }, stop: () => child.kill("SIGINT") };
}

export async function startOpenTofu() {
  const moto = await startMoto();
  const iam = await startStrictIam(moto.url);
  const provider = await startProvider({ ...moto.env, AWS_ENDPOINT_URL: iam.url });
  return {
    moto,
    stop: () => [provider, iam, moto].map(({ stop }) => stop()),
    /**
     * `pairs` maps a name, `c` and a number, to the files of `base` and `head`. Gives for each name the apply of base
     * and the applies of head, which go on until one fails or has nothing to do. `afterBase` can read the cloud.
     */
    async observe(pairs, afterBase = async () => {}) {
      await moto.reset();
      iam.forget();
      const cwd = mkdtempSync(join(tmpdir(), "latchkey-simulation-"));
      const observed = new Map([...pairs.keys()].map((name) => [name, []]));
      const applyAll = async (names, side) => {
        for (const name of names) writeFiles(join(cwd, name), pairs.get(name)[side]);
        iam.beginApply();
        const { changed, errors, isApplied } = await apply(cwd, names, provider.env);
        const held = await grantsIn(moto);
        // What is refused in the plan, as a cycle is, stops the whole root. The other pairs have then not had their turn.
        for (const name of isApplied ? names : errors.keys())
          observed.get(name).push({ changed: changed.has(name), errors: errors.get(name) ?? [], held: held(name) });
      };
      const goesOn = (name) => {
        const applies = observed.get(name);
        return applies.length <= APPLIES && applies.at(-1).changed && applies.at(-1).errors.length === 0;
      };
      let names = [...pairs.keys()];
      await applyAll(names, "base");
      await afterBase();
      for (names = names.filter(goesOn); names.length > 0; names = names.filter(goesOn)) {
        keepInState(cwd, names);
        await applyAll(names, "head");
      }
      rmSync(cwd, { recursive: true });
      return new Map([...observed].map(([name, [start, ...applies]]) => [name, { start, applies }]));
    },
  };
}

function writeFiles(folder, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

const pairOf = (text) => /\bmodule\.(c\d+)\b/.exec(text)?.[1];

/** A pair that is finished is forgotten, so that it is not refreshed again. */
function keepInState(cwd, names) {
  const path = join(cwd, "terraform.tfstate");
  const state = JSON.parse(readFileSync(path, "utf8"));
  const resources = state.resources.filter(({ module }) => names.includes(pairOf(module)));
  writeFileSync(path, JSON.stringify({ ...state, resources }));
}

async function apply(cwd, names, env) {
  const calls = names.map((name) => `module "${name}" {\n  source = "./${name}"\n}\n`);
  writeFiles(cwd, { "main.tf": MOTO_PROVIDER + calls.join("") });
  const modules = await tofu(["get"], { cwd, env });
  if (modules.status !== 0) throw new Error(modules.stderr);
  const { stdout, stderr } = await tofu(["apply", "-auto-approve", "-json"], { cwd, env });
  const events = stdout.split("\n").flatMap((line) => (line ? JSON.parse(line) : []));

  const errors = new Map();
  for (const { diagnostic } of events.filter((event) => event.diagnostic?.severity === "error")) {
    const { address = "", summary, detail, range } = diagnostic;
    // All cycles come in one diagnostic, a line each.
    for (const error of summary.match(/Cycle: .*/g) ?? [`${address} ${summary} ${detail}`.trim()]) {
      const name = pairOf(error) ?? /\b(c\d+)[-/]/.exec(`${error} ${range?.filename}`)?.[1];
      if (!name) throw new Error(error);
      errors.set(name, [...(errors.get(name) ?? []), error]);
    }
  }
  const isApplied = events.some(({ type, changes }) => type === "apply_start" || changes?.operation === "apply");
  if (!isApplied && errors.size === 0) throw new Error(stdout + stderr);
  const planned = events.filter(
    ({ type, change }) => type === "planned_change" && !["move", "forget", "remove", "noop"].includes(change.action),
  );
  return { changed: new Set(planned.map(({ change }) => pairOf(change.resource.addr))), errors, isApplied };
}

/** Gives for a pair's name all that its principals have, as `holder item`. */
async function grantsIn(moto) {
  const client = new IAMClient({
    endpoint: moto.url,
    region: "us-east-1",
    credentials: { accessKeyId: "test", secretAccessKey: "test" },
  });
  const grants = [];
  for await (const page of paginateGetAccountAuthorizationDetails({ client }, { Filter: ["Role", "User", "Group"] })) {
    for (const kind of ["Role", "User", "Group"]) {
      for (const detail of page[`${kind}DetailList`] ?? []) {
        const name = detail[`${kind}Name`];
        const policies = [...(detail.AttachedManagedPolicies ?? []), ...(detail[`${kind}PolicyList`] ?? [])];
        grants.push(...policies.map(({ PolicyName }) => [name, PolicyName]));
        grants.push(...(detail.GroupList ?? []).map((group) => [group, name]));
      }
    }
  }
  return (pair) =>
    grants
      .filter(([holder]) => holder.startsWith(`${pair}-`))
      .map((names) => names.map((name) => name.split("-").at(-1)).join(" "))
      .sort();
}
