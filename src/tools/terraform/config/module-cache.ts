import { posix } from "node:path";
import { groupBy } from "../../../core/collections.ts";
import { UserError } from "../../../core/errors.ts";
import { stableJson } from "../../../core/json.ts";
import type { Snapshot } from "../../../source/snapshot.ts";
import type { ModuleLoader, ModuleRequest, RemoteModule } from "../../project.ts";
import { remembered } from "../remembered.ts";
import { isCodeFile, loadModuleConfig, type ModuleConfig } from "./module.ts";

/** Evaluation is synchronous and snapshots are not, so what has arrived can be looked at without waiting. */
export interface Arrival<T> {
  value?: T;
  readonly promise: Promise<T>;
}

interface Shelf {
  readonly folders: ReadonlyMap<string, readonly string[]>;
  readonly modules: Map<string, Arrival<ModuleConfig>>;
  readonly files: Map<string, Arrival<Uint8Array | UserError>>;
}

/** Everything that one reading of a repository loads, once for all its projects. */
export class ModuleCache {
  readonly #loadModule: ModuleLoader;
  readonly #shelves = new Map<Snapshot, Shelf>();
  readonly #packages = new Map<string, Arrival<RemoteModule | UserError>>();

  constructor(loadModule: ModuleLoader = () => Promise.reject(new UserError("only local modules are read here"))) {
    this.#loadModule = loadModule;
  }

  /** The folders that hold Terraform code. */
  folders(snapshot: Snapshot): string[] {
    return [...this.#shelf(snapshot).folders.keys()].sort();
  }

  module(snapshot: Snapshot, folder: string): Arrival<ModuleConfig> {
    const { folders, modules } = this.#shelf(snapshot);
    return remembered(modules, folder, () => arrival(loadModuleConfig(snapshot, folder, folders.get(folder) ?? [])));
  }

  file(snapshot: Snapshot, path: string): Arrival<Uint8Array | UserError> {
    return remembered(this.#shelf(snapshot).files, path, () => arrival(snapshot.read(path).catch(refusal)));
  }

  package(request: ModuleRequest): Arrival<RemoteModule | UserError> {
    return remembered(this.#packages, stableJson(request), () => arrival(this.#loadModule(request).catch(refusal)));
  }

  #shelf(snapshot: Snapshot): Shelf {
    return remembered(this.#shelves, snapshot, () => ({
      folders: groupBy([...snapshot.files.keys(), ...snapshot.brokenLinks.keys()].filter(isCodeFile), posix.dirname),
      modules: new Map(),
      files: new Map(),
    }));
  }
}

function arrival<T>(promise: Promise<T>): Arrival<T> {
  const result: Arrival<T> = { promise };
  // A rejection reaches whoever waits for `promise`.
  promise.then(
    (value) => Object.assign(result, { value }),
    () => {},
  );
  return result;
}

function refusal(error: unknown): UserError {
  if (error instanceof UserError) return error;
  throw error;
}
