/**
 * Gives each object that an example declares the run's id as a suffix, wherever the example names it: in its own
 * resource, in other resources' fields, and inside ARNs and documents. In run `lk0a1b2c3d`, role `reports` becomes
 * `reports-lk0a1b2c3d`. A name that this misses is not the run's own, so a write to it is refused.
 */

import { isObjectEntry, splitObject } from "../../core/entry.ts";
import { hashOf, isList, isObject, type Json, type JsonObject, mapStrings } from "../../core/json.ts";
import type { Resource } from "../../core/resource.ts";
import { parseArn } from "../../policy/arn.ts";
import type { Scaffold } from "../../services/connection/scaffolding.ts";
import { claimsOf, wantedBy } from "../../tools/claims.ts";
import { at, objectAt } from "../../tools/kubernetes/tree.ts";
import { SANDBOX_TYPES } from "./rules.ts";

/** The fields that name an object, as Terraform spells them, with the object's type. */
const REFERENCES = [...SANDBOX_TYPES].flatMap(([type, { namedBy }]) => namedBy.map((field) => ({ type, field })));

const IAM_ARN =
  /(arn:[\w-]{1,20}:iam::([\d*]{0,12}):(role|user|group|policy)\/(?:[\w+=,.@-]{1,128}\/){0,20})([\w+=,.@-]+)/g;
const SESSION_ARN = /(arn:[\w-]{1,20}:sts::([\d*]{0,12}):assumed-(role)\/)([\w+=,.@-]+)/g;
const GLUE_ARN = /(arn:[\w-]{1,20}:glue:[\w*-]{0,30}:[\d*]{0,12}:(?:database|table)\/)([\w-]+)(?:\/([\w-]+))?/g;
const BUCKET_PATH = /(gs:\/\/|projects\/_\/buckets\/)([\w.-]+)/g;
/** An issuer ends a provider's ARN, and starts the condition keys of its tokens. */
const ISSUER = /(?<=:oidc-provider\/)[\w./~%-]+|(?<=^|")[\w./~%-]{1,255}(?=:\w)/g;

export class Renamer {
  readonly #suffix: string;
  readonly #account: string | undefined;
  readonly #declared: ReadonlySet<string>;

  constructor(resources: readonly Resource[], glue: readonly Scaffold[], suffix: string, account?: string) {
    this.#suffix = suffix;
    this.#account = account;
    const objects = resources.flatMap(wantedBy).filter(isObjectEntry);
    const names = [
      ...objects.map(({ on }) => on),
      ...glue.map((own) => `${own.type}/${own.type === "table" ? `${own.database}/` : ""}${own.name}`),
    ];
    this.#declared = new Set(names.map((name) => name.toLowerCase()));
  }

  resource(resource: Resource): Resource {
    const { resourceType, claims } = claimsOf(resource);
    const spell = (field: string) => resourceType.spelling?.(field) ?? field;
    let fields = mapStrings(resource.fields, (text) => this.#inText(text));
    const edit = (field: string, change: (value: Json) => Json) => {
      fields = withEach(fields, field, change);
    };
    for (const { type, field } of REFERENCES) edit(spell(field), (name) => this.#name(type, name));
    edit("database", (block) => withEach(block, "name", (name) => this.#name("database", name)));
    for (const field of ["table", "table_with_columns"]) {
      edit(spell(field), (block) =>
        this.#tableBlock(block, resourceType.nestedSpelling?.("database_name") ?? "database_name"),
      );
    }
    const [{ field = "", wants: [object] = [] } = {}] = claims;
    if (object && isObjectEntry(object)) {
      edit(field, (name) => this.#name(splitObject(object.on)[0], name, policyPathIn(object.on)));
    }
    return { ...resource, fields };
  }

  scaffold(scaffold: Scaffold): Scaffold {
    if (scaffold.type !== "table") return { ...scaffold, name: this.#name(scaffold.type, scaffold.name) };
    const { database, name } = scaffold;
    return { ...scaffold, database: this.#name("database", database), name: this.#name("table", name, `${database}/`) };
  }

  /** What the example does not declare keeps its name. */
  #name<T extends Json>(type: string, name: T, parent = ""): T | string {
    if (typeof name !== "string" || parseArn(name)) return name;
    const bare = name.replace(/^(https:\/\/|b\/)/, "");
    const sandboxType = SANDBOX_TYPES.get(type);
    if (!sandboxType || !this.#declared.has(`${type}/${parent}${bare}`.toLowerCase())) return name;
    const { separator, longestName: longest } = sandboxType;
    if (separator === "/") return name.endsWith("/") ? `${name}${this.#suffix}/` : `${name}/${this.#suffix}`;
    const ending = separator + this.#suffix;
    // A name that is too long as written stays so, since that is a fault of the example.
    if (bare.length + ending.length <= longest || bare.length > longest) return bare + ending;
    const digest = hashOf(bare.toLowerCase(), 6);
    return bare.slice(0, longest - ending.length - digest.length) + digest + ending;
  }

  #tableBlock(block: Json, databaseField: string): Json {
    const database = isObject(block) ? block[databaseField] : undefined;
    const renamed = withEach(block, "name", (name) => this.#name("table", name, `${database}/`));
    return withEach(renamed, databaseField, (name) => this.#name("database", name));
  }

  #inText(text: string): string {
    const inArn = (whole: string, start: string, account: string, type: string, name: string) =>
      account === this.#account || account === "*" ? start + this.#name(type, name, policyPathIn(start)) : whole;
    const inGlueArn = (_whole: string, start: string, database: string, table?: string) =>
      start + this.#name("database", database) + (table ? `/${this.#name("table", table, `${database}/`)}` : "");
    return text
      .replace(IAM_ARN, inArn)
      .replace(SESSION_ARN, inArn)
      .replace(GLUE_ARN, inGlueArn)
      .replace(BUCKET_PATH, (_whole, start: string, name: string) => start + this.#name("bucket", name))
      .replace(ISSUER, (issuer) => this.#name("oidc-provider", issuer));
  }
}

/** A policy's path is part of its identity, and a role's is not. `text` is an object or the start of an ARN. */
function policyPathIn(text: string): string {
  return /(?:^|:)policy\/(.*\/)/s.exec(text)?.[1] ?? "";
}

/** Changes a field's value, or each item if it is a list. */
function withEach<T extends Json>(holder: T, field: string, change: (value: Json) => Json): T | JsonObject {
  const fields = objectAt(holder);
  const value = at(fields, field);
  if (value === undefined) return holder;
  return { ...fields, [field]: isList(value) ? value.map(change) : change(value) };
}
