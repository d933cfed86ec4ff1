import { groupBy } from "../../../access/collections.ts";
import { settingsFor } from "../../../config/projects.ts";
import type { Gap, Reading, ReadOptions } from "../../reading.ts";
import { emptyReading } from "../reading/project.ts";

/** A gap that belongs to no root. `input` is the prefix of the paths that it stands for. */
export interface LooseGap {
  readonly gap: Gap;
  readonly folder: string;
  readonly input: string;
}

/** One reading with no resources for each folder that has such gaps. */
export function unreadFolders(loose: readonly LooseGap[], { config, overrides }: ReadOptions): Reading[] {
  return [...groupBy(loose, ({ folder }) => folder)].flatMap(([root, found]) => {
    const [settings] = settingsFor(config, root, overrides);
    if (!settings) return [];
    const empty = emptyReading({
      id: `terraform:${root}#unread`,
      root,
      settings: { ...settings, environment: undefined },
    });
    return { ...empty, gaps: found.map(({ gap }) => gap), inputs: found.map(({ input }) => input) };
  });
}
