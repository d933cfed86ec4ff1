import type { ManifestReader, Project } from "./project.ts";

/** All that Latchkey knows about one way of applying manifests. The engine reaches a tool only through this. */
export interface Tool {
  readonly id: Project["tool"];
  /** As messages name it. */
  readonly name: string;
  readonly read: ManifestReader;
}
