import type { Gap } from "../reading.ts";
import type { KubeObject } from "./objects.ts";

/** Files that are applied together: a project before its settings are known. */
export interface Bundle {
  readonly id: string;
  readonly root: string;
  readonly includes: readonly string[];
  readonly objects: readonly KubeObject[];
  readonly gaps: readonly FileGap[];
}

export interface FileGap extends Gap {
  /** The API groups whose Compositions may be in the unread files. Their composites cannot be read either. */
  readonly definesGroups?: readonly string[];
}
