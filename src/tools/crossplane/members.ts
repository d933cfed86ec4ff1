import { settingsFor } from "../../config/projects.ts";
import { groupBy, unique, uniqueBy } from "../../core/collections.ts";
import { code } from "../../core/text.ts";
import type { Bundle, FileGap } from "../kubernetes/bundle.ts";
import { addressOf, describe, groupOf, type KubeObject } from "../kubernetes/objects.ts";
import type { ReadOptions, UnreadInput } from "../project.ts";
import type { Member } from "./catalog.ts";
import type { ManifestIndex } from "./manifest-index.ts";
import { objectGap } from "./unread-inputs.ts";

/** One member for each bundle in each of its environments. */
export function membersOf(
  bundles: readonly Bundle[],
  index: ManifestIndex,
  { config, overrides }: ReadOptions,
): Member[] {
  const rivals = rivalries(bundles, index);
  const unreadDefinitions = bundles.flatMap(({ unreadInputs }) =>
    unreadInputs.filter((unreadInput) => unreadInput.definesGroups?.length),
  );
  return bundles.flatMap((bundle) => {
    const { objects, unreadInputs } = lastOfEachAddress(bundle.objects, index);
    const groups = new Set(objects.map(({ value }) => groupOf(value)));
    const inherited = unreadDefinitions.filter((unreadInput) =>
      unreadInput.definesGroups?.some((group) => groups.has(group)),
    );
    return settingsFor(config, bundle.root, overrides).map((settings) => ({
      project: {
        ...settings,
        id: settings.environment === undefined ? bundle.id : `${bundle.id}@${settings.environment}`,
        tool: "crossplane" as const,
        root: bundle.root,
        includes: unique([...bundle.includes, ...(rivals.get(bundle) ?? [])]),
      },
      objects,
      unreadInputs: [...unique([...bundle.unreadInputs, ...inherited]).map(plainGap), ...unreadInputs],
      assumptions: [],
    }));
  });
}

function plainGap({ definesGroups: _, ...unreadInput }: FileGap): UnreadInput {
  return unreadInput;
}

/** Bundles that declare the same address go to different clusters. They get it as a mark in common, like a base. */
function rivalries(bundles: readonly Bundle[], index: ManifestIndex): Map<Bundle, string[]> {
  const declared = bundles.flatMap((bundle) =>
    bundle.objects.filter(index.declaresAccess).map((object) => ({ bundle, address: addressOf(object) })),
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

function lastOfEachAddress(
  written: readonly KubeObject[],
  index: ManifestIndex,
): { objects: KubeObject[]; unreadInputs: UnreadInput[] } {
  const byAddress = [...groupBy(written, addressOf).values()];
  const overwritten = byAddress.flatMap((objects) => objects.slice(0, -1).filter(index.declaresAccess));
  return {
    objects: byAddress.flatMap((objects) => objects.slice(-1)),
    unreadInputs: overwritten.map((object) => {
      const reason = `${describe(object)} is declared again later in ${code(object.span.file)}, and only the last is read. Rename or remove one.`;
      return objectGap(object, "repeated", "unreadable", reason);
    }),
  };
}
