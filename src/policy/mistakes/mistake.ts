import { hasSymbol } from "../../core/symbol.ts";

/** Something that AWS accepts in a policy and that cannot do what it seems to. */
export interface Mistake {
  /** What the policy does, as a phrase that follows "it". It also tells one mistake from another. */
  readonly fault: string;
  /** The consequence, then what to change, in whole sentences. Following it must not widen access past what was meant. */
  readonly detail: string;
  /** `error` only where no newer key, Region or resource type than the catalogue's could make it right. */
  readonly severity: "error" | "warning" | "note";
  /** Text whose replacement corrects it. */
  readonly correction?: { readonly from: string; readonly to: string };
}

/** Whether the text is all that it will be: no symbol, policy variable or template placeholder fills it in later. */
export function isFixed(text: string): boolean {
  return !hasSymbol(text) && !text.includes("${");
}

/** By shape alone, since AWS keeps adding Regions. */
export function isRegion(text: string): boolean {
  return /^[a-z]{2,4}(-[a-z]+)+-\d+$/.test(text);
}
