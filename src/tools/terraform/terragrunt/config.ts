/**
 * Evaluates a Terragrunt file and merges in the files that it includes. Nothing is evaluated until it is asked for, so
 * a `run_cmd` or a broken local that access does not depend on costs nothing.
 */

import { posix } from "node:path";
import { getOrCompute } from "../../../core/collections.ts";
import { hasSymbol } from "../../../core/symbol.ts";
import { code } from "../../../core/text.ts";
import { HclError } from "../../../hcl/errors.ts";
import { evaluate } from "../../../hcl/evaluate.ts";
import type { Scope } from "../../../hcl/scope.ts";
import { blocksOf } from "../../../hcl/syntax/json.ts";
import { derive, isUnknown, unknownOf } from "../../../hcl/unknown.ts";
import { force, isMapping, isSequence, lazy, type Member, object, tuple, type Value } from "../../../hcl/value.ts";
import { type Argument, argumentsOf, type ConfigBlock, configBlockOf } from "../config/block.ts";
import type { Fault } from "../config/files.ts";
import { CHECKOUT, filesOf, pathInTree } from "../evaluation/files.ts";
import type { Run } from "../evaluation/run.ts";
import { dependencyValue } from "./dependencies.ts";
import { terragruntFunctions } from "./functions.ts";

/** A block, or an argument that stands for one, as `remote_state = { … }` does. */
export interface Setting extends Pick<Argument, "file" | "range"> {
  readonly get: (name: string) => Value | undefined;
  readonly owner: TerragruntConfig;
  readonly blocks: readonly ConfigBlock[];
}

export class UnreadableFile extends HclError {
  readonly fault: Fault;

  constructor(fault: Fault) {
    super(fault.reason);
    this.fault = fault;
  }
}

const LABELS = {
  locals: 0,
  terraform: 0,
  remote_state: 0,
  include: 1,
  generate: 1,
  dependency: 1,
  feature: 1,
  exclude: 0,
};
type BlockType = keyof typeof LABELS;
const MAX_DEPTH = 32;

interface Origin {
  /** The file whose `include` this is. */
  readonly includedBy?: TerragruntConfig;
  /** The file whose `read_terragrunt_config` this is. */
  readonly readBy?: TerragruntConfig;
}

interface Include {
  readonly label: string;
  readonly path: () => string;
  readonly config: () => TerragruntConfig;
  readonly strategy: () => Value | undefined;
}

export class TerragruntConfig {
  readonly run: Run;
  readonly path: string;
  /** The file that paths and `get_terragrunt_dir()` start from: the one that includes this, or else this. */
  readonly subject: TerragruntConfig;
  readonly includes: readonly Include[];
  readonly #depth: number;
  readonly #arguments: ReadonlyMap<string, Argument>;
  readonly #blocks: readonly ConfigBlock[];
  readonly #scope: Scope;
  readonly #names = new Map<string, Value | undefined>();
  readonly #values = new Map<Argument, () => Value>();

  constructor(run: Run, path: string, { includedBy, readBy }: Origin = {}) {
    const { snapshot, moduleCache } = run.spec;
    const outer = includedBy ?? readBy;
    this.run = run;
    this.path = path;
    this.subject = includedBy ?? this;
    this.#depth = outer ? outer.#depth + 1 : 0;
    if (this.#depth > MAX_DEPTH) throw new HclError(`Terragrunt files read one another more than ${MAX_DEPTH} deep`);
    run.inputs.add(path);
    if (!snapshot.files.has(path)) throw new HclError("There is no such file");
    const { body, fault } = run.require(moduleCache.parsed(snapshot, path));
    if (fault) throw new UnreadableFile(fault);

    const file = snapshot.realPath(path);
    const isJson = body.syntax === "json";
    const blocks = isJson ? Object.entries(LABELS).flatMap(([type, n]) => blocksOf(body, type, n)) : body.blocks;
    this.#blocks = blocks.map((block) => configBlockOf(block, file));
    this.#arguments = argumentsOf(
      body.attributes.filter(({ name }) => !(isJson && name in LABELS)),
      file,
    );
    const { budget, secrets, onSensitive } = run;
    const folder = posix.dirname(path);
    this.#scope = {
      resolve: (name) => getOrCompute(this.#names, name, () => this.#namespace(name)),
      functions: terragruntFunctions(this),
      files: filesOf(run, folder),
      cwd: posix.join(CHECKOUT, folder),
      budget,
      secrets,
      onSensitive,
      file,
    };
    this.includes = this.#own("include").map(([label, include]) => {
      const located = () => this.locate(include.get("path"), "The `path` of an `include`");
      const config = lazy(() => {
        if (includedBy) throw new HclError("An included file cannot include another");
        return new TerragruntConfig(run, located(), { includedBy: this });
      });
      return { label, path: located, config, strategy: () => include.get("merge_strategy") };
    });
  }

  get folder(): string {
    return posix.dirname(this.subject.path);
  }

  /** The path in the tree that a value names. */
  locate(value: Value | undefined, what: string): string {
    if (typeof value !== "string" || hasSymbol(value)) throw new HclError(`${what} is not known`);
    return pathInTree(this.folder, value);
  }

  read(path: string): TerragruntConfig {
    return new TerragruntConfig(this.run, path, { readBy: this });
  }

  evaluate(argument: Argument | undefined): Value | undefined {
    if (!argument) return undefined;
    return getOrCompute(this.#values, argument, () => lazy(() => evaluate(argument.expression, this.#scope)))();
  }

  /** The blocks of a type by label, each with the versions of it that are merged, in rising precedence. */
  settings(type: BlockType): Map<string, Setting[]> {
    const merged = new Map<string, Setting[]>();
    for (const { config } of this.#layers())
      for (const [label, setting] of config.#own(type)) getOrCompute(merged, label, () => []).push(setting);
    return merged;
  }

  /** A top-level argument, such as `iam_role`. */
  argument(name: string): Value | undefined {
    const config = this.#layers().findLast((layer) => layer.config.#arguments.has(name))?.config;
    return config?.evaluate(config.#arguments.get(name));
  }

  readonly inputs = lazy((): Value => {
    const given = ({ config }: { config: TerragruntConfig }) => config.evaluate(config.#arguments.get("inputs"));
    return this.#layers().reduceRight<Value>(
      (later, layer) => mergeValues(given(layer) ?? object([]), later, layer.isDeep),
      object([]),
    );
  });

  /** What `read_terragrunt_config` and an exposed `include` give. */
  value(): Value {
    const last = (type: BlockType, names: readonly string[]) => {
      const members = (setting: Setting | undefined) =>
        object(names.map((name) => [name, () => setting?.get(name) ?? null]));
      return [...this.settings(type)].map(([label, versions]) => [label, members(versions.at(-1))] as const);
    };
    return object([
      ["locals", () => this.#scope.resolve("local") ?? null],
      ["inputs", this.inputs],
      ["dependency", () => this.#scope.resolve("dependency") ?? null],
      ["terraform", () => last("terraform", ["source"])[0]?.[1] ?? null],
      ["remote_state", () => last("remote_state", ["backend", "config", "generate"])[0]?.[1] ?? null],
      ["generate", () => object(last("generate", ["path", "if_exists", "contents", "disable"]))],
      ["iam_role", () => this.argument("iam_role") ?? ""],
    ]);
  }

  /** The files that are merged, in rising precedence. */
  #layers(): { config: TerragruntConfig; isDeep: boolean }[] {
    const included = this.includes.flatMap(({ config, strategy }) => {
      if (hasSymbol(String(strategy()))) throw new HclError("The `merge_strategy` of an `include` is not known");
      return strategy() === "no_merge" ? [] : [{ config: config(), isDeep: strategy() === "deep" }];
    });
    return [...included, { config: this, isDeep: false }];
  }

  #own(type: BlockType): [string, Setting][] {
    const written = this.#blocks
      .filter((block) => block.type === type)
      .map(({ labels, file, range, blocks, arguments: given }): [string, Setting] => [
        labels[0] ?? "",
        { file, range, blocks, owner: this, get: (name) => this.evaluate(given.get(name)) },
      ]);
    const argument = this.#arguments.get(type);
    if (!argument) return written;
    const known = (value: Value | undefined) => {
      if (!isMapping(value) || isUnknown(value)) throw new HclError(`${code(type)} is not known`, argument.range);
      return value.members;
    };
    const settingOf = (member: Member): Setting => {
      const get = (name: string) => force(known(force(member)).get(name) ?? null) ?? undefined;
      return { file: argument.file, range: argument.range, blocks: [], owner: this, get };
    };
    if (LABELS[type] === 0) return [["", settingOf(() => this.evaluate(argument) ?? null)]];
    return [
      ...written,
      ...[...known(this.evaluate(argument))].map(([label, member]): [string, Setting] => [label, settingOf(member)]),
    ];
  }

  #namespace(name: string): Value | undefined {
    const byLabel = (type: BlockType, read: (label: string, get: Setting["get"]) => Value) =>
      object(
        Array.from(this.subject.settings(type), ([label, versions]) => [
          label,
          lazy(() => read(label, (key) => lastGiven(versions, key))),
        ]),
      );
    switch (name) {
      case "local": {
        const locals = this.#blocks.filter(({ type }) => type === "locals").flatMap((block) => [...block.arguments]);
        return object(locals.map(([key, local]) => [key, () => this.evaluate(local) ?? null]));
      }
      case "include": {
        const bare = this.includes.find(({ label }) => label === "");
        if (bare && this.includes.length === 1) return bare.config().value();
        return object(this.includes.map(({ label, config }) => [label, lazy(() => config().value())]));
      }
      case "dependency":
        return byLabel("dependency", (label, get) => dependencyValue(this, label, get, this.#scope));
      case "feature":
        return byLabel("feature", (label, get) => {
          const value = () => {
            this.run.tracer.note({ kind: "default", variable: `feature.${label}` });
            return get("default") ?? null;
          };
          return object([["value", value]]);
        });
      case "values": {
        const values = this.read(posix.join(this.folder, "terragrunt.values.hcl"));
        return object(Array.from(values.#arguments, ([key, given]) => [key, () => values.evaluate(given) ?? null]));
      }
      default:
        return undefined;
    }
  }
}

export function lastGiven(versions: readonly Setting[] | undefined, name: string): Value | undefined {
  return versions?.reduceRight<Value | undefined>((found, setting) => found ?? setting.get(name), undefined);
}

/** A deep merge joins lists and merges maps. Where either value is unknown, so is whatever it could decide. */
function mergeValues(earlier: Value, later: Value, isDeep: boolean): Value {
  const both = (a: Member, b: Member) => (isDeep ? lazy(() => mergeDeeply(force(a), force(b))) : b);
  const [before, after] = [earlier, later].map((value) =>
    isMapping(value) ? value.members : new Map<string, Member>(),
  );
  const members = new Map(isUnknown(later) ? [] : before);
  for (const [name, member] of after ?? []) {
    const other = before?.get(name) ?? unknownOf(earlier);
    members.set(name, other === undefined ? member : both(other, member));
  }
  if (!isUnknown(earlier) && !isUnknown(later)) return object(members);
  const whole = derive("merge", [earlier, later]);
  return {
    kind: "object",
    members,
    open: { whole, attribute: (name) => derive("index", [whole, name]), guesses: true },
  };
}

function mergeDeeply(earlier: Value, later: Value): Value {
  if (isSequence(earlier) && isSequence(later))
    return tuple([...earlier.items, ...later.items], earlier.partial || later.partial);
  if (isMapping(earlier) && isMapping(later)) return mergeValues(earlier, later, true);
  const mayMerge = (value: Value) => isUnknown(value) || (typeof value === "object" && value !== null);
  const isOpen = (isUnknown(earlier) || isUnknown(later)) && mayMerge(earlier) && mayMerge(later);
  return isOpen ? derive("merge", [earlier, later]) : later;
}
