/**
 * Finds the sensitive parts of a value by comparing two evaluations of it: the real one, and one with a symbol for each
 * sensitive input. Given `{ Resource: "acme-logs" }` and `{ Resource: "SYMBOL-logs" }`, the text at `/resource/` is
 * sensitive, and may be shown as `(sensitive)-logs`.
 */
import { type Entry, splitObject } from "../../core/entry.ts";
import { documentValue, isList, isObject, type Json } from "../../core/json.ts";
import { SENSITIVE, type Secret } from "../../core/sensitive.ts";
import { fitsAround, hasSymbol, replaceSymbols, symbolsIn, withLabels } from "../../core/symbol.ts";

/** One string, number or key of a value. The path leaves out list positions, since order means nothing in a policy. */
export interface Leaf {
  readonly path: string;
  readonly text: string;
}

/** The keys of IAM's own grammar say nothing of a policy. */
const ELEMENT = /^(Version|Id|Statement|Sid|Effect|(Not)?(Action|Resource|Principal)|Condition|AWS|Service|Federated)$/;

/** A value that moves to another operator, or between `Resource` and `NotResource`, stays in its place. */
function pathTo(key: string, parent: string): string {
  return `${parent}${parent.endsWith("/condition/") ? "operator" : key.toLowerCase().replace(/^not/, "")}/`;
}

function parsed(value: Json): Json {
  return typeof value === "string" && /^\s*[[{]/.test(value) ? documentValue(value) : value;
}

/** Looks inside text that is JSON. */
export function leavesOf(given: Json, path = "/"): Leaf[] {
  const value = parsed(given);
  if (isList(value)) return value.flatMap((item) => leavesOf(item, path));
  if (!isObject(value)) return value === null || typeof value === "boolean" ? [] : [{ path, text: String(value) }];
  return Object.entries(value).flatMap(([key, item]) => [
    ...(ELEMENT.test(key) ? [] : [{ path, text: key }]),
    ...leavesOf(item, pathTo(key, path)),
  ]);
}

export function namesOf({ kind, place, on, item }: Entry): Leaf[] {
  const [account = "", region = null] = place.split("/");
  // An object that is named by several fields is JSON, and has no type before it.
  const object = on.startsWith("{") ? on : splitObject(on)[1];
  return [
    ...leavesOf(account, ACCOUNT_PATH),
    ...leavesOf(region, "/region/"),
    ...leavesOf(object, "/on/"),
    ...leavesOf(item, itemPath(kind)),
  ];
}

export const ACCOUNT_PATH = "/account/";
export const itemPath = (kind: Entry["kind"]) => `/item/${kind}/`;
export const valuePath = (kind: Entry["kind"]) => `/value/${kind}/`;

const idOf = ({ path, text }: Leaf) => `${path} ${withLabels(text)}`;

/** Tells the sensitive leaves of a value from the others, given the value's real and redacted forms. */
export class Mask {
  readonly #open: ReadonlySet<string>;
  /** The leaves that stand where the real value has something else. */
  readonly #standIns: readonly Leaf[];
  readonly #sensitivePaths: readonly string[];

  constructor(real: readonly Leaf[], redacted: readonly Leaf[]) {
    const reals = new Set(real.map(idOf));
    this.#open = new Set(redacted.map(idOf));
    this.#standIns = redacted.filter((leaf) => hasSymbol(leaf.text) && !reals.has(idOf(leaf)));
    const leaves = [...this.#standIns, ...real.filter((leaf) => !this.#open.has(idOf(leaf)))];
    this.#sensitivePaths = [...new Set(leaves.map(({ path }) => path))];
  }

  /** Also true for a leaf of the live or base value that stands where the real value is sensitive. */
  covers(leaf: Leaf): boolean {
    return !this.#open.has(idOf(leaf)) && this.#sensitivePaths.some((path) => leaf.path.startsWith(path));
  }

  secretOf({ path, text }: Leaf): Secret {
    const pattern = this.#standIns.find((leaf) => leaf.path === path && fitsAround(text, leaf.text))?.text;
    const own = symbolsIn(pattern).filter(({ token }) => !text.includes(token));
    const shown = pattern && replaceSymbols(pattern, new Map(own.map(({ token }) => [token, SENSITIVE])));
    return { text, shown: shown ?? SENSITIVE };
  }

  /** The value with its sensitive leaves replaced. A part with nothing else in it is replaced whole. */
  redact(given: Json, path: string): Json {
    const value = parsed(given);
    const leaves = leavesOf(value, path);
    if (!leaves.some((leaf) => this.covers(leaf))) return given;
    if (typeof value !== "object") return this.secretOf({ path, text: String(value) }).shown;
    if (leaves.every((leaf) => this.covers(leaf))) return SENSITIVE;
    if (isList(value)) return value.map((item) => this.redact(item, path));
    return Object.fromEntries(
      Object.entries(value ?? {}).map(([key, item]) =>
        !ELEMENT.test(key) && this.covers({ path, text: key })
          ? [SENSITIVE, SENSITIVE]
          : [key, this.redact(item, pathTo(key, path))],
      ),
    );
  }
}
