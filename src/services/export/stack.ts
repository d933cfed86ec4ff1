import { type Entry, objectKey, type Slot, splitObject } from "../../core/entry.ts";
import { isList, isObject, type Json } from "../../core/json.ts";
import { UNKNOWN_ACCOUNT, UNKNOWN_REGION } from "../../core/places.ts";
import { hasSymbol, literalParts, mapLiteral, replaceSymbols } from "../../core/symbol.ts";
import { capitalise, code } from "../../core/text.ts";
import type { Tree } from "../../hcl/write.ts";
import { ExternalIds } from "./external-ids.ts";
import { type Access, Inventory } from "./inventory.ts";
import { mapTexts, nameAndPath, Objects, uniqueNamer } from "./objects.ts";

export type Value = Tree<never>;
export type Properties = Readonly<Record<string, Value>>;

const PSEUDO_PARAMETERS = new Map([
  [UNKNOWN_ACCOUNT, "${AWS::AccountId}"],
  [UNKNOWN_REGION, "${AWS::Region}"],
]);
/** Logical ids may have 255 characters. The rest is room for a type and a number. */
const LONGEST_NAME = 200;

function pascalCase(words: string): string {
  return (
    literalParts(words)
      .join(" ")
      .match(/[a-z0-9]+/gi) ?? []
  )
    .map(capitalise)
    .join("");
}

/** The resources of a CloudFormation template, as they are gathered. */
export class Stack {
  readonly inventory: Inventory;
  readonly objects: Objects;
  readonly resources: Record<string, Properties> = {};
  /** What whoever deploys the stack must know. */
  readonly notes: string[] = [];
  readonly outputs: Record<string, Properties> = {};
  readonly #uniqueName = uniqueNamer((name, number) => `${name}${number}`);
  readonly externalIds = new ExternalIds((name) => this.#newId(name, "ExternalId"));
  readonly #ids = new Map<string, string>();

  constructor(access: Access) {
    this.inventory = new Inventory(access);
    this.objects = new Objects(access.entries);
    for (const object of this.objects.all) {
      this.#ids.set(objectKey(object), this.#newId(nameAndPath(object).name, object.kind));
    }
    for (const entry of access.entries) {
      const violation = whyInexpressible([entry.on, entry.item, entry.value]);
      if (violation) this.inventory.refuse(entry, violation);
    }
  }

  /** `name` is words to make its logical id from, or the IAM object that it creates. Returns that id. */
  add(type: string, name: string | Entry, properties: Properties): string {
    const id = typeof name === "string" ? this.#newId(name, type.replace(/^.*::/, "")) : this.#idOf(name);
    this.resources[id] = { Type: `AWS::${type}`, Properties: properties };
    return id;
  }

  /** The name of a role, user or group: a reference if the stack creates it. */
  name(slot: Pick<Slot, "place" | "on">): Value {
    const object = this.objects.at(slot);
    return object ? { Ref: this.#idOf(object) } : splitObject(slot.on)[1];
  }

  arn(text: string): Value {
    return this.#arnOr(text, this.objects.withArn(text));
  }

  document(entry: Entry | undefined): Value {
    if (!entry) return undefined;
    if (!isObject(entry.value)) this.inventory.refuse(entry, "it is not a JSON object");
    return mapTexts<never>(this.externalIds.takeFrom(entry), (text) => {
      const parameter = this.externalIds.nameOf(text);
      return parameter ? { Ref: parameter } : this.#arnOr(text, this.objects.referredToBy(entry, text));
    });
  }

  #arnOr(text: string, object: Entry | undefined): Value {
    if (!object) return text;
    const id = this.#idOf(object);
    return object.kind === "policy" || object.kind === "oidc-provider" ? { Ref: id } : { "Fn::GetAtt": [id, "Arn"] };
  }

  #idOf(object: Entry): string {
    return this.#ids.get(objectKey(object)) ?? "";
  }

  #newId(words: string, type: string): string {
    return this.#uniqueName(pascalCase(words).slice(0, LONGEST_NAME) + pascalCase(type));
  }
}

/** Why CloudFormation would not take a value for plain data. It has no escape for any of these. */
function whyInexpressible(value: Json): string | undefined {
  if (typeof value === "string") {
    return value.includes("{{resolve:") ? "CloudFormation would resolve its `{{resolve:` as a reference" : undefined;
  }
  if (isList(value)) return value.map(whyInexpressible).find(Boolean);
  if (!isObject(value)) return undefined;
  const call = Object.keys(value).find((key) => key === "Ref" || key.startsWith("Fn::"));
  if (call !== undefined) return `CloudFormation would take its key ${code(call)} for a function`;
  if (hasSymbol(Object.keys(value))) return "a key holds the account or region, so give `--account` and `--region`";
  return whyInexpressible(Object.entries(value));
}

/** Only a text that holds the account or region goes through `Fn::Sub`, where a policy variable needs an escape. */
export function withPseudoParameters(text: string): Value {
  if (!hasSymbol(text)) return text;
  const whole = PSEUDO_PARAMETERS.get(text);
  if (whole) return { Ref: whole.slice(2, -1) };
  const escaped = mapLiteral(text, (literal) => literal.split("${").join("${!"));
  return { "Fn::Sub": replaceSymbols(escaped, PSEUDO_PARAMETERS) };
}
