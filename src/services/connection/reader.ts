import type { CloudReader, Observation, Unread } from "../../core/cloud.ts";
import { groupBy, uniqueBy } from "../../core/collections.ts";
import { covers, type Entry, keyOf, type Scope } from "../../core/entry.ts";
import { entryKind } from "../../core/kind.ts";
import { splitPlace } from "../../core/places.ts";
import { code } from "../../core/text.ts";
import { iamReads } from "../aws/iam/client.ts";
import { iamReader } from "../aws/iam/reader.ts";
import { kmsReader, kmsReads } from "../aws/kms/reader.ts";
import { lakeReads } from "../aws/lakeformation/client.ts";
import { lakeReader } from "../aws/lakeformation/reader.ts";
import { s3Reader, s3Reads } from "../aws/s3/reader.ts";
import type { AwsSession } from "../aws/session.ts";
import { googleReader } from "../google/storage/reader.ts";
import { CloudError, OutOfReach } from "./failure.ts";
import { outsidePatterns } from "./reach.ts";
import type { Sessions } from "./sessions.ts";

/** Serves the scopes that it was made for, sharing requests between them. It may return more than a scope covers. */
type ScopeReader = (scope: Scope) => Promise<readonly Entry[]>;

type AwsReader = (session: AwsSession, place: string, scopes: readonly Scope[]) => Promise<ScopeReader>;

/** Each reader is handed calls that only read, and never the credentials. */
const AWS_READERS: Readonly<Record<string, AwsReader>> = {
  iam: async (session, account, scopes) =>
    iamReader(await iamReads(session), { account, partition: session.partition, reach: session.reach }, scopes),
  lakeformation: async (session, place, scopes) =>
    lakeReader(await lakeReads(session, place), place, session.actor, scopes),
  s3: async (session, account) => s3Reader(await s3Reads(session), account, session.reach),
  kms: async (session, place) => kmsReader(await kmsReads(session, place), place, session.reach),
};

async function readerFor(sessions: Sessions, scopes: readonly [Scope, ...Scope[]]): Promise<ScopeReader> {
  const [{ kind, place }] = scopes;
  const { service } = entryKind(kind);
  if (service === "google") return googleReader(sessions.google, scopes);
  if (service === "logs") throw new OutOfReach("offline-only", "Latchkey does not read log resource policies live");
  const session = await sessions.aws(splitPlace({ place }).account);
  const { mayRead } = session.reach;
  const allowed = (scope: Scope) => scope.on === undefined || mayRead({ kind: scope.kind, on: scope.on });
  const read = await (AWS_READERS[service] as AwsReader)(session, place, scopes.filter(allowed));
  return async (scope) => {
    if (!allowed(scope)) throw outsidePatterns();
    return (await read(scope)).filter(mayRead);
  };
}

function unreadFor(scope: Scope, error: unknown): Unread {
  if (error instanceof OutOfReach) return { scope, cause: error.why, reason: error.message };
  if (!(error instanceof CloudError)) throw error;
  if (error.kind === "denied") return { scope, cause: "denied", reason: `${code(error.call)} was denied` };
  const outcome = error.kind === "throttled" ? "kept being throttled" : "failed";
  return { scope, cause: "failed", reason: `${code(error.call)} ${outcome}` };
}

async function observeOne(reader: Promise<ScopeReader>, scope: Scope): Promise<Observation> {
  try {
    const entries = await (await reader)(scope);
    return { entries: entries.filter((entry) => covers(scope, entry)), unread: [] };
  } catch (error) {
    return { entries: [], unread: [unreadFor(scope, error)] };
  }
}

export function cloudReader(sessions: Sessions): CloudReader {
  return {
    async observe(scopes) {
      const groups = groupBy(uniqueBy(scopes, keyOf), ({ kind, place }) => `${entryKind(kind).service} ${place}`);
      const parts = await Promise.all(
        [...groups.values()].flatMap((group) => {
          const reader = readerFor(sessions, group);
          return group.map((scope) => observeOne(reader, scope));
        }),
      );
      const entries = parts.flatMap((part) => part.entries);
      return { entries: uniqueBy(entries, keyOf), unread: parts.flatMap((part) => part.unread) };
    },
  };
}
