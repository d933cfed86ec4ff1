import type { GateTerms } from "../apply/gates/plan.ts";
import { DEFAULT_REPOSITORY_CONFIG, REPOSITORY_CONFIG_PATH as PATH } from "../config/defaults.ts";
import { settingsFor } from "../config/projects.ts";
import type { RepositoryConfig } from "../config/repository.ts";
import { passOverUserError } from "../core/errors.ts";
import { code } from "../core/text.ts";
import type { Plan, PlanRequest } from "../plan/index.ts";
import { settingsHash } from "../plan/index.ts";
import { defaultBranchTip, gitSnapshot } from "../source/git.ts";
import type { Snapshot } from "../source/snapshot.ts";
import type { Audience } from "./audience.ts";
import { readConfigText, readNamedText } from "./files.ts";
import type { Shell } from "./shell.ts";
import type { Tree } from "./trees.ts";

async function parse(text: string, file: string): Promise<RepositoryConfig> {
  return (await import("../config/load.ts")).parseRepositoryConfig(text, file);
}

export async function namedConfig(file: string, { cwd }: Shell): Promise<RepositoryConfig> {
  return parse(await readNamedText(cwd, file), file);
}

export async function configIn(snapshot: Snapshot): Promise<RepositoryConfig> {
  return snapshot.files.has(PATH) ? parse(await readConfigText(snapshot, PATH), PATH) : DEFAULT_REPOSITORY_CONFIG;
}

/**
 * A change cannot choose the rules that it is checked by, so its edit of the config is validated but not used. On a
 * user's own machine, a config with no valid earlier version is used, so that `init` and then `plan` work.
 */
export async function configForReview(
  base: Tree,
  head: Tree,
  { published, defaultBranch }: Audience,
  shell: Shell,
): Promise<RepositoryConfig> {
  const tip = published && base.commit ? await defaultBranchTip(base.folder, defaultBranch) : undefined;
  const trusted = tip && tip !== base.commit ? await gitSnapshot(base.folder, tip) : base.snapshot;
  if (head.snapshot.files.get(PATH) === base.snapshot.files.get(PATH)) return configIn(trusted);

  const edited = await configIn(head.snapshot);
  // A broken config must not block the change that fixes it.
  const current = trusted.files.has(PATH) ? await configIn(trusted).catch(passOverUserError) : undefined;
  // The change may be someone else's, and must not choose what is read from this machine.
  if (!current && !published) return { ...edited, moduleDirs: {} };
  shell.note(`The edit of ${code(PATH)} is valid, and takes effect once merged. \`--config ${PATH}\` tries it now.`);
  return current ?? DEFAULT_REPOSITORY_CONFIG;
}

/**
 * For the gates, the settings that the plan's projects had at base. Both sides are read under one config, so with other
 * accounts or variable files base is no longer what was last applied.
 */
export async function settingsAtBase(
  base: Tree,
  { projects }: Plan,
  { config, overrides }: Pick<PlanRequest, "config" | "overrides">,
): Promise<GateTerms["applied"]> {
  const earlier = await configIn(base.snapshot).catch(passOverUserError);
  return new Map(
    projects.map(({ id, root, settings }) => {
      const [then, now] = [earlier ?? DEFAULT_REPOSITORY_CONFIG, config].map((each) =>
        settingsFor(each, root, overrides)
          .filter(({ environment }) => environment === undefined || id.endsWith(`@${environment}`))
          .map(settingsHash)
          .join(),
      );
      return [id, { settings: then === now ? settings : `before ${then}` }];
    }),
  );
}
