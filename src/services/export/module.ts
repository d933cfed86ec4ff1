import { type Entry, objectKey, type Scope, type Slot, splitObject } from "../../core/entry.ts";
import { isObject } from "../../core/json.ts";
import { splitPlace } from "../../core/places.ts";
import { hasSymbol, literalParts } from "../../core/symbol.ts";
import { type Attributes, type Block, Expression, type Value } from "../../hcl/write.ts";
import { ExternalIds } from "./external-ids.ts";
import { type Access, Inventory } from "./inventory.ts";
import { mapTexts, nameAndPath, Objects, uniqueNamer } from "./objects.ts";

export interface NewResource {
  readonly type: string;
  /** Words to make its label from, or the IAM object that it creates. */
  readonly name: string | Entry;
  readonly attributes: Attributes;
  readonly blocks?: readonly Block[];
  /** It is imported by `importId` if the cloud holds all of these. */
  readonly holds: readonly Slot[];
  /** Absent for a type that cannot be imported. */
  readonly importId?: Value;
}

const OBJECT_TYPES: Readonly<Record<string, string>> = { "oidc-provider": "aws_iam_openid_connect_provider" };

export const typeOfObject = ({ kind }: Slot) => OBJECT_TYPES[kind] ?? `aws_iam_${kind}`;

function labelOf(words: string): string {
  const label = (
    literalParts(words)
      .join(" ")
      .replace(/([a-z0-9])([A-Z])/g, "$1 $2")
      .match(/[a-z0-9]+/gi) ?? ["this"]
  ).join("_");
  return label.toLowerCase().replace(/^\d/, "_$&");
}

/** The blocks of a Terraform module, as they are gathered. */
export class Module {
  readonly inventory: Inventory;
  readonly objects: Objects;
  readonly resources: Block[] = [];
  readonly imports: Block[] = [];
  readonly outputs: Block[] = [];
  /** By address. */
  readonly dataSources = new Map<string, Block>();
  /** The types of resources that exist in the cloud and have no import. */
  readonly unimportable = new Set<string>();
  readonly #uniqueName = uniqueNamer((address, number) => `${address}_${number}`);
  readonly externalIds = new ExternalIds((name) => this.#uniqueName(`${labelOf(name)}_external_id`));
  readonly #addresses = new Map<string, string>();

  constructor(access: Access) {
    this.inventory = new Inventory(access);
    this.objects = new Objects(access.entries);
    for (const object of this.objects.all) this.addressOf(object);
  }

  /** Returns the resource's address. */
  add({ type, name, attributes, blocks, holds, importId }: NewResource): string {
    const address = typeof name === "string" ? this.#uniqueName(`${type}.${labelOf(name)}`) : this.addressOf(name);
    this.resources.push({ type: "resource", labels: address.split("."), attributes, blocks });
    if (holds.length > 0 && holds.every((slot) => this.inventory.exists(slot))) {
      if (importId === undefined) this.unimportable.add(type);
      else this.imports.push({ type: "import", attributes: { to: new Expression(address), id: importId } });
    }
    return address;
  }

  addressOf(object: Entry): string {
    const wanted = `${typeOfObject(object)}.${labelOf(nameAndPath(object).name)}`;
    return this.#addressFor(objectKey(object), wanted);
  }

  /** An attribute of the data source of this type and name. */
  lookUp(type: string, name: string, attribute: string): Expression {
    const address = this.#addressFor(`${type} ${name}`, `data.${type}.${labelOf(name)}`);
    this.dataSources.set(address, { type: "data", labels: address.split(".").slice(1), attributes: { name } });
    return new Expression(`${address}.${attribute}`);
  }

  /** The name of a role, user or group: a reference if the module creates it. */
  name(slot: Pick<Slot, "place" | "on">): Value {
    const object = this.objects.at(slot);
    return object ? new Expression(`${this.addressOf(object)}.name`) : splitObject(slot.on)[1];
  }

  arn(text: string): Value {
    return this.#arnOr(text, this.objects.withArn(text));
  }

  document(entry: Entry | undefined): Value {
    if (!entry) return undefined;
    if (!isObject(entry.value)) this.inventory.refuse(entry, "it is not a JSON object");
    const linked = mapTexts<Value>(this.externalIds.takeFrom(entry), (text) => {
      const variable = this.externalIds.nameOf(text);
      return variable ? new Expression(`var.${variable}`) : this.#arnOr(text, this.objects.referredToBy(entry, text));
    });
    return new Expression("jsonencode", [linked as Value]);
  }

  #arnOr(text: string, object: Entry | undefined): Value {
    return object ? new Expression(`${this.addressOf(object)}.arn`) : text;
  }

  #addressFor(key: string, wanted: string): string {
    const address = this.#addresses.get(key) ?? this.#uniqueName(wanted);
    this.#addresses.set(key, address);
    return address;
  }
}

/** Undefined leaves the region to the provider. */
export function regionOf(scope: Pick<Scope, "place">): string | undefined {
  const { region } = splitPlace(scope);
  return hasSymbol(region) ? undefined : region;
}
