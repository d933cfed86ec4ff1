import type { Command } from "commander";
import { UserError } from "../../access/errors.ts";
import { code, count, oneLine } from "../../access/text.ts";
import { connect, type Targets } from "../../clouds/connect.ts";
import { parseOperatorConfig } from "../../config/load.ts";
import type { OperatorConfig } from "../../config/operator.ts";
import { checkApp } from "../../github/doctor.ts";
import { EXIT } from "../../report/verdict.ts";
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
  const groups = await Promise.all([checkApp(env), checkStore(env), checkTargets(env.LATCHKEY_CONFIG, shell)]);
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

function checkStore(env: NodeJS.ProcessEnv): Promise<Check> {
  return check("Store", "Set `LATCHKEY_STORE` to a file that can be written, or mend `DATABASE_URL`.", async () => {
    const options = storeOptionsFrom(env);
    const store = await openStore(options);
    const { waiting, failed } = await store.jobs.counts().finally(() => store.close());
    const where = options.databaseUrl ? "PostgreSQL" : code(options.path ?? "");
    return `${where}, with ${count(waiting, "job")} waiting and ${failed} failed`;
  });
}

async function checkTargets(file: string | undefined, { cwd }: Shell): Promise<Check[]> {
  const name = "Operator config";
  if (!file) return [{ name, ok: true, detail: "none, so every plan is offline. `LATCHKEY_CONFIG` names one." }];
  let roles: Role[] = [];
  const parsed = await check(name, "Compare it with config/operator.example.yml.", async () => {
    const config = parseOperatorConfig(await readNamedText(cwd, file), file);
    roles = rolesOf(config);
    return `${count(config.aws.length, "AWS account")} and ${count(config.google.length, "Google project")}`;
  });
  return [parsed, ...(await Promise.all(roles.map(checkRole)))];
}

interface Role {
  readonly name: string;
  readonly remedy: string;
  readonly targets: Omit<Targets, "session">;
}

function rolesOf({ aws, google }: OperatorConfig): Role[] {
  const uses = (plan: string | undefined, apply: string | undefined): [string, string | undefined][] =>
    plan === apply
      ? [["plan and apply", plan]]
      : [
          ["plan", plan],
          ["apply", apply],
        ];
  return [
    ...aws.flatMap(({ account, region, planRole, applyRole }) =>
      uses(planRole, applyRole).map(([use, role]) => ({
        name: `AWS account ${account} (${use})`,
        remedy: role
          ? `Let the server's credentials call \`sts:AssumeRole\` on ${code(role)}, and trust them in that role.`
          : "Give the server credentials of this account, or name a role in it as `planRole` and `applyRole`.",
        targets: { aws: [{ account, region, role }] },
      })),
    ),
    ...google.flatMap(({ project, planServiceAccount, applyServiceAccount }) =>
      uses(planServiceAccount, applyServiceAccount).map(([use, serviceAccount]) => ({
        name: `Google project ${project} (${use})`,
        remedy: serviceAccount
          ? `Give the server \`roles/iam.serviceAccountTokenCreator\` on ${code(serviceAccount)}.`
          : "Give the server Application Default Credentials that can read this project.",
        targets: { google: [{ project, serviceAccount }] },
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
