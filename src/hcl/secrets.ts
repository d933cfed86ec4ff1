import { literalParts } from "../core/symbol.ts";
import { attempt } from "./errors.ts";
import { COST } from "./limits.ts";
import { numberToText } from "./numbers.ts";
import type { Scope } from "./scope.ts";
import { force, isSequence, type Value } from "./value.ts";
import { measure } from "./value-stats.ts";

type Secrets = Pick<Scope, "secrets" | "budget">;

/** Registers every string and number in a value. */
export function markSecret(value: Value, secrets: Set<string>): void {
  for (const text of textsIn(value)) secrets.add(text);
}

export function holdsSecret(value: Value, scope: Secrets): boolean {
  return scope.secrets.size > 0 && secretsAmong(textsIn(value), scope).length > 0;
}

/**
 * Marks as sensitive what a function derived from sensitive arguments, such as the result of `upper(var.secret)`. A
 * result that contains the secret unchanged needs no mark, and nor does text that is also in a non-sensitive argument.
 */
export function markDerived(args: readonly Value[], result: Value, scope: Scope): void {
  const { secrets, budget } = scope;
  if (secrets.size === 0) return;
  const inputs = args.flatMap(textsIn);
  const used = secretsAmong(inputs, scope);
  if (used.length === 0) return;
  const outputs = textsIn(result);
  const [before, after] = [inputs.join("\0"), outputs.join("\0")];
  budget.spend(used.length * (before.length + after.length) * COST.character);
  const altered = used.some((secret) => after.split(secret).length < before.split(secret).length);
  if (!altered) return;
  const open = used.reduce((text, secret) => text.replaceAll(secret, "\0"), before);
  budget.spend(outputs.length * open.length * COST.characterSearched);
  for (const text of outputs) if (!open.includes(text)) secrets.add(text);
}

/** Registers the form that the secrets in a value take once escaped, which keeps the text around them open. */
export function markEscaped(value: Value, escaped: (text: string) => string, scope: Scope): void {
  if (scope.secrets.size === 0) return;
  for (const secret of secretsAmong(textsIn(value), scope)) scope.secrets.add(escaped(secret));
}

function secretsAmong(texts: readonly string[], { secrets, budget }: Secrets): string[] {
  const joined = texts.join("\0");
  budget.spend(secrets.size * (COST.character + joined.length * COST.characterSearched));
  return [...secrets].filter((secret) => secret !== "" && joined.includes(secret));
}

function textsIn(value: Value | undefined): string[] {
  if (typeof value === "string") return literalParts(value).filter((part) => part.trim() !== "");
  if (typeof value === "number") return [numberToText(value)];
  if (typeof value !== "object" || value === null) return [];
  measure(value);
  if (isSequence(value)) return value.items.flatMap(textsIn);
  return [...value.members.values()].flatMap((member) => textsIn(attempt(() => force(member))));
}
