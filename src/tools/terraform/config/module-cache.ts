import { posix } from "node:path";
import { LRUCache } from "lru-cache";
import { getOrCompute, groupBy } from "../../../core/collections.ts";
import { fault, UserError } from "../../../core/errors.ts";
import { stableJson } from "../../../core/json.ts";
import { digestUnder, memoizeByPaths } from "../../../source/file-lists.ts";
import { EMPTY_SNAPSHOT } from "../../../source/memory.ts";
import type { Snapshot } from "../../../source/snapshot.ts";
import type { ModuleLoader, ModuleRequest, RemoteModule } from "../../project.ts";
import { type Parsed, parseFile } from "./files.ts";
import { isCodeFile, loadModuleConfig, type ModuleConfig } from "./module.ts";
import { type ModuleOutline, outlineModule } from "./outline.ts";

/** A load whose result can be read without awaiting once it has finished, since evaluation is synchronous. */
export interface PendingLoad<T> {
  value?: T;
  readonly promise: Promise<T>;
}

interface SnapshotCache {
  readonly folders: ReadonlyMap<string, readonly string[]>;
  readonly modules: Map<string, PendingLoad<ModuleConfig>>;
  readonly outlines: Map<string, Promise<ModuleOutline>>;
  /** By folder, how many calls of `holding` are under way. */
  readonly holders: Map<string, number>;
  readonly files: Map<string, PendingLoad<Uint8Array | UserError>>;
  readonly parsed: Map<string, PendingLoad<Parsed>>;
}

const byFolder = (paths: readonly string[]) => groupBy(paths.filter(isCodeFile), posix.dirname);
const codeFoldersIn = memoizeByPaths(byFolder);

/**
 * By the digest of their folder, and sized by characters of source. They are kept without their snapshot, which can be read
 * only during its own plan.
 */
const keptOutlines = new LRUCache<string, ModuleOutline>({
  maxSize: 2_000_000,
  sizeCalculation: ({ files, variables, providers, calls, unnamed, outsideReads }) =>
    [...variables.values(), ...providers.values(), ...calls.values(), ...unnamed].reduce(
      (sum, { range }) => sum + range.endOffset - range.offset,
      100 * (1 + outsideReads.length) + 10 * files.length,
    ),
});

/** The files and modules loaded from one snapshot, shared by all of its projects. */
export class ModuleCache {
  readonly #loadModule: ModuleLoader;
  readonly #caches = new Map<Snapshot, SnapshotCache>();
  readonly #packages = new Map<string, PendingLoad<RemoteModule | UserError>>();

  constructor(loadModule: ModuleLoader = () => Promise.reject(new UserError("only local modules are read here"))) {
    this.#loadModule = loadModule;
  }

  /** The folders that hold Terraform code. */
  folders(snapshot: Snapshot): string[] {
    return [...this.#cacheOf(snapshot).folders.keys()].sort();
  }

  module(snapshot: Snapshot, folder: string): PendingLoad<ModuleConfig> {
    const { folders, modules } = this.#cacheOf(snapshot);
    return getOrCompute(modules, folder, () =>
      pendingLoad(loadModuleConfig(snapshot, folder, folders.get(folder) ?? [])),
    );
  }

  outline(snapshot: Snapshot, folder: string): Promise<ModuleOutline> {
    const { folders, outlines } = this.#cacheOf(snapshot);
    return getOrCompute(outlines, folder, async () => {
      const paths = folders.get(folder) ?? [];
      // What a linked file calls depends on other folders too.
      if (paths.some((path) => snapshot.linkedPaths.has(path))) return outlineModule(snapshot, folder, paths);
      const key = `${folder} ${digestUnder(snapshot, [folder === "." ? "" : `${folder}/`])}`;
      const kept = keptOutlines.get(key);
      if (kept) return { ...kept, snapshot };
      const outline = await outlineModule(snapshot, folder, paths);
      keptOutlines.set(key, { ...outline, snapshot: EMPTY_SNAPSHOT });
      return outline;
    });
  }

  /** When the last `work` that holds a folder ends, its syntax trees are let go. They are loaded again if asked for. */
  async holding<T>(snapshot: Snapshot, folders: readonly string[], work: () => Promise<T>): Promise<T> {
    const { modules, holders } = this.#cacheOf(snapshot);
    const count = (step: number) => {
      for (const folder of folders) {
        const left = (holders.get(folder) ?? 0) + step;
        holders.set(folder, left);
        if (left === 0) modules.delete(folder);
      }
    };
    count(1);
    return work().finally(() => count(-1));
  }

  file(snapshot: Snapshot, path: string): PendingLoad<Uint8Array | UserError> {
    return getOrCompute(this.#cacheOf(snapshot).files, path, () => pendingLoad(snapshot.read(path).catch(fault)));
  }

  parsed(snapshot: Snapshot, path: string, role: "code" | "values" = "code"): PendingLoad<Parsed> {
    return getOrCompute(this.#cacheOf(snapshot).parsed, `${role} ${path}`, () =>
      pendingLoad(parseFile(snapshot, path, role)),
    );
  }

  package(request: ModuleRequest): PendingLoad<RemoteModule | UserError> {
    return getOrCompute(this.#packages, stableJson(request), () => pendingLoad(this.#loadModule(request).catch(fault)));
  }

  #cacheOf(snapshot: Snapshot): SnapshotCache {
    return getOrCompute(this.#caches, snapshot, () => ({
      folders:
        snapshot.brokenLinks.size > 0
          ? byFolder([...snapshot.files.keys(), ...snapshot.brokenLinks.keys()])
          : codeFoldersIn(snapshot),
      modules: new Map(),
      outlines: new Map(),
      holders: new Map(),
      files: new Map(),
      parsed: new Map(),
    }));
  }
}

function pendingLoad<T>(promise: Promise<T>): PendingLoad<T> {
  const result: PendingLoad<T> = { promise };
  // A rejection reaches whoever waits for `promise`.
  promise.then(
    (value) => Object.assign(result, { value }),
    () => {},
  );
  return result;
}
