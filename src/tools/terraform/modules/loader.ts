import { getOrCompute } from "../../../core/collections.ts";
import { UserError } from "../../../core/errors.ts";
import { stableJson } from "../../../core/json.ts";
import { code } from "../../../core/text.ts";
import type { Snapshot } from "../../../source/snapshot.ts";
import type { ModuleLoader, ModuleRequest, RemoteModule } from "../../project.ts";
import { Checkouts } from "./checkouts.ts";
import type { Downloader } from "./downloader.ts";
import type { DownloadOptions } from "./http.ts";
import { installedModule } from "./installed.ts";
import { parseSource } from "./source.ts";

interface ModuleLoaderOptions {
  /** Each as typed after `--module-dir`: `SOURCE=DIR` or `SOURCE@VERSION=DIR`. */
  readonly moduleDirs?: readonly string[];
  /** Each root's `.terraform/modules` is looked for under this directory. */
  readonly workingTree?: string;
  /** Opens another commit of the repository that is being planned. Rejects with a `UserError` if there is none. */
  readonly openCommit?: (sha: string) => Promise<Snapshot>;
  /** Without it no network is used. */
  readonly download?: DownloadOptions;
}

/** Make one for each plan: it answers each request once, so base and head get the same module. */
export function moduleLoader(options: ModuleLoaderOptions = {}): ModuleLoader {
  const { moduleDirs = [], workingTree, openCommit, download } = options;
  const checkouts = new Checkouts(moduleDirs);
  const answers = new Map<string, Promise<RemoteModule>>();
  let downloader: Promise<Downloader> | undefined;

  async function load(request: ModuleRequest): Promise<RemoteModule> {
    const source = parseSource(request.source);
    if (source.kind === "own" && openCommit)
      return { snapshot: await openCommit(source.commit), folder: source.folder };
    const local =
      (await checkouts.load(source, request.version)) ??
      (workingTree === undefined ? undefined : await installedModule(workingTree, request));
    if (local) return local;
    if (!download) {
      throw new UserError(
        `it is not on disk; run ${code("terraform init")}, or pass ${code("--module-dir")} or ${code("--download-modules")}`,
      );
    }
    downloader ??= import("./downloader.ts").then((module) => new module.Downloader(download));
    return (await downloader).load(source, request.version);
  }

  return (request) => getOrCompute(answers, stableJson(request), () => load(request));
}
