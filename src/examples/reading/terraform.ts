import { DEFAULT_REPOSITORY_CONFIG } from "../../config/defaults.ts";
import { unique } from "../../core/collections.ts";
import { code } from "../../core/text.ts";
import { isSupported } from "../../services/resource-types.ts";
import type { Snapshot } from "../../source/snapshot.ts";
import type { ParsedProject } from "../../tools/project.ts";
import { ModuleCache } from "../../tools/terraform/config/module-cache.ts";
import { readTerraform } from "../../tools/terraform/read.ts";
import { GLUE_TYPES, glueOfGrants } from "./glue.ts";
import { blankReading, type Example, OTHER_KIND, type Setting } from "./source.ts";

const idOf = (folder: string) => `terraform:${folder}`;
const typeOf = (address: string) => address.split(".").find((part) => /^(aws|google)_|^data$/.test(part)) ?? "";

/** `later` is the newer version, whose `moved` blocks say which of these resources it keeps. */
export async function readDirectory(
  snapshot: Snapshot,
  path: string,
  { overrides, loadModule }: Setting,
  later?: ParsedProject,
): Promise<Example> {
  const library = new ModuleCache();
  const others = library.folders(snapshot).filter((folder) => folder !== path);
  const parsedProjects = await readTerraform(snapshot, {
    config: { ...DEFAULT_REPOSITORY_CONFIG, projects: [{ path }] },
    overrides,
    loadModule,
    // The repository's other roots are not evaluated, and their modules not fetched.
    unchanged: new Map(others.map((folder) => [idOf(folder), blankReading(idOf(folder), folder)])),
    laterMoves: later && new Map([[idOf(path), later.moves]]),
  });
  const parsed = parsedProjects.find(({ project }) => project.id === idOf(path)) ?? blankReading(idOf(path), path);

  const blocks = await blocksOf(library, snapshot, path);
  const used = parsed.resources.flatMap(({ uses }) => uses.map(({ address }) => typeOf(address)));
  const glue = glueOfGrants(parsed, new Set([...blocks.map(({ type }) => type), ...used]));
  const isMade = (type: string) =>
    isSupported("terraform", type) || glue.some((own) => own.type !== "bucket" && GLUE_TYPES[own.type] === type);
  const isListed = (file: string, line: number) => blocks.some((block) => block.file === file && block.line === line);
  const skipped = [
    ...unique(blocks.filter(({ type }) => !isMade(type)).map(({ address }) => address)).map((address) => ({
      what: code(address),
      reason: OTHER_KIND,
    })),
    ...parsed.unreadInputs
      .filter(({ cause, file, line }) => cause === "unsupported" && !isListed(file, line))
      .map(({ file, line, reason }) => ({ what: code(`${file}:${line}`), reason })),
  ];
  return { parsed, glue, skipped, manual: new Map() };
}

/** The resource blocks of a folder and of the local modules that it calls. */
async function blocksOf(library: ModuleCache, snapshot: Snapshot, root: string) {
  const folders = new Set([root]);
  const blocks = [];
  for (const folder of folders) {
    const { resources, calledFolders } = await library.module(snapshot, folder).promise;
    for (const called of calledFolders) folders.add(called);
    for (const [address, { type, labels, file, range }] of resources) {
      if (type === "resource") blocks.push({ address, type: labels[0] ?? "", file, line: range.line });
    }
  }
  return blocks;
}
