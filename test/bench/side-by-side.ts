import { join } from "node:path";
import { IAM } from "@aws-sdk/client-iam";
import { MOTO_PROVIDER, mirrorConfig, startMoto, tofu, toolPath } from "../conformance/support/tools.ts";
import { DEFAULT_TRUST } from "../stand-ins/clouds.ts";
import { serveLoopback } from "../stand-ins/http.ts";
import { LOOPBACK_ONLY } from "../support/environment.ts";
import { DEPLOYER, estate, policyEdit } from "../support/estate.ts";
import { checkout } from "./checkout.ts";
import { repeat, summary, timed } from "./measure.ts";

const ROUNDS = 3;
const PLANS_PER_ROUND = 3;

/** Runs `plan` once through a proxy. The timed runs go straight to moto. */
async function callsOf(plan: (env: object) => Promise<unknown>, moto: { url: string; env: object }) {
  const proxy = await serveLoopback(({ method, headers, body }) => ({
    name: "forwarded",
    async run() {
      const passed = { authorization: headers.authorization, "content-type": headers["content-type"] };
      const response = await fetch(moto.url, { method, body, headers: passed });
      return { status: response.status, body: await response.text() };
    },
  }));
  await plan({ AWS_ENDPOINT_URL: proxy.url }).finally(proxy.stop);
  return proxy.calls.length;
}

async function addDeployer(endpoint: string) {
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = "true";
  const iam = new IAM({ endpoint, region: "us-east-1", credentials: { accessKeyId: "test", secretAccessKey: "test" } });
  const RoleName = DEPLOYER.name;
  await iam.createRole({ RoleName, AssumeRolePolicyDocument: JSON.stringify(DEFAULT_TRUST) });
  await iam.putRolePolicy({ RoleName, PolicyName: "deploy", PolicyDocument: JSON.stringify(DEPLOYER.policy) });
}

async function measure() {
  const moto = await startMoto();
  try {
    const env = { ...LOOPBACK_ONLY, ...moto.env };
    const repository = checkout({
      ...estate(600).files,
      "iam/provider.tf": MOTO_PROVIDER,
      ".gitignore": ".terraform*\n*.tfstate*\n",
    });
    const cwd = join(repository.folder, "iam");
    console.error("Applying 600 resources to moto with OpenTofu");
    // moto fails now and then when two roles are created at once.
    for (const args of [["init"], ["apply", "-auto-approve", "-parallelism=1"]]) {
      const { status, stderr } = await tofu(args, { cwd, env });
      if (status !== 0) throw new Error(stderr);
    }
    await addDeployer(moto.url);
    repository.write(policyEdit());

    const theirs = (own = {}) =>
      timed(
        [toolPath("tofu"), "plan", "-no-color"],
        { cwd, env: { ...env, TF_CLI_CONFIG_FILE: mirrorConfig(), ...own } },
        "0 to add, 1 to change, 0 to destroy",
      );
    const ours = (own = {}) => repository.plan({ ...env, ...own });
    console.error("Planning with each in turn");
    const calls = { tofu: await callsOf(theirs, moto), latchkey: await callsOf(ours, moto) };
    const rounds = await repeat(ROUNDS, async () => ({
      tofu: await theirs(),
      latchkey: await repeat(PLANS_PER_ROUND, () => ours()),
    }));
    return {
      tofu: { ...summary(rounds.map((round) => round.tofu)), calls: calls.tofu },
      latchkey: { ...summary(rounds.flatMap((round) => round.latchkey)), calls: calls.latchkey },
    };
  } finally {
    moto.stop();
  }
}

let measured: ReturnType<typeof measure> | undefined;

/** Both tools on one checkout and one moto. It takes minutes, so the rows that need it share one measurement. */
export function sideBySide() {
  measured ??= measure();
  return measured;
}
