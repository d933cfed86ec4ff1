import type { Slot } from "../../access/entry.ts";
import type { Family } from "../../access/rules.ts";
import { SENSITIVE } from "../../access/sensitive.ts";
import type { CloudReader } from "../../clouds/cloud.ts";
import { phrase } from "../../clouds/models.ts";
import { claimsOf } from "../../manifests/claims.ts";
import { readProjects } from "../../manifests/read.ts";
import type { Reading, ReadOptions } from "../../manifests/reading.ts";
import { positionOf } from "../../plan/findings.ts";
import { scopesOf } from "../../plan/live/needs.ts";
import { Survey } from "../../plan/live/survey.ts";
import { unreadTwinFinder } from "../../plan/operations/unread-twins.ts";
import { nameOf } from "../../plan/outcome/wording.ts";
import { planWithCauses } from "../../plan/plan-readings.ts";
import { type Agent, causeOf } from "../../plan/rehearsal/agent.ts";
import type { Intent } from "../../plan/rehearsal/intent.ts";
import { agentOf } from "../../plan/rehearsal/steps.ts";
import type { Drift } from "../../report/drift.ts";
import { doubtAbout, identified } from "../../report/export/readings.ts";
import type { Snapshot } from "../../source/snapshot.ts";
import { bulkReader, withoutPolicyTags } from "./bulk-reader.ts";
import { declaredAmong } from "./declarations.ts";
import { differencesOf } from "./differences.ts";
import { ignoredBy } from "./ignored.ts";
import { select, withoutStrangers } from "./selection.ts";
import { straysAround } from "./strays.ts";
import { undeclaredSlots, withoutTwins } from "./twins.ts";
import { reportOn } from "./undeclared.ts";
import { watchedScopes } from "./watch.ts";

export interface DriftRequest extends Pick<ReadOptions, "config" | "overrides" | "loadModule"> {
  readonly head: Snapshot;
  readonly cloud: CloudReader;
  /** The AWS accounts and Google projects that `cloud` reads. */
  readonly accounts: readonly string[];
  /** What other repositories on the same accounts declare. */
  readonly declaredElsewhere?: readonly Slot[];
}

const STANDING: readonly Family[] = ["perpetual-diff", "lockout"];

/** Compares a snapshot with the cloud. Bad manifests and failed reads end up in the report, as unchecked. */
export async function findDrift(request: DriftRequest): Promise<Drift> {
  const { head, config, overrides, loadModule, accounts, declaredElsewhere = [] } = request;
  const all = await readProjects(head, { config, overrides, loadModule });
  const selection = select(all, accounts);
  const survey = new Survey(bulkReader(request.cloud));
  const named = await identified(selection.compared.map(withoutPolicyTags), survey);
  // Each read lists the account afresh, so one read asks for all that the plan will need as well.
  await survey.read(agentsOf(named).flatMap((agent) => [...scopesOf(agent), ...watchedScopes(agent)]));
  const { compared, unchecked: strangers } = withoutStrangers(named, survey, selection.otherAccounts.length > 0);
  const { plan, sensitivity } = await planWithCauses({ base: compared, head: compared }, survey, {
    config,
    everything: true,
  });

  const agents = agentsOf(compared);
  const certain = agents.filter(({ party }) => !doubtAbout(party.resource));
  sensitivity.add(all);
  sensitivity.observe(survey.state);
  const isIgnored = ignoredBy(config.drift.ignore);
  const ids = new Set(named.map(({ project }) => project.id));
  const declarers = [...named, ...all.filter(({ project }) => !ids.has(project.id))];
  const isDeclared = declaredAmong([...declarers.flatMap(namedIn), ...declaredElsewhere]);
  const strays = straysAround(certain, survey, isDeclared).filter(({ entry }) => !isIgnored(entry));
  const { undeclared, unchecked: inDoubt } = reportOn(strays, {
    readings: compared,
    agents,
    cloud: survey.state,
    sensitivity,
  });
  const { missing, different } = differencesOf(certain, survey);
  const described = ({ entry, agent, field }: Intent) => ({
    what: sensitivity.redact(phrase(entry), { slots: [entry] }),
    ...positionOf(causeOf(agent, field)),
  });
  const shownAccount = (id: string) => (sensitivity.isSensitivePlace(id) ? SENSITIVE : id);
  const beyondPlan = agents.flatMap((agent) => uncheckedBeyondPlan(agent, survey));
  const drift: Drift = {
    checkedAgainst: accounts.map(shownAccount),
    resources: agents.length,
    undeclared,
    missing: missing.map(described),
    different: different.map(described),
    findings: plan.findings.filter(({ family, severity }) => STANDING.includes(family) && severity !== "note"),
    unchecked: [...selection.unchecked, ...strangers, ...plan.unchecked, ...beyondPlan, ...inDoubt].map(
      ({ file, line, cause, reason }) => ({ file, line, cause, reason: sensitivity.redact(reason) }),
    ),
    otherAccounts: selection.otherAccounts,
  };
  const findTwins = unreadTwinFinder(head, all, { config, overrides, loadModule });
  return withoutTwins(drift, await findTwins(undeclaredSlots(drift)));
}

function agentsOf(readings: readonly Reading[]): Agent[] {
  return readings.flatMap(({ project, resources }) =>
    resources.map((resource) => agentOf({ base: { project, resource }, head: { project, resource } })),
  );
}

/** Declared, observed, or listed by name. */
function namedIn({ resources }: Reading): Slot[] {
  return resources.flatMap((resource) =>
    claimsOf(resource).claims.flatMap(({ wants, expects = [] }) => [...wants, ...expects]),
  );
}

/** A plan does not mind whether an unchanged resource is real, nor what is beside its entries. */
function uncheckedBeyondPlan(agent: Agent, survey: Survey): Drift["unchecked"] {
  const position = positionOf(causeOf(agent));
  if (scopesOf(agent).some((scope) => survey.whyUnread(scope))) return [];
  const doubt = doubtAbout(agent.party.resource);
  if (doubt) return [{ ...position, cause: "unknown", reason: `${doubt}.` }];
  const [failure] = watchedScopes(agent).flatMap((scope) => survey.whyUnread(scope) ?? []);
  const reason = `Undeclared grants beside ${nameOf(agent)} could not be looked for: ${failure?.reason}`;
  return failure ? [{ ...position, cause: "unreadable", reason }] : [];
}
