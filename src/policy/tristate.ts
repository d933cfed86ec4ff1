/** `maybe` is an answer that a symbol, an unread document or a condition on the request decides. */
export type Tristate = "yes" | "no" | "maybe";

export function toTristate(value: boolean): Tristate {
  return value ? "yes" : "no";
}

export function not(value: Tristate): Tristate {
  return value === "maybe" ? value : toTristate(value === "no");
}

export function any(values: readonly Tristate[]): Tristate {
  if (values.includes("yes")) return "yes";
  return values.includes("maybe") ? "maybe" : "no";
}

export function all(values: readonly Tristate[]): Tristate {
  return not(any(values.map(not)));
}
