import { DEFAULT_REPOSITORY_CONFIG, REPOSITORY_CONFIG_PATH } from "../config/defaults.ts";
import { type ConfigDiagnostic, ConfigError, parseRepositoryConfig } from "../config/load.ts";
import { bindingsOf } from "../config/projects.ts";
import type { RepositoryConfig } from "../config/repository.ts";
import { UserError } from "../core/errors.ts";
import type { Snapshot } from "../source/snapshot.ts";
import type { RepositoryContext } from "./repository.ts";

/** With mistakes, `config` is the default one, under which nothing is written. */
export interface ReadConfig {
  readonly config: RepositoryConfig;
  readonly errors: readonly ConfigDiagnostic[];
}

export interface TrustedConfig extends ReadConfig {
  /** The default branch at the moment its config was read. */
  readonly snapshot: Snapshot;
  readonly commit: string;
}

const MAX_CONFIG_BYTES = 2 ** 20;

/**
 * Reads the config from the default branch only, so that a pull request cannot change the rules that it is checked by.
 */
export async function loadTrustedConfig({ contents, defaultBranch }: RepositoryContext): Promise<TrustedConfig> {
  const commit = await contents.tip(defaultBranch);
  if (!commit) throw new UserError("The repository has no default branch");
  const snapshot = await contents.snapshot(commit);
  return { ...(await readConfig(snapshot)), snapshot, commit };
}

export async function readConfig(snapshot: Snapshot): Promise<ReadConfig> {
  const file = REPOSITORY_CONFIG_PATH;
  if (!snapshot.files.has(file)) return { config: DEFAULT_REPOSITORY_CONFIG, errors: [] };
  try {
    const bytes = await snapshot.read(file);
    if (bytes.length > MAX_CONFIG_BYTES) throw new UserError("It is larger than the limit of 1 MiB.");
    return { config: parseRepositoryConfig(new TextDecoder().decode(bytes), file), errors: [] };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const errors = error instanceof ConfigError ? error.diagnostics : [{ file, line: 1, message: error.message }];
    return { config: DEFAULT_REPOSITORY_CONFIG, errors };
  }
}

export function configChanged(before: Snapshot, after: Snapshot): boolean {
  return before.files.get(REPOSITORY_CONFIG_PATH) !== after.files.get(REPOSITORY_CONFIG_PATH);
}

/** The tip of any branch, without asking again for the default one. */
export async function tipOf(
  repository: RepositoryContext,
  trusted: TrustedConfig,
  branch: string,
): Promise<string | undefined> {
  return branch === repository.defaultBranch ? trusted.commit : repository.contents.tip(branch);
}

/** False when every project is in `review` mode, so that merges need no attention. */
export function mayWrite(config: RepositoryConfig): boolean {
  const settings = bindingsOf(config);
  return settings.some(({ mode = "review" }) => mode !== "review");
}
