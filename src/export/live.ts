import type { CloudReader } from "../core/cloud.ts";
import { unique } from "../core/collections.ts";
import { type Entry, type Scope, splitObject } from "../core/entry.ts";
import { UserError } from "../core/errors.ts";
import type { Kind } from "../core/kind.ts";
import { GOOGLE, regionalPlace } from "../core/places.ts";
import { code, count, listOf } from "../core/text.ts";
import { LiveState } from "../plan/index.ts";
import { parseArn } from "../policy/arn.ts";
import { pathOf } from "../services/aws/iam/model.ts";
import { reachOf } from "../services/connection/reach.ts";
import type { Identity } from "../services/connection/targets.ts";
import { type Access, ExportError } from "../services/export/inventory.ts";
import { bucketSetting } from "../services/google/model.ts";
import { isAdminsRight, isGivenUnasked, lakeAdminScopes } from "./implicit.ts";

export interface LiveRequest {
  /** Globs of names, each for every type of object or, after `TYPE/`, for one. */
  readonly patterns: readonly string[];
  readonly cloud: CloudReader;
  readonly identities: readonly Identity[];
  /** Without one, Lake Formation is not read. */
  readonly region?: string;
}

const HELD: readonly Kind[] = ["attachment", "inline-policy"];

/** By type of object: the kinds that list such objects, and the kinds on each. Policies list fastest by document. */
const TYPES: Readonly<Record<string, { listedBy: readonly Kind[]; parts: readonly Kind[] }>> = {
  role: { listedBy: ["role"], parts: ["trust", "role-setting", "boundary", "tag", ...HELD] },
  user: { listedBy: ["user"], parts: ["boundary", "tag", ...HELD] },
  group: { listedBy: ["group"], parts: ["membership", ...HELD] },
  policy: { listedBy: ["policy-document"], parts: ["policy", "tag"] },
  "oidc-provider": { listedBy: ["oidc-provider"], parts: ["audience", "thumbprint", "tag"] },
  database: { listedBy: ["lake-grant", "lake-grant-option"], parts: [] },
  bucket: { listedBy: ["bucket"], parts: ["bucket-binding", "default-object-acl"] },
};

const AWS_OWN_PATH = /^\/aws-(service-role|reserved)\//;

function globsFor(type: string, patterns: readonly string[]): string[] {
  return patterns.flatMap((pattern) => {
    const negation = pattern.startsWith("!") ? "!" : "";
    const [prefix, rest] = splitObject(pattern.slice(negation.length));
    if (!rest || !Object.hasOwn(TYPES, prefix)) return [pattern];
    return prefix === type ? [negation + rest] : [];
  });
}

/** The objects whose names match, with all that is on them except what the cloud puts there by itself. */
export async function liveAccess({ patterns, cloud, identities, region }: LiveRequest): Promise<Access> {
  const aws = identities.find((identity) => identity.cloud === "aws");
  const places: Record<string, string | undefined> = {
    database: aws && region && regionalPlace(aws.account, region),
    bucket: identities.some((identity) => identity.cloud === "google") ? GOOGLE : undefined,
  };
  const liveState = new LiveState(cloud);
  const lakeDenial = places.database && (await whyLakeIsLeftOut(liveState, places.database, patterns));
  if (lakeDenial) places.database = undefined;
  const searches = Object.entries(TYPES).flatMap(([type, { listedBy, parts }]) => {
    const [globs, place] = [globsFor(type, patterns), type in places ? places[type] : aws?.account];
    if (!place || globs.every((glob) => glob.startsWith("!"))) return [];
    const listings = listedBy.map((kind): Scope => ({ kind, place, item: [] }));
    return [{ type, place, parts, listings, reach: reachOf(globs) }];
  });

  const lake = searches.filter(({ type }) => type === "database");
  await readAll(liveState, [
    ...searches.flatMap(({ listings }) => listings),
    ...lake.flatMap(({ place }) => lakeAdminScopes(place)),
  ]);
  const matches = searches.flatMap(({ listings, parts, reach }) =>
    listings
      .flatMap((scope) => liveState.state.within(scope))
      .filter(reach.mayWrite)
      .map((entry) => ({ entry, parts })),
  );
  const found = matches.filter(({ entry }) => !AWS_OWN_PATH.test(pathOf(entry)));
  const scopes = found.flatMap(({ entry, parts }) => scopesOn(entry, parts));
  const buckets = found.filter(({ entry }) => entry.kind === "bucket").map(({ entry }) => entry.on);
  await readAll(liveState, [...scopes, ...buckets.map((on) => ({ ...bucketSetting(on, "projectId"), item: [] }))]);

  const { state } = liveState;
  const entries = unique([
    ...found.map(({ entry }) => entry),
    ...scopes.flatMap((scope) => state.within(scope)),
  ]).filter((entry) => entry.kind !== "bucket" && !isGivenUnasked(entry) && !isAdminsRight(entry, state));
  if (entries.length === 0) throw new UserError(`No access in the cloud matches ${listOf(patterns.map(code))}.`);
  const skipped = matches.length - found.length;
  const missesLake = aws && !region && globsFor("database", patterns).length > 0;
  return {
    entries,
    exclusive: [],
    partition: parseArn(aws?.actor ?? "")?.partition ?? "aws",
    cloud: state,
    notes: [
      ...(skipped > 0 ? [`Left out ${count(skipped, "role")} that AWS itself manages.`] : []),
      ...(missesLake ? ["Lake Formation was not read. `--region` says where it is."] : []),
      ...(lakeDenial ? [`Lake Formation was not read: ${lakeDenial}.`] : []),
    ],
  };
}

/** Most accounts do not use Lake Formation and nobody may list it, which stops an export only if it asks for databases. */
async function whyLakeIsLeftOut(
  liveState: LiveState,
  place: string,
  patterns: readonly string[],
): Promise<string | undefined> {
  const isImplied = globsFor("database", patterns).some((glob) => !glob.startsWith("!"));
  if (!isImplied || patterns.some((pattern) => pattern.startsWith("database/"))) return undefined;
  const grants: Scope = { kind: "lake-grant", place, item: [] };
  await liveState.read([grants, { ...grants, kind: "lake-grant-option" }, ...lakeAdminScopes(place)]);
  const unread = liveState.whyUnread(grants);
  return unread?.cause === "denied" ? unread.reason : undefined;
}

function scopesOn({ kind, place, on }: Entry, parts: readonly Kind[]): Scope[] {
  const groups: Scope[] = kind === "user" ? [{ kind: "membership", place, item: [splitObject(on)[1]] }] : [];
  return [...parts.map((part) => ({ kind: part, place, on, item: [] })), ...groups];
}

async function readAll(liveState: LiveState, scopes: readonly Scope[]): Promise<void> {
  await liveState.read(scopes);
  const reasons = unique(scopes.flatMap((scope) => liveState.whyUnread(scope)?.reason ?? []));
  if (reasons.length === 0) return;
  const hint = "A pattern such as `role/NAME` reads one type of object.";
  throw new ExportError(reasons.map((reason) => `The cloud could not be read: ${reason}. ${hint}`));
}
