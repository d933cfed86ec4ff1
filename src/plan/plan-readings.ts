import { groupBy, unique, uniqueBy } from "../access/collections.ts";
import { objectKey } from "../access/entry.ts";
import { stableJson } from "../access/json.ts";
import { showSymbols } from "../access/symbol.ts";
import { alignProjects } from "../manifests/crossplane/align.ts";
import type { Reading } from "../manifests/reading.ts";
import { allGaps, bridgeGaps } from "./change/gaps.ts";
import { rivalsIn, type World, worldsOf } from "./change/worlds.ts";
import { concealed } from "./conceal.ts";
import { type Found, findingsOf } from "./findings.ts";
import { accountDoubts } from "./live/accounts.ts";
import { identify } from "./live/identities.ts";
import { Survey } from "./live/survey.ts";
import { digestOf, inOrder } from "./operations/order.ts";
import type { Effect, Plan } from "./plan.ts";
import { planWorld, type WorldPlan } from "./plan-world.ts";
import { accountsOf, plannedProjects, refusedModes } from "./projects.ts";
import { reachOf } from "./rehearsal/neighbours.ts";
import type { PlanOptions } from "./request.ts";
import { redactedPlan } from "./sensitivity/plan.ts";
import { Sensitivity } from "./sensitivity/sensitivity.ts";
import { type Setting, settingOf } from "./setting.ts";
import { unwrittenChanges } from "./unwritten.ts";

/** Plans a change that has been read. A project whose reading is the same object on both sides did not change. */
export async function planReadings(
  base: readonly Reading[],
  head: readonly Reading[],
  options: PlanOptions,
): Promise<Plan> {
  return (await planWithCauses({ base, head }, new Survey(options.cloud), options)).plan;
}

/** The plan, and what each of its findings is traced to. */
export async function planWithCauses(
  sides: World,
  survey: Survey,
  options: PlanOptions,
): Promise<{ plan: Plan; found: Found[]; sensitivity: Sensitivity }> {
  const unchanged = options.everything ? [] : sides.base.filter((reading) => sides.head.includes(reading));
  const shared = new Set(unchanged.map(({ project }) => project.id));
  const isAskedFor = (id: string) => options.only?.includes(id) ?? true;
  const isPlanned = (id: string) => !shared.has(id) && isAskedFor(id);
  const bridged = bridgeGaps({ base: alignProjects(sides.base, sides.head), head: sides.head });

  const accountDoubt = accountDoubts(bridged.head, rivalsIn(bridged));

  const settings: Setting[] = [];
  const worldPlans: WorldPlan[] = [];
  const concealments = new Map<string, string>();
  const sensitivity = new Sensitivity(bridged.head, bridged.base);
  for (const world of worldsOf(bridged, isPlanned)) {
    let setting = settingOf(world, options);
    if (setting && !survey.isOffline) {
      const identified = await identify(setting, survey);
      if (identified.world !== setting.world) setting = settingOf(identified.world, options);
      for (const [token, name] of options.discreet ? identified.names : []) concealments.set(name, showSymbols(token));
    }
    if (!setting) continue;
    settings.push(setting);
    sensitivity.add(setting.world.head, setting.world.base);
    const rivals = bridged.head.filter((reading) => !world.head.includes(reading));
    worldPlans.push(
      await planWorld(setting, { rivals, unread: bridged.unchecked, accountDoubt }, survey, sensitivity, options),
    );
  }

  const all = <K extends keyof WorldPlan>(key: K) =>
    worldPlans.flatMap((part): WorldPlan[K][number][] => [...part[key]]);
  const touched = settings.flatMap(({ change }) => [...change.touched]);
  const found = findingsOf([...refusedModes(touched), ...all("hazards")], options.config);
  const operations = inOrder(all("operations"));
  const gaps = options.everything ? allGaps(sides) : [...bridged.unchecked, ...unwrittenChanges(sides)];
  const unchecked = uniqueBy(
    [...gaps.filter(({ project }) => isAskedFor(project)), ...all("unchecked")],
    ({ file, line, reason }) => `${file} ${line} ${reason}`,
  );
  const involved = new Set([
    ...touched.map(({ party }) => party.project.id),
    ...unchecked.map(({ project }) => project),
  ]);

  const plan: Plan = {
    version: 1,
    digest: digestOf(operations),
    resources: sides.head
      .filter(({ project }) => isPlanned(project.id))
      .reduce((sum, { resources }) => sum + resources.length, 0),
    projects: plannedProjects(touched, sides),
    checkedAgainst: unique(
      touched.filter((agent) => reachOf(agent).some((scope) => survey.isLive(scope))).flatMap(accountsOf),
    ),
    findings: found.map(({ finding }) => finding),
    changes: uniqueBy(all("changes"), stableJson),
    effects: byPrincipal(all("effects")),
    operations,
    kept: uniqueBy(all("kept"), stableJson),
    unchecked,
    assumptions: unique([
      ...all("assumptions"),
      ...sides.head.filter(({ project }) => involved.has(project.id)).flatMap(({ assumptions }) => assumptions),
    ]),
    touches: unique(touched.flatMap(reachOf).map(objectKey)),
  };
  return { plan: concealed(redactedPlan(plan, found, sensitivity), concealments), found, sensitivity };
}

function byPrincipal(effects: readonly Effect[]): Effect[] {
  return [...groupBy(effects, ({ principal }) => principal)].map(([principal, own]) => ({
    principal,
    gains: unique(own.flatMap(({ gains }) => gains)),
    losses: unique(own.flatMap(({ losses }) => losses)),
  }));
}
