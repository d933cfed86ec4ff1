import { readFileSync } from "node:fs";
import { load } from "js-yaml";
import { INSTALLATION_ID } from "./records.ts";
import type { Repository } from "./repository.ts";
import { Webhooks } from "./webhooks.ts";

const manifest = load(readFileSync(new URL("../../../app.yml", import.meta.url), "utf8")) as {
  default_permissions: Record<string, string>;
  default_events: string[];
};

/** The App starts with exactly what app.yml asks for, so a call or an event that it leaves out fails the tests. */
export function newState(privateKey: string) {
  const events = [...manifest.default_events];
  return {
    privateKey,
    events,
    permissions: { ...manifest.default_permissions },
    webhooks: new Webhooks(events),
    repositories: [] as Repository[],
    /** `organization/slug` to logins. */
    teams: new Map<string, string[]>(),
    installations: new Map([[INSTALLATION_ID, { suspended: false }]]),
    /** A job's token has no installation. */
    tokens: new Map<string, { login: string; installation?: number }>(),
  };
}

export type State = ReturnType<typeof newState>;
