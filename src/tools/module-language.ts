import type { Span } from "../core/resource.ts";
import type { Snapshot } from "../source/snapshot.ts";
import type { ParsedProject, ReadOptions } from "./project.ts";

/**
 * For a tool whose projects are folders of code that take variables. The search for other declarations of a grant uses
 * it to find what such code could declare beyond what was read.
 */
export interface ModuleLanguage {
  /** The code files of one folder make a module. */
  isCodeFile(path: string): boolean;
  isVariableFile(path: string): boolean;
  /** Matches every block that hands manifests or commands to another tool, and so is not evaluated. */
  readonly delegatingBlocks: RegExp;
  /** Matches every block that defines values for the rest of the module. */
  readonly valueBlocks: RegExp;
  /** The lines of a code file that provably nothing uses. */
  unusedParts(snapshot: Snapshot, file: string): Promise<readonly Pick<Span, "line" | "endLine">[]>;
  /** False only if the text of the code shows that it reads nothing but code and variable files. */
  mayReadAnyFile(snapshot: Snapshot): Promise<boolean>;
  /** Reads each project again for every file that may give it other values, and without what was inferred for `read`. */
  readVariants(
    snapshot: Snapshot,
    passed: readonly PassedVariables[],
    options: ReadOptions,
    read: readonly ParsedProject[],
  ): Promise<Variants>;
}

/** The variables that a workflow or script passes to a tool. */
export interface PassedVariables {
  readonly file: string;
  readonly variables: Readonly<Record<string, string>>;
}

/** A project as it would be with the values of a file that no project loads. */
export interface Variant {
  readonly file: string;
  readonly parsed: ParsedProject;
}

export interface Variants {
  readonly variants: readonly Variant[];
  /** The variable files that some project or variant loaded. */
  readonly variableFiles: ReadonlySet<string>;
}
