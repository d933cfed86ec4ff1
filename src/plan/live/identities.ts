/**
 * Fills in what the manifests leave open and the cloud knows. A role with `name_prefix = "app-"` is named `app-` and a
 * symbol until its service finds the one live role that fits. The resources are then rewritten with that name, so that
 * they can be compared with the cloud.
 */
import type { Resource } from "../../core/resource.ts";
import { symbolsIn } from "../../core/symbol.ts";
import { serviceOf } from "../../services/index.ts";
import type { DestinationLookup, NameLookup } from "../../services/operations.ts";
import { wantedBy } from "../../tools/claims.ts";
import type { ParsedProject } from "../../tools/project.ts";
import { withNames } from "../diff/fresh-names.ts";
import type { GroupDiff } from "../diff/group-diff.ts";
import type { ProjectGroup } from "../diff/project-groups.ts";
import type { LiveState } from "./live-state.ts";

/** A generated name can be on an object whose own name is generated, and is then found only after that one. */
const LOOKUP_PASSES = 2;

/** The projects with live names and destinations filled in. `names` has the value of each symbol, by its token. */
export async function identify(
  input: GroupDiff,
  liveState: LiveState,
): Promise<{ projectGroup: ProjectGroup; names: ReadonlyMap<string, string> }> {
  const { changes } = input.merge;
  const destinations = changes.flatMap(({ latest }) => destinationLookupOf(latest.resource) ?? []);
  await liveState.read(destinations.flatMap(({ scopes }) => scopes));
  const names = await lookUpNames(
    changes.flatMap(({ base }) => base?.resource ?? []),
    liveState,
  );
  if (names.size === 0 && destinations.length === 0) return { projectGroup: input.projectGroup, names };
  const fillIn = (parsed: ParsedProject): ParsedProject => ({
    ...parsed,
    resources: parsed.resources.map((resource) => withLiveDestination(withNames(resource, names), liveState)),
  });
  return {
    projectGroup: { base: input.projectGroup.base.map(fillIn), head: input.projectGroup.head.map(fillIn) },
    names,
  };
}

async function lookUpNames(resources: readonly Resource[], liveState: LiveState): Promise<Map<string, string>> {
  const names = new Map<string, string>();
  for (let pass = 0; pass < LOOKUP_PASSES; pass += 1) {
    const lookups = resources.flatMap((resource) => nameLookupsOf(withNames(resource, names)));
    await liveState.read(lookups.flatMap(({ scope }) => scope ?? []));
    for (const { token, scope, resolve } of lookups) {
      const name = resolve(scope ? liveState.state.within(scope) : []);
      if (name !== undefined) names.set(token, name);
    }
  }
  return names;
}

function nameLookupsOf(resource: Resource): (NameLookup & { readonly token: string })[] {
  return wantedBy(resource).flatMap((entry) => {
    const lookup = serviceOf(entry).operations.lookups.generatedName(entry, resource.lifecycle.importId);
    if (!lookup) return [];
    const [only, ...more] = symbolsIn(lookup.name);
    return only?.kind === "generated" && more.length === 0 ? [{ ...lookup, token: only.token }] : [];
  });
}

function destinationLookupOf(resource: Resource): DestinationLookup | undefined {
  const [first] = wantedBy(resource);
  return first && serviceOf(first).operations.lookups.destination(first);
}

function withLiveDestination(resource: Resource, liveState: LiveState): Resource {
  const live = destinationLookupOf(resource)?.resolve(liveState.state);
  return live ? { ...resource, destination: { ...resource.destination, ...live } } : resource;
}
