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

interface Shapes {
  literal: { value: null | boolean | number | string };
  variable: { name: string };
  traversal: { source: Expression; steps: readonly Step[] };
  /** Joins its parts as text. `"${x}"` alone is parsed as `x`; the directives as `conditional` and `repeat`. */
  template: { parts: readonly Expression[] };
  /** The `%{ for }` directive: the items of `loop`, joined as text. */
  repeat: { loop: Expression };
  /** A string of the JSON syntax: a template or an expression, depending on where it is used. */
  quoted: { text: string };
  tuple: { items: readonly Expression[] };
  object: { items: readonly ObjectItem[] };
  call: { name: string; args: readonly Expression[]; expandsLast: boolean };
  unary: { operator: "-" | "!"; operand: Expression };
  /** Operators of one precedence, applied from the left. A long chain is wide, not deep. */
  binary: { first: Expression; rest: readonly { readonly operator: BinaryOperator; readonly operand: Expression }[] };
  conditional: { condition: Expression; whenTrue: Expression; whenFalse: Expression };
  /** With a `key` it builds an object, otherwise a tuple. */
  for: {
    keyName: string | undefined;
    valueName: string;
    collection: Expression;
    key: Expression | undefined;
    value: Expression;
    condition: Expression | undefined;
    grouped: boolean;
  };
}

export type ExpressionOf<Kind extends keyof Shapes> = Readonly<{ kind: Kind; range: Range } & Shapes[Kind]>;
export type Expression = { [Kind in keyof Shapes]: ExpressionOf<Kind> }[keyof Shapes];
