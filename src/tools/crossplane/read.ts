import type { RepositoryConfig } from "../../config/repository.ts";
import { unique, uniqueBy } from "../../core/collections.ts";
import type { Bundle } from "../kubernetes/bundle.ts";
import { substitutionGaps, variablesIn } from "../kubernetes/flux.ts";
import { looseBundles } from "../kubernetes/loose.ts";
import { groupOf } from "../kubernetes/objects.ts";
import type { ManifestReader, ParsedProject } from "../project.ts";
import { Catalog, type Member } from "./catalog.ts";
import { COMPOSITION_GROUP, indexManifests, type ManifestIndex } from "./manifest-index.ts";
import { membersOf } from "./members.ts";
import { type Surroundings, withConfiguredAccount } from "./providers.ts";
import { interpret } from "./resource.ts";
import { unwrittenGap } from "./unread-inputs.ts";

export const readCrossplane: ManifestReader = async (snapshot, options) => {
  const { config } = options;
  const files = await indexManifests(snapshot, config);
  const members = await withComposed(membersOf(await bundlesOf(files, config), files, options), config);
  const surroundings = { catalog: new Catalog(members), config };
  const read = members.map((member) => ({ member, parsed: readingOf(member, surroundings) }));
  const variables = variablesIn(read.flatMap(({ parsed }) => parsed.resources));
  return read
    .map(({ member, parsed }) => ({
      ...parsed,
      unreadInputs: [...parsed.unreadInputs, ...substitutionGaps(member.objects, variables)],
    }))
    .filter(
      ({ resources, unreadInputs, unwritten = [] }) => resources.length + unreadInputs.length + unwritten.length > 0,
    );
};

async function bundlesOf(files: ManifestIndex, config: RepositoryConfig): Promise<Bundle[]> {
  if (files.kustomizations.length === 0) return looseBundles(files.paths, files, config);
  const { kustomizeBundles } = await import("../kubernetes/kustomize/projects.ts");
  const { bundles, loose, doubtful } = await kustomizeBundles(files, config);
  return [...bundles, ...(await looseBundles(loose, files, config, doubtful))];
}

async function withComposed(members: Member[], config: RepositoryConfig): Promise<Member[]> {
  if (!members.some(({ objects }) => objects.some(({ value }) => groupOf(value) === COMPOSITION_GROUP))) return members;
  const { compose } = await import("./composition/compose.ts");
  return compose(members, config);
}

function readingOf({ project, objects, unreadInputs, assumptions }: Member, surroundings: Surroundings): ParsedProject {
  const meanings = objects.map((object) => interpret({ object, project }, surroundings));
  const actors = unique([...project.actors, ...meanings.flatMap(({ actor }) => actor ?? [])]);
  const allGaps = [...unreadInputs, ...meanings.flatMap((meaning) => meaning.unreadInputs)];
  // Siblings hold the same addresses, and a change promoted from one to another must show again.
  const scope = project.includes.length > 0 ? `${project.id} ` : "";
  return {
    project: { ...project, actors },
    resources: withConfiguredAccount(
      meanings.flatMap(({ resource }) => resource ?? []),
      project,
    ),
    unreadInputs: uniqueBy(allGaps, (unreadInput) => unreadInput.id + unreadInput.fingerprint).map((unreadInput) => ({
      ...unreadInput,
      id: scope + unreadInput.id,
    })),
    ...(project.mode === "manage" && {
      unwritten: objects
        .flatMap((object) => unwrittenGap(object) ?? [])
        .map((unreadInput) => ({ ...unreadInput, id: scope + unreadInput.id })),
    }),
    assumptions,
    moves: [],
    forgets: [],
    secrets: [],
    // A file anywhere can hold a Ref's target, a provider config or a Composition.
    inputs: [""],
  };
}
