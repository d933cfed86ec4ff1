import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Shell } from "./shell.ts";

/** The server's environment. `.env`, which `setup` writes, fills in what the process does not set. */
export function serverEnvironment({ cwd, env }: Shell, config?: string): NodeJS.ProcessEnv {
  const file = resolve(cwd, ".env");
  // The SDKs read the process's own environment, so the file has to go there.
  if (existsSync(file)) process.loadEnvFile(file);
  return config === undefined ? env : { ...env, LATCHKEY_CONFIG: resolve(cwd, config) };
}
