import { literalParts } from "../access/symbol.ts";
import { attempt } from "./errors.ts";
import { numberToText } from "./numbers.ts";
import { survey } from "./survey.ts";
import { force, isSequence, type Value } from "./value.ts";

/** Registers every string and number in a value. */
export function markSecret(value: Value, secrets: Set<string>): void {
  for (const text of textsIn(value)) secrets.add(text);
}

export function holdsSecret(value: Value, secrets: ReadonlySet<string>): boolean {
  return secrets.size > 0 && secretsAmong(textsIn(value), secrets).length > 0;
}

/**
 * Registers what a function made out of the secrets in its arguments. Where a secret came through whole, hiding it is
 * enough; and a piece that also stands in the open part of the arguments gives nothing away.
 */
export function markDerived(args: readonly Value[], result: Value, secrets: Set<string>): void {
  if (secrets.size === 0) return;
  const inputs = args.flatMap(textsIn);
  const used = secretsAmong(inputs, secrets);
  if (used.length === 0) return;
  const outputs = textsIn(result);
  const [before, after] = [inputs.join("\0"), outputs.join("\0")];
  const altered = used.some((secret) => after.split(secret).length < before.split(secret).length);
  if (!altered) return;
  const open = used.reduce((text, secret) => text.replaceAll(secret, "\0"), before);
  const isWorthSearching = outputs.length * open.length < 1e8;
  for (const text of outputs) if (!isWorthSearching || !open.includes(text)) secrets.add(text);
}

function secretsAmong(texts: readonly string[], secrets: ReadonlySet<string>): string[] {
  const joined = texts.join("\0");
  return [...secrets].filter((secret) => secret !== "" && joined.includes(secret));
}

function textsIn(value: Value | undefined): string[] {
  if (typeof value === "string") return literalParts(value).filter((part) => part.trim() !== "");
  if (typeof value === "number") return [numberToText(value)];
  if (typeof value !== "object" || value === null) return [];
  survey(value);
  if (isSequence(value)) return value.items.flatMap(textsIn);
  return [...value.members.values()].flatMap((member) => textsIn(attempt(() => force(member))));
}
