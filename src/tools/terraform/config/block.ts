import { hashOf } from "../../../core/json.ts";
import { blocksOf } from "../../../hcl/syntax/json.ts";
import type { Attribute, Block, Body, Expression, Range } from "../../../hcl/syntax/tree.ts";
import { dataSourceSchema, resourceSchema } from "../../../services/resource-types.ts";

/** An override file can put one argument of a block in another file than the rest. */
export interface Argument {
  readonly expression: Expression;
  readonly file: string;
  readonly range: Range;
}

/** A block, the same for the native and the JSON syntax. */
export interface ConfigBlock {
  readonly type: string;
  readonly labels: readonly string[];
  readonly file: string;
  readonly range: Range;
  readonly arguments: ReadonlyMap<string, Argument>;
  readonly blocks: readonly ConfigBlock[];
  /** Its text, for a block at the top of a file in the native syntax that nothing overrides. */
  readonly source?: string;
}

/**
 * JSON needs a schema to tell blocks from arguments. These are the language's and the providers' own nested blocks, with
 * how many labels each takes. Those of a resource or data source are in its `TerraformSchema`.
 */
const NESTED_BLOCKS = new Map<string, number>([
  ...["dynamic", "backend", "provisioner"].map((type) => [type, 1] as const),
  ..."lifecycle content cloud workspaces required_providers default_tags assume_role assume_role_with_web_identity"
    .split(" ")
    .map((type) => [type, 0] as const),
]);
const ONLY_ARGUMENTS = ["locals", "module", "variable", "output", "required_providers"];

function schemaBlocksOf({ type, labels: [name = ""] }: Block): readonly string[] {
  if (type === "resource") return resourceSchema(name).blocks ?? [];
  return type === "data" ? (dataSourceSchema(name).blocks ?? []) : [];
}

export function configBlockOf(block: Block, file: string, schemaBlocks = schemaBlocksOf(block)): ConfigBlock {
  const { type, labels, body, range } = block;
  const isBlock = ({ name, expression: { kind } }: Attribute) =>
    body.syntax === "json" &&
    !ONLY_ARGUMENTS.includes(type) &&
    (NESTED_BLOCKS.has(name) || schemaBlocks.includes(name)) &&
    ["object", "tuple"].includes(kind);
  const inJson = body.attributes
    .filter(isBlock)
    .flatMap(({ name }) => blocksOf(body, name, NESTED_BLOCKS.get(name) ?? 0));
  return {
    type,
    labels,
    file,
    range,
    arguments: argumentsOf(
      body.attributes.filter((attribute) => !isBlock(attribute)),
      file,
    ),
    blocks: [...body.blocks, ...inJson].map((inner) => configBlockOf(inner, file, schemaBlocks)),
  };
}

export function argumentsOf(attributes: Body["attributes"], file: string): Map<string, Argument> {
  return new Map(attributes.map(({ name, expression, range }) => [name, { expression, file, range }]));
}

/** The type of block that this declares: a `dynamic` block's label, or else its own type. */
export function blockType({ type, labels }: ConfigBlock): string {
  return type === "dynamic" ? (labels[0] ?? "") : type;
}

export function blockIn(configBlock: ConfigBlock | undefined, type: string): ConfigBlock | undefined {
  return configBlock?.blocks.find((block) => block.type === type);
}

/** Arguments replace arguments, and nested blocks replace all blocks of their type, except that `lifecycle` merges. */
export function overridden(original: ConfigBlock, override: ConfigBlock): ConfigBlock {
  const replaced = new Set(override.blocks.map(blockType));
  const lifecycle = blockIn(original, "lifecycle");
  return {
    ...original,
    source: undefined,
    arguments: new Map([...original.arguments, ...override.arguments]),
    blocks: [
      ...original.blocks.filter((block) => !replaced.has(blockType(block))),
      ...override.blocks.map((block) =>
        lifecycle && block.type === "lifecycle" ? overridden(lifecycle, block) : block,
      ),
    ],
  };
}

export function allArguments(configBlock: ConfigBlock): Argument[] {
  return [...configBlock.arguments.values(), ...configBlock.blocks.flatMap(allArguments)];
}

/** The text of an argument that is a plain string. */
export function literalText(expression: Expression | undefined): string | undefined {
  if (expression?.kind === "quoted") return expression.text.includes("${") ? undefined : expression.text;
  return expression?.kind === "literal" && typeof expression.value === "string" ? expression.value : undefined;
}

/** Equal for code that differs only in layout and comments. */
export function shapeOf(syntax: Expression | Body): string {
  return hashOf(JSON.stringify(syntax, (key, value: unknown) => (key === "range" ? undefined : value)));
}
