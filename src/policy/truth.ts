/** `maybe` is an answer that a symbol, an unread document or a condition on the request decides. */
export type Truth = "yes" | "no" | "maybe";

export function truth(value: boolean): Truth {
  return value ? "yes" : "no";
}

export function not(value: Truth): Truth {
  return value === "maybe" ? value : truth(value === "no");
}

export function any(values: readonly Truth[]): Truth {
  if (values.includes("yes")) return "yes";
  return values.includes("maybe") ? "maybe" : "no";
}

export function all(values: readonly Truth[]): Truth {
  return not(any(values.map(not)));
}
