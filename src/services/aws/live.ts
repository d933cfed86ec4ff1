import type { Scope } from "../../core/entry.ts";
import { splitPlace } from "../../core/places.ts";
import { capitalise } from "../../core/text.ts";
import { outsidePatterns } from "../failure.ts";
import type { Batch, PrepareBatch, Reader, ScopeReader } from "../live.ts";
import { type Calls, callsOf } from "./calls.ts";
import type { AwsSession } from "./session.ts";

export type ClientSettings = ReturnType<AwsSession["settings"]>;

/** Some methods of one AWS SDK client. */
export interface AwsApi<Client, Name extends keyof Client & string> {
  /** The prefix of the service's IAM actions. */
  readonly prefix: string;
  readonly calls: readonly Name[];
  /** Imports the SDK and makes a client. */
  client(settings: ClientSettings): Promise<Client>;
}

export interface ReadContext extends Pick<AwsSession, "account" | "partition" | "actor" | "reach"> {
  readonly place: string;
  readonly scopes: readonly Scope[];
}

/** The listed methods, paced, in the place's region if it has one. */
export async function openApi<Client, Name extends keyof Client & string>(
  { prefix, calls, client }: AwsApi<Client, Name>,
  session: AwsSession,
  place: string,
): Promise<Calls<Client, Name>> {
  return callsOf(prefix, await client(session.settings(splitPlace({ place }).region)), calls, session.pacer);
}

/** A reader that keeps to the operator's name patterns. `read` gets the listed calls, and never the credentials. */
export function awsReader<Client, Name extends keyof Client & string>(
  api: AwsApi<Client, Name>,
  read: (calls: Calls<Client, Name>, context: ReadContext) => ScopeReader | Promise<ScopeReader>,
): Reader {
  return {
    calls: api.calls.map((call) => `${api.prefix}:${capitalise(call)}`),
    async open(sessions, scopes) {
      const [{ place }] = scopes;
      const session = await sessions.aws(splitPlace({ place }).account);
      const { account, partition, actor, reach } = session;
      const isAllowed = ({ kind, on }: Scope) => on === undefined || reach.mayRead({ kind, on });
      const context = { account, partition, actor, reach, place, scopes: scopes.filter(isAllowed) };
      const readScope = await read(await openApi(api, session, place), context);
      return async (scope) => {
        if (!isAllowed(scope)) throw outsidePatterns();
        return (await readScope(scope)).filter(reach.mayRead);
      };
    },
  };
}

/** A writer that keeps to the operator's name patterns, and asks the guard before each request. */
export function awsWriter<Client, Name extends keyof Client & string>(
  api: AwsApi<Client, Name>,
  write: (calls: Calls<Client, Name>, session: AwsSession, batch: Batch) => Promise<void>,
): PrepareBatch {
  return async (sessions, batch, guard) => {
    const [{ action, entry }] = batch;
    const opened = await sessions.aws(splitPlace(entry).account);
    const session = { ...opened, pacer: opened.pacer.guarded(guard) };
    if (!batch.every((operation) => session.reach.mayWrite(operation.entry))) throw outsidePatterns();
    if (action === "adopt") return async () => {};
    return async () => write(await openApi(api, session, entry.place), session, batch);
  };
}
