import { isSymbol } from "../../../core/symbol.ts";
import { fromJson } from "../../../hcl/json.ts";
import { unknownMember } from "../../../hcl/lookup.ts";
import type { Value } from "../../../hcl/value.ts";
import { type Context, openObject } from "./context.ts";

/**
 * The value of `reference`: what the config's `values` give for it, or else `found()`. Attributes that they leave out
 * stay unknown.
 */
export function givenValue(context: Context, reference: string, found: () => Value): Value {
  const values = context.module.run.spec.settings.values ?? {};
  if (Object.hasOwn(values, reference)) return fromJson(values[reference] ?? null);
  if (!Object.keys(values).some((key) => key.startsWith(`${reference}.`))) return found();
  const whole = found();
  if (typeof whole !== "string" || !isSymbol(whole)) return whole;
  return openObject(
    () => whole,
    (name) => givenValue(context, `${reference}.${name}`, () => unknownMember(whole, name, context.scope())),
  );
}
