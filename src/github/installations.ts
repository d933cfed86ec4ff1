import type { App } from "./app.ts";
import type { ListedRepository } from "./binding.ts";
import type { GitHub } from "./client.ts";
import { dataUnlessStatus } from "./http-status.ts";

export type Clients = Pick<App, "client">;
type RepositoryData = Awaited<ReturnType<GitHub["rest"]["repos"]["get"]>>["data"];

/** A repository that the App is installed on. */
export interface Installed {
  readonly installation: number;
  readonly data: Pick<RepositoryData, "id" | "full_name" | "html_url" | "default_branch" | "private">;
}

/** Whichever repository has this name now. GitHub also answers to a former name, until another repository takes it. */
export async function installedByName(app: Clients, name: string): Promise<Installed | undefined> {
  const [owner = "", repo = ""] = name.split("/");
  const installation = await dataUnlessStatus(
    [404],
    (await app.client()).rest.apps.getRepoInstallation({ owner, repo }),
  );
  if (!installation || installation.suspended_at) return undefined;
  const data = await dataUnlessStatus([404], (await app.client(installation.id)).rest.repos.get({ owner, repo }));
  return data && { installation: installation.id, data };
}

/** The name is tried first, since the only other way from an id to its installation is to search them all. */
export async function installedById(app: Clients, { id, name }: ListedRepository): Promise<Installed | undefined> {
  const named = await installedByName(app, name);
  if (named?.data.id === id) return named;
  const asApp = await app.client();
  for (const installation of await asApp.paginate(asApp.rest.apps.listInstallations, { per_page: 100 })) {
    if (installation.suspended_at) continue;
    const github = await app.client(installation.id);
    const repositories = await github.paginate("GET /installation/repositories", { per_page: 100 });
    const data = repositories.find((repository) => repository.id === id);
    if (data) return { installation: installation.id, data };
  }
  return undefined;
}
