import { createPrivateKey } from "node:crypto";
import { readFile } from "node:fs/promises";
import { getPrivateKey } from "@probot/get-private-key";
import * as z from "zod";
import { parseServerConfig } from "../config/load.ts";
import type { OperatorConfig } from "../config/operator.ts";
import { UserError } from "../core/errors.ts";
import { code, messageOf } from "../core/text.ts";

/** Also rules out `development`, the secret that Probot falls back on. */
const MIN_SECRET_LENGTH = 16;
const SET_UP = "Run `latchkey setup` to register the App";

const port = z.coerce.number().int().min(0).max(65_535);
const positive = z.coerce.number().int().min(1);

const hostSchema = z.object({
  GHE_HOST: z
    .string()
    .regex(/^[^/\s]+$/, "must be a host alone, such as `acme.ghe.com`")
    .optional(),
  GHE_PROTOCOL: z.enum(["https", "http"]).default("https"),
});

const appSchema = z.object({
  APP_ID: z.coerce.number({ error: `must be set to the App's numeric id. ${SET_UP}` }).int(),
  WEBHOOK_SECRET: z
    .string({ error: `is not set, so anyone could forge a webhook. ${SET_UP}` })
    .min(MIN_SECRET_LENGTH, `must be a random text of at least ${MIN_SECRET_LENGTH} characters`),
});

export const serverSchema = z.object({
  HOST: z.string().default("127.0.0.1"),
  PORT: port.default(3000),
  METRICS_HOST: z.string().default("127.0.0.1"),
  METRICS_PORT: port.optional(),
  LOG_LEVEL: z.enum(["debug", "info", "warn", "error", "silent"]).default("info"),
  LATCHKEY_CONFIG: z.string().optional(),
  LATCHKEY_WORKERS: positive.default(3),
  LATCHKEY_PLAN_SECONDS: z.coerce.number().positive().default(120),
  LATCHKEY_PLAN_MEMORY_MB: positive.default(1024),
  LATCHKEY_CACHE_MB: positive.default(128),
  LATCHKEY_RETRY_MS: positive.default(1000),
  LATCHKEY_SETTLE_SECONDS: z.coerce.number().positive().default(120),
  LATCHKEY_WATCH_SECONDS: z.coerce.number().positive().default(900),
  // With the two seconds in which jobs are handed back, this is within the ten that Docker allows.
  LATCHKEY_STOP_SECONDS: z.coerce.number().min(0).default(7),
  LATCHKEY_WRITE_SPACING: z.stringbool().default(true),
});

export type ServerSettings = z.output<typeof serverSchema>;

export interface AppCredentials {
  readonly appId: number;
  readonly privateKey: string;
  readonly secret: string;
  readonly baseUrl: string;
}

/** An empty variable counts as unset, as container tools often pass one. Messages never hold a value. */
function parse<T>(schema: z.ZodType<T>, env: NodeJS.ProcessEnv): T {
  const result = schema.safeParse(Object.fromEntries(Object.entries(env).filter(([, value]) => value)));
  if (result.success) return result.data;
  throw new UserError(result.error.issues.map(({ path, message }) => `${path.join(".")}: ${message}`).join("\n"));
}

export function gitHubUrls(env: NodeJS.ProcessEnv): { web: string; api: string } {
  const { GHE_HOST, GHE_PROTOCOL } = parse(hostSchema, env);
  if (!GHE_HOST) return { web: "https://github.com", api: "https://api.github.com" };
  const web = `${GHE_PROTOCOL}://${GHE_HOST}`;
  // Enterprise Cloud with data residency has its API on a host of its own, as github.com does.
  return { web, api: /\.ghe\.com$/i.test(GHE_HOST) ? `${GHE_PROTOCOL}://api.${GHE_HOST}` : `${web}/api/v3` };
}

export function appCredentials(env: NodeJS.ProcessEnv): AppCredentials {
  const { APP_ID, WEBHOOK_SECRET } = parse(appSchema, env);
  return { appId: APP_ID, secret: WEBHOOK_SECRET, privateKey: privateKeyOf(env), baseUrl: gitHubUrls(env).api };
}

function privateKeyOf(env: NodeJS.ProcessEnv): string {
  if (!env.PRIVATE_KEY && !env.PRIVATE_KEY_PATH) throw new UserError(`Set PRIVATE_KEY or PRIVATE_KEY_PATH. ${SET_UP}`);
  try {
    const key = getPrivateKey({ env }) ?? "";
    createPrivateKey(key);
    return key;
  } catch (cause) {
    const name = env.PRIVATE_KEY ? "PRIVATE_KEY" : "PRIVATE_KEY_PATH";
    throw new UserError(`${name} does not give a private key. Use the .pem file from the App's settings`, { cause });
  }
}

export function serverSettings(env: NodeJS.ProcessEnv): ServerSettings {
  if (!env.DATABASE_URL && env.LATCHKEY_STORE === ":memory:") {
    throw new UserError("`LATCHKEY_STORE` must name a file, since a store in memory would lose acknowledged webhooks.");
  }
  return parse(serverSchema, env);
}

/** Without a file no repository is bound, and every plan is offline. */
export async function loadOperatorConfig(file: string | undefined): Promise<OperatorConfig> {
  if (file === undefined) return parseServerConfig("", "");
  const bytes = await readFile(file).catch((error: unknown) => {
    throw new UserError(`Cannot read the operator's config ${code(file)}: ${messageOf(error)}`);
  });
  return parseServerConfig(new TextDecoder().decode(bytes), file);
}
