import type { Effect } from "../plan.ts";
import type { Doubt, Scene } from "../scene.ts";

export async function effectsOf(_scene: Scene): Promise<{ effects: Effect[]; doubts: Doubt[] }> {
  return { effects: [], doubts: [] };
}
