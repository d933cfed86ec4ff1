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
import type { Arrival, ModuleCache } from "../config/module-cache.ts";
import { Tracer } from "./trace.ts";

const LIMITS = { "instances of blocks": 100_000, "instances of modules": 10_000 };

/** A project, before anything in it is evaluated. */
export interface Setting {
  readonly id: string;
  readonly root: string;
  readonly snapshot: Snapshot;
  readonly moduleCache: ModuleCache;
  readonly settings: ProjectSettings;
  /** The winning value of each variable that a variable file sets. */
  readonly fileVariables: ReadonlyMap<string, Argument>;
  readonly rawVariables: Readonly<Record<string, string>>;
  /** The address that something has at the head of the change, by which both sides name its symbols. */
  readonly finalAddress: (address: string) => string;
}

/** One pass over a project. A pass that had to do without something is thrown away, and made again once it is here. */
export class Run {
  readonly setting: Setting;
  /** The root's folder on disk, of which only the end is known. */
  readonly cwd: string;
  readonly tracer = new Tracer();
  readonly budget = new Budget();
  readonly secrets = new Set<string>();
  /** The last step of each instance's address that has a key, such as `reader["a"]`. */
  readonly keyedSteps = new Set<string>();
  /** The messages of the errors that became gaps. */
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
  constructor(setting: Setting, redacts = false) {
    this.#redacts = redacts;
    this.setting = setting;
    this.cwd = posix.join(symbol("path.cwd"), setting.root);
  }

  /** That a variable is off, unset or empty is no secret, and the manifests' own conditions often turn on it. */
  readonly onSensitive = (value: Value): Value => {
    const { elements } = measure(value);
    const isBlank = typeof value === "object" ? elements === 1 : value === "" || typeof value === "boolean";
    if (isBlank || isUnknown(value)) return value;
    this.hasSensitive = true;
    return this.#redacts ? symbol("sensitive", fingerprint(value)) : value;
  };

  need<T>({ value, promise }: Arrival<T>): T | undefined {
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
    return this.setting.finalAddress(address).replaceAll("[0]", "");
  }

  /** What only the state knows about the thing at `address`. */
  symbolAt(address: string, attribute: string, kind?: SymbolKind, inputs: unknown = null): string {
    const stable = this.stableAddress(address);
    return symbol(attribute ? `${stable}.${attribute}` : stable, [this.setting.id, inputs], kind);
  }
}

/** The prefix of every path in a folder. */
export function prefixOf(folder: string): string {
  return folder === "." ? "" : `${folder}/`;
}
