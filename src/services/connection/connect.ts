import type { CloudReader, CloudWriter } from "../../core/cloud.ts";
import { cloudReader } from "./reader.ts";
import { cloudScaffolding, type Scaffolding } from "./scaffolding.ts";
import { openSessions } from "./sessions.ts";
import type { Identity, Targets } from "./targets.ts";
import { cloudWriter } from "./writer.ts";

export type { AwsAccess, GoogleAccess, Identity, Targets } from "./targets.ts";

export interface Connection {
  /** Who the credentials are in each target. Rejects with a `UserError` if they are missing or do not fit one. */
  identities(): Promise<Identity[]>;
  /** `observe` rejects with a `UserError` if a scope's credentials turn out to be another account's. */
  reader(): CloudReader;
  writer(): CloudWriter;
  scaffolding(): Scaffolding;
}

/** Loads no SDK and makes no call until one is needed. Each target's credentials are checked once, before first use. */
export function connect(targets: Targets): Connection {
  const sessions = openSessions(targets);
  return {
    identities: sessions.identities,
    reader: () => cloudReader(sessions),
    writer: () => cloudWriter(sessions),
    scaffolding: () => cloudScaffolding(sessions),
  };
}
