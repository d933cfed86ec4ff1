import { type SymbolKind, symbol } from "../../../access/symbol.ts";
import type { ProjectSettings } from "../../../config/projects.ts";
import { HclLimitError } from "../../../hcl/errors.ts";
import { Budget } from "../../../hcl/limits.ts";
import type { Snapshot } from "../../../source/snapshot.ts";
import type { Arrival, Library } from "../config/library.ts";
import type { Argument } from "../config/section.ts";
import { Tracer } from "./trace.ts";

export const MAX_INSTANCES = 100_000;
export const MAX_MODULE_DEPTH = 32;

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
  readonly tracer = new Tracer();
  readonly budget = new Budget();
  readonly secrets = new Set<string>();
  readonly inputs = new Set<string>();
  readonly awaited = new Set<Promise<unknown>>();
  /** Downloaded modules, by the folder that `path.module` places them in. */
  readonly mounts = new Map<string, Snapshot>();
  #instances = 0;

  constructor(setting: Setting) {
    this.setting = setting;
  }

  need<T>({ value, promise }: Arrival<T>): T | undefined {
    if (value === undefined) this.awaited.add(promise);
    return value;
  }

  countInstances(amount: number): void {
    this.#instances += amount;
    if (this.#instances > MAX_INSTANCES)
      throw new HclLimitError(`This is past the limit of ${MAX_INSTANCES.toLocaleString("en-US")} instances`);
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
