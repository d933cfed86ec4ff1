import { UserError } from "../access/errors.ts";
import { code, listOf, messageOf, oneLine } from "../access/text.ts";
import { createApp } from "./client.ts";
import { appManifest } from "./manifest.ts";
import { createLog } from "./server/log.ts";
import { appCredentials } from "./settings.ts";
import { statusOf } from "./status.ts";

export interface Diagnosis {
  readonly name: string;
  readonly ok: boolean;
  readonly detail: string;
}

interface Granted {
  readonly permissions?: Readonly<Record<string, string | undefined>>;
  readonly events?: readonly string[];
}

/** GitHub sends these to every App that may write checks, subscribed or not. */
const IMPLIED_EVENTS = ["check_run", "check_suite"];

/** Whether the App, and each installation of it, has what app.yml asks for. */
export async function checkApp(env: NodeJS.ProcessEnv): Promise<Diagnosis[]> {
  const name = "GitHub App";
  try {
    const options = { log: createLog("silent"), retryMs: 100, spaceWrites: false };
    const github = await createApp(appCredentials(env), options).auth();
    const { data: app } = await github.rest.apps.getAuthenticated();
    const installations = await github.paginate(github.rest.apps.listInstallations, { per_page: 100 });
    const none = {
      name: "Installations",
      ok: false,
      detail: "The App is installed nowhere. Install it from its page.",
    };
    return [
      diagnose(name, app ?? {}, "Add them under Permissions & events in the App's settings."),
      ...(installations.length === 0 ? [none] : []),
      ...installations.map((installation) => {
        const { account, suspended_at, target_type } = installation;
        const title = `Installation on ${code(account && "login" in account ? account.login : String(installation.id))}`;
        if (suspended_at) return { name: title, ok: false, detail: "It is suspended. An owner can lift that." };
        // A personal account has no teams, and so no such permission to grant.
        const permissions = { ...(target_type === "User" && { members: "read" }), ...installation.permissions };
        return diagnose(title, { ...installation, permissions }, "An owner has to accept the App's new permissions.");
      }),
    ];
  } catch (error) {
    const refused =
      statusOf(error) === 401 && "GitHub refuses this key. Check that `APP_ID` and the key are of one App.";
    const detail =
      error instanceof UserError ? error.message : refused || `GitHub cannot be reached: ${messageOf(error)}`;
    return [{ name, ok: false, detail: oneLine(detail) }];
  }
}

function diagnose(name: string, { permissions = {}, events = [] }: Granted, remedy: string): Diagnosis {
  const { default_permissions, default_events } = appManifest();
  const lacking = [
    ...Object.entries(default_permissions)
      .filter(([permission, level]) => permissions[permission] !== level && permissions[permission] !== "write")
      .map(([permission, level]) => code(`${permission}: ${level}`)),
    ...default_events
      .filter((event) => ![...events, ...IMPLIED_EVENTS].includes(event))
      .map((event) => `event ${code(event)}`),
  ];
  if (lacking.length === 0) return { name, ok: true, detail: "It has every permission and event that Latchkey needs." };
  return { name, ok: false, detail: `It lacks ${listOf(lacking, 20)}. ${remedy}` };
}
