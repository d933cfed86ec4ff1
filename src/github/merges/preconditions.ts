import { REPOSITORY_CONFIG_PATH } from "../../config/defaults.ts";
import { code } from "../../core/text.ts";
import { isBound } from "../binding.ts";
import type { RepositoryContext } from "../repository.ts";
import { mayWrite, type ReadConfig } from "../repository-config.ts";

export const NO_PROJECT = "This now changes no project in `manage` or `cleanup` mode.";

/** Why no merge in this repository can be applied. A plan made now would have no operations, and look like success. */
export function whyCannotApply({ binding }: RepositoryContext, { config, errors }: ReadConfig): string | undefined {
  if (!isBound(binding)) return "The operator has bound this repository to no cloud account.";
  if (errors.length > 0) return `${code(REPOSITORY_CONFIG_PATH)} on the default branch has mistakes.`;
  return mayWrite(config) ? undefined : NO_PROJECT;
}
