import type { ModuleLoader } from "../../tools/index.ts";
import { moduleLoader } from "../../tools/index.ts";
import { isBound } from "../binding.ts";
import type { RepositoryContext } from "../repository.ts";

/**
 * One loader serves one plan, so that base and head resolve a branch name to the same commit. The installation's token
 * can read other private repositories, so it is used only for a branch of a private, bound repository.
 */
export function modulesFor(repository: RepositoryContext, { fork = false } = {}): ModuleLoader {
  let loader: Promise<ModuleLoader> | undefined;
  const create = async () => {
    const { app, github, ref, url, redact, binding } = repository;
    const trusted = !fork && !redact && isBound(binding) && new URL(url).host === "github.com";
    const auth = trusted ? ((await github.auth({ type: "installation" })) as { token: string }) : undefined;
    const credentials = auth && { scope: ref.name, githubToken: auth.token };
    return moduleLoader({ download: { hosts: app.operator.moduleHosts, credentials } });
  };
  return async (request) => {
    loader ??= create();
    return (await loader)(request);
  };
}
