import { posix } from "node:path";
import { isObject, type Json, type JsonObject } from "../../../core/json.ts";
import type { Pruning, Span } from "../../../core/resource.ts";
import type { Snapshot } from "../../../source/snapshot.ts";
import { type Lines, linesAt } from "../../../source/yaml.ts";
import type { Release } from "../helm/release.ts";
import type { Edits } from "../kustomize/kustomization.ts";
import type { KubeObject } from "../objects.ts";
import { objectAt, type Path } from "../tree.ts";

/** What a Flux or Argo CD object asks for: one folder or chart of some repository, applied to one cluster. */
export interface Sync {
  /** The name of an application that an `ApplicationSet` makes. */
  readonly key?: string;
  /** As `repositoryOf` spells it, or the name of a source that is not declared here. */
  readonly repository: string;
  /** The repository with the branch, tag or commit as written, and the object that says so. Absent if that is not in the repository. */
  readonly revision?: { readonly value: Json; readonly namedBy: KubeObject };
  /** From the top of that repository, or of this one where that is a folder of it. */
  readonly path: string;
  /** Absent for the cluster that the object itself is in. */
  readonly cluster?: string;
  readonly edits?: Edits;
  /** Set when `path` is a chart. */
  readonly release?: Omit<Release, "id" | "root" | "chart">;
  /** Set when a folder with no kustomization gives only these files, by their paths within it. */
  readonly selects?: (path: string) => boolean;
  /** What an object's own `metadata` is laid over: a namespace, and settings for all objects as their annotations. */
  readonly defaults?: JsonObject;
  readonly variables?: Variables;
  /** What becomes of an object that leaves the folder or chart. */
  readonly pruning: Pruning;
  /** An object that was once left unpruned is never pruned later. */
  readonly forgetsUnpruned?: boolean;
  /** Flux fills in an empty kustomization at `path`, which kustomize alone refuses. */
  readonly buildsEmpty?: boolean;
  /** What becomes of all of them once the sync itself is deleted from its cluster. */
  readonly onDeletion: Pruning;
  /** Why a merged change may not be applied yet, as a phrase: "is suspended". It is planned as if it were. */
  readonly delay?: string;
  /**
   * The settings that alter what is applied and are not evaluated, by name. One that is in use is an assumption, and an
   * edit of one is unchecked. One that is not in use is an empty list, so that adding it is an edit too.
   */
  readonly ignored: Readonly<Record<string, readonly Json[]>>;
  /** Why what it applies cannot be worked out, as a phrase: "uses a plug-in". */
  readonly unsupported?: string;
}

/** The values that Flux substitutes. */
export interface Variables {
  readonly values: ReadonlyMap<string, { readonly text: string; readonly span?: Span }>;
  /** The sources whose values are not read. `data` is there for a Secret of the repository, and is never shown. */
  readonly unread: readonly { readonly name: string; readonly data?: Json }[];
  /** An unread source outside the repository that takes precedence over some of `values`. */
  readonly overriddenBy?: string;
}

export interface SyncContext {
  readonly snapshot: Snapshot;
  /** The folder that Flux's own source starts at. It is `.` unless a part of this repository is published as that source. */
  readonly sourceFolder: string;
  /** The object of the repository that a deployer in this cluster would find. */
  find(kind: string, name: string, namespace: string | undefined): KubeObject | undefined;
}

/** The source that `flux bootstrap` and the Flux operator make for the repository that they manage. */
export const BOOTSTRAP_SOURCE = "flux-system";

/** The same for the SSH and HTTPS forms of a URL. */
export function repositoryOf(url: string): string {
  return url
    .toLowerCase()
    .replace(/^(\w+:\/\/)?([^@/]*@)?/, "")
    .replace(/:(\d+\/)?/, "/")
    .replace(/(\.git)?\/?$/, "");
}

export function pathFromTop(...parts: string[]): string {
  return posix.join(".", ...parts).replace(/(.)\/$/, "$1");
}

/** Undefined where a patch added the field, so that it is not written in the object's own lines. */
export function writtenAt({ lines }: KubeObject, ...path: Path): Lines | undefined {
  return path.reduce<Lines | undefined>((parent, key) => parent?.children?.get(String(key)), lines);
}

/** The fields of the mapping at `path`, as a kustomization's. `names` gives kustomize's name for each that counts. */
export function editsAt(object: KubeObject, path: Path, names: Readonly<Record<string, string>>): Edits {
  const written = Object.entries(objectAt(object.value, ...path)).flatMap(([key, item]) => {
    const name = Object.hasOwn(names, key) && item !== null ? names[key] : undefined;
    return name ? [[name, item] as const] : [];
  });
  const value = Object.fromEntries(written.filter(([, item]) => !isObject(item) || Object.keys(item).length > 0));
  return { value, file: object.span.file, lines: linesAt(object.lines, path) };
}
