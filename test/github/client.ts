import { createApp } from "../../src/github/client.ts";
import { createLog } from "../../src/github/server/log.ts";
import { appCredentials } from "../../src/github/settings.ts";
import type { GitHub } from "../stand-ins/github/github.ts";
import { INSTALLATION_ID } from "../stand-ins/github/records.ts";

/** The App's client for the stand-in's installation, with no server around it. */
export function clientOf(github: GitHub) {
  const options = { log: createLog("silent"), retryMs: 1, spaceWrites: false };
  return createApp(appCredentials(github.env), options).auth(INSTALLATION_ID);
}
