import type { CloudReader } from "../core/cloud.ts";
import { groupBy, unique } from "../core/collections.ts";
import { type Scope, splitObject } from "../core/entry.ts";
import { UserError } from "../core/errors.ts";
import { GOOGLE, regionalPlace } from "../core/places.ts";
import { code, count, listOf } from "../core/text.ts";
import { LiveState } from "../plan/index.ts";
import { parseArn } from "../policy/arn.ts";
import { reachOf } from "../services/connection/reach.ts";
import type { Identity } from "../services/connection/targets.ts";
import { isAutomatic } from "../services/entries.ts";
import { loadExporters } from "../services/export/exporters.ts";
import { type Access, ExportError } from "../services/export/inventory.ts";
import type { LiveType } from "../services/export.ts";

export interface LiveRequest {
  /** Globs of names, each for every type of object or, after `TYPE/`, for one. */
  readonly patterns: readonly string[];
  readonly cloud: CloudReader;
  readonly identities: readonly Identity[];
  /** Without one, regional services are not read. */
  readonly region?: string;
}

/** The patterns that apply to one of `types`, without their `TYPE/`. */
function globsFor(type: string, types: readonly string[], patterns: readonly string[]): string[] {
  return patterns.flatMap((pattern) => {
    const negation = pattern.startsWith("!") ? "!" : "";
    const [prefix, rest] = splitObject(pattern.slice(negation.length));
    if (!rest || !types.includes(prefix)) return [pattern];
    return prefix === type ? [negation + rest] : [];
  });
}

interface Search {
  readonly liveType: LiveType;
  readonly listings: readonly Scope[];
  readonly facts: readonly Scope[];
  readonly globs: readonly string[];
}

/** The objects whose names match, with all that is on them except what the cloud puts there by itself. */
export async function liveAccess(request: LiveRequest): Promise<Access> {
  const { patterns, cloud, identities } = request;
  const exporters = await loadExporters();
  const liveState = new LiveState(cloud);
  const types = exporters.flatMap(({ liveTypes = {} }) => Object.entries(liveTypes));
  const { searches, notes } = await planSearches(types, request, liveState);
  await readAll(
    liveState,
    searches.flatMap(({ listings, facts }) => [...listings, ...facts]),
  );
  const matches = searches.flatMap(({ liveType, listings, globs }) =>
    listings
      .flatMap((scope) => liveState.state.within(scope))
      .filter(reachOf(globs).mayWrite)
      .map((entry) => ({ entry, liveType, isCloudManaged: liveType.isCloudManaged?.(entry) })),
  );
  const found = matches.filter(({ isCloudManaged }) => !isCloudManaged);
  await readAll(
    liveState,
    found.flatMap(({ entry, liveType }) => [...liveType.partsOf(entry), ...(liveType.objectFacts?.(entry) ?? [])]),
  );

  const { state } = liveState;
  const exported = new Set(exporters.flatMap(({ kinds }) => kinds));
  const entries = unique(
    found.flatMap(({ entry, liveType }) =>
      [entry, ...liveType.partsOf(entry).flatMap((scope) => state.within(scope))].filter(
        (one) => exported.has(one.kind) && !isAutomatic(one) && !liveType.isImplicit?.(one, state),
      ),
    ),
  );
  if (entries.length === 0) throw new UserError(`No access in the cloud matches ${listOf(patterns.map(code))}.`);
  const managed = groupBy(
    matches.filter(({ isCloudManaged }) => isCloudManaged),
    ({ entry }) => splitObject(entry.on)[0],
  );
  return {
    entries,
    exclusive: [],
    partition: parseArn(identities.find((identity) => identity.cloud === "aws")?.actor ?? "")?.partition ?? "aws",
    cloud: state,
    notes: [
      ...[...managed].map(([type, { length }]) => `Left out ${count(length, type)} that AWS itself manages.`),
      ...notes,
    ],
  };
}

/** One search for each type that the patterns ask for and the credentials reach. `notes` tell of those left out. */
async function planSearches(
  types: readonly (readonly [string, LiveType])[],
  { patterns, identities, region }: LiveRequest,
  liveState: LiveState,
) {
  const account = identities.find((identity) => identity.cloud === "aws")?.account;
  const places = {
    account,
    region: account && region && regionalPlace(account, region),
    google: identities.some((identity) => identity.cloud === "google") ? GOOGLE : undefined,
  };
  const names = types.map(([name]) => name);
  const searches: Search[] = [];
  const notes: string[] = [];
  for (const [name, liveType] of types) {
    const [globs, place] = [globsFor(name, names, patterns), places[liveType.place]];
    if (globs.every((glob) => glob.startsWith("!"))) continue;
    if (!place) {
      if (account && liveType.place === "region")
        notes.push(`${liveType.serviceName} was not read. \`--region\` says where it is.`);
      continue;
    }
    const listings = liveType.listedBy.map((kind): Scope => ({ kind, place, item: [] }));
    const facts = liveType.placeFacts?.(place) ?? [];
    const isOptional = liveType.isOftenDenied && !patterns.some((pattern) => pattern.startsWith(`${name}/`));
    if (isOptional) await liveState.read([...listings, ...facts]);
    const denial =
      isOptional && listings.map((scope) => liveState.whyUnread(scope)).find((one) => one?.cause === "denied");
    if (denial) notes.push(`${liveType.serviceName} was not read: ${denial.reason}.`);
    else searches.push({ liveType, listings, facts, globs });
  }
  return { searches, notes };
}

async function readAll(liveState: LiveState, scopes: readonly Scope[]): Promise<void> {
  await liveState.read(scopes);
  const reasons = unique(scopes.flatMap((scope) => liveState.whyUnread(scope)?.reason ?? []));
  if (reasons.length === 0) return;
  const hint = "A pattern such as `role/NAME` reads one type of object.";
  throw new ExportError(reasons.map((reason) => `The cloud could not be read: ${reason}. ${hint}`));
}
