import type { Command } from "commander";
import { parseOperatorConfig } from "../../config/load.ts";
import { type AwsTarget, allowsWrites, type GoogleTarget, type OperatorConfig } from "../../config/operator.ts";
import { UserError } from "../../core/errors.ts";
import { code, count, oneLine } from "../../core/text.ts";
import { checkApp, checkRepositories } from "../../github/doctor/index.ts";
import { serverSettings } from "../../github/settings.ts";
import { EXIT } from "../../report/verdict.ts";
import { connect, type Targets } from "../../services/connection/connect.ts";
import { openStore, storeOptionsFrom } from "../../store/store.ts";
import { readNamedText } from "../files.ts";
import { serverEnvironment } from "../settings.ts";
import type { Shell } from "../shell.ts";

interface Check {
  readonly name: string;
  readonly ok: boolean;
  readonly detail: string;
}

export function describe(command: Command): void {
  command.option("--config <file>", "the operator config (default: $LATCHKEY_CONFIG)");
}

export async function run(command: Command, shell: Shell): Promise<number> {
  const env = serverEnvironment(shell, command.opts<{ config?: string }>().config);
  shell.progress("Checking");
  const groups = await Promise.all([
    checkApp(env),
    checkSettings(env),
    checkStore(env),
    checkOperatorConfig(env, shell),
  ]);
  const checks = groups.flat();
  for (const { name, ok, detail } of checks) {
    const mark = ok ? shell.paint("green", "ok    ") : shell.paint("red", "failed");
    shell.print(`${mark} ${oneLine(name)}: ${detail.split("\n").map(oneLine).join("\n       ")}`);
  }
  return checks.every(({ ok }) => ok) ? EXIT.fine : EXIT.failed;
}

async function check(name: string, remedy: string, attempt: () => Promise<string>): Promise<Check> {
  try {
    return { name, ok: true, detail: await attempt() };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { name, ok: false, detail: `${error.message}\n${remedy}` };
  }
}

function checkSettings(env: NodeJS.ProcessEnv): Promise<Check> {
  return check("Settings", "`serve` does not start until the environment or `.env` is corrected.", async () => {
    const { HOST, PORT } = serverSettings(env);
    return `${code("serve")} listens on ${code(`${HOST}:${PORT}`)}`;
  });
}

function checkStore(env: NodeJS.ProcessEnv): Promise<Check> {
  const remedy = env.DATABASE_URL
    ? "Correct `DATABASE_URL`, or unset it to use a SQLite file."
    : "Set `LATCHKEY_STORE` to a file that can be written.";
  return check("Store", remedy, async () => {
    const options = storeOptionsFrom(env);
    const store = await openStore(options);
    const { waiting, failed } = await store
      .checkWritable()
      .then(() => store.jobs.counts())
      .finally(store.close);
    const where = options.databaseUrl ? "PostgreSQL" : code(options.path ?? "");
    return `${where}, with ${count(waiting, "job")} waiting and ${failed} failed`;
  });
}

async function checkOperatorConfig(env: NodeJS.ProcessEnv, { cwd }: Shell): Promise<Check[]> {
  const file = env.LATCHKEY_CONFIG;
  const name = "Operator config";
  if (!file) return [{ name, ok: true, detail: "none, so every plan is offline. `LATCHKEY_CONFIG` names one." }];
  let config: OperatorConfig | undefined;
  const parsed = await check(name, "Compare it with config/operator.example.yml.", async () => {
    config = parseOperatorConfig(await readNamedText(cwd, file), file);
    return `${count(config.aws.length, "AWS account")} and ${count(config.google.length, "Google project")}`;
  });
  if (!config) return [parsed];
  return [parsed, ...(await checkRepositories(env, config)), ...(await Promise.all(rolesOf(config).map(checkRole)))];
}

interface Role {
  readonly name: string;
  readonly remedy: string;
  readonly targets: Omit<Targets, "session">;
}

/** Each identity that the server would use in a target, with what it is used for. */
function usesOf(target: AwsTarget | GoogleTarget, plan?: string, apply?: string): [string, string | undefined][] {
  if (!allowsWrites(target)) return [["read-only", plan]];
  if (target.sandbox) return [["sandbox", apply]];
  if (plan === apply) return [["plan and apply", plan]];
  return [
    ["plan", plan],
    ["apply", apply],
  ];
}

function rolesOf({ aws, google }: OperatorConfig): Role[] {
  return [
    ...aws.flatMap((target) =>
      usesOf(target, target.planRole, target.applyRole).map(([use, role]) => ({
        name: `AWS account ${target.account} (${use})`,
        remedy: role
          ? `Let the server's credentials call \`sts:AssumeRole\` on ${code(role)}, and trust them in that role. If it asks for an external id, set \`externalId\`.`
          : "Give the server credentials of this account, or name a role in it as `planRole` and `applyRole`.",
        targets: { aws: [{ account: target.account, region: target.region, externalId: target.externalId, role }] },
      })),
    ),
    ...google.flatMap((target) =>
      usesOf(target, target.planServiceAccount, target.applyServiceAccount).map(([use, serviceAccount]) => ({
        name: `Google project ${target.project} (${use})`,
        remedy: serviceAccount
          ? `Give the server \`roles/iam.serviceAccountTokenCreator\` on ${code(serviceAccount)}.`
          : "Give the server Application Default Credentials that can read this project.",
        targets: { google: [{ project: target.project, serviceAccount }] },
      })),
    ),
  ];
}

function checkRole({ name, remedy, targets }: Role): Promise<Check> {
  return check(name, remedy, async () => {
    const [identity] = await connect({ ...targets, session: "latchkey-doctor" }).identities();
    return identity?.actor ? `signed in as ${code(identity.actor)}` : "signed in";
  });
}
