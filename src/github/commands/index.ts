import { distance } from "fastest-levenshtein";
import { accept } from "./accept.ts";
import { apply } from "./apply.ts";
import { cancel } from "./cancel.ts";
import type { Command } from "./command.ts";
import { help } from "./help.ts";
import { type ParsedCommand, parseCommands } from "./parse.ts";
import { plan } from "./plan.ts";
import { saysCancel } from "./says-cancel.ts";
import { testExamples } from "./test-examples.ts";

export const COMMANDS: readonly Command[] = [plan, apply, cancel, accept, testExamples, help];

export interface Invocation {
  readonly command: Command;
  readonly argument: string;
  /** It names Latchkey, so it cannot be meant for another bot. */
  readonly addressed: boolean;
  /** It is not written as the manual says. Only `/cancel` is carried out even so; the others get a hint. */
  readonly nearMiss: boolean;
}

const MOST_PER_COMMENT = 50;
/** One letter away from a shorter name is another word: `/helm`, `/play`. */
const SHORTEST_MISSPELT = 5;

/** In the order written. Other bots have commands too, so one that is nothing like ours is passed over. */
export function commandsIn(body = ""): Invocation[] {
  const found = parseCommands(body).flatMap(resolve).slice(0, MOST_PER_COMMENT);
  if (found.some(({ command }) => command === cancel) || !saysCancel(body)) return found;
  // `/latchkey stop` is no request for help.
  const addressed = found.some((each) => each.addressed);
  return [
    ...found.filter(({ command }) => command !== help),
    { command: cancel, argument: "", addressed, nearMiss: true },
  ];
}

function resolve({ name, argument, addressed, ambiguous }: ParsedCommand): Invocation[] {
  const exact = COMMANDS.find((command) => command.name === name);
  const command = exact ?? COMMANDS.find((each) => isMisspelling(name, each.name));
  if (command) return [{ command, argument, addressed, nearMiss: ambiguous || !exact }];
  const wantsHelp = !ambiguous && (name === "latchkey" || (addressed && argument === ""));
  return wantsHelp ? [{ command: help, argument: "", addressed: true, nearMiss: false }] : [];
}

/** One letter is wrong, missing or extra, or two have changed places. */
function isMisspelling(typed: string, name: string): boolean {
  const sorted = (word: string) => [...word].sort().join("");
  return name.length >= SHORTEST_MISSPELT && distance(typed, name) <= (sorted(typed) === sorted(name) ? 2 : 1);
}
