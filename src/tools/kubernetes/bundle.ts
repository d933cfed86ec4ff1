import type { UnreadInput } from "../project.ts";
import type { KubeObject } from "./objects.ts";

/** Files that are applied together: a project before its settings are known. */
export interface Bundle {
  readonly id: string;
  readonly root: string;
  readonly includes: readonly string[];
  readonly objects: readonly KubeObject[];
  readonly unreadInputs: readonly UnreadFile[];
}

export interface UnreadFile extends UnreadInput {
  /** The API groups whose templates may be in the unread files. Objects of those groups cannot be expanded. */
  readonly definesGroups?: readonly string[];
}
