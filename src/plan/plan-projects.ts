import { unique, uniqueBy } from "../core/collections.ts";
import { objectKey } from "../core/entry.ts";
import { stableJson } from "../core/json.ts";
import { fieldsText } from "../core/resource.ts";
import { showSymbols, tellApart } from "../core/symbol-names.ts";
import { PLATFORMS } from "../tools/index.ts";
import type { ParsedProject } from "../tools/project.ts";
import { concealed } from "./conceal.ts";
import { type Lacking, Lookups } from "./deferred.ts";
import { diffProjectGroup, type GroupDiff } from "./diff/group-diff.ts";
import { claimedScopes } from "./diff/neighbours.ts";
import { alternativesFinder, groupProjects, type ProjectGroup } from "./diff/project-groups.ts";
import { listChangedSignIns } from "./diff/sign-ins.ts";
import { fillUnreadInputs, listUnreadInputs, listUnwritten } from "./diff/unread-inputs.ts";
import { buildFindings, type TracedFinding } from "./findings.ts";
import { unknownAccountChecker } from "./live/accounts.ts";
import { identify } from "./live/identities.ts";
import { LiveState } from "./live/live-state.ts";
import { digestOf, inOrder } from "./operations/order.ts";
import { acrossGroups } from "./permissions/across-groups.ts";
import type { Plan } from "./plan.ts";
import { type GroupPlan, planGroup } from "./plan-group.ts";
import { accountsOf, checkModes, summariseProjects } from "./projects.ts";
import type { PlanOptions } from "./request.ts";
import type { Rules } from "./run-rules.ts";
import { redactedPlan } from "./sensitivity/plan.ts";
import { Sensitivity } from "./sensitivity/sensitivity.ts";
import { withSharedIds } from "./unchecked-ids.ts";

/** Plans a change that has been read. A project that is the same object on both sides did not change. */
export async function planParsedProjects(
  base: readonly ParsedProject[],
  head: readonly ParsedProject[],
  options: PlanOptions,
  rules: Rules,
): Promise<Plan> {
  return (await planWithCauses({ base, head }, new LiveState(options.cloud), options, rules)).plan;
}

/** The plan, and what each of its findings is traced to. It is of no use if a deferred project is noted in `lacking`. */
export async function planWithCauses(
  sides: ProjectGroup,
  liveState: LiveState,
  options: PlanOptions,
  rules: Rules,
  lacking: Lacking = new Map(),
): Promise<{ plan: Plan; found: TracedFinding[]; sensitivity: Sensitivity }> {
  const unchanged = options.everything ? [] : sides.base.filter((parsed) => sides.head.includes(parsed));
  const shared = new Set(unchanged.map(({ project }) => project.id));
  const isAskedFor = (id: string) => options.only?.includes(id) ?? true;
  const isPlanned = (id: string) => !shared.has(id) && isAskedFor(id);
  const aligned = PLATFORMS.reduce((base, { addressing }) => addressing.alignBase(base, sides.head), sides.base);
  const filled = fillUnreadInputs({ base: aligned, head: sides.head });

  for (const text of editedTexts(filled, isPlanned)) tellApart(text);
  const sensitivity = new Sensitivity(filled.head, filled.base);
  const whyAccountUnknown = unknownAccountChecker(filled.head, alternativesFinder(filled));
  const run = { options, rules, liveState, sensitivity, whyAccountUnknown, lacking, unread: filled.unchecked };

  let areGroupsSettled = false;
  const diffs: GroupDiff[] = [];
  const groupPlans: GroupPlan[] = [];
  const concealments = new Map<string, string>();
  for (const projectGroup of groupProjects(filled, isPlanned)) {
    let diff = diffProjectGroup(projectGroup, options);
    if (!diff) continue;
    if (!areGroupsSettled) {
      new Lookups(filled.head, lacking).askForAlternatives([...filled.base, ...filled.head]);
      if (lacking.size > 0) break;
      areGroupsSettled = true;
    }
    const lookups = new Lookups(projectGroup.head, lacking);
    lookups.askAround(diff);
    // The other groups go on, so that one pass finds what they all lack.
    if (lookups.isLacking) continue;
    if (!liveState.isOffline) {
      const identified = await identify(diff, liveState);
      if (identified.projectGroup !== diff.projectGroup) diff = diffProjectGroup(identified.projectGroup, options);
      for (const [token, name] of options.redact ? identified.names : []) concealments.set(name, showSymbols(token));
    }
    if (!diff) continue;
    lookups.askAround(diff);
    diffs.push(diff);
    sensitivity.add(diff.projectGroup.head, diff.projectGroup.base);
    const outside = filled.head.filter((parsed) => !projectGroup.head.includes(parsed));
    groupPlans.push(await planGroup(diff, outside, run));
  }

  const all = <K extends keyof GroupPlan>(key: K) =>
    groupPlans.flatMap((part): GroupPlan[K][number][] => [...part[key]]);
  const touched = diffs.flatMap(({ merge }) => [...merge.touched]);
  const found = buildFindings([...checkModes(touched), ...all("violations")], options.config);
  const operations = inOrder(all("operations"));
  const unreadInputs = options.everything
    ? listUnreadInputs(sides)
    : [...filled.unchecked, ...listUnwritten(sides), ...listChangedSignIns(filled)];
  const unchecked = uniqueBy(
    withSharedIds([...unreadInputs.filter(({ project }) => isAskedFor(project)), ...all("unchecked")]),
    ({ file, line, reason }) => `${file} ${line} ${reason}`,
  );
  const involved = new Set([
    ...touched.map(({ latest }) => latest.project.id),
    ...unchecked.map(({ project }) => project),
  ]);

  const latest = uniqueBy([...sides.head, ...sides.base], ({ project }) => project.id);
  const managed = latest.filter(({ project }) => project.mode === "manage").map(({ project }) => project.id);

  const plan: Plan = {
    version: 1,
    digest: digestOf(operations),
    resources: sides.head
      .filter(({ project }) => isPlanned(project.id))
      .reduce((sum, { resources }) => sum + resources.length, 0),
    projects: summariseProjects(touched, sides),
    checkedAgainst: unique(
      touched.filter((change) => claimedScopes(change).some((scope) => liveState.isLive(scope))).flatMap(accountsOf),
    ),
    ...(!liveState.isOffline && { isLive: true }),
    findings: found.map(({ finding }) => finding),
    changes: uniqueBy(all("changes"), stableJson),
    permissionChanges: acrossGroups(
      groupPlans.map(({ permissionChanges }, index) => ({
        projects: unique([...(diffs[index]?.merge.touched ?? [])].map(({ latest }) => latest.project.id)),
        changes: permissionChanges,
      })),
    ),
    operations,
    kept: uniqueBy(all("kept"), stableJson),
    unchecked,
    assumptions: all("assumptions"),
    ...(managed.length > 0 && { managed }),
    touches: unique(touched.flatMap(claimedScopes).map(objectKey)),
  };
  const redacted = concealed(redactedPlan(plan, found, sensitivity), concealments);
  // A project's own assumptions name variables and folders and never a value, so they need no redaction.
  const spokenOf = sides.head.filter(({ project }) => involved.has(project.id));
  new Lookups(spokenOf, lacking).askWhole();
  const ofProjects = spokenOf.flatMap(({ assumptions }) => assumptions);
  return { plan: { ...redacted, assumptions: unique([...redacted.assumptions, ...ofProjects]) }, found, sensitivity };
}

/** For each project, the fields of the resources that differ between its sides, which are what a plan speaks of. */
function editedTexts({ base, head }: ProjectGroup, isPlanned: (id: string) => boolean): string[] {
  const textsOf = (side: readonly ParsedProject[], id: string) =>
    new Set(side.find(({ project }) => project.id === id)?.resources.map(fieldsText));
  return unique([...base, ...head].map(({ project }) => project.id))
    .filter(isPlanned)
    .map((id) => {
      const [before, after] = [textsOf(base, id), textsOf(head, id)];
      return [...before, ...after].filter((text) => before.has(text) !== after.has(text)).join();
    });
}
