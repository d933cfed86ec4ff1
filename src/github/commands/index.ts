import { accept } from "./accept.ts";
import { apply } from "./apply.ts";
import { cancel } from "./cancel.ts";
import type { Command } from "./command.ts";
import { help } from "./help.ts";
import { parseCommands } from "./parse.ts";
import { plan } from "./plan.ts";
import { testExamples } from "./test-examples.ts";

export const COMMANDS: readonly Command[] = [plan, apply, cancel, accept, testExamples, help];

const MOST_PER_COMMENT = 50;

/** Other bots have commands too, so one that is not in the table is passed over without a word. */
export function commandsIn(body = ""): { command: Command; argument: string }[] {
  return parseCommands(body)
    .flatMap(({ name, argument }) =>
      COMMANDS.filter((known) => known.name === name).map((command) => ({ command, argument })),
    )
    .slice(0, MOST_PER_COMMENT);
}
