import type { Claim } from "../core/claim.ts";
import type { CloudReader } from "../core/cloud.ts";
import { groupBy, unique, uniqueBy } from "../core/collections.ts";
import { canonicalValue, covers, type Entry, keyOf, objectKey, type Scope } from "../core/entry.ts";
import { UserError } from "../core/errors.ts";
import { entryKind, type Kind } from "../core/kind.ts";
import { GOOGLE, splitPlace, UNKNOWN_ACCOUNT, UNKNOWN_REGION } from "../core/places.ts";
import type { Resource } from "../core/resource.ts";
import { symbolsIn } from "../core/symbol.ts";
import { capitalise, code, count, listOf } from "../core/text.ts";
import { groupProjects, isObserver, LiveState, positionOf, resourceName, Sensitivity } from "../plan/index.ts";
import { objectSlot } from "../services/aws/iam/model.ts";
import { SETTINGS } from "../services/aws/lakeformation/model.ts";
import { describe, phrase } from "../services/entries.ts";
import { type Access, ExportError } from "../services/export/inventory.ts";
import { claimsOf, wantsOf } from "../tools/claims.ts";
import type { ParsedProject } from "../tools/project.ts";
import { doubtAbout, identified } from "./projects.ts";

interface Declared {
  readonly resource: Resource;
  readonly claim: Claim;
  /** `file:line` */
  readonly origin: string;
}

/** A bucket or key has many settings that are not access. A resource that left them out would reset them. */
const CARRIERS: readonly Kind[] = ["bucket", "bucket-setting", "kms-key", "kms-alias"];
const LAKE_SETTINGS: readonly Kind[] = ["lake-admin", "lake-read-only-admin", "lake-trusted-owner", "lake-default"];
/** Terraform writes these with their object, and clears those that its resource does not have. */
const WRITTEN_WITH: Partial<Record<Kind, readonly Kind[]>> = {
  role: ["boundary", "role-setting", "tag"],
  user: ["boundary", "tag"],
  policy: ["tag"],
  "oidc-provider": ["tag"],
};

const isExported = ({ kind }: Scope) => !CARRIERS.includes(kind);
const reachOf = ({ wants, owns = [] }: Claim): Scope[] => [...wants, ...owns].filter(isExported);

/** What the projects declare. With `cloud`, generated names are looked up, and so is what exists. */
export async function declaredAccess(all: readonly ParsedProject[], cloud?: CloudReader): Promise<Access> {
  checkOneWorld(all);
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
      unreadInputs.map(({ file, line, reason }) => `${file}:${line}: ${reason}`),
    ),
    ...resources.flatMap(faultsOf),
    ...declared.flatMap((one) => unknownsOf(one, sensitivity)),
    ...contradictionsOf(declared),
  ]);
  if (problems.length > 0) throw new ExportError(problems.map(redact));

  const claims = declared.map(({ claim }) => claim);
  const wanted = uniqueBy(wantsOf(claims), keyOf);
  const entries = wanted.filter(isExported);
  const exclusive = claims.filter(({ owns = [] }) => owns.some(isExported));
  if (entries.length + exclusive.length === 0) throw new UserError("The manifests declare no access to export.");
  const { kept, notes } = await consult(liveState, entries, exclusive);
  return {
    entries: [...entries, ...kept],
    exclusive,
    partition: resources.find(({ type }) => /aws/.test(type))?.destination.partition ?? "aws",
    cloud: cloud && liveState.state,
    origins: new Map(declared.flatMap(({ claim, origin }) => claim.wants.map((entry) => [keyOf(entry), origin]))),
    notes: [...notes, ...omissions(everyResource, wanted)].map(redact),
  };
}

function originOf(resource: Resource, field?: string): string {
  const { file, line } = positionOf({ resource, field });
  return `${file}:${line}`;
}

function checkOneWorld(parsedProjects: readonly ParsedProject[]): void {
  const ids = listOf(parsedProjects.map(({ project }) => code(project.id)));
  if (groupProjects({ base: parsedProjects, head: parsedProjects }, () => true).length > 1) {
    throw new UserError(`Some of ${ids} are environments of one another. Choose with \`--project\`.`);
  }
  const scopes = parsedProjects.flatMap(({ resources }) =>
    resources.flatMap((one) => claimsOf(one).claims.flatMap(reachOf)),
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
  const doubt = doubtAbout(resource);
  return doubt ? [...faults, `${originOf(resource)}: ${doubt}.`] : faults;
}

/** The account and region are the only unknowns that every target can fill in itself. */
function unknownsOf({ resource, claim, origin }: Declared, sensitivity: Sensitivity): string[] {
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
    const rival = others.find(({ entry }) => canonicalValue(entry) !== canonicalValue(first.entry));
    return rival ? [`${rival.origin}: ${phrase(first.entry)} has another value at ${first.origin}.`] : [];
  });
}

/** Reads what can be imported, and what the manifests leave to the cloud and a takeover would otherwise clear. */
async function consult(liveState: LiveState, entries: readonly Entry[], exclusive: readonly Claim[]) {
  const owned = exclusive.flatMap(({ owns = [] }) => owns);
  const lakes = unique(owned.filter(({ on }) => on === SETTINGS).map(({ place }) => place));
  const alongside: Scope[] = [
    ...entries.flatMap(({ kind, place, on }) =>
      (WRITTEN_WITH[kind] ?? []).map((kind) => ({ kind, place, on, item: [] })),
    ),
    ...lakes.flatMap((place) => LAKE_SETTINGS.map((kind) => ({ kind, place, on: SETTINGS, item: [] }))),
  ];
  const holders = owned.flatMap(({ kind, place, on }) =>
    on && entryKind(kind).service === "iam" ? objectSlot(place, on) : [],
  );
  const scopes = [...entries, ...holders, ...alongside];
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
  const losesAdmins = (place: string) => {
    const admins = { kind: "lake-admin", place, on: SETTINGS, item: [] } as const;
    return !liveState.isLive(admins) && !owned.some((scope) => keyOf(scope) === keyOf(admins));
  };
  if (lakes.some(losesAdmins)) {
    throw new ExportError([
      "The data lake settings leave `admins` to the cloud, and a new resource would remove them all. List them.",
    ]);
  }
  const ownedOn = groupBy(owned, objectKey);
  const kept = alongside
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

function omissions(resources: readonly Resource[], wanted: readonly Entry[]): string[] {
  const carriers = unique(wanted.filter((entry) => !isExported(entry)).map((entry) => describe(entry).object));
  const named = (has: (resource: Resource) => unknown) => listOf(resources.filter(has).map(resourceName));
  const observers = named(isObserver);
  const lenient = named(
    (one) => !isObserver(one) && (one.lifecycle.ignores ?? one.lifecycle.retainedBy ?? one.lifecycle.paused),
  );
  return [
    carriers.length > 0 && `Only access is exported. ${capitalise(listOf(carriers))} must stay declared elsewhere.`,
    observers && `Left out what is only observed: ${observers}.`,
    lenient && `Lifecycle settings that ignore, pause or retain are not carried over from ${lenient}.`,
  ].filter((note): note is string => Boolean(note));
}
