import type { Snapshot } from "../source/snapshot.ts";
import { readCrossplane } from "./crossplane/read.ts";
import type { ManifestReader, ParsedProject, ReadOptions } from "./project.ts";
import { readTerraform } from "./terraform/read.ts";

const READERS: readonly ManifestReader[] = [readTerraform, readCrossplane];

/** Every project in the snapshot, of every tool. */
export async function readProjects(snapshot: Snapshot, options: ReadOptions): Promise<ParsedProject[]> {
  return (await Promise.all(READERS.map((read) => read(snapshot, options)))).flat();
}
