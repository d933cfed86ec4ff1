import { unique, uniqueBy } from "../../access/collections.ts";
import type { ManifestReader, Reading } from "../reading.ts";
import { Catalog, type Member } from "./catalog.ts";
import { looseBundles } from "./loose.ts";
import { membersOf } from "./members.ts";
import type { Surroundings } from "./providers.ts";
import { interpret } from "./resource.ts";
import { survey } from "./survey.ts";

export const readCrossplane: ManifestReader = async (snapshot, options) => {
  const { config } = options;
  const files = await survey(snapshot, config);
  const members = membersOf(await looseBundles(files.paths, files, config), files, options);
  const surroundings = { catalog: new Catalog(members), config };
  return members
    .map((member) => readingOf(member, surroundings))
    .filter(({ resources, gaps }) => resources.length + gaps.length > 0);
};

function readingOf({ project, objects, gaps, assumptions }: Member, surroundings: Surroundings): Reading {
  const meanings = objects.map((object) => interpret({ object, project }, surroundings));
  const actors = unique([...project.actors, ...meanings.flatMap(({ actor }) => actor ?? [])]);
  return {
    project: { ...project, actors },
    resources: meanings.flatMap(({ resource }) => resource ?? []),
    gaps: uniqueBy([...gaps, ...meanings.flatMap((meaning) => meaning.gaps)], (gap) => gap.id + gap.fingerprint),
    assumptions,
    moves: [],
    forgets: [],
    secrets: [],
    // A file anywhere can hold a Ref's target, a provider config or a Composition.
    inputs: [""],
  };
}
