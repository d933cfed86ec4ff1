import { groupBy, unique, uniqueBy } from "../../access/collections.ts";
import { code } from "../../access/text.ts";
import { settingsFor } from "../../config/projects.ts";
import type { Gap, ReadOptions } from "../reading.ts";
import type { Bundle, FileGap } from "./bundle.ts";
import type { Member } from "./catalog.ts";
import { objectGap } from "./gaps.ts";
import { addressOf, describe, groupOf, type KubeObject } from "./objects.ts";
import type { Survey } from "./survey.ts";

/** One member for each bundle in each of its environments. */
export function membersOf(bundles: readonly Bundle[], survey: Survey, { config, overrides }: ReadOptions): Member[] {
  const rivals = rivalries(bundles, survey);
  const unreadDefinitions = bundles.flatMap(({ gaps }) => gaps.filter((gap) => gap.definesGroups?.length));
  return bundles.flatMap((bundle) => {
    const { objects, gaps } = lastOfEachAddress(bundle.objects, survey);
    const groups = new Set(objects.map(({ value }) => groupOf(value)));
    const inherited = unreadDefinitions.filter((gap) => gap.definesGroups?.some((group) => groups.has(group)));
    return settingsFor(config, bundle.root, overrides).map((settings) => ({
      project: {
        ...settings,
        id: settings.environment === undefined ? bundle.id : `${bundle.id}@${settings.environment}`,
        tool: "crossplane" as const,
        root: bundle.root,
        includes: unique([...bundle.includes, ...(rivals.get(bundle) ?? [])]),
      },
      objects,
      gaps: [...unique([...bundle.gaps, ...inherited]).map(plainGap), ...gaps],
      assumptions: [],
    }));
  });
}

function plainGap({ definesGroups: _, ...gap }: FileGap): Gap {
  return gap;
}

/** Bundles that declare the same address go to different clusters. They get it as a mark in common, like a base. */
function rivalries(bundles: readonly Bundle[], survey: Survey): Map<Bundle, string[]> {
  const declared = bundles.flatMap((bundle) =>
    bundle.objects.filter(survey.declaresAccess).map((object) => ({ bundle, address: addressOf(object) })),
  );
  const contests = [...groupBy(declared, ({ address }) => address)]
    .map(([address, declarations]) => ({ address, rivals: unique(declarations.map(({ bundle }) => bundle)) }))
    .filter(({ rivals }) => rivals.length > 1);
  const marks = new Map(bundles.map((bundle): [Bundle, string[]] => [bundle, []]));
  for (const { address, rivals } of uniqueBy(contests, (contest) => contest.rivals.map(({ id }) => id).join("\n"))) {
    const shareBase = rivals[0]?.includes.some((base) => rivals.every(({ includes }) => includes.includes(base)));
    if (!shareBase) for (const bundle of rivals) marks.get(bundle)?.push(address);
  }
  return marks;
}

function lastOfEachAddress(written: readonly KubeObject[], survey: Survey): { objects: KubeObject[]; gaps: Gap[] } {
  const byAddress = [...groupBy(written, addressOf).values()];
  const overwritten = byAddress.flatMap((objects) => objects.slice(0, -1).filter(survey.declaresAccess));
  return {
    objects: byAddress.flatMap((objects) => objects.slice(-1)),
    gaps: overwritten.map((object) => {
      const reason = `${describe(object)} is declared again later in ${code(object.span.file)}, and only the last is read. Rename or remove one.`;
      return objectGap(object, "repeated", "unreadable", reason);
    }),
  };
}
