import { unique } from "../core/collections.ts";
import type { Snapshot } from "../source/snapshot.ts";
import { ProjectCache } from "../tools/project-cache.ts";
import { accountForChange } from "./coverage/account.ts";
import { Lookups, untilComplete } from "./deferred.ts";
import { readChange } from "./diff/read.ts";
import { atEditedLines } from "./edited-lines.ts";
import { LiveState } from "./live/live-state.ts";
import { unreadDeclarationFinder } from "./operations/possible-declarations.ts";
import type { Plan } from "./plan.ts";
import { planWithCauses } from "./plan-projects.ts";
import { withChangedVarFiles } from "./projects.ts";
import type { PlanRequest } from "./request.ts";
import type { Rules } from "./run-rules.ts";
import { withSuggestions } from "./suggestions/suggest.ts";
import { withSharedIds } from "./unchecked-ids.ts";

/** Says what merging head into base will do. Bad manifests and failed reads end up in the plan, as unchecked. */
export async function planChange(request: PlanRequest, rules: Rules): Promise<Plan> {
  const { base, head, config, overrides, loadModule, cache = new ProjectCache(), cloud, onProgress } = request;
  const options = { config, overrides, loadModule, cache: request.readsAll ? undefined : cache };
  const read = (later: Snapshot) =>
    readChange(base, later, options, { defers: !request.everything && !request.readsAll });
  onProgress?.("Reading the manifests");
  const given = await read(head);
  onProgress?.(cloud ? "Reading the cloud and simulating the merge" : "Simulating the merge");
  const liveState = new LiveState(cloud);
  const { plan, found, sensitivity, unchecked } = await untilComplete(given, async (sides, lacking) => {
    const findUnreadDeclarations = unreadDeclarationFinder(head, sides.head, options);
    const traced = await planWithCauses(sides, liveState, { ...request, findUnreadDeclarations }, rules, lacking);
    if (lacking.size > 0) return { ...traced, unchecked: [] };
    const { found, sensitivity } = traced;
    const plan = await atEditedLines(withChangedVarFiles(traced.plan, sides, request), found, base, head);
    const accounted = request.everything ? { ...plan, assumptions: [] } : await accountForChange(request, sides, plan);
    const assumptions = unique([...plan.assumptions, ...accounted.assumptions.map((text) => sensitivity.redact(text))]);
    const unchecked = withSharedIds(accounted.unchecked).map((item) => ({
      ...item,
      reason: sensitivity.redact(item.reason),
      ...(config.allowUnchecked?.includes(item.cause) && { allowed: true as const }),
    }));
    // What is sensitive in one project is hidden in all that is said, unless another has it in the open.
    const lookups = new Lookups(sides.head, lacking);
    if (unchecked.length > 0) lookups.askForSummaries();
    if (sensitivity.hasRedacted) lookups.askWhole();
    return { plan: { ...plan, assumptions }, found, sensitivity, unchecked };
  });
  if (!request.suggest) return { ...plan, unchecked };

  onProgress?.("Trying fixes");
  const replan = async (edited: Snapshot) =>
    untilComplete(
      await read(edited),
      async (sides, lacking) => (await planWithCauses(sides, liveState, request, rules, lacking)).plan,
    );
  return { ...(await withSuggestions(plan, found, { head, config, sensitivity, replan })), unchecked };
}
