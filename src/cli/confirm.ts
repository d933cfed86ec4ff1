import { UserError } from "../core/errors.ts";
import type { Shell } from "./shell.ts";

/** Only the whole word counts, so that a stray key writes nothing. Without a terminal it refuses. */
export async function confirm(question: string, { ask }: Shell): Promise<boolean> {
  if (!ask) throw new UserError("There is no terminal to ask at, so nothing was changed. `--yes` skips the question.");
  return (await ask(`\n${question} Type yes to go ahead: `)).trim().toLowerCase() === "yes";
}
