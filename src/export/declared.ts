import type { Claim } from "../core/claim.ts";
import type { CloudReader } from "../core/cloud.ts";
import { groupBy, unique, uniqueBy } from "../core/collections.ts";
import { canonicalValue, covers, type Entry, keyOf, objectKey, type Scope } from "../core/entry.ts";
import { UserError } from "../core/errors.ts";
import { GOOGLE, splitPlace, UNKNOWN_ACCOUNT, UNKNOWN_REGION } from "../core/places.ts";
import type { Resource } from "../core/resource.ts";
import { symbolsIn } from "../core/symbol.ts";
import { capitalise, code, count, listOf } from "../core/text.ts";
import { groupProjects, isObserver, LiveState, positionOf, resourceName, Sensitivity } from "../plan/index.ts";
import { describe, phrase } from "../services/entries.ts";
import { loadExporters } from "../services/export/exporters.ts";
import { type Access, ExportError } from "../services/export/inventory.ts";
import type { Exporter } from "../services/export.ts";
import { claimsOf, wantsOf } from "../tools/claims.ts";
import type { ParsedProject } from "../tools/project.ts";
import { identified, whyUncertain } from "./projects.ts";
import { withoutSensitivePlaces } from "./sensitive-places.ts";

interface Declared {
  readonly resource: Resource;
  readonly claim: Claim;
  /** `file:line` */
  readonly origin: string;
}

type ScopeFilter = (scope: Scope) => boolean;

const scopesOfClaim = ({ wants, owns = [] }: Claim): Scope[] => [...wants, ...owns];

/** What the projects declare. With `cloud`, generated names are looked up, and so is what exists. */
export async function declaredAccess(all: readonly ParsedProject[], cloud?: CloudReader): Promise<Access> {
  const exporters = await loadExporters();
  const isExported: ScopeFilter = ({ kind }) => exporters.some(({ kinds }) => kinds.includes(kind));
  checkOneAccount(all, isExported);
  const liveState = new LiveState(cloud);
  const parsedProjects = await identified(all, liveState);
  const everyResource = parsedProjects.flatMap((parsed) => parsed.resources);
  const resources = everyResource.filter((resource) => !isObserver(resource));
  const declared = resources.flatMap((resource) =>
    claimsOf(resource)
      .claims.filter(({ unset }) => !unset)
      .map((claim): Declared => ({ resource, claim, origin: originOf(resource, claim.field) })),
  );
  const sensitivity = new Sensitivity(parsedProjects);
  const redact = (text: string) => sensitivity.redact(text);
  const problems = unique([
    ...parsedProjects.flatMap(({ unreadInputs }) =>
      unreadInputs.filter(({ onlyEdits }) => !onlyEdits).map(({ file, line, reason }) => `${file}:${line}: ${reason}`),
    ),
    ...resources.flatMap(faultsOf),
    ...declared.flatMap((one) => unknownsOf(one, sensitivity, isExported)),
    ...contradictionsOf(declared),
  ]);
  if (problems.length > 0) throw new ExportError(problems.map(redact));

  const claims = declared.map(({ claim }) => claim);
  const entries = uniqueBy(wantsOf(claims), keyOf).filter(isExported);
  const leftOut = notExported(claims, exporters).map(redact);
  const exclusive = claims.filter(({ owns = [] }) => owns.some(isExported));
  if (entries.length + exclusive.length === 0) {
    throw new UserError(["The manifests declare no access to export.", ...leftOut].join(" "));
  }
  const { kept, notes } = await readForImport(liveState, entries, exclusive, exporters);
  const access: Access = {
    entries: [...entries, ...kept],
    exclusive,
    partition:
      declared.find(({ claim }) => scopesOfClaim(claim).some(({ place }) => place !== GOOGLE))?.resource.destination
        .partition ?? "aws",
    cloud: cloud && liveState.state,
    origins: new Map(declared.flatMap(({ claim, origin }) => claim.wants.map((entry) => [keyOf(entry), origin]))),
    notes: [...notes.map(redact), ...leftOut, ...lifecycleNotes(everyResource).map(redact)],
  };
  return withoutSensitivePlaces(access, sensitivity);
}

function originOf(resource: Resource, field?: string): string {
  const { file, line } = positionOf({ resource, field });
  return `${file}:${line}`;
}

function checkOneAccount(parsedProjects: readonly ParsedProject[], isExported: ScopeFilter): void {
  const ids = listOf(parsedProjects.map(({ project }) => code(project.id)));
  if (groupProjects({ base: parsedProjects, head: parsedProjects }, () => true).length > 1) {
    throw new UserError(`Some of ${ids} are environments of one another. Choose with \`--project\`.`);
  }
  const scopes = parsedProjects.flatMap(({ resources }) =>
    resources.flatMap((one) => claimsOf(one).claims.flatMap(scopesOfClaim).filter(isExported)),
  );
  const accounts = unique(scopes.filter(({ place }) => place !== GOOGLE).map((scope) => splitPlace(scope).account));
  if (accounts.length > 1) {
    const names = new Sensitivity(parsedProjects).redact(listOf(accounts.map(code)));
    throw new UserError(`An export is for one AWS account, not ${names}. Choose with \`--account\` or \`--project\`.`);
  }
}

function faultsOf(resource: Resource): string[] {
  const name = resourceName(resource);
  const faults = claimsOf(resource).problems.map(
    ({ field, fault, fix }) => `${originOf(resource, field)}: ${code(field)} of ${name} ${fault}. ${fix}`,
  );
  const uncertainty = whyUncertain(resource);
  return uncertainty ? [...faults, `${originOf(resource)}: ${uncertainty}.`] : faults;
}

/** The account and region are the only unknowns that every target can fill in itself. */
function unknownsOf(
  { resource, claim, origin }: Declared,
  sensitivity: Sensitivity,
  isExported: ScopeFilter,
): string[] {
  const content = [
    claim.wants.filter(isExported).map(({ on, item, value }) => [on, item, value]),
    (claim.owns ?? []).filter(isExported).map(({ on = "", item }) => [on, item]),
    (claim.expects ?? []).map(({ item }) => item),
  ];
  const subject = `${origin}: ${code(claim.field)} of ${resourceName(resource)}`;
  const scopes = (claim.owns ?? []).filter(isExported).map(({ on = "", ...scope }) => ({ ...scope, on, value: true }));
  const entries = [...claim.wants.filter(isExported), ...scopes, ...(claim.expects ?? [])];
  if (entries.some((entry) => sensitivity.isSensitive(entry)))
    return [`${subject} holds a sensitive value, which an export would write in the clear.`];
  const unknown = symbolsIn(content).filter(({ token }) => token !== UNKNOWN_ACCOUNT && token !== UNKNOWN_REGION);
  if (unknown.length === 0) return [];
  const labels = listOf(unique(unknown.map(({ label }) => code(label))));
  const wayForward = unknown.some(({ kind }) => kind === "generated")
    ? "A generated name or id can only be exported to Terraform, once the cloud has it."
    : "Give it a value with `--var` or in the config.";
  return [`${subject} depends on what is not known: ${labels}. ${wayForward}`];
}

function contradictionsOf(declared: readonly Declared[]): string[] {
  const wants = declared.flatMap(({ claim, origin }) => claim.wants.map((entry) => ({ entry, origin })));
  return [...groupBy(wants, ({ entry }) => keyOf(entry)).values()].flatMap(([first, ...others]) => {
    const conflict = others.find(({ entry }) => canonicalValue(entry) !== canonicalValue(first.entry));
    return conflict ? [`${conflict.origin}: ${phrase(first.entry)} has another value at ${first.origin}.`] : [];
  });
}

/** Reads what can be imported, and what the manifests leave to the cloud and a takeover would otherwise clear. */
async function readForImport(
  liveState: LiveState,
  entries: readonly Entry[],
  exclusive: readonly Claim[],
  exporters: readonly Exporter[],
) {
  const owned = exclusive.flatMap(({ owns = [] }) => owns);
  const overwritten = exporters.flatMap((exporter) => exporter.overwritten?.(entries, owned) ?? []);
  const holders = exporters.flatMap((exporter) => owned.flatMap((scope) => exporter.importScopes?.(scope) ?? []));
  const scopes = [...entries, ...holders, ...overwritten];
  await liveState.read(scopes);

  const unread = uniqueBy(
    scopes.flatMap((scope) => liveState.whyUnread(scope) ?? []),
    ({ reason }) => reason,
  );
  const failed = unread.filter(({ cause }) => cause === "denied" || cause === "failed");
  if (failed.length > 0) {
    const wayForward = "`--offline` exports without `import` blocks.";
    throw new ExportError(failed.map(({ reason }) => `The cloud could not be read: ${reason}. ${wayForward}`));
  }
  const problems = exporters.flatMap(
    (exporter) => exporter.problems?.(owned, (scope) => liveState.isLive(scope)) ?? [],
  );
  if (problems.length > 0) throw new ExportError(problems);
  const ownedOn = groupBy(owned, objectKey);
  const kept = overwritten
    .flatMap((scope) => liveState.state.within(scope))
    .filter((entry) => !ownedOn.get(objectKey(entry))?.some((scope) => covers(scope, entry)));
  const notes = [
    ...unread.map(({ reason }) => `Some resources have no \`import\` block: ${reason}.`),
    ...(kept.length > 0
      ? [
          `Took ${count(kept.length, "setting")} from the cloud that the manifests leave unset and Terraform would clear.`,
        ]
      : []),
  ];
  return { kept, notes };
}

/** Names each object that has declared entries, or owned scopes, that no exporter writes. */
function notExported(claims: readonly Claim[], exporters: readonly Exporter[]): string[] {
  const exported = exporters.flatMap(({ kinds }) => kinds);
  const parentKinds = exporters.flatMap(({ parentKinds = [] }) => parentKinds);
  const left = claims.flatMap(scopesOfClaim).filter(({ kind }) => !exported.includes(kind));
  const objectsOf = (scopes: readonly Scope[]) =>
    unique(scopes.map(({ on, ...scope }) => (on ? describe({ ...scope, on }).object : `every ${code(scope.kind)}`)));
  const parents = objectsOf(left.filter(({ kind }) => parentKinds.includes(kind)));
  const others = objectsOf(left.filter(({ kind }) => !parentKinds.includes(kind)));
  return [
    parents.length > 0 && `Only access is exported. ${capitalise(listOf(parents))} must stay declared elsewhere.`,
    ...others.map(
      (object) => `Left out access on ${object}, which Latchkey cannot export. It must stay declared elsewhere.`,
    ),
  ].filter((note) => note !== false);
}

function lifecycleNotes(resources: readonly Resource[]): string[] {
  const named = (has: (resource: Resource) => unknown) => listOf(resources.filter(has).map(resourceName));
  const observers = named(isObserver);
  const lenient = named(
    (one) => !isObserver(one) && (one.lifecycle.ignores ?? one.lifecycle.retainedBy ?? one.lifecycle.paused),
  );
  return [
    observers && `Left out what is only observed: ${observers}.`,
    lenient && `Lifecycle settings that ignore, pause or retain are not carried over from ${lenient}.`,
  ].filter((note): note is string => Boolean(note));
}
