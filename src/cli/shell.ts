import { styleText } from "node:util";
import { oneLine } from "../core/text.ts";
import type { Paint } from "../report/text.ts";

/** All that a command knows of the process that runs it. */
export interface Shell {
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
  /** Colours text for standard output, if that is a terminal. */
  readonly paint: Paint;
  /** Writes the result, and a line break, to standard output. */
  print(text: string): void;
  /** Writes to standard error. */
  note(text: string): void;
  /** Shows a step on a terminal, until the next step or output. */
  progress(step: string): void;
  /** Absent when there is no terminal to ask at. */
  readonly ask?: (question: string) => Promise<string>;
}

const CLEAR_LINE = "\r\u001B[2K";

export function processShell(): Shell {
  const { stdout, stderr, env } = process;
  const coloured = stdout.isTTY && stdout.hasColors();
  let stepShown = false;

  const write = (stream: NodeJS.WriteStream, text: string) => {
    if (stepShown) stderr.write(CLEAR_LINE);
    stepShown = false;
    stream.write(`${env.GITHUB_ACTIONS ? withoutWorkflowCommands(text) : text}\n`);
  };
  // A reader such as `head` may stop listening. The exit status still has to be the plan's.
  stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });

  return {
    cwd: process.cwd(),
    env,
    paint: (style, text) => (coloured ? styleText(style, text) : text),
    print: (text) => write(stdout, text),
    note: (text) => write(stderr, text),
    progress(step) {
      if (!stderr.isTTY || env.TERM === "dumb") return;
      stderr.write(`${CLEAR_LINE}${oneLine(step).slice(0, (stderr.columns || 80) - 2)}…`);
      stepShown = true;
    },
    ask: stderr.isTTY && process.stdin.isTTY ? askTerminal : undefined,
  };
}

/** The runner obeys `::name::` at the start of a line, and `##[name]` anywhere in one. */
function withoutWorkflowCommands(text: string): string {
  return text.replace(/^([^\S\r\n]*):(?=:)/gm, "$1: ").replaceAll("##[", "## [");
}

async function askTerminal(question: string): Promise<string> {
  const { createInterface } = await import("node:readline");
  const lines = createInterface({ input: process.stdin, output: process.stderr });
  return new Promise<string>((resolve) => {
    lines.on("close", () => resolve("")).question(question, resolve);
  }).finally(() => lines.close());
}
