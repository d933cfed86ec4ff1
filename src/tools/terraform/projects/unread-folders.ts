import { settingsFor } from "../../../config/projects.ts";
import { groupBy } from "../../../core/collections.ts";
import type { ParsedProject, ReadOptions, UnreadInput } from "../../project.ts";
import { emptyTerraformProject } from "../reading/project.ts";

/** An unread input that belongs to no root. `input` is the path prefix of the files that it covers. */
export interface UnreadFolderInput {
  readonly unreadInput: UnreadInput;
  readonly folder: string;
  readonly input: string;
}

/** A project with no resources for each folder that has unread inputs and no root. */
export function unreadFolders(
  loose: readonly UnreadFolderInput[],
  { config, overrides }: ReadOptions,
): ParsedProject[] {
  return [...groupBy(loose, ({ folder }) => folder)].flatMap(([root, found]) => {
    const [settings] = settingsFor(config, root, overrides);
    if (!settings) return [];
    const empty = emptyTerraformProject({
      id: `terraform:${root}#unread`,
      root,
      settings: { ...settings, environment: undefined },
    });
    return {
      ...empty,
      project: { ...empty.project, isPlaceholder: true },
      unreadInputs: found.map(({ unreadInput }) => unreadInput),
      inputs: found.map(({ input }) => input),
    };
  });
}
