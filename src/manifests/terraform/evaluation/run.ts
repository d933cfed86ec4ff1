import { posix } from "node:path";
import { type SymbolKind, symbol } from "../../../access/symbol.ts";
import type { ProjectSettings } from "../../../config/projects.ts";
import { HclLimitError } from "../../../hcl/errors.ts";
import { Budget } from "../../../hcl/limits.ts";
import type { Snapshot } from "../../../source/snapshot.ts";
import type { Arrival, Library } from "../config/library.ts";
import type { Argument } from "../config/section.ts";
import { Tracer } from "./trace.ts";

const LIMITS = { "instances of blocks": 100_000, "instances of modules": 10_000 };

/** A project, before anything in it is evaluated. */
export interface Setting {
  readonly id: string;
  readonly root: string;
  readonly snapshot: Snapshot;
  readonly library: Library;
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
  readonly inputs = new Set<string>();
  readonly awaited = new Set<Promise<unknown>>();
  /** Downloaded modules, by the folder that `path.module` places them in. */
  readonly mounts = new Map<string, Snapshot>();
  /** Set once some default is known to be only a guess. */
  distrustsDefaults = false;
  readonly #counts = new Map<string, number>();

  constructor(setting: Setting) {
    this.setting = setting;
    this.cwd = posix.join(symbol("path.cwd"), setting.root);
  }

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
