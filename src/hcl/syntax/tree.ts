/** The syntax tree is plain data that names no file, so one parse serves every path and revision with that content. */

/** Lines and columns count from 1, offsets from 0, in UTF-16 units. The end is exclusive. */
export interface Range {
  readonly line: number;
  readonly column: number;
  readonly offset: number;
  readonly endLine: number;
  readonly endColumn: number;
  readonly endOffset: number;
}

export interface Body {
  /** JSON cannot tell a block from an attribute, so there everything is an attribute until `blocksOf` asks. */
  readonly syntax: "native" | "json";
  readonly attributes: readonly Attribute[];
  readonly blocks: readonly Block[];
}

export interface Attribute {
  readonly name: string;
  readonly expression: Expression;
  readonly range: Range;
}

export interface Block {
  readonly type: string;
  readonly labels: readonly string[];
  readonly body: Body;
  readonly range: Range;
}

export type BinaryOperator = "||" | "&&" | "==" | "!=" | "<" | "<=" | ">" | ">=" | "+" | "-" | "*" | "/" | "%";

/** A splat applies `each` to every element; the steps after it apply to the resulting sequence. */
export type Step =
  | { readonly kind: "attribute"; readonly name: string }
  | { readonly kind: "index"; readonly key: Expression }
  | { readonly kind: "splat"; readonly each: readonly Step[] };

export interface ObjectItem {
  /** A bare name is a string literal here. */
  readonly key: Expression;
  readonly value: Expression;
}

export type Expression = { readonly range: Range } & (
  | { readonly kind: "literal"; readonly value: null | boolean | number | string }
  | { readonly kind: "variable"; readonly name: string }
  | { readonly kind: "traversal"; readonly source: Expression; readonly steps: readonly Step[] }
  // Joins its parts as text. `"${x}"` alone is parsed as `x`; the directives as `conditional` and `repeat`.
  | { readonly kind: "template"; readonly parts: readonly Expression[] }
  // The `%{ for }` directive: the items of `loop`, joined as text.
  | { readonly kind: "repeat"; readonly loop: Expression }
  // A string of the JSON syntax: a template or an expression, depending on where it is used.
  | { readonly kind: "quoted"; readonly text: string }
  | { readonly kind: "tuple"; readonly items: readonly Expression[] }
  | { readonly kind: "object"; readonly items: readonly ObjectItem[] }
  | {
      readonly kind: "call";
      readonly name: string;
      readonly args: readonly Expression[];
      readonly expandsLast: boolean;
    }
  | { readonly kind: "unary"; readonly operator: "-" | "!"; readonly operand: Expression }
  // Operators of one precedence, applied from the left, so that a long chain is wide and not deep.
  | { readonly kind: "binary"; readonly first: Expression; readonly rest: readonly Operation[] }
  | {
      readonly kind: "conditional";
      readonly condition: Expression;
      readonly whenTrue: Expression;
      readonly whenFalse: Expression;
    }
  | {
      readonly kind: "for";
      readonly keyName: string | undefined;
      readonly valueName: string;
      readonly collection: Expression;
      /** With a key it builds an object, otherwise a tuple. */
      readonly key: Expression | undefined;
      readonly value: Expression;
      readonly condition: Expression | undefined;
      readonly grouped: boolean;
    }
);

interface Operation {
  readonly operator: BinaryOperator;
  readonly operand: Expression;
}

export type ExpressionOf<Kind extends Expression["kind"]> = Extract<Expression, { kind: Kind }>;
