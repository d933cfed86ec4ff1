import { UserError } from "../../../core/errors.ts";
import { isList, isObject, type Json } from "../../../core/json.ts";
import { hasSymbol, symbol } from "../../../core/symbol.ts";
import { MAX_OBJECT_SIZE } from "../../kubernetes/tree.ts";

const VERB = /%([-+0# ]{0,5})(\d{0,3})(?:\.(\d{0,3}))?(?:\[(\d{1,3})\])?([a-zA-Z%])/g;

/** Go's `fmt.Sprintf`, with the marks that it leaves for a wrong number of values: they end up in the cloud too. */
export function sprintf(format: string, values: readonly Json[]): string {
  let [next, length, reordered] = [0, format.length, false];
  const text = format.replace(
    VERB,
    (_, flags: string, width: string, precision?: string, index?: string, verb = "v") => {
      if (verb === "%") return "%";
      if (index !== undefined) [next, reordered] = [Number(index) - 1, true];
      const value = values[next++];
      if (value === undefined) return `%!${verb}(${index === undefined ? "MISSING" : "BADINDEX"})`;
      const piece = formatted(value, verb, precision === undefined ? undefined : Number(precision));
      length += piece.length;
      if (length > MAX_OBJECT_SIZE) throw new UserError("a format makes a text too large for a cluster");
      if (hasSymbol(piece)) return piece;
      return flags.includes("-")
        ? piece.padEnd(Number(width))
        : piece.padStart(Number(width), flags.includes("0") ? "0" : " ");
    },
  );
  const extra = reordered ? [] : values.slice(next).map((value) => `${typeof value}=${plainText(value)}`);
  return extra.length > 0 ? `${text}%!(EXTRA ${extra.join(", ")})` : text;
}

function formatted(value: Json, verb: string, precision?: number): string {
  if (isList(value)) return `[${value.map((item) => formatted(item, verb, precision)).join(" ")}]`;
  if (typeof value === "number") return verb === "f" ? value.toFixed(Math.min(precision ?? 6, 100)) : String(value);
  const whole = plainText(value);
  const isCutBlind = precision !== undefined && precision > 0 && hasSymbol(whole);
  const text = isCutBlind ? symbol(`start of ${whole}`, precision) : whole.slice(0, precision);
  return verb === "q" ? JSON.stringify(text) : text;
}

/** As Go's `%v` prints it. */
export function plainText(value: Json): string {
  if (isList(value)) return `[${value.map(plainText).join(" ")}]`;
  if (!isObject(value)) return value === null ? "<nil>" : String(value);
  const pairs = Object.keys(value)
    .sort()
    .map((key) => `${key}:${plainText(value[key] ?? null)}`);
  return `map[${pairs.join(" ")}]`;
}
