import { hostname } from "node:os";
import { parseOperatorConfig } from "../../config/load.ts";
import { type OperatorConfig, operatorSchema } from "../../config/operator.ts";
import { unique } from "../../core/collections.ts";
import { UserError } from "../../core/errors.ts";
import { code, count, oneLine } from "../../core/text.ts";
import { cloudsOf, type RunRequest } from "../../examples/run.ts";
import { idsOf, type Sandbox } from "../../examples/sandbox.ts";
import { recoverRuns, sweepExpired } from "../../examples/sweep.ts";
import type { ExampleRun } from "../../store/examples.ts";
import { byCloud, defaultRegion } from "../credentials.ts";
import { readNamedText } from "../files.ts";
import type { Shell } from "../shell.ts";

/** With an operator config, only what it marks is a sandbox. Without one, the ids get the default settings. */
export async function sandboxNamed(ids: readonly string[], file: string | undefined, shell: Shell): Promise<Sandbox> {
  const { accounts, projects } = byCloud(ids);
  if (accounts.length > 1 || projects.length > 1) {
    throw new UserError("`--sandbox` takes one AWS account and one Google project at most.");
  }
  const region = await defaultRegion(shell);
  const operator: OperatorConfig = file
    ? parseOperatorConfig(await readNamedText(shell.cwd, file), file)
    : operatorSchema.parse({
        aws: accounts.map((account) => ({ account, region, sandbox: {} })),
        google: projects.map((project) => ({ project, sandbox: {} })),
      });
  const aws = operator.aws.find(({ account }) => accounts.includes(account));
  const google = operator.google.find(({ project }) => projects.includes(project));
  const sandbox = {
    aws: aws?.sandbox && { account: aws.account, region: aws.region, sandbox: aws.sandbox },
    google: google?.sandbox && { project: google.project, sandbox: google.sandbox },
  };
  const unmarked = ids.find((id) => !idsOf(sandbox).includes(id));
  if (unmarked !== undefined) throw new UserError(`${code(file ?? "")} does not mark ${code(unmarked)} as a sandbox.`);
  return sandbox;
}

function hasEnded({ owner: { host, pid } }: ExampleRun): boolean {
  if (host !== hostname()) return false;
  try {
    // Signal 0 is not sent: it only asks whether the process exists.
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
}

/** Removes what earlier runs left in the sandbox, and says what it could not. */
export async function cleanUpEarlierRuns(
  { store, sandbox, connection, redact }: Pick<RunRequest, "store" | "sandbox" | "connection" | "redact">,
  shell: Shell,
): Promise<void> {
  shell.progress("Cleaning up after earlier runs");
  const clouds = cloudsOf(connection);
  const recorded = await recoverRuns({ store, clouds, ids: idsOf(sandbox), hasEnded });
  const expired = await sweepExpired(clouds, [sandbox], await store.now());
  const leftovers = unique([...recorded.leftovers, ...expired]);
  const shown = redact && leftovers.length > 0 ? [count(leftovers.length, "object")] : leftovers;
  for (const leftover of shown) shell.note(oneLine(`Left behind by an earlier run: ${leftover}.`));
}
