import { type OperatorConfig, type RepositoryBinding, repositoryBindingsOf } from "../../config/operator.ts";
import { uniqueBy } from "../../core/collections.ts";
import { UserError } from "../../core/errors.ts";
import { code, listOf, messageOf, oneLine } from "../../core/text.ts";
import { onDemand } from "../../services/connection/requests.ts";
import { createApp } from "../client.ts";
import { statusOf } from "../http-status.ts";
import { type Clients, installedById, installedByName } from "../installations.ts";
import { appManifest } from "../manifest.ts";
import { createLog } from "../server/log.ts";
import { appCredentials } from "../settings.ts";
import { checkReads } from "./reads.ts";
import { checkWebhook } from "./webhook.ts";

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

function appFrom(env: NodeJS.ProcessEnv) {
  return createApp(appCredentials(env), { log: createLog("silent"), retryMs: 100, spaceWrites: false });
}

/** Whether the App, and each installation of it, has what app.yml asks for, gets its webhooks, and can read. */
export async function checkApp(env: NodeJS.ProcessEnv): Promise<Diagnosis[]> {
  const name = "GitHub App";
  try {
    const probot = appFrom(env);
    const github = await probot.auth();
    const { data: app } = await github.rest.apps.getAuthenticated();
    const installations = await github.paginate(github.rest.apps.listInstallations, { per_page: 100 });
    const none = {
      name: "Installations",
      ok: false,
      detail: "The App is installed nowhere. Install it from its page.",
    };
    const reads: Diagnosis[] = [];
    for (const installation of installations.filter(({ suspended_at }) => !suspended_at)) {
      reads.push(await attempt(`Reads on ${ownerOf(installation)}`, probot.auth(installation.id).then(checkReads)));
    }
    return [
      diagnose(name, app ?? {}, "Add them under Permissions & events in the App's settings."),
      await attempt("Webhook", checkWebhook(github)),
      ...(installations.length === 0 ? [none] : []),
      ...installations.map((installation) => {
        const { suspended_at, target_type } = installation;
        const title = `Installation on ${ownerOf(installation)}`;
        if (suspended_at) return { name: title, ok: false, detail: "It is suspended. An owner can lift that." };
        // A personal account has no teams, and so no such permission to grant.
        const permissions = { ...(target_type === "User" && { members: "read" }), ...installation.permissions };
        return diagnose(title, { ...installation, permissions }, "An owner has to accept the App's new permissions.");
      }),
      ...reads,
    ];
  } catch (error) {
    return [{ name, ok: false, detail: failureOf(error) }];
  }
}

function ownerOf({ id, account }: { id: number; account: object | null }): string {
  return code(String(account && "login" in account ? account.login : id));
}

async function attempt(name: string, check: Promise<Omit<Diagnosis, "name">>): Promise<Diagnosis> {
  return { name, ...(await check.catch((error: unknown) => ({ ok: false, detail: failureOf(error) }))) };
}

/** Whether each repository in the operator's config has an id, and the App can reach it by that id. */
export async function checkRepositories(env: NodeJS.ProcessEnv, config: OperatorConfig): Promise<Diagnosis[]> {
  const bindings = uniqueBy(repositoryBindingsOf(config), ({ repository, id }) => `${repository.toLowerCase()} ${id}`);
  const diagnoses: Diagnosis[] = [];
  const app = onDemand(async () => appFrom(env));
  const clients = { client: async (installation?: number) => (await app()).auth(installation) };
  for (const binding of bindings) {
    const result = await checkRepository(clients, binding).catch((error: unknown) => ({
      ok: false,
      detail: `${failureOf(error)}${binding.id === undefined ? `\n${askForId(binding)}` : ""}`,
    }));
    diagnoses.push({ name: `Repository ${code(binding.repository)}`, ...result });
  }
  return diagnoses;
}

async function checkRepository(clients: Clients, binding: RepositoryBinding): Promise<Omit<Diagnosis, "name">> {
  const { repository: name, id } = binding;
  const found = id === undefined ? undefined : await installedById(clients, { id, name });
  const isNamed = (fullName: string) => fullName.toLowerCase() === name.toLowerCase();
  if (found && isNamed(found.data.full_name)) return { ok: true, detail: `bound by id ${id}` };
  if (found) return { ok: true, detail: `bound by id ${id}, which is now named ${code(found.data.full_name)}` };

  const named = (await installedByName(clients, name))?.data;
  if (!named) return { ok: false, detail: "The App is not installed on it. Install it there, or remove the entry." };
  const line = code(`id: ${named.id}`);
  if (id !== undefined) {
    const cause = `The App is installed on no repository with id ${id}, and this name belongs to another.`;
    return { ok: false, detail: `${cause}\nIf that one is to have the credentials, write ${line}.` };
  }
  const renamed = isNamed(named.full_name) ? "" : ` It is now named ${code(named.full_name)}.`;
  return { ok: false, detail: `It has no id. Add ${line} under each ${code(`repository: ${name}`)}.${renamed}` };
}

function askForId({ repository }: RepositoryBinding): string {
  return `It has no \`id\`. ${code(`gh api repos/${repository} --jq .id`)} prints it too.`;
}

function failureOf(error: unknown): string {
  if (error instanceof UserError) return error.message;
  if (statusOf(error) === 401) return "GitHub refuses this key. Check that `APP_ID` and the key are of one App.";
  if ((statusOf(error) ?? 500) < 500) return oneLine(`GitHub refuses: ${messageOf(error)}`);
  return oneLine(`GitHub cannot be reached: ${messageOf(error)}`);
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
