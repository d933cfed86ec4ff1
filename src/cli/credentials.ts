import { userInfo } from "node:os";
import { bindingsOf } from "../config/projects.ts";
import type { RepositoryConfig } from "../config/repository.ts";
import { unique } from "../core/collections.ts";
import { UserError } from "../core/errors.ts";
import { MASKED_ACCOUNT } from "../core/mask-accounts.ts";
import { isAwsAccount } from "../core/places.ts";
import { code, oneLine } from "../core/text.ts";
import type { Connection, Identity } from "../services/connection/connect.ts";
import { CloudError } from "../services/failure.ts";
import { audienceOf } from "./audience.ts";
import type { ReadingFlags } from "./flags.ts";
import type { Shell } from "./shell.ts";

export interface CloudSession {
  readonly connection: Connection;
  readonly identities: readonly Identity[];
  /** The AWS region for manifests that name none. */
  readonly region?: string;
}

/** The name that CloudTrail and the history record. */
export function currentUser({ env }: Shell): string {
  try {
    return env.GITHUB_ACTOR ?? env.USER ?? userInfo().username;
  } catch {
    // A container's user may have no name.
    return "unknown";
  }
}

/** From the environment, or else the AWS profile. The SDK's own search would go on to ask the metadata service. */
export async function defaultRegion({ env }: Shell): Promise<string | undefined> {
  const named = env.AWS_REGION || env.AWS_DEFAULT_REGION;
  if (named) return named;
  const { parseKnownFiles } = await import("../services/aws/sdk.ts");
  const profiles = await parseKnownFiles({
    configFilepath: env.AWS_CONFIG_FILE || undefined,
    filepath: env.AWS_SHARED_CREDENTIALS_FILE || undefined,
  });
  return profiles[env.AWS_PROFILE || "default"]?.region || undefined;
}

/**
 * Connects with the SDKs' own credential chains, and checks them against the accounts named. Without `signsIn` the
 * check waits for the first read, and the session has no identities.
 */
export async function connectToCloud(
  flags: ReadingFlags,
  config: RepositoryConfig,
  shell: Shell,
  { signsIn = true } = {},
): Promise<CloudSession> {
  const region = flags.region || (await defaultRegion(shell));
  const { accounts, projects } = flags.account ? byCloud(flags.account) : implied(config);
  const { connect } = await import("../services/connection/connect.ts");
  const connection = connect({
    aws: accounts.map((account) => ({ account, region })),
    google: projects.map((project) => ({ project })),
    session: `latchkey-${currentUser(shell)}`,
  });
  if (!signsIn) return { connection, identities: [], region };
  shell.progress("Checking credentials");
  const { redact } = await audienceOf(shell);
  const identities = await connection.identities().catch((error: unknown) => {
    throw redact && error instanceof UserError ? withoutLiveNames(error) : error;
  });
  return { connection, identities, region };
}

function withoutLiveNames({ message, cause }: UserError): UserError {
  return new UserError(
    cause instanceof CloudError
      ? `Could not sign in: ${code(cause.call)} failed with ${oneLine(cause.code)}. This log may be public, so the cloud's message is left out.`
      : message.replace(/\b\d{12}\b/g, MASKED_ACCOUNT),
  );
}

export function suggestOffline(error: unknown): never {
  if (!(error instanceof UserError)) throw error;
  throw new UserError(
    `${error.message}\n\`--offline\` plans without credentials. \`--account\` names the AWS account or Google project to read.`,
  );
}

interface Wanted {
  /** An undefined account is whichever one the credentials belong to. */
  readonly accounts: readonly (string | undefined)[];
  readonly projects: readonly string[];
}

export function byCloud(ids: readonly string[]): { accounts: string[]; projects: string[] } {
  return { accounts: unique(ids.filter(isAwsAccount)), projects: unique(ids.filter((id) => !isAwsAccount(id))) };
}

/**
 * Without `--account`, connects to the Google projects in the config, and to AWS unless the config names only Google
 * projects.
 */
function implied(config: RepositoryConfig): Wanted {
  const bindings = bindingsOf(config);
  const projects = unique(bindings.flatMap(({ googleProject }) => googleProject ?? []));
  const usesAws = projects.length === 0 || bindings.some(({ account }) => account !== undefined);
  return { accounts: usesAws ? [undefined] : [], projects };
}
