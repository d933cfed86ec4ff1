import { DEFAULT_REPOSITORY_CONFIG } from "../../config/defaults.ts";
import { unique } from "../../core/collections.ts";
import { code } from "../../core/text.ts";
import { isSupported } from "../../services/resource-types.ts";
import { KIND_NOT_CREATED } from "../../services/sandbox.ts";
import type { Snapshot } from "../../source/snapshot.ts";
import type { ParsedProject } from "../../tools/project.ts";
import { ModuleCache } from "../../tools/terraform/config/module-cache.ts";
import { readTerraform } from "../../tools/terraform/read.ts";
import { GLUE_TYPES, glueOfGrants } from "./glue.ts";
import { type Example, type ExampleReadOptions, emptyProject } from "./source.ts";

const idOf = (folder: string) => `terraform:${folder}`;
const typeOf = (address: string) => address.split(".").find((part) => /^(aws|google)_|^data$/.test(part)) ?? "";

/** `later` is the newer version, whose `moved` blocks say which of these resources it keeps. */
export async function readDirectory(
  snapshot: Snapshot,
  path: string,
  { overrides, loadModule }: ExampleReadOptions,
  later?: ParsedProject,
): Promise<Example> {
  const modules = new ModuleCache();
  const others = modules.folders(snapshot).filter((folder) => folder !== path);
  const parsedProjects = await readTerraform(snapshot, {
    config: { ...DEFAULT_REPOSITORY_CONFIG, projects: [{ path }] },
    overrides,
    loadModule,
    // The repository's other roots are not evaluated, and their modules not fetched.
    unchanged: new Map(others.map((folder) => [idOf(folder), emptyProject(idOf(folder), folder)])),
    laterMoves: later && new Map([[idOf(path), later.moves]]),
  });
  const parsed = parsedProjects.find(({ project }) => project.id === idOf(path)) ?? emptyProject(idOf(path), path);

  const blocks = await blocksOf(modules, snapshot, path);
  const used = parsed.resources.flatMap(({ uses }) => uses.map(({ address }) => typeOf(address)));
  const glue = glueOfGrants(parsed, new Set([...blocks.map(({ type }) => type), ...used]));
  const isMade = (type: string) =>
    isSupported("terraform", type) || glue.some((own) => own.type !== "bucket" && GLUE_TYPES[own.type] === type);
  const isListed = (file: string, line: number) => blocks.some((block) => block.file === file && block.line === line);
  const skipped = [
    ...unique(blocks.filter(({ type }) => !isMade(type)).map(({ address }) => address)).map((address) => ({
      what: code(address),
      reason: KIND_NOT_CREATED,
    })),
    ...parsed.unreadInputs
      .filter(({ cause, file, line }) => cause === "unsupported" && !isListed(file, line))
      .map(({ file, line, reason }) => ({ what: code(`${file}:${line}`), reason })),
  ];
  return { parsed, glue, skipped, manual: new Map() };
}

/** The resource blocks of a folder and of the local modules that it calls. */
async function blocksOf(modules: ModuleCache, snapshot: Snapshot, root: string) {
  const folders = new Set([root]);
  const blocks = [];
  for (const folder of folders) {
    const { resources, calledFolders } = await modules.module(snapshot, folder).promise;
    for (const called of calledFolders) folders.add(called);
    for (const [address, { type, labels, file, range }] of resources) {
      if (type === "resource") blocks.push({ address, type: labels[0] ?? "", file, line: range.line });
    }
  }
  return blocks;
}
