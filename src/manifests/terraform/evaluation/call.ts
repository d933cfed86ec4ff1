import { UserError } from "../../../access/errors.ts";
import { hashOf, type Json } from "../../../access/json.ts";
import { hasSymbol } from "../../../access/symbol.ts";
import { code } from "../../../access/text.ts";
import { attempt, HclLimitError } from "../../../hcl/errors.ts";
import type { Value } from "../../../hcl/value.ts";
import type { Snapshot } from "../../../source/snapshot.ts";
import type { RemoteModule } from "../../reading.ts";
import type { Fault } from "../config/files.ts";
import { folderOfSource, type ModuleConfig } from "../config/module.ts";
import type { Section } from "../config/section.ts";
import { isLocalSource, mayHoldAccess, parseSource, sourceName } from "../modules/source.ts";
import { answering, type Context } from "./context.ts";
import { givenValue } from "./given-values.ts";
import { ModuleInstance } from "./module.ts";
import { collectionOf, imagined, type Repetition, repetitionsOf } from "./repetition.ts";
import { prefixOf } from "./run.ts";

interface Loaded {
  readonly config: ModuleConfig;
  readonly mount?: string;
  readonly fault?: undefined;
}

export interface Unreachable {
  readonly fault: Fault;
  /** Where it was looked for, if its source led anywhere. */
  readonly found?: RemoteModule;
}

interface CallInstance {
  readonly repetition: Repetition;
  /** Absent when the module cannot be read. */
  readonly module?: ModuleInstance;
  readonly value: Value;
}

const MAX_MODULE_DEPTH = 32;
const META = ["source", "version", "count", "for_each", "providers", "depends_on"];

/** A `module` block in one instance of the module that holds it. */
export class ModuleCall {
  readonly address: string;
  readonly section: Section;
  readonly context: Context;
  readonly target: () => Loaded | Unreachable;
  readonly instances: () => readonly CallInstance[];
  readonly value: () => Value;
  readonly #parent: ModuleInstance;
  readonly #keys: readonly string[];

  constructor(parent: ModuleInstance, section: Section) {
    const { tracer } = parent.run;
    const context = parent.context(`module.${section.labels[0]}`);
    this.#parent = parent;
    this.#keys = [...(parent.caller?.keys ?? []), ...section.labels];
    this.address = context.owner;
    this.section = section;
    this.context = context;
    this.target = tracer.once(() => this.#load());
    this.instances = tracer.once(() =>
      repetitionsOf(section, context).map((repetition) => this.instantiate(repetition)),
    );
    this.value = tracer.once(() => collectionOf(section, this.instances()));
  }

  instantiate(repetition: Repetition): CallInstance {
    const { run } = this.#parent;
    const address = this.address + repetition.suffix;
    run.count("instances of modules", 1);
    const target = this.target();
    if (target.fault) {
      // No gap tells when the inputs of such a module change, so its outputs have to.
      const inputs = run.tracer.once(() => (this.mayHoldAccess() ? null : this.inputs(repetition)));
      const output = (name: string) => run.symbolAt(address, name, "unknown", inputs());
      return {
        repetition,
        value: answering(
          () => output(""),
          (name) => givenValue(this.context, `${address}.${name}`, () => output(name)),
        ),
      };
    }
    const caller = {
      section: this.section,
      context: repetition.context,
      address,
      keys: this.#keys,
      mount: target.mount,
    };
    const module = new ModuleInstance(run, target.config, caller);
    return { repetition, module, value: module.outputs() };
  }

  mayHoldAccess(): boolean {
    return mayHoldAccess(this.text("source") ?? "");
  }

  inputs({ context }: Repetition): Json {
    const inputs = [...this.section.arguments].filter(([name]) => !META.includes(name));
    return Object.fromEntries(inputs.map(([name, argument]) => [name, context.content(argument)]));
  }

  /** See `ModuleInstance.contentOf`. */
  content(): Json {
    const { module } = this.instantiate(imagined(this.context));
    const outputs = [...(module?.config.outputs.values() ?? [])].flatMap(
      (output) => output.arguments.get("value") ?? [],
    );
    return hashOf(outputs.map((output) => module?.context("output").content(output)));
  }

  /** OpenTofu allows variables and locals in `source` and `version`. Undefined for what is not set, or not known. */
  text(name: "source" | "version"): string | undefined {
    const argument = this.section.arguments.get(name);
    const value = argument && attempt(() => this.context.evaluate(argument));
    return typeof value === "string" && !hasSymbol(value) ? value : undefined;
  }

  #load(): Loaded | Unreachable {
    const { run, config, caller } = this.#parent;
    if (this.#keys.length > MAX_MODULE_DEPTH)
      throw new HclLimitError(`This is past the limit of ${MAX_MODULE_DEPTH} modules that call one another`);
    const [source, version] = [this.text("source"), this.text("version")];
    if (!source || (version === undefined && this.section.arguments.has("version")))
      return this.#unreachable("its source or version is not known");
    if (isLocalSource(source)) return this.#open(config.snapshot, folderOfSource(config, source), caller?.mount);

    const key = this.#keys.join(".");
    const found = run.need(run.setting.library.package({ source, version, root: run.setting.root, key }));
    if (!found || found instanceof UserError) return this.#unreachable(found?.message ?? "");
    const mount = `.terraform/modules/${key}`;
    run.mounts.set(mount, found.snapshot);
    return this.#open(found.snapshot, found.folder, mount);
  }

  #open(snapshot: Snapshot, folder: string, mount: string | undefined): Loaded | Unreachable {
    const { run } = this.#parent;
    if (!mount) run.inputs.add(prefixOf(folder));
    const config = run.need(run.setting.library.module(snapshot, folder));
    const found = { snapshot, folder };
    if (!config?.files.length) return { ...this.#unreachable(`${code(folder)} holds no Terraform files`), found };
    if (this.#parent.isWithin(config)) return this.#unreachable("it calls itself");
    const [fault] = config.faults;
    if (!fault) return { config, mount };
    return mount ? { ...this.#unreachable(fault.reason), found } : { fault, found };
  }

  #unreachable(why: string): Unreachable {
    const source = this.text("source");
    const from = source && ` from ${code(isLocalSource(source) ? source : sourceName(parseSource(source)))}`;
    const reason = `Module ${code(this.#keys.join("."))}${from ?? ""} cannot be read: ${why}`;
    return { fault: { ...this.#parent.position(this.section), reason } };
  }
}
