import type { Entry } from "../../../core/entry.ts";
import { lastPart } from "../../../core/text.ts";
import { gather, shared } from "../../connection/requests.ts";
import type { Reader } from "../../live.ts";
import { boundProjects } from "../bound-projects.ts";
import { poolEntry, poolObject, poolStatus, providerEntry, splitPool } from "./model.ts";

const idOf = ({ name }: { name: string }) => lastPart(name);

export const reader: Reader = {
  calls: ["iam.workloadIdentityPools.list", "iam.workloadIdentityPoolProviders.list"],
  async open(sessions) {
    const projects = boundProjects(sessions);
    const poolsIn = shared((project) => projects.read(project, "identity pools", (reads) => reads.listPools()));

    async function entriesIn(project: string, withProviders: boolean, only?: string): Promise<Entry[]> {
      return gather(await poolsIn(project), async (pool) => {
        const on = poolObject(project, idOf(pool));
        if (only !== undefined && on !== only) return [];
        if (!withProviders) return [poolEntry(on), poolStatus(on, pool.disabled)];
        // A trust domain, such as the pool of GKE, has no providers, and Google refuses to list them.
        if (pool.mode?.endsWith("TRUST_DOMAIN")) return [];
        const providers = await projects.read(project, "identity pools", (reads) => reads.listProviders(idOf(pool)));
        return providers.map((provider) => providerEntry(on, idOf(provider), provider));
      });
    }

    return async ({ kind, on }) =>
      gather(on ? [splitPool(on).project] : await projects.ids(), (project) =>
        entriesIn(project, kind === "identity-provider", on),
      );
  },
};
