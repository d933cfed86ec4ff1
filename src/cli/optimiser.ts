import { setFlagsFromString } from "node:v8";

/** How many bytes of a function's bytecode V8 runs before it considers optimising it. */
const BUDGET = { onNode20: 67_584, delayed: 1_000_000 };

function setBudget(budget: number): void {
  if (process.versions.node.startsWith("20.")) setFlagsFromString(`--interrupt-budget=${budget}`);
}

/**
 * Node 20 has only V8's slow optimiser, and starts it so early that a third of the CPU time of a command, or of a young
 * server, goes on code that is ready too late. Code caches, Node's own among them, hold only for the default flags.
 */
export function delayOptimiser(): void {
  setBudget(BUDGET.delayed);
}

/** Runs `load` under the default flags, so that it can use code caches, and delays the optimiser afterwards. */
export function withDefaultFlags<T>(load: () => T): T {
  setBudget(BUDGET.onNode20);
  try {
    return load();
  } finally {
    delayOptimiser();
  }
}
