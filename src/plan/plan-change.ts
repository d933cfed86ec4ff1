import { readChange } from "./change/read.ts";
import { Survey } from "./live/survey.ts";
import type { Plan } from "./plan.ts";
import { planWithCauses } from "./plan-readings.ts";
import type { PlanRequest } from "./request.ts";

/** Says what merging head into base will do. Bad manifests and failed reads end up in the plan, as unchecked. */
export async function planChange(request: PlanRequest): Promise<Plan> {
  const { base, head, config, overrides, loadModule, cloud, onProgress } = request;
  onProgress?.("Reading the manifests");
  const sides = await readChange(base, head, { config, overrides, loadModule });
  onProgress?.(cloud ? "Reading the cloud and rehearsing the merge" : "Rehearsing the merge");
  return (await planWithCauses(sides, new Survey(cloud), request)).plan;
}
