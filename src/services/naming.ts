import { type Slot, splitObject } from "../core/entry.ts";
import type { RuleContext } from "../core/rule.ts";
import { code } from "../core/text.ts";
import { describe } from "./entries.ts";
import { serviceOf } from "./index.ts";

/** The text in backticks, or `otherwise` where the plan may not show it. */
export function named(context: RuleContext, text: string, otherwise: string): string {
  return context.mayName(text) ? code(text) : otherwise;
}

/** "role `reports`", or words that do not give a live name away. */
export function objectName(context: RuleContext, slot: Slot): string {
  const [type, name] = splitObject(slot.on);
  if (context.declarer(slot) || context.mayName(name)) return describe(slot).object;
  return `a ${type.replaceAll("_", " ")} that the manifests do not name`;
}

/** "the trust policy of role `reports`", for a document that the manifests declare. */
export function documentName(slot: Slot): string {
  const { object, what } = describe(slot);
  return serviceOf(slot).model.isWholeObject?.(slot) ? object : `${what} of ${object}`;
}
