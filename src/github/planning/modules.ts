import type { ModuleLoader } from "../../manifests/reading.ts";
import { moduleLoader } from "../../manifests/terraform/modules/loader.ts";
import { isBound } from "../binding.ts";
import type { Repository } from "../repository.ts";

/**
 * One loader serves one plan, so that base and head agree on what a branch name means. The installation's token
 * reaches other private repositories, so it is lent only where what they hold cannot end up before outsiders.
 */
export function modulesFor(repository: Repository, { fork = false } = {}): ModuleLoader {
  let loader: Promise<ModuleLoader> | undefined;
  const create = async () => {
    const { app, github, ref, url, discreet, binding } = repository;
    const trusted = !fork && !discreet && isBound(binding) && new URL(url).host === "github.com";
    const auth = trusted ? ((await github.auth({ type: "installation" })) as { token: string }) : undefined;
    const credentials = auth && { scope: ref.name, githubToken: auth.token };
    return moduleLoader({ download: { hosts: app.operator.moduleHosts, credentials } });
  };
  return async (request) => {
    loader ??= create();
    return (await loader)(request);
  };
}
