import { getOrCompute } from "../../../core/collections.ts";
import type { Json, JsonObject } from "../../../core/json.ts";
import { partitionOf } from "../../../core/places.ts";
import type { Destination } from "../../../core/resource.ts";
import { type SymbolKind, symbol, withFacts } from "../../../core/symbol.ts";
import { named } from "../../../core/symbol-names.ts";
import { fromJson, toJson } from "../../../hcl/json.ts";
import { holdsSecret } from "../../../hcl/secrets.ts";
import { parseExpression } from "../../../hcl/syntax/parse.ts";
import type { Value } from "../../../hcl/value.ts";
import type { TerraformInstance } from "../../../services/dialects/terraform-schema.ts";
import { resourceSchema } from "../../../services/resource-types.ts";
import type { ConfigBlock } from "../config/block.ts";
import { isSupportedBlock } from "../schema/access-types.ts";
import { computedAttribute, isNameField, kindOfComputed } from "../schema/attributes.ts";
import { Body } from "./body.ts";
import { type Context, openObject } from "./context.ts";
import { givenValue } from "./given-values.ts";
import { collectionOf, type InstanceKey, instanceKeysOf } from "./instance-key.ts";
import type { ModuleInstance } from "./module.ts";
import { remoteOutputs } from "./other-roots.ts";
import { plannedAttribute } from "./planned-values.ts";
import { type Provider, providerOf } from "./provider.ts";
import { lookupName } from "./symbol-names.ts";

/** A `resource`, `data` or `ephemeral` block in one instance of its module. */
export class ResourceBlock {
  readonly address: string;
  readonly configBlock: ConfigBlock;
  readonly context: Context;
  readonly instances: () => readonly ResourceInstance[];
  readonly value: () => Value;

  constructor(module: ModuleInstance, name: string, configBlock: ConfigBlock) {
    const context = module.context(name);
    this.address = context.owner;
    this.configBlock = configBlock;
    this.context = context;
    this.instances = module.run.tracer.once(() =>
      instanceKeysOf(configBlock, context).map((instanceKey) => new ResourceInstance(this, instanceKey)),
    );
    this.value = module.run.tracer.once(() => collectionOf(configBlock, this.instances()));
  }
}

export class ResourceInstance implements TerraformInstance {
  readonly address: string;
  readonly type: string;
  readonly block: ResourceBlock;
  readonly instanceKey: InstanceKey;
  readonly body: Body;
  /** What a reference to it gives. */
  readonly value: Value;
  readonly #module: ModuleInstance;
  readonly #attributes = new Map<string, () => Value>();
  #arguments?: () => JsonObject;

  constructor(block: ResourceBlock, instanceKey: InstanceKey) {
    this.address = block.address + instanceKey.suffix;
    this.type = block.configBlock.labels[0] ?? "";
    this.block = block;
    this.instanceKey = instanceKey;
    this.body = new Body(block.configBlock, instanceKey.context);
    this.#module = instanceKey.context.module;
    this.value = openObject(
      () => this.unknown(""),
      (name) => getOrCompute(this.#attributes, name, () => this.#module.run.tracer.cell(() => this.#read(name)))(),
    );
  }

  get isData(): boolean {
    return this.block.configBlock.type === "data";
  }

  get provider(): Provider {
    return providerOf(this.block.configBlock, this.instanceKey.context);
  }

  given(name: string): Json | undefined {
    return this.body.field(name) ?? undefined;
  }

  arguments(): JsonObject {
    this.#arguments ??= this.#module.run.tracer.once(() => this.body.json());
    return this.#arguments();
  }

  text(name: string): string {
    return String(toJson(this.#attribute(name)));
  }

  place(part: keyof Destination): string {
    const own = (name: string) => (this.given(name) || undefined)?.toString();
    const isGoogle = this.type.startsWith("google_");
    if (part === "account" && this.isData) this.#module.run.tracer.note(this.provider.accountNote);
    if (part === "account") return this.provider.account();
    if (part === "googleProject") return (isGoogle && own("project")) || this.provider.googleProject();
    if (part === "region") return own("region") ?? this.provider.region();
    // A default region that is wrong is all but certain to be in the right partition.
    return partitionOf(this.#module.run.tracer.collect(() => this.place("region")).value);
  }

  awsActor(): string | undefined {
    const [first, ...others] = this.#module.run.spec.settings.actors.filter((actor) => actor.startsWith("arn:"));
    return this.provider.actor() ?? (others.length === 0 ? first : undefined);
  }

  providerTarget(): string {
    const { key } = this.provider;
    const token = symbol(`provider.${key}`, this.#module.run.symbolAt(`provider.${key}`, "", "generated"), "generated");
    return named(token, { name: `provider ${key}` });
  }

  importId(): string | undefined {
    return this.#module.root.imports().get(this.address)?.();
  }

  /**
   * A data source is known by what it asks for, so that it can be renamed, moved or repeated. A resource is known by
   * its address and its name, since a new name gives it a new ARN.
   */
  unknown(attribute: string, kind?: SymbolKind): string {
    if (this.isData) {
      const token = symbol(["data", this.type, attribute].filter(Boolean).join("."), [this.arguments(), this.places()]);
      const isSecret = (text: string) => holdsSecret(text, this.#module.run);
      return named(
        token,
        lookupName(this.type, this.block.configBlock.labels[1] ?? "", attribute, this.arguments(), isSecret),
      );
    }
    const names = this.body.json(this.body.names().filter((name) => isNameField(this.type, name)));
    const token = this.#module.run.symbolAt(this.address, attribute, kind ?? kindOfComputed(attribute), names);
    return attribute === "id" || attribute === "arn" ? withFacts(token, { isText: true }) : token;
  }

  /** The account and region, or the Google project. */
  places(): string[] {
    const parts = this.type.startsWith("aws_") ? (["account", "region"] as const) : (["googleProject"] as const);
    return this.#module.run.tracer.collect(() => parts.map((part) => this.place(part))).value;
  }

  call(expression: string, names: JsonObject): Value {
    let { context } = this.instanceKey;
    for (const [name, value] of Object.entries(names)) context = context.with(name, fromJson(value));
    const { file, range } = this.block.configBlock;
    return context.evaluate({ expression: parseExpression(expression, range), file, range });
  }

  #read(attribute: string): Value {
    const value = this.#attribute(attribute);
    if (isSupportedBlock(this.block.configBlock) || (!this.isData && resourceSchema(this.type).recordsUses)) {
      const text = typeof value === "string" ? value : undefined;
      this.#module.run.tracer.note({ kind: "read", address: this.address, attribute, text });
    }
    return value;
  }

  #attribute(name: string): Value {
    const configured = () => this.body.value(name, (path) => this.unknown(path));
    const found = () => {
      const computed = remoteOutputs(this, name) ?? computedAttribute(this, name, configured);
      return plannedAttribute(this, name, computed) ?? computed ?? this.unknown(name);
    };
    return this.isData ? givenValue(this.block.context, `${this.address}.${name}`, found) : found();
  }
}
