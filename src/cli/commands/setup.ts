import type { Command } from "commander";
import { EXIT } from "../../report/verdict.ts";
import { wholeNumber } from "../flags.ts";
import type { Shell } from "../shell.ts";

interface Flags {
  readonly webhookUrl: string;
  readonly organization?: string;
  readonly port?: number;
}

export function describe(command: Command): void {
  command
    .requiredOption("--webhook-url <url>", "where GitHub will reach `latchkey serve`")
    .option("--organization <name>", "the organization that owns the App (default: your own account)")
    .option("--port <port>", "the loopback port of the registration page", wholeNumber);
}

export async function run(command: Command, shell: Shell): Promise<number> {
  const { setup } = await import("../../github/setup.ts");
  const { url, done } = await setup(command.opts<Flags>(), shell.env);
  shell.print(`Open ${url} to register the App.`);
  shell.print(`The App's keys are in .env. Install it at ${await done}, then run \`latchkey doctor\`.`);
  return EXIT.fine;
}
