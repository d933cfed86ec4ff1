import { Command, CommanderError } from "commander";
import { UserError } from "../core/errors.ts";
import { oneLine } from "../core/text.ts";
import { EXIT } from "../report/verdict.ts";
import { COMMANDS } from "./commands/index.ts";
import type { Shell } from "./shell.ts";
import { VERSION } from "./version.ts";

const STATUS_HELP = `
Exit status:
  0  fine
  1  the change introduces an error, or an apply or a check failed
  2  Latchkey could not run
  3  no error was found, but part of the change is unchecked`;

/** Resolves with the exit status, and never rejects. */
export async function runProgram(args: readonly string[], shell: Shell): Promise<number> {
  let status: number = EXIT.fine;
  try {
    const program = new Command("latchkey")
      .description("Tells a reviewer what a Terraform or Crossplane change will really do to cloud access.")
      .version(VERSION)
      .addHelpText("after", STATUS_HELP)
      .configureOutput({
        writeOut: (text) => shell.print(text.trimEnd()),
        writeErr: (text) => shell.note(text.trimEnd()),
        // A misspelt `--var=NAME=VALUE` would be repeated whole.
        outputError: (text, write) => write(text.replace(/(unknown option '[^=']*)=.*'/s, "$1'")),
      })
      .exitOverride();
    const named = args[0] === "help" ? args[1] : args[0];
    for (const [name, summary, load] of COMMANDS) {
      const command = program.command(name).description(summary);
      if (name === named) (await load()).describe(command);
      command.action(async () => {
        status = await (await load()).run(command, shell);
      });
    }
    await program.parseAsync(args, { from: "user" });
    return status;
  } catch (error) {
    return reportFailure(error, shell);
  }
}

export function reportFailure(error: unknown, shell: Shell): number {
  // Commander has already printed its help or its complaint.
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.fine : EXIT.couldNotRun;
  const text = error instanceof UserError ? error.message : `unexpected failure: ${stackOf(error)}`;
  shell.note(`latchkey: ${text.split("\n").map(oneLine).join("\n")}`);
  return EXIT.couldNotRun;
}

function stackOf(error: unknown): string {
  return (error instanceof Error && error.stack) || String(error);
}
