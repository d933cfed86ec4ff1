import { groupBy, unique, uniqueBy } from "../../access/collections.ts";
import type { Effect } from "../plan.ts";
import type { Doubt, Scene } from "../scene.ts";
import { identityEffects } from "./identity.ts";
import { resourceEffects } from "./resource.ts";

/** Who gains and loses what through policy documents and their attachments, from the cloud now to the cloud at rest. */
export async function effectsOf(scene: Scene): Promise<{ effects: Effect[]; doubts: Doubt[] }> {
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
