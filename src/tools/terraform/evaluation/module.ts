import { posix } from "node:path";
import { getOrCompute } from "../../../core/collections.ts";
import { hashOf, type Json } from "../../../core/json.ts";
import type { Span } from "../../../core/resource.ts";
import { symbol } from "../../../core/symbol.ts";
import { code } from "../../../core/text.ts";
import { HclError, uncatchable } from "../../../hcl/errors.ts";
import type { Path } from "../../../hcl/references.ts";
import type { Files } from "../../../hcl/scope.ts";
import { object, type Value } from "../../../hcl/value.ts";
import type { Argument, ConfigBlock } from "../config/block.ts";
import { backendOf, type ModuleConfig } from "../config/module.ts";
import { unitFingerprint } from "../terragrunt/unit.ts";
import { Body } from "./body.ts";
import { ModuleCall } from "./call.ts";
import { Context, openObject } from "./context.ts";
import { filesOf } from "./files.ts";
import type { Import } from "./imports.ts";
import { importsOf } from "./imports.ts";
import { imagined } from "./instance-key.ts";
import type { Provider } from "./provider.ts";
import { ResourceBlock } from "./resource.ts";
import type { Run } from "./run.ts";
import {
  isFailingInput,
  markedIfSensitive,
  missingVariables,
  undeclaredValue,
  variableValue,
  workspaceOf,
} from "./variables.ts";

interface Caller {
  readonly configBlock: ConfigBlock;
  /** In the calling module, for this instance of the call. */
  readonly context: Context;
  /** `module.a["x"]`, from the root. */
  readonly address: string;
  /** The names of the calls from the root. */
  readonly keys: readonly string[];
  /** Where the downloaded package that holds the module is taken to be, from the root's folder. */
  readonly mount?: string;
}

/** One instance of a module. Nothing in it is evaluated until it is referred to. */
export class ModuleInstance {
  readonly run: Run;
  readonly config: ModuleConfig;
  readonly caller?: Caller;
  /** Set in a downloaded module: see `Caller.mount`. */
  readonly mount?: string;
  readonly files: Files;
  /** What the root alone declares, for every module under it. */
  readonly root: {
    readonly backend: ConfigBlock | undefined;
    readonly missing: readonly string[];
    readonly imports: () => ReadonlyMap<string, Import>;
  };
  readonly providers = new Map<string, Provider>();
  readonly #names = new Map<string, Value>();
  readonly #cells = new Map<string, () => Value>();
  readonly #blocks = new Map<ConfigBlock, ResourceBlock>();
  readonly #calls = new Map<ConfigBlock, ModuleCall>();
  readonly #contents = new Map<string, Json>();

  constructor(run: Run, config: ModuleConfig, caller?: Caller) {
    this.run = run;
    this.config = config;
    this.caller = caller;
    this.mount = caller ? caller.mount : run.unit?.mount;
    const parent = caller?.context.module;
    this.files = parent?.files ?? filesOf(run);
    this.root = parent?.root ?? {
      backend: backendOf(config),
      missing: missingVariables(config, run),
      imports: importsOf(this),
    };
    run.distrustsDefaults ||= this.root.missing.length > 0;
  }

  /** The full address of something that this module declares. */
  addressOf(local: string): string {
    return this.caller ? `${this.caller.address}.${local}` : local;
  }

  isWithin(config: ModuleConfig): boolean {
    return this.config === config || (this.caller?.context.module.isWithin(config) ?? false);
  }

  context(local: string): Context {
    return new Context(this, this.addressOf(local));
  }

  /** What lies in a downloaded module is shown at the block that calls it. */
  span({ file, range }: ConfigBlock | Argument): Span {
    if (this.caller?.mount) return this.caller.context.module.span(this.caller.configBlock);
    if (this.mount && this.run.unit && this.config.files.includes(file)) return this.run.unit.span;
    return { file, line: range.line, endLine: range.endLine };
  }

  position(written: ConfigBlock | Argument): Pick<Span, "file" | "line"> {
    const { file, line } = this.span(written);
    return { file, line };
  }

  block(name: string, configBlock: ConfigBlock): ResourceBlock {
    return getOrCompute(this.#blocks, configBlock, () => new ResourceBlock(this, name, configBlock));
  }

  call(configBlock: ConfigBlock): ModuleCall {
    return getOrCompute(this.#calls, configBlock, () => new ModuleCall(this, configBlock));
  }

  /** The value of a root name, such as `var` or `aws_iam_role`. */
  resolve(name: string): Value {
    return getOrCompute(this.#names, name, () => this.#namespace(name));
  }

  outputs(): Value {
    const output = (name: string, configBlock: ConfigBlock) => {
      const argument = configBlock.arguments.get("value");
      const value = argument ? this.context(`output.${name}`).evaluate(argument) : null;
      return markedIfSensitive(this, configBlock, value);
    };
    return object(
      Array.from(this.config.outputs, ([name, configBlock]) => [
        name,
        this.run.tracer.cell(() => output(name, configBlock)),
      ]),
    );
  }

  /** A fingerprint of the code that a reference leads to. */
  contentOf(path: Path): Json {
    const key = path.slice(0, path[0] === "data" ? 3 : 2).join(".");
    if (!this.#contents.has(key)) {
      // References may go round in a circle.
      this.#contents.set(key, null);
      this.#contents.set(key, hashOf(this.#declared(key, path)));
    }
    return this.#contents.get(key) ?? null;
  }

  #declared(key: string, [kind, step]: Path): Json {
    const { config, caller } = this;
    const [name, context] = [String(step), this.context(key)];
    const local = kind === "local" && config.locals.get(name);
    if (local) return context.written(local);
    if (kind === "var") {
      const given = (caller?.configBlock.arguments ?? this.run.fileVariables).get(name);
      const { unit } = this.run;
      if (!caller && !given && unit && isFailingInput(this.run, name)) return unitFingerprint(unit);
      const argument = given ?? config.variables.get(name)?.arguments.get("default");
      return argument ? ((given && caller?.context) || context).written(argument) : null;
    }
    const call = kind === "module" && config.calls.get(name);
    if (call) return this.call(call).content();
    const configBlock = config.resources.get(key);
    return configBlock ? new Body(configBlock, imagined(context).context).json() : null;
  }

  #namespace(name: string): Value {
    const { config, run } = this;
    switch (name) {
      case "var":
        return this.#table(
          "var",
          config.variables,
          (configBlock, key) => this.#cell(`var.${key}`, () => variableValue(this, key, configBlock)),
          { undeclared: (key) => this.#cell(`var.${key}`, () => undeclaredValue(this, key)) },
        );
      case "local":
        return this.#table("local", config.locals, (local, key) =>
          this.#cell(`local.${key}`, () => this.context(`local.${key}`).evaluate(local)),
        );
      case "module":
        return this.#table("module", config.calls, (configBlock) => this.call(configBlock).value());
      case "data":
      case "ephemeral":
        return openObject(
          () => symbol(name),
          (type) => this.resolve(`${name}.${type}`),
        );
      case "resource":
        return openObject(
          () => symbol(name),
          (type) => this.resolve(type),
        );
      case "terraform":
      case "tofu":
        return object([
          ["workspace", () => workspaceOf(this)],
          ["applying", symbol("terraform.applying")],
        ]);
      case "path":
        return object([
          [
            "module",
            this.caller?.mount
              ? posix.join(this.caller.mount, config.folder)
              : posix.relative(`/${run.unit?.module.folder ?? run.spec.root}`, `/${config.folder}`) || ".",
          ],
          ["root", "."],
          ["cwd", run.cwd],
        ]);
      default:
        return this.#table(
          name,
          config.resources,
          (configBlock, key) => this.block(`${name}.${key}`, configBlock).value(),
          { prefix: `${name}.` },
        );
    }
  }

  #table<T>(
    root: string,
    declared: ReadonlyMap<string, T>,
    read: (declaration: T, name: string) => Value,
    { prefix = "", undeclared }: { prefix?: string; undeclared?: (name: string) => Value } = {},
  ): Value {
    return openObject(
      () => {
        throw new HclError(`${code(root)} is not a value`);
      },
      (name) => {
        const declaration = declared.get(prefix + name);
        if (declaration !== undefined) return read(declaration, name);
        if (undeclared && !this.caller && this.run.spec.settings.mode === "review") return undeclared(name);
        throw uncatchable(new HclError(`${code(`${root}.${name}`)} is not declared`));
      },
    );
  }

  #cell(key: string, compute: () => Value): Value {
    return getOrCompute(this.#cells, key, () => this.run.tracer.cell(compute))();
  }
}
