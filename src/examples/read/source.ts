import type { Overrides } from "../../config/projects.ts";
import type { Scaffold } from "../../services/connection/scaffolding.ts";
import type { ModuleLoader, ParsedProject } from "../../tools/project.ts";
import { emptyTerraformProject } from "../../tools/terraform/reading/project.ts";
import type { Skip } from "../result.ts";

/** One version of an example, under the names that its manifests give. */
export interface Source {
  readonly parsed: ParsedProject;
  /** The Glue databases and tables that it declares. */
  readonly glue: readonly Scaffold[];
  readonly skipped: readonly Skip[];
  /** By address, why a resource must be left to a person. */
  readonly manual: ReadonlyMap<string, string>;
}

/** What uptest's annotations ask for. */
export interface UptestOptions {
  readonly timeoutSeconds?: number;
  readonly skipsImport?: boolean;
  readonly hooks?: readonly string[];
}

export interface Example extends Source, UptestOptions {
  /** What it is an example of, where that is not all that it declares. Without it, every skipped part counts. */
  readonly subjects?: readonly { readonly address: string; readonly what: string }[];
  /** With the update parameter merged in. */
  readonly updated?: Source;
  /** The other files whose objects it refers to, which are created with it. */
  readonly borrowed?: readonly string[];
}

export interface ExampleReadOptions {
  readonly runId: string;
  readonly overrides: Overrides;
  readonly values: ReadonlyMap<string, string>;
  readonly loadModule?: ModuleLoader;
}

export function emptyProject(id: string, root: string): ParsedProject {
  return emptyTerraformProject({
    id,
    root,
    settings: {
      mode: "review",
      bound: false,
      configures: { account: false, googleProject: false },
      actors: [],
      varFiles: [],
      variables: {},
    },
  });
}
