import { settingsFor } from "../../../config/projects.ts";
import { groupBy } from "../../../core/collections.ts";
import type { ParsedProject, ReadOptions, UnreadInput } from "../../project.ts";
import { emptyReading } from "../reading/project.ts";

/** A gap that belongs to no root. `input` is the prefix of the paths that it stands for. */
export interface LooseGap {
  readonly unreadInput: UnreadInput;
  readonly folder: string;
  readonly input: string;
}

/** One reading with no resources for each folder that has such gaps. */
export function unreadFolders(loose: readonly LooseGap[], { config, overrides }: ReadOptions): ParsedProject[] {
  return [...groupBy(loose, ({ folder }) => folder)].flatMap(([root, found]) => {
    const [settings] = settingsFor(config, root, overrides);
    if (!settings) return [];
    const empty = emptyReading({
      id: `terraform:${root}#unread`,
      root,
      settings: { ...settings, environment: undefined },
    });
    return {
      ...empty,
      unreadInputs: found.map(({ unreadInput }) => unreadInput),
      inputs: found.map(({ input }) => input),
    };
  });
}
