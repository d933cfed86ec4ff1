import type { Json, JsonObject } from "../../core/json.ts";
import type { Destination } from "../../core/resource.ts";
import type { ResourceType } from "../../core/resource-type.ts";
import { type SymbolKind, symbol } from "../../core/symbol.ts";
import type { Value } from "../../hcl/value.ts";

/** One instance of a resource or data source, while its attributes are worked out. */
export interface TerraformInstance {
  readonly type: string;
  readonly isData: boolean;
  /** An argument, as it is written. */
  given(name: string): Json | undefined;
  arguments(): JsonObject;
  /** An attribute, written or computed. */
  text(name: string): string;
  place(part: keyof Destination): string;
  /** The ARN of whoever applies it, if there is just one. */
  awsActor(): string | undefined;
  importId(): string | undefined;
  /** A symbol for whatever its provider configuration points at, such as a Kubernetes cluster. */
  providerTarget(): string;
  /** A symbol for an attribute that cannot be known before the apply. */
  unknown(attribute: string, kind?: SymbolKind): string;
  /** Evaluates an HCL expression with `names` in scope. The expression must never come from a manifest. */
  call(expression: string, names: JsonObject): Value;
}

/** Undefined means that the attribute cannot be worked out this way. */
export type AttributeFunction = (instance: TerraformInstance) => Value | undefined;

/** What the provider's schema and code say about a type, as far as Latchkey needs it to evaluate a configuration. */
export interface TerraformSchema {
  /**
   * The values of attributes that the configuration does not set. Text is a template, as in `"{role}:{name}"`:
   * `{NAME}` is another attribute of the instance; `{account}`, `{partition}`, `{dns_suffix}` and `{project_number}`
   * come from its provider; `{#}` is an id that the cloud assigns. Any other attribute is unknown.
   */
  readonly attributes?: Readonly<Record<string, string | AttributeFunction>>;
  /** Attributes that the provider works out even when the configuration sets them. */
  readonly overrides?: Readonly<Record<string, AttributeFunction>>;
  /** A data source of the same name takes the same arguments and has the same `attributes`. */
  readonly hasDataSource?: true;
  /** The field that the provider generates when it is left out, after `FIELD_prefix` if that is set. */
  readonly generatedField?: string;
  /** That field's value for an imported resource. By default it is the id, or the last part of an ARN. */
  readonly nameFromImportId?: (id: string) => string;
  /** The nested blocks that are read, by name at any depth. In `.tf.json` they look like arguments. */
  readonly blocks?: readonly string[];
  /** The fields that are not text, by name at any depth. */
  readonly fieldTypes?: Readonly<Record<string, "bool" | "number" | "map">>;
  /** The fields that hold a document, which decides an entry's value and never which slots are claimed or needed. */
  readonly documents?: readonly string[];
  /** Its `tags` are claimed, so the provider's `default_tags` and `ignore_tags` apply. */
  readonly tagged?: true;
  /** For a simulated type that is mostly about something else: the only fields that are evaluated. */
  readonly accessFields?: readonly string[];
  /** For a Kubernetes type: only a block whose `metadata` spells out this name is simulated. The rest are searched. */
  readonly onlyNamed?: string;
  /** Those of `accessFields` that show in a plan's operations, when not all do. */
  readonly plannedFields?: readonly string[];
  /** Optional fields that hold access and are not simulated. A change to a block that sets one is unchecked. */
  readonly unsupportedFields?: readonly string[];
  /** Whether these values, though not simulated, are known to give nobody anything. */
  readonly grantsNothing?: (fields: JsonObject) => boolean;
  /**
   * For an object that is not simulated: an edit of one of `fields`, or of the file that the field `file` names, uploads it
   * again, which resets what a block of one of `types` has put on it. Such a block names it in its field `object`.
   */
  readonly upload?: { readonly fields: readonly string[]; readonly file: string; readonly types: readonly string[] };
  /** A reference to it is recorded in `Resource.uses`, as a reference to any simulated type is. */
  readonly recordsUses?: true;
}

export interface TerraformType extends ResourceType, TerraformSchema {
  /** Conformance compares its edits and deletions with the real provider's. Without this they are read from source. */
  readonly basis?: "observed";
}

/** The template of an ARN in the instance's own region and account. */
export function regionalArn(service: string, resource: string): string {
  return `arn:{partition}:${service}:{region}:{account}:${resource}`;
}

export function projectNumber(projectId: string): string {
  return symbol("project number", projectId);
}
