import { posix } from "node:path";
import type { ProjectSettings } from "../../../config/projects.ts";
import { type SymbolKind, symbol } from "../../../core/symbol.ts";
import { HclLimitError } from "../../../hcl/errors.ts";
import { Budget } from "../../../hcl/limits.ts";
import { isUnknown } from "../../../hcl/unknown.ts";
import type { Value } from "../../../hcl/value.ts";
import { fingerprint, measure } from "../../../hcl/value-stats.ts";
import type { Snapshot } from "../../../source/snapshot.ts";
import type { Argument } from "../config/block.ts";
import type { ModuleCache, PendingLoad } from "../config/module-cache.ts";
import { Tracer } from "./trace.ts";

const LIMITS = { "instances of blocks": 100_000, "instances of modules": 10_000 };

/** A project, before anything in it is evaluated. */
export interface ProjectSpec {
  readonly id: string;
  readonly root: string;
  readonly snapshot: Snapshot;
  readonly moduleCache: ModuleCache;
  readonly settings: ProjectSettings;
  /** The winning value of each variable that a variable file sets. */
  readonly fileVariables: ReadonlyMap<string, Argument>;
  readonly rawVariables: Readonly<Record<string, string>>;
  /**
   * Maps an address to the one that it has in head, after moves. Both sides name their symbols by that, so they compare
   * equal.
   */
  readonly finalAddress: (address: string) => string;
}

/**
 * One evaluation of a project. If it needs a file or module that is not loaded yet, its result is discarded and the
 * project is evaluated again once that has loaded.
 */
export class Run {
  readonly spec: ProjectSpec;
  /** The root's folder on disk, of which only the end is known. */
  readonly cwd: string;
  readonly tracer = new Tracer();
  readonly budget = new Budget();
  readonly secrets = new Set<string>();
  /** The last step of each instance's address that has a key, such as `reader["a"]`. */
  readonly keyedSteps = new Set<string>();
  /** The messages of the errors that became unread inputs. */
  readonly errors = new Set<string>();
  /** Set once some value has been marked sensitive. */
  hasSensitive = false;
  readonly #redacts: boolean;
  readonly inputs = new Set<string>();
  readonly awaited = new Set<Promise<unknown>>();
  /** Downloaded modules, by the folder that `path.module` places them in. */
  readonly mounts = new Map<string, Snapshot>();
  /** Set once some default is known to be only a guess. */
  distrustsDefaults = false;
  readonly #counts = new Map<string, number>();

  /** With `redacts`, a symbol takes the place of each sensitive value. */
  constructor(spec: ProjectSpec, redacts = false) {
    this.#redacts = redacts;
    this.spec = spec;
    this.cwd = posix.join(symbol("path.cwd"), spec.root);
  }

  /** A value that is false, null or empty is not redacted: it reveals nothing, and conditions often depend on it. */
  readonly onSensitive = (value: Value): Value => {
    const { elements } = measure(value);
    const isBlank = typeof value === "object" ? elements === 1 : value === "" || typeof value === "boolean";
    if (isBlank || isUnknown(value)) return value;
    this.hasSensitive = true;
    return this.#redacts ? symbol("sensitive", fingerprint(value)) : value;
  };

  need<T>({ value, promise }: PendingLoad<T>): T | undefined {
    if (value === undefined) this.awaited.add(promise);
    return value;
  }

  count(what: keyof typeof LIMITS, amount: number): void {
    const total = (this.#counts.get(what) ?? 0) + amount;
    this.#counts.set(what, total);
    if (total > LIMITS[what])
      throw new HclLimitError(`This is past the limit of ${LIMITS[what].toLocaleString("en-US")} ${what}`);
  }

  /** Terraform itself moves `x` to `x[0]` and back when `count` comes or goes. */
  stableAddress(address: string): string {
    return this.spec.finalAddress(address).replaceAll("[0]", "");
  }

  /** A symbol for an attribute of the resource at `address` that only the state knows. */
  symbolAt(address: string, attribute: string, kind?: SymbolKind, inputs: unknown = null): string {
    const stable = this.stableAddress(address);
    return symbol(attribute ? `${stable}.${attribute}` : stable, [this.spec.id, inputs], kind);
  }
}

/** The prefix of every path in a folder. */
export function prefixOf(folder: string): string {
  return folder === "." ? "" : `${folder}/`;
}
