import type { Command } from "commander";
import { UserError } from "../../core/errors.ts";
import { code } from "../../core/text.ts";
import { whatCan } from "../../plan/index.ts";
import { addGraphOptions, askGraph, printAnswers } from "../ask-graph.ts";
import type { Shell } from "../shell.ts";

const EXAMPLES = `
Examples:
  latchkey can role/preview --offline
  latchkey can repo:example/shop:pull_request --account 123456789012`;

export function describe(command: Command): void {
  addGraphOptions(command)
    .argument("<principal>", "a name, ARN, Google member or token subject, or a glob of them")
    .addHelpText("after", EXAMPLES);
}

export async function run(command: Command, shell: Shell): Promise<number> {
  const [principal = ""] = command.args;
  const result = await askGraph(command, shell, whatCan(principal));
  if (result.answers.length === 0 && result.unchecked.length === 0) {
    throw new UserError(
      `No principal is called ${code(principal)}. Give its name, its ARN, or a glob such as \`role/*\`.`,
    );
  }
  return printAnswers(command, shell, result);
}
