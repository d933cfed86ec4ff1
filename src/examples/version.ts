import { unique } from "../core/collections.ts";
import { type Slot, slotOf } from "../core/entry.ts";
import { GOOGLE } from "../core/places.ts";
import type { Resource } from "../core/resource.ts";
import { symbolsIn } from "../core/symbol.ts";
import { code, listOf } from "../core/text.ts";
import type { Inventory } from "../store/examples.ts";
import { claimsOf, declaredEntries, wantedBy, wantsOf } from "../tools/claims.ts";
import type { ParsedProject, UnreadInput } from "../tools/project.ts";
import { isolate, type RunIdentity } from "./isolation/isolate.ts";
import { exposuresOf, foreignTargetFinder, type Owned, sandboxRulesOf } from "./isolation/rules.ts";
import { nameOf, scopesOf, select } from "./isolation/select.ts";
import type { Source } from "./read/source.ts";
import type { Skip } from "./result.ts";
import type { Sandbox } from "./sandbox.ts";

/** One version of an example as it is made in the sandbox. Plain data. */
export interface Version {
  readonly parsed: ParsedProject;
  readonly inventory: Inventory;
}

export interface CheckedVersion extends Version {
  readonly skipped: readonly Skip[];
  /** Whole sentences. Faults are mistakes in the example, and refusals are what the sandbox does not allow. */
  readonly faults: readonly string[];
  readonly refusals: readonly string[];
}

const MOST_RESOURCES = 200;

export function checkVersion(source: Source, sandbox: Sandbox, identity: RunIdentity): CheckedVersion {
  const { resources: chosen, skipped } = select(source);
  const fits = chosen.length + source.glue.length <= MOST_RESOURCES;
  const { resources, scaffolds } = isolate(fits ? chosen : [], fits ? source.glue : [], sandbox, identity);
  const project = { ...source.parsed.project, mode: "manage" as const, actors: [], backend: undefined };
  const parsed = { ...source.parsed, project, resources, unreadInputs: [], forgets: [] };
  const entries = declaredEntries([parsed]);
  // Whatever escaped the renaming is not the run's own, however it is declared.
  const isOwnObject = (slot: Slot) =>
    sandboxRulesOf(slot).recordedAs(slot) === "object" && slot.on.includes(identity.runId);
  const inventory = {
    objects: entries.filter(isOwnObject).map(slotOf),
    scaffolds,
    grants: entries.filter((slot) => sandboxRulesOf(slot).recordedAs(slot) === "grant").map(slotOf),
  };

  const { unreadInputs } = source.parsed;
  const faults = unique([
    ...(fits ? [] : [`An example may have ${MOST_RESOURCES} resources, and this one has more.`]),
    ...unreadInputs
      .filter(({ cause, hides }) => cause === "unreadable" || (cause === "unknown" && hides))
      .map(({ reason }) => reason),
    ...missingClouds([...resources.flatMap(scopesOf).map(({ place }) => place), ...source.glue.map(() => "")], sandbox),
  ]);
  if (faults.length === 0) faults.push(...unique(resources.flatMap((resource) => faultsOf(resource, unreadInputs))));
  const refusals =
    faults.length > 0 ? [] : unique(resources.flatMap((resource) => refusalsOf(resource, sandbox, inventory)));
  return { parsed, inventory, skipped, faults, refusals };
}

function missingClouds(places: readonly string[], { aws, google }: Sandbox): string[] {
  return places
    .filter((place) => !(place === GOOGLE ? google : aws))
    .map(
      (place) =>
        `The example needs ${place === GOOGLE ? "a Google project" : "an AWS account"}, and the sandbox has none.`,
    );
}

function faultsOf(resource: Resource, unreadInputs: readonly UnreadInput[]): string[] {
  const { claims, problems } = claimsOf(resource);
  const { file, line, endLine } = resource.span;
  const parts = [
    resource.multiplicity ?? "",
    ...wantsOf(claims).flatMap(({ place, on, item, value }) => [place, on, item, value]),
  ];
  const unknowns = unique(
    symbolsIn(parts)
      .filter(({ kind }) => kind !== "generated")
      .map(({ label }) => code(label)),
  );
  if (unknowns.length === 0) {
    return problems.map(({ field, fault, fix }) => `${code(field)} of ${nameOf(resource)} ${fault}. ${fix}`);
  }
  const causes = unreadInputs.filter(
    (unread) => unread.cause === "unknown" && unread.file === file && unread.line >= line && unread.line <= endLine,
  );
  return causes.length > 0
    ? causes.map(({ reason }) => reason)
    : [`${nameOf(resource)} depends on ${listOf(unknowns)}, which Latchkey has no value for.`];
}

function refusalsOf(resource: Resource, sandbox: Sandbox, owned: Owned): string[] {
  const foreignTarget = foreignTargetFinder(owned);
  const beyond = unique(scopesOf(resource).flatMap((scope) => foreignTarget(scope) ?? []));
  const exposures = wantedBy(resource).flatMap((entry) => exposuresOf(entry, sandbox, owned));
  return [
    ...beyond.map((what) => `${nameOf(resource)} would change ${what}, and a run changes only what it creates.`),
    ...exposures.map(
      (how) => `${nameOf(resource)} ${how}. The operator can allow that with ${code("sandbox.allowPublic")}.`,
    ),
  ];
}
