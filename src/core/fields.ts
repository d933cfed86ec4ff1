import { asList, documentValue, isList, isObject, type Json, type JsonObject } from "./json.ts";
import type { Destination, Resource } from "./resource.ts";
import type { ResourceType } from "./resource-type.ts";
import { hasSymbol, isSymbol, symbol } from "./symbol.ts";
import { code } from "./text.ts";

/** A value that the tool or the cloud will refuse. */
export interface Problem {
  readonly field: string;
  /** Completes "FIELD of RESOURCE …". */
  readonly fault: string;
  readonly fix: string;
}

/** What reading a resource's fields brought to light. */
export interface Notes {
  readonly problems: Problem[];
  /** The top-level fields that the claims depend on. */
  readonly read: Set<string>;
  assumesVersion: boolean;
}

/** A resource's fields, or a block's, by their Terraform names. A bad value is noted and reading goes on. */
export class Fields {
  readonly destination: Destination;
  readonly #resource: Resource;
  readonly #resourceType: ResourceType;
  readonly #notes: Notes;
  /** A symbol when the block itself is unknown. */
  readonly #values: JsonObject | string;
  /** For a block, the top-level field that holds it. */
  readonly #parent: string | undefined;

  constructor(
    resource: Resource,
    resourceType: ResourceType,
    notes: Notes,
    block?: { values: JsonObject | string; parent: string },
  ) {
    this.destination = resource.destination;
    this.#resource = resource;
    this.#resourceType = resourceType;
    this.#notes = notes;
    this.#values = block?.values ?? resource.fields;
    this.#parent = block?.parent;
  }

  /** The names of the fields that are set, as the manifest spells them. */
  get names(): string[] {
    return typeof this.#values === "string" ? [] : Object.keys(this.#values);
  }

  spell(name: string): string {
    return (
      (this.#parent === undefined ? this.#resourceType.spelling : this.#resourceType.nestedSpelling)?.(name) ?? name
    );
  }

  raw(name: string): Json | undefined {
    const field = this.spell(name);
    this.#notes.read.add(this.#parent ?? field);
    if (typeof this.#values === "string") return symbol(`${this.#values}.${field}`, this.#values);
    return Object.hasOwn(this.#values, field) ? (this.#values[field] ?? undefined) : undefined;
  }

  has(name: string): boolean {
    return this.raw(name) !== undefined;
  }

  text(name: string): string | undefined {
    const value = this.raw(name);
    if (typeof value !== "object") return value?.toString();
    this.refuse(name, "is not text", "Give it one value.");
    return undefined;
  }

  /** A missing value reads as a symbol that equals nothing else, so that no other finding follows from it. */
  required(name: string): string {
    return this.text(name) || this.#missing(name);
  }

  flag(name: string): boolean {
    return String(this.raw(name)) === "true";
  }

  /** Whether the flag is set, or unknown. */
  mayBeSet(name: string): boolean {
    return this.flag(name) || hasSymbol(this.raw(name));
  }

  /** Whether the block itself is unknown, so that it may stand for none or for several. */
  get isUnknown(): boolean {
    return typeof this.#values === "string";
  }

  /** An unknown list reads as one unknown item. */
  texts(name: string): string[] | undefined {
    const value = this.raw(name);
    if (value === undefined) return undefined;
    if (!isList(value) && !isSymbol(value)) this.refuse(name, "is not a list", "Put it in brackets.");
    const items = asList(value).filter((item) => item !== null);
    if (isList(value) && items.some((item) => typeof item === "object" && !hasSymbol(item)))
      this.refuse(name, "has an item that is not text", "List plain values.");
    return items.map((item) => (typeof item === "object" ? symbol(`item of ${this.spell(name)}`, item) : String(item)));
  }

  requiredTexts(name: string): string[] {
    return this.texts(name) ?? [this.#missing(name)];
  }

  /** Takes a list of blocks or one object, since API versions differ on that. */
  blocks(name: string): Fields[] {
    const parent = this.#parent ?? this.spell(name);
    return asList(this.raw(name)).flatMap((values) =>
      isObject(values) || (typeof values === "string" && hasSymbol(values))
        ? [new Fields(this.#resource, this.#resourceType, this.#notes, { values, parent })]
        : [],
    );
  }

  /** The first such block, or an empty one. */
  block(name: string): Fields {
    const empty = { values: {}, parent: this.#parent ?? this.spell(name) };
    return this.blocks(name)[0] ?? new Fields(this.#resource, this.#resourceType, this.#notes, empty);
  }

  document(name: string): Json {
    return documentValue(this.raw(name) || this.#missing(name));
  }

  refuse(name: string, fault: string, fix: string): void {
    const field = this.spell(name);
    const nested = this.#parent === undefined ? fault : `has a ${code(field)} that ${fault}`;
    this.#notes.problems.push({ field: this.#parent ?? field, fault: nested, fix });
  }

  /** With no version pinned the provider is taken to be current, and the plan says so. */
  providerOlderThan(version: string): boolean {
    const own = this.#resource.version;
    if (own === undefined) this.#notes.assumesVersion = true;
    return own !== undefined && isOlder(this.#resourceType.providerVersion?.(own) ?? own, version);
  }

  /** The version of the Crossplane package itself, where `providerOlderThan` goes by the provider that it wraps. */
  packageOlderThan(version: string): boolean {
    return this.#resource.version !== undefined && isOlder(this.#resource.version, version);
  }

  #missing(name: string): string {
    if (this.#resource.incomplete) return symbol(this.spell(name), this.#resource.address);
    this.refuse(name, "is missing", "Add it.");
    return symbol(`missing ${this.spell(name)}`, this.#resource.address, "generated");
  }
}

export function isOlder(version: string, than: string): boolean {
  return version.localeCompare(than, "en", { numeric: true }) < 0;
}
