import { getOrCompute } from "../../../core/collections.ts";
import { asList, isObject, type Json } from "../../../core/json.ts";
import { UNKNOWN_ACCOUNT, UNKNOWN_GOOGLE_PROJECT, UNKNOWN_REGION } from "../../../core/places.ts";
import { hasSymbol, symbol } from "../../../core/symbol.ts";
import { attempt } from "../../../hcl/errors.ts";
import { toJson } from "../../../hcl/json.ts";
import { parseArn } from "../../../policy/arn.ts";
import type { ConfigBlock } from "../config/block.ts";
import { isUnknownSetup } from "../terragrunt/unread-parts.ts";
import { stepsOf } from "./address.ts";
import { Body } from "./body.ts";
import type { Context } from "./context.ts";
import { instanceKeysOf } from "./instance-key.ts";
import type { ModuleInstance } from "./module.ts";
import type { Note, Traced } from "./trace.ts";

/** Where a provider configuration points. It tells accounts apart, and never chooses credentials. */
export class Provider {
  /** Its name in the module that configures it: `aws`, `google-beta`. */
  readonly name: string;
  /** Its name with its alias: `aws.audit`. */
  readonly key: string;
  /** Shared by every look-up of the account, so that a value built from many carries the note once. */
  readonly accountNote: Note = { kind: "account", provider: this };
  readonly #module: ModuleInstance;
  readonly #isDefault: boolean;
  readonly #body?: Body;
  readonly #fields = new Map<string, () => Json>();
  #account?: Traced<string>;

  constructor(module: ModuleInstance, key: string, body?: Body) {
    this.name = key.split(/[.[]/)[0] ?? key;
    this.key = key;
    this.#module = module;
    this.#isDefault = key === this.name;
    this.#body = body;
  }

  /** An alias that no provider block in reach configures. */
  get isUnresolved(): boolean {
    return !this.#isDefault && !this.#body;
  }

  /** The role that it assumes last, or the service account that it impersonates. */
  actor(): string | undefined {
    const assumed = asList(this.field("assume_role") ?? this.field("assume_role_with_web_identity")).at(-1);
    const own = text(isObject(assumed) ? assumed.role_arn : assumed) ?? text(this.field("impersonate_service_account"));
    if (own || this.name !== "aws" || this.field("profile") !== null) return own;
    // Terragrunt assumes this role before it runs Terraform.
    const { unit, spec } = this.#module.run;
    const role = attempt(() => toJson(unit?.config.argument("iam_role") ?? null));
    return role === undefined ? symbol("iam_role", spec.id) : text(role);
  }

  /** The account that the block itself spells out. */
  namedAccount(): string | undefined {
    const allowed = asList(this.field("allowed_account_ids"));
    const ids = [parseArn(this.actor() ?? "")?.account, allowed.length === 1 ? text(allowed[0]) : undefined];
    return ids.find((id) => id && !hasSymbol(id));
  }

  /** The account to plan against, which may be a guess: see `credentialsOf`. */
  account(): string {
    const { tracer } = this.#module.run;
    // Unlike `once`, this keeps no error: the account may be asked for while a field that it rests on is evaluated.
    this.#account ??= tracer.collect(() => this.#findAccount());
    tracer.note(...this.#account.notes);
    return this.#account.value;
  }

  #findAccount(): string {
    const known = this.namedAccount();
    if (known) return known;
    const configured = this.#module.run.spec.settings.account;
    const role = this.actor();
    const named = role ? (parseArn(role)?.account ?? symbol("account", role)) : undefined;
    const usual = configured ?? UNKNOWN_ACCOUNT;
    if (this.#isDefault) return configured ?? parseArn(role ?? "")?.account ?? usual;
    const base = providerNamed(this.#module, this.name);
    if (named) return role === base.actor() ? base.account() : named;
    const profile = this.field("profile");
    return profile === null || profile === base.field("profile") ? usual : symbol("account", profile);
  }

  region(): string {
    return this.#orSetting(
      "region",
      this.name.startsWith("google") ? undefined : this.#module.run.spec.settings.region,
      UNKNOWN_REGION,
    );
  }

  googleProject(): string {
    return this.#orSetting("project", this.#module.run.spec.settings.googleProject, UNKNOWN_GOOGLE_PROJECT);
  }

  /** A map, a symbol, or null. */
  defaultTags(): Json {
    const [block = null] = asList(this.field("default_tags"));
    return isObject(block) ? (block.tags ?? null) : block;
  }

  /** The keys that `ignore_tags` covers. A symbol in one stands for any text, as after a prefix. */
  ignoredTags(): string[] {
    return asList(this.field("ignore_tags")).flatMap((block) => {
      if (!isObject(block)) return [String(block)];
      const prefixes = asList(block.key_prefixes).map((prefix) => `${prefix}${symbol("key")}`);
      return [...asList(block.keys).map(String), ...prefixes];
    });
  }

  /** The config's value also stands in for one that the default provider takes from an unknown variable. */
  #orSetting(field: string, configured: string | undefined, unknown: string): string {
    const given = text(this.field(field));
    if (given && hasSymbol(given) && this.#isDefault) return configured ?? given;
    return given ?? configured ?? unknown;
  }

  field(name: string): Json {
    return getOrCompute(this.#fields, name, () => this.#module.run.tracer.once(() => this.#read(name)))();
  }

  #read(name: string): Json {
    if (this.#body) return this.#body.field(name);
    // A provider block that Terragrunt generates from unknown text may sign in as anyone.
    const isHidden = ["profile", "credentials"].includes(name) && this.#module.run.unit?.generated.some(isUnknownSetup);
    return isHidden ? symbol(`generated ${name}`) : null;
  }
}

function text(value: Json | undefined): string | undefined {
  return (typeof value === "string" && value !== "") || typeof value === "number" ? String(value) : undefined;
}

export function providerOf(configBlock: ConfigBlock, context: Context): Provider {
  const named = stepsOf(configBlock.arguments.get("provider"), context);
  return providerNamed(context.module, named?.join("") ?? impliedName(configBlock));
}

/** The first word of the block's type. */
function impliedName({ labels }: ConfigBlock): string {
  const type = labels[0] ?? "";
  return type.includes("_") ? type.slice(0, type.indexOf("_")) : type;
}

/** `key` is `aws`, `aws.ALIAS`, or for OpenTofu's providers with `for_each`, `aws.ALIAS["KEY"]`. */
export function providerNamed(module: ModuleInstance, key: string): Provider {
  return getOrCompute(module.providers, key, () => {
    const [name = ""] = key.split("[");
    const configBlock = module.config.providers.get(name);
    // An empty block in a child module only declares that the provider is passed in.
    const isProxy =
      configBlock?.blocks.length === 0 &&
      [...configBlock.arguments.keys()].every((given) => ["alias", "version"].includes(given));
    if (module.caller && (!configBlock || isProxy))
      return providerNamed(module.caller.context.module, passedAs(module, key));
    if (!configBlock) return new Provider(module, key);
    const { value: instances } = module.run.tracer.collect(() =>
      instanceKeysOf(configBlock, module.context(`provider.${name}`)),
    );
    const instance =
      instances.find(({ suffix }) => name + suffix === key) ?? instances.find(({ multiplicity }) => multiplicity);
    return new Provider(module, key, instance && new Body(configBlock, instance.context));
  });
}

function passedAs({ caller }: ModuleInstance, key: string): string {
  const passed = caller?.configBlock.arguments.get("providers");
  if (!caller || passed?.expression.kind !== "object") return key;
  const item = passed.expression.items.find(({ key: expression }) => {
    const inner =
      expression.kind === "literal" ? [expression.value] : stepsOf({ ...passed, expression }, caller.context);
    return inner?.join("") === key;
  });
  return (item && stepsOf({ ...passed, expression: item.value }, caller.context)?.join("")) ?? key;
}
