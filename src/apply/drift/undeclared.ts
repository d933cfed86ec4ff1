import { posix } from "node:path";
import { groupBy, unique } from "../../access/collections.ts";
import { type Entry, keyOf, slotOf } from "../../access/entry.ts";
import type { State } from "../../access/state.ts";
import { code, count, listOf } from "../../access/text.ts";
import { describe } from "../../clouds/models.ts";
import { wantsOf } from "../../manifests/claims.ts";
import type { Reading } from "../../manifests/reading.ts";
import { positionOf } from "../../plan/findings.ts";
import { nameOf } from "../../plan/outcome/wording.ts";
import { type Agent, causeOf } from "../../plan/rehearsal/agent.ts";
import type { Sensitivity } from "../../plan/sensitivity/sensitivity.ts";
import type { Drift, Undeclared } from "../../report/drift.ts";
import { holdingKey, isLakeGrant } from "../../report/export/lake-grants.ts";
import { adoption } from "./adoption.ts";
import { removalCommand } from "./removal.ts";
import type { Stray } from "./strays.ts";
import { subjectOf } from "./watch.ts";

interface Context {
  readonly readings: readonly Reading[];
  readonly agents: readonly Agent[];
  readonly cloud: State;
  readonly sensitivity: Sensitivity;
}

/** A stray in a project that was only partly read is no finding: the rest of that project may well declare it. */
export function reportOn(strays: readonly Stray[], context: Context): Pick<Drift, "undeclared" | "unchecked"> {
  const partlyRead = new Set(
    context.readings.filter(({ gaps }) => gaps.some(({ hides }) => hides)).map(({ project }) => project.id),
  );
  const isInDoubt = ({ agent }: Stray) => partlyRead.has(agent.party.project.id);
  const neighbours = groupBy(
    context.agents.flatMap((agent) => wantsOf(agent.intended).map((entry) => ({ entry, agent }))),
    ({ entry }) => subjectOf(entry),
  );
  const grants = groupBy(
    strays.filter((stray) => !isInDoubt(stray)).sort((a, b) => (keyOf(a.entry) < keyOf(b.entry) ? -1 : 1)),
    ({ entry }) => (isLakeGrant(entry) ? holdingKey(entry) : keyOf(entry)),
  );
  return {
    undeclared: [...grants.values()].map((group) => {
      const beside = neighbours.get(subjectOf(group[0].entry))?.map(({ agent }) => agent) ?? [];
      return grantOf(group, beside, context);
    }),
    unchecked: [...groupBy(strays.filter(isInDoubt), ({ entry }) => subjectOf(entry)).values()].map((group) => {
      const [{ agent, entry }] = group;
      const grants = count(group.length, "grant");
      const reason = `Nothing that could be read declares ${grants} on ${describe(entry).object}, but part of ${code(agent.party.project.id)} could not be.`;
      return { ...positionOf(causeOf(agent)), cause: "unknown", reason };
    }),
  };
}

function grantOf(
  [first, ...others]: readonly [Stray, ...Stray[]],
  beside: readonly Agent[],
  context: Context,
): Undeclared {
  const { cloud, sensitivity } = context;
  const { entry, agent, field } = first;
  const { resource } = agent.party;
  const entries: [Entry, ...Entry[]] = [entry, ...others.map((stray) => stray.entry)];
  const isSensitive = entries.some((one) => sensitivity.isRevealing(one));
  const what = `${listOf(entries.map((one) => describe(one).what))} on ${describe(entry).object}`;
  const advice = isSensitive
    ? {}
    : {
        // A second resource would fight with the list that owns the scope.
        adopt: field
          ? sensitivity.redact(`Change ${code(field)} of ${nameOf(agent)}, which owns that whole set, to include it.`)
          : adoption(entries, resource, cloud),
        remove: removalCommand({ entries, partition: resource.destination.partition, cloud }),
      };
  return {
    what: sensitivity.redact(what, { slots: entries }),
    ...positionOf(causeOf(agent, field)),
    ...advice,
    trail: {
      slots: entries.map(slotOf),
      paths: pathsOf([agent, ...beside]),
    },
  };
}

/** Files first, since a file's own history reaches furthest back, then the folders where a deleted file may have been. */
function pathsOf(agents: readonly Agent[]): string[] {
  const files = agents.flatMap(({ party: { resource } }) =>
    [resource.span, ...Object.values(resource.fieldSpans)].map(({ file }) => file),
  );
  return unique([
    ...files,
    ...files.map((file) => posix.dirname(file)),
    ...agents.map(({ party }) => party.project.root),
    ".",
  ]);
}
