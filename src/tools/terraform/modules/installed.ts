import { readFile, realpath } from "node:fs/promises";
import { join, posix } from "node:path";
import { asList, isObject, type Json } from "../../../core/json.ts";
import { directorySnapshot } from "../../../source/directory.ts";
import type { ModuleRequest, RemoteModule } from "../../project.ts";
import { satisfies } from "../versions.ts";
import { parseSource, type RemoteSource } from "./source.ts";

/** What `terraform init` left in the working tree, if it is the source and version asked for. */
export async function installedModule(workingTree: string, request: ModuleRequest): Promise<RemoteModule | undefined> {
  const modules = join(await realpath(workingTree), request.root, ".terraform", "modules");
  const manifest = await readFile(join(modules, "modules.json"), "utf8")
    .then((text): Json => JSON.parse(text))
    .catch(() => null);
  const wanted = parseSource(request.source);
  const fitting = asList(isObject(manifest) ? manifest.Modules : null)
    .filter(isObject)
    .filter(({ Source }) => identity(parseSource(String(Source))) === identity(wanted))
    .filter(({ Version }) => wanted.kind !== "registry" || satisfies(String(Version), request.version));
  const record = fitting.find(({ Key }) => Key === request.key) ?? fitting[0];
  const [, name, folder = "."] =
    /^\.terraform\/modules\/([^/]+)(?:\/(.+))?$/.exec(posix.normalize(String(record?.Dir))) ?? [];
  if (!name) return undefined;
  // The folder may have come with the change, so a link in its path is not followed.
  const directory = join(modules, name);
  if ((await realpath(directory).catch(() => undefined)) !== directory) return undefined;
  return { snapshot: await directorySnapshot(directory), folder };
}

function identity(source: RemoteSource): string {
  return JSON.stringify([source.id, source.folder, source.kind === "git" ? source.ref : null]);
}
