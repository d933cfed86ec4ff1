import { unique, uniqueBy } from "../../access/collections.ts";
import type { RepositoryConfig } from "../../config/repository.ts";
import type { ManifestReader, Reading } from "../reading.ts";
import type { Bundle } from "./bundle.ts";
import { Catalog, type Member } from "./catalog.ts";
import { substitutionGaps, variablesIn } from "./flux.ts";
import { unwrittenGap } from "./gaps.ts";
import { looseBundles } from "./loose.ts";
import { membersOf } from "./members.ts";
import { groupOf } from "./objects.ts";
import { type Surroundings, withConfiguredAccount } from "./providers.ts";
import { interpret } from "./resource.ts";
import { COMPOSITION_GROUP, type Survey, survey } from "./survey.ts";

export const readCrossplane: ManifestReader = async (snapshot, options) => {
  const { config } = options;
  const files = await survey(snapshot, config);
  const members = await withComposed(membersOf(await bundlesOf(files, config), files, options), config);
  const surroundings = { catalog: new Catalog(members), config };
  const read = members.map((member) => ({ member, reading: readingOf(member, surroundings) }));
  const variables = variablesIn(read.flatMap(({ reading }) => reading.resources));
  return read
    .map(({ member, reading }) => ({
      ...reading,
      gaps: [...reading.gaps, ...substitutionGaps(member.objects, variables)],
    }))
    .filter(({ resources, gaps, unwritten = [] }) => resources.length + gaps.length + unwritten.length > 0);
};

async function bundlesOf(files: Survey, config: RepositoryConfig): Promise<Bundle[]> {
  if (files.kustomizations.length === 0) return looseBundles(files.paths, files, config);
  const { kustomizeBundles } = await import("./kustomize/projects.ts");
  const { bundles, loose, doubtful } = await kustomizeBundles(files, config);
  return [...bundles, ...(await looseBundles(loose, files, config, doubtful))];
}

async function withComposed(members: Member[], config: RepositoryConfig): Promise<Member[]> {
  if (!members.some(({ objects }) => objects.some(({ value }) => groupOf(value) === COMPOSITION_GROUP))) return members;
  const { compose } = await import("./composition/compose.ts");
  return compose(members, config);
}

function readingOf({ project, objects, gaps, assumptions }: Member, surroundings: Surroundings): Reading {
  const meanings = objects.map((object) => interpret({ object, project }, surroundings));
  const actors = unique([...project.actors, ...meanings.flatMap(({ actor }) => actor ?? [])]);
  const allGaps = [...gaps, ...meanings.flatMap((meaning) => meaning.gaps)];
  // Siblings hold the same addresses, and a change promoted from one to another must show again.
  const scope = project.includes.length > 0 ? `${project.id} ` : "";
  return {
    project: { ...project, actors },
    resources: withConfiguredAccount(
      meanings.flatMap(({ resource }) => resource ?? []),
      project,
    ),
    gaps: uniqueBy(allGaps, (gap) => gap.id + gap.fingerprint).map((gap) => ({ ...gap, id: scope + gap.id })),
    ...(project.mode === "manage" && {
      unwritten: objects.flatMap((object) => unwrittenGap(object) ?? []).map((gap) => ({ ...gap, id: scope + gap.id })),
    }),
    assumptions,
    moves: [],
    forgets: [],
    secrets: [],
    // A file anywhere can hold a Ref's target, a provider config or a Composition.
    inputs: [""],
  };
}
