import { setFlagsFromString } from "node:v8";
import type { Command } from "commander";
import { EXIT } from "../../report/verdict.ts";
import { delayOptimiser } from "../optimiser.ts";
import { serverEnvironment } from "../settings.ts";
import type { Shell } from "../shell.ts";

const SIGNALS = ["SIGTERM", "SIGINT"] as const;
const FLUSH_MS = 200;

export function describe(command: Command): void {
  command
    .option("--config <file>", "the operator config (default: $LATCHKEY_CONFIG)")
    .addHelpText("after", "\nOther settings come from the environment and from .env, which `latchkey setup` writes.");
}

export async function run(command: Command, shell: Shell): Promise<number> {
  const env = serverEnvironment(shell, command.opts<{ config?: string }>().config);
  const { serve } = await import("../../github/serve.ts");
  // Left alone, V8 lets each thread's heap grow to four times what is live before it collects.
  setFlagsFromString("--heap-growing-percent=50");
  // Optimising undici's parser, which is WebAssembly, would take a core from the first burst of webhooks and gain little.
  setFlagsFromString("--no-wasm-dynamic-tiering --no-wasm-tier-up");
  delayOptimiser();
  const signalled = firstSignal();
  const server = await serve(env);
  await signalled;
  await server.stop();
  // A call that an aborted job left unanswered would keep the process alive until it is killed.
  setTimeout(() => process.exit(EXIT.fine), FLUSH_MS).unref();
  return EXIT.fine;
}

/** A second signal finds no listener, and so ends the process at once. */
function firstSignal(): Promise<void> {
  return new Promise((resolve) => {
    const listener = () => {
      for (const signal of SIGNALS) process.off(signal, listener);
      resolve();
    };
    for (const signal of SIGNALS) process.on(signal, listener);
  });
}
