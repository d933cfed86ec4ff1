import { memoize } from "../../../core/collections.ts";
import { hashOf } from "../../../core/json.ts";
import type { Resource } from "../../../core/resource.ts";
import { symbol } from "../../../core/symbol.ts";
import { named } from "../../../core/symbol-names.ts";
import { prerequisiteFor } from "../../../services/resource-types.ts";
import type { DeclaredPrerequisite, ParsedProject, UnreadInput } from "../../project.ts";
import { blockIn, type ConfigBlock } from "../config/block.ts";
import type { ModuleConfig } from "../config/module.ts";
import { addressIn, stepsOf } from "../evaluation/address.ts";
import type { ModuleCall } from "../evaluation/call.ts";
import { imagined, instanceCountFingerprint } from "../evaluation/instance-key.ts";
import type { ModuleInstance } from "../evaluation/module.ts";
import { type Provider, providerNamed } from "../evaluation/provider.ts";
import { type ResourceBlock, ResourceInstance } from "../evaluation/resource.ts";
import type { Note, Traced } from "../evaluation/trace.ts";
import { restsOnDefaults } from "../evaluation/variables.ts";
import { declarationOf, type Move, withoutKeys } from "../moves.ts";
import { hasOtherFields, holdsAccess, isSupportedBlock, unsupportedFields } from "../schema/access-types.ts";
import { flag } from "./lifecycle.ts";
import { otherInputs, outputInputs, switchedOffInput, unsetIdentity } from "./other-resources.ts";
import { identityOf, resourceOf } from "./resource.ts";
import type { Reuse } from "./reuse.ts";
import {
  mayBeUnwritten,
  unreadDormantBlock,
  unreadKeyedRemoval,
  unreadModule,
  unsupportedInput,
  unwrittenInput,
} from "./unread-inputs.ts";

/** A module instance, with what decides whether it exists. */
export interface Placed {
  readonly module: ModuleInstance;
  readonly notes: readonly Note[];
  readonly multiplicity?: string;
  /**
   * Set when the instance is hypothetical, because assumed defaults gave a call above it no instances. It is that
   * call's `instanceCountFingerprint`.
   */
  readonly dormant?: string;
}

const isKey = (step: string) => step.startsWith("[");

/** The symbol that decides how many instances a block has in all, given the one for each instance of its module. */
function within({ multiplicity: outer }: Placed, own: string | undefined): string | undefined {
  return own && outer && own !== outer
    ? named(symbol("instances", [own, outer]), { name: `${own} and ${outer}` })
    : (own ?? outer);
}

/** `plainProvider` is set for a block that is simulated whole, always has one instance and names no provider. */
const traitsOf = memoize((configBlock: ConfigBlock) => {
  const isPlain =
    isSupportedBlock(configBlock) &&
    !unsupportedFields(configBlock) &&
    !["count", "for_each", "provider"].some((name) => configBlock.arguments.has(name)) &&
    !blockIn(configBlock, "lifecycle")?.arguments.has("enabled");
  return {
    isAccess: holdsAccess(configBlock),
    hasOthers: hasOtherFields(configBlock),
    plainProvider: isPlain ? configBlock.labels[0]?.split("_")[0] : undefined,
  };
});

/** Goes through a project's modules and gathers what bears on access. */
export class ModuleWalker {
  readonly modules: Placed[] = [];
  readonly resources: { readonly resource: Resource; readonly provider: Provider }[] = [];
  readonly unreadInputs = new Set<UnreadInput>();
  readonly unsetInputs: string[] = [];
  /** The variables whose defaults access depends on. */
  readonly defaults = new Set<string>();
  readonly moves: Move[] = [];
  readonly forgets: ParsedProject["forgets"][number][] = [];
  readonly #unread: (() => void)[] = [];

  /** Finds the module instances and starts loading any that are missing. It evaluates as little as it can. */
  constructor(root: ModuleInstance) {
    this.modules.push({ module: root, notes: [] });
    for (const placed of this.modules)
      for (const configBlock of placed.module.config.calls.values())
        this.#enter(placed, placed.module.call(configBlock));
  }

  get configs(): Set<ModuleConfig> {
    return new Set(this.modules.filter(({ dormant }) => !dormant).map(({ module }) => module.config));
  }

  /** `versions` are those of the providers, by name. With `searches`, what holds no access is searched for some. */
  evaluate(versions: ReadonlyMap<string, string>, reuse: Reuse, searches: boolean): void {
    for (const report of this.#unread) report();
    for (const placed of this.modules) {
      const { module } = placed;
      for (const [name, configBlock] of module.config.resources) {
        const block = () => module.block(name, configBlock);
        const { isAccess, hasOthers, plainProvider } = traitsOf(configBlock);
        const isTakenOver = plainProvider && !placed.dormant && this.#takeOver(placed, name, plainProvider, reuse);
        if (isAccess && !isTakenOver) this.#readBlock(placed, block(), versions, reuse);
        if (searches && !placed.dormant && hasOthers) {
          this.#search(placed, () => reuse.result("inputs", module.addressOf(name), () => otherInputs(block())));
          this.unsetInputs.push(...unsetIdentity(module, name, configBlock));
        }
      }
      if (searches && !module.caller) this.#search(placed, () => outputInputs(module));
      if (!placed.dormant) this.#readRefactoring(module);
    }
  }

  /** In place of `evaluate`, gives `resources` alone, and of each only its `identityOf`. */
  identify(versions: ReadonlyMap<string, string>, withDocuments: boolean): void {
    for (const { module } of this.modules.filter(({ dormant }) => !dormant)) {
      const blocks = [...module.config.resources].filter(([, configBlock]) => isSupportedBlock(configBlock));
      const instances = () => blocks.flatMap(([name, configBlock]) => module.block(name, configBlock).instances());
      for (const instance of module.run.tracer.collect(instances).value) {
        const { provider } = instance;
        const resource = { ...identityOf(instance, withDocuments), version: versions.get(provider.name) };
        this.resources.push({ resource, provider });
      }
    }
  }

  /** Evaluates blocks that hold no access, which only `manage` has a use for. */
  unwritten(): UnreadInput[] {
    return this.modules
      .filter(({ dormant }) => !dormant)
      .flatMap(({ module }) => {
        const blocks = [...module.config.resources].filter(([, configBlock]) => mayBeUnwritten(configBlock));
        const instances = () => blocks.flatMap(([name, configBlock]) => module.block(name, configBlock).instances());
        return module.run.tracer.collect(() => instances().flatMap((instance) => unwrittenInput(instance) ?? [])).value;
      });
  }

  prerequisites(): DeclaredPrerequisite[] {
    return this.modules.flatMap(({ module }) =>
      [...module.config.resources].flatMap(([name, configBlock]) => {
        const [type = ""] = configBlock.labels;
        const fields = configBlock.type === "resource" && prerequisiteFor(type)?.fields;
        if (!fields) return [];
        const declared = (instance: ResourceInstance) => ({
          type,
          values: fields.map((field) => String(instance.given(field) ?? symbol(field))),
        });
        return module.run.tracer.collect(() => module.block(name, configBlock).instances().map(declared)).value;
      }),
    );
  }

  /** A default or an error in what holds no access is not worth a word, so the notes are dropped. */
  #search(placed: Placed, find: () => UnreadInput[]): void {
    for (const unreadInput of placed.module.run.tracer.collect(find).value) this.#list(placed, unreadInput);
  }

  /** What is unread also changes with the unknown that decides whether its module exists. */
  #list({ multiplicity }: Placed, unreadInput: UnreadInput): void {
    const { fingerprint } = unreadInput;
    this.unreadInputs.add(
      multiplicity ? { ...unreadInput, fingerprint: hashOf([fingerprint, multiplicity]) } : unreadInput,
    );
  }

  #enter(outer: Placed, call: ModuleCall): void {
    const { module: parent } = outer;
    const { tracer } = parent.run;
    const { value: found, notes: own } = tracer.collect(call.instances);
    const notes = [...outer.notes, ...own];
    const isDormant = found.length === 0 && restsOnDefaults(parent, own);
    const instances = isDormant ? [call.instantiate(imagined(call.context))] : found;
    const dormant = isDormant
      ? instanceCountFingerprint(call.configBlock, call.context) + (outer.dormant ?? "")
      : outer.dormant;
    for (const { module, instanceKey } of instances) {
      const multiplicity = within(outer, instanceKey.multiplicity);
      if (module) this.modules.push({ module, notes, multiplicity, dormant });
      else if (call.mayHoldAccess()) {
        this.#unread.push(() => {
          const target = call.target();
          if (target.fault) this.#list(outer, unreadModule(parent, call, instanceKey, target));
        });
      }
    }
  }

  /** Most blocks have one instance, and its earlier result is then all that `#readBlock` would give. */
  #takeOver({ module, notes }: Placed, name: string, provider: string, reuse: Reuse): boolean {
    const address = module.addressOf(name);
    const read = reuse.earlierResult<Traced<Resource>>(
      "resource",
      address,
      module.caller ? declarationOf(address) : name,
    );
    if (!read) return false;
    this.#take(notes);
    this.#take(read.notes);
    this.resources.push({ resource: read.value, provider: providerNamed(module, provider) });
    return true;
  }

  #readBlock(placed: Placed, block: ResourceBlock, versions: ReadonlyMap<string, string>, reuse: Reuse): void {
    const { module } = placed;
    const { value: instances, notes: own } = module.run.tracer.collect(block.instances);
    const isDormant = instances.length === 0 && restsOnDefaults(module, own);
    if (isDormant || placed.dormant) {
      const countedBy =
        (placed.dormant ?? "") + (isDormant ? instanceCountFingerprint(block.configBlock, block.context) : "");
      for (const instance of isDormant ? [new ResourceInstance(block, imagined(block.context))] : instances)
        this.unreadInputs.add(unreadDormantBlock(instance, countedBy));
      return;
    }
    if (instances.length === 0 && !module.caller && own.some(({ kind }) => kind === "default"))
      this.unreadInputs.add(switchedOffInput(block));
    const around = [...placed.notes, ...own];
    this.#take(around);
    for (const instance of instances) {
      const { value: unreadInput, notes } = module.run.tracer.collect(() => unsupportedInput(instance));
      if (unreadInput) this.#list(placed, unreadInput);
      this.#take(notes.filter(({ kind }) => kind === "default"));
      if (!isSupportedBlock(block.configBlock)) continue;
      const { provider, address } = instance;
      const read = reuse.result("resource", address, () =>
        placedResource(instance, placed, around, versions.get(provider.name)),
      );
      this.#take(read.notes);
      this.resources.push({ resource: read.value, provider });
    }
  }

  #take(notes: readonly Note[]): void {
    for (const note of notes) {
      if (note.kind === "unread") this.unreadInputs.add(note.unreadInput);
      if (note.kind === "default") this.defaults.add(note.variable);
    }
  }

  #readRefactoring(module: ModuleInstance): void {
    for (const configBlock of module.config.unnamed.filter(({ type }) => type === "moved" || type === "removed")) {
      const context = module.context(configBlock.type);
      const [from, to] = ["from", "to"].map((name) => addressIn(configBlock.arguments.get(name), context));
      if (from && configBlock.type === "removed" && stepsOf(configBlock.arguments.get("from"), context)?.some(isKey)) {
        this.unreadInputs.add(unreadKeyedRemoval(module.position(configBlock), from));
        continue;
      }
      if (from && to) this.moves.push({ from, to });
      // OpenTofu forgets unless told to destroy. Terraform makes the author say which.
      const forgets =
        configBlock.type === "removed" && flag(blockIn(configBlock, "lifecycle"), "destroy", context) !== true;
      if (from && forgets) this.forgets.push({ ...module.position(configBlock), address: withoutKeys(from) });
    }
  }
}

/** `around` holds the notes of what gives it its instances. Of its own, only those that outlive the run are returned. */
function placedResource(
  instance: ResourceInstance,
  placed: Placed,
  around: readonly Note[],
  version: string | undefined,
): Traced<Resource> {
  const { value, notes } = resourceOf(instance);
  const multiplicity = within(placed, instance.instanceKey.multiplicity);
  const assumed = restsOnDefaults(placed.module, around) || restsOnDefaults(placed.module, notes);
  return {
    value: {
      ...value,
      ...(multiplicity && { multiplicity }),
      ...(assumed && { assumed }),
      ...(version && { version }),
    },
    notes: notes.filter(({ kind }) => kind === "unread" || kind === "default"),
  };
}
