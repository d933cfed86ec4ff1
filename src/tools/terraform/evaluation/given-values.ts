import { isSymbol } from "../../../core/symbol.ts";
import { fromJson } from "../../../hcl/json.ts";
import { unknownMember } from "../../../hcl/lookup.ts";
import type { Value } from "../../../hcl/value.ts";
import { answering, type Context } from "./context.ts";

/** What the config's `values` say of `reference`, or else what is `found`. Parts that they leave out keep their symbols. */
export function givenValue(context: Context, reference: string, found: () => Value): Value {
  const values = context.module.run.setting.settings.values ?? {};
  if (Object.hasOwn(values, reference)) return fromJson(values[reference] ?? null);
  if (!Object.keys(values).some((key) => key.startsWith(`${reference}.`))) return found();
  const whole = found();
  if (typeof whole !== "string" || !isSymbol(whole)) return whole;
  return answering(
    () => whole,
    (name) => givenValue(context, `${reference}.${name}`, () => unknownMember(whole, name, context.scope())),
  );
}
