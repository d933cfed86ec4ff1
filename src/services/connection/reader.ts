import type { CloudReader, Observation, Unread } from "../../core/cloud.ts";
import { groupBy, uniqueBy } from "../../core/collections.ts";
import { covers, keyOf, type Scope } from "../../core/entry.ts";
import { code } from "../../core/text.ts";
import { CloudError, OutOfReach } from "../failure.ts";
import { serviceOf } from "../index.ts";
import type { ScopeReader } from "../live.ts";
import type { ReadSessions } from "./sessions.ts";

async function readerFor(sessions: ReadSessions, scopes: readonly [Scope, ...Scope[]]): Promise<ScopeReader> {
  return (await serviceOf(scopes[0]).live.reader()).open(sessions, scopes);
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

export function cloudReader(sessions: ReadSessions): CloudReader {
  return {
    async observe(scopes) {
      const groups = groupBy(uniqueBy(scopes, keyOf), (scope) => `${serviceOf(scope).id} ${scope.place}`);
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
