import { type Slot, splitObject } from "../../access/entry.ts";
import { code } from "../../access/text.ts";
import { describe } from "../../clouds/models.ts";
import type { Scene } from "../scene.ts";

/** The text in backticks, or `otherwise` where the plan may not show it. */
export function named(scene: Scene, text: string, otherwise: string): string {
  return scene.mayName(text) ? code(text) : otherwise;
}

/** "role `reports`", or words that do not give a live name away. */
export function objectName(scene: Scene, slot: Slot): string {
  const [type, name] = splitObject(slot.on);
  if (scene.declarer(slot) || scene.mayName(name)) return describe(slot).object;
  return `a ${type.replaceAll("_", " ")} that the manifests do not name`;
}

/** "the trust policy of role `reports`", for a document that the manifests declare. */
export function documentName(slot: Slot): string {
  const { object, what } = describe(slot);
  return slot.kind === "policy-document" || slot.kind === "log-policy" ? object : `${what} of ${object}`;
}
