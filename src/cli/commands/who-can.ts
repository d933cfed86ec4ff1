import type { Command } from "commander";
import { UserError } from "../../core/errors.ts";
import { faultOfRequest, whoCan } from "../../plan/index.ts";
import { addGraphOptions, askGraph, printAnswers } from "../ask-graph.ts";
import type { Shell } from "../shell.ts";

const EXAMPLES = `
Examples:
  latchkey who-can s3:GetObject 'arn:aws:s3:::ledger/*' --offline
  latchkey who-can storage.objects.get gs://ledger --account shop-prod`;

export function describe(command: Command): void {
  addGraphOptions(command)
    .argument("<action>", "an IAM action or a Lake Formation or Google permission")
    .argument("<resource>", "an ARN, gs://BUCKET or bq://PROJECT.DATASET")
    .addHelpText("after", EXAMPLES);
}

export async function run(command: Command, shell: Shell): Promise<number> {
  const [action = "", resource = ""] = command.args;
  const fault = await faultOfRequest({ action, resource });
  if (fault) throw new UserError(fault);
  return printAnswers(command, shell, await askGraph(command, shell, whoCan({ action, resource })));
}
