import { groupBy, unique, uniqueBy } from "../../access/collections.ts";
import { keyOf, sameValue } from "../../access/entry.ts";
import type { Effect } from "../plan.ts";
import { lastWrites } from "../questions/declared.ts";
import { replay } from "../rehearsal/rehearse.ts";
import type { Doubt, Scene, Write } from "../scene.ts";
import { identityEffects } from "./identity.ts";
import { resourceEffects } from "./resource.ts";

/**
 * Who gains and loses what through policy documents and their attachments, from the cloud now to the cloud at rest.
 * `repairs` are the writes of base against itself: they mend drift with or without the change, so they are left out.
 */
export async function effectsOf(
  whole: Scene,
  repairs: readonly Write[] = [],
): Promise<{ effects: Effect[]; doubts: Doubt[] }> {
  const scene = without(repairs, whole);
  const parts = [...(await identityEffects(scene)), ...(await resourceEffects(scene))];
  const found = parts.flatMap(({ effects }) => effects).filter(({ gains, losses }) => gains.length + losses.length > 0);
  const effects = [...groupBy(found, ({ principal }) => principal)].map(([principal, group]) => ({
    principal,
    gains: unique(group.flatMap(({ gains }) => gains)),
    losses: unique(group.flatMap(({ losses }) => losses)),
  }));
  return {
    effects,
    doubts: uniqueBy(
      parts.flatMap(({ doubts }) => doubts),
      ({ subject }) => subject,
    ),
  };
}

function without(repairs: readonly Write[], scene: Scene): Scene {
  const anyway = lastWrites(repairs).filter(({ slot, after }) => sameValue(after, scene.after.get(slot)));
  const keys = new Set(anyway.map(({ slot }) => keyOf(slot)));
  return {
    ...scene,
    before: replay(scene.before, anyway),
    writes: scene.writes.filter(({ slot }) => !keys.has(keyOf(slot))),
  };
}
