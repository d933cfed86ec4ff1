import type { Position } from "../../core/finding.ts";
import { code, listOf } from "../../core/text.ts";
import type { Sides } from "../../tools/unread/feeds.ts";
import type { ProjectGroup } from "../diff/project-groups.ts";
import type { PlanRequest } from "../request.ts";

/** What the searches of this folder look at. */
export interface ChangedInput {
  readonly request: Pick<PlanRequest, "base" | "head" | "config">;
  readonly projects: ProjectGroup;
  readonly sides: Sides;
  /** The changed files that can bear on access, once each whatever links lead to them. */
  readonly paths: readonly string[];
}

/** What one search found: at most one reason for each file, and whole sentences on what it took to have no bearing. */
export interface Found {
  readonly unchecked?: readonly (Position & { readonly reason: string })[];
  readonly assumptions?: readonly string[];
}

export const READS_AT_ONCE = 16;
const MOST_FILES_NAMED = 3;

/** One sentence about all of the files, or none if there are none. */
export function aboutFiles(files: readonly string[], sentence: (names: string) => string): string[] {
  return files.length > 0 ? [sentence(listOf(files.map(code), MOST_FILES_NAMED))] : [];
}

export function wayOut(file: string): string {
  return `Review it by hand, or if it cannot affect access, add ${code(file)} to ${code("ignore")} in the config.`;
}
