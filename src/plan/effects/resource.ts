/** Who can newly, or no longer, assume a role or use a bucket or key. */
import { groupBy, unique } from "../../access/collections.ts";
import type { Slot } from "../../access/entry.ts";
import type { Effect } from "../plan.ts";
import { lastWrites } from "../questions/declared.ts";
import { acceptedWrites } from "../questions/documents.ts";
import { objectName } from "../questions/naming.ts";
import type { Scene } from "../scene.ts";
import { compare, documentIn, doubtsOf, droppedPhrases, type Part } from "./comparison.ts";
import { type Access, differenceOf, type Shift } from "./difference.ts";
import { describeConditions, describePrincipal, entrances } from "./entrants.ts";
import { summarise } from "./phrases.ts";

const KINDS = ["trust", "s3-policy", "key-policy"];

export async function resourceEffects(scene: Scene): Promise<Part[]> {
  const parts: Part[] = [];
  for (const write of lastWrites(acceptedWrites(scene).filter(({ slot }) => KINDS.includes(slot.kind)))) {
    const { slot } = write;
    const [before, after] = [documentIn(scene.before, slot), documentIn(scene.after, slot)];
    const comparison = await compare(before, after);
    const limits = slot.kind === "s3-policy" ? await differenceOf(denied(before), denied(after)) : undefined;
    const effects: Effect[] = [
      ...byPrincipal(scene, slot, [...comparison.gains, ...(limits?.losses ?? [])]).map(([principal, gains]) => ({
        principal,
        gains,
        losses: [],
      })),
      ...byPrincipal(scene, slot, [...comparison.losses, ...(limits?.gains ?? [])]).map(([principal, losses]) => ({
        principal,
        gains: [],
        losses,
      })),
      { principal: objectName(scene, slot), gains: [], losses: droppedPhrases(comparison) },
    ];
    parts.push({ effects, doubts: doubtsOf(scene, write, comparison.unknowns) });
  }
  return parts;
}

/** A bucket's denies also take away what identity policies allow, so they are compared for their own sake. */
function denied({ statements }: Access): Access {
  const denies = statements.filter(({ effect }) => effect === "Deny");
  return { statements: denies.map((statement) => ({ ...statement, effect: "Allow" })) };
}

function byPrincipal(scene: Scene, slot: Slot, shifts: readonly Shift[]): [string, string[]][] {
  const object = objectName(scene, slot);
  return [...groupBy(shifts, ({ principal }) => describePrincipal(scene, principal))].map(([principal, own]) => [
    principal,
    slot.kind === "trust"
      ? trustPhrases(scene, object, own)
      : summarise(scene, own, slot.kind === "key-policy" ? object : undefined),
  ]);
}

function trustPhrases(scene: Scene, role: string, shifts: readonly Shift[]): string[] {
  const ways = shifts.filter((shift) => entrances([shift]).length > 0);
  if (ways.length === 0) return summarise(scene, shifts, role);
  return unique(
    ways.map(
      ({ conditions, partly }) => `assume ${role}${describeConditions(scene, conditions)}${partly ? " (in part)" : ""}`,
    ),
  );
}
