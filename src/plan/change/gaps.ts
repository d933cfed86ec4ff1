import { groupBy, unique } from "../../access/collections.ts";
import type { Side, Unchecked } from "../../access/finding.ts";
import { stableJson } from "../../access/json.ts";
import { code, oneLine } from "../../access/text.ts";
import type { Gap, Project, Reading } from "../../manifests/reading.ts";
import type { Resource } from "../../manifests/resource.ts";
import { mover } from "../../manifests/terraform/moves.ts";
import { isUnder, realmOf } from "./addresses.ts";
import type { World } from "./worlds.ts";

interface Placed {
  readonly gap: Gap;
  readonly project: Project;
  readonly side: Side;
}

/**
 * Makes the two sides agree wherever one could not be read, so that nothing unread is taken for deleted or new, and
 * lists the gaps that the change touches.
 */
export function bridgeGaps(sides: World): World & { unchecked: Unchecked[] } {
  const gaps = { base: gapsOf(sides.base, "base"), head: gapsOf(sides.head, "head") };
  // A gap that is the same on both sides hides the same things on both.
  const changedInHead = changed(gaps.head, gaps.base);
  const head = fillIn(sides.head, sides.base, changedInHead);
  const base = fillIn(sides.base, sides.head, changed(gaps.base, gaps.head));
  const unchecked = [...changedInHead, ...vanished(gaps.base, gaps.head)].map(asUnchecked);
  const counted = bridgeUnknownCounts({ base, head });
  return { ...counted, unchecked: [...unchecked, ...counted.unchecked] };
}

/** Every gap of head, whether or not the change touches it. */
export function allGaps({ head }: World): Unchecked[] {
  return gapsOf(head, "head").map(asUnchecked);
}

function asUnchecked({ gap: { file, line, cause, reason }, project, side }: Placed): Unchecked {
  return { file, line, cause, reason, side, project: project.id };
}

function gapsOf(readings: readonly Reading[], side: Side): Placed[] {
  return readings.flatMap(({ gaps, project }) => gaps.map((gap) => ({ gap, project, side })));
}

const identity = ({ gap, project }: Placed) => `${realmOf(project)} ${gap.id}`;

function changed(gaps: readonly Placed[], others: readonly Placed[]): Placed[] {
  const version = (placed: Placed) => `${identity(placed)} ${placed.gap.fingerprint}`;
  const known = new Set(others.map(version));
  return gaps.filter((placed) => !known.has(version(placed)));
}

function vanished(base: readonly Placed[], head: readonly Placed[]): Placed[] {
  const known = new Set(head.map(identity));
  return base.filter((placed) => !known.has(identity(placed)));
}

function isHiddenBy({ gap: { hides }, project }: Placed, owner: Project, addresses: string[], file: string): boolean {
  if (hides === undefined || realmOf(project) !== realmOf(owner)) return false;
  if (hides === "all") return project.id === owner.id;
  return (
    (hides.files?.includes(file) ?? false) ||
    (hides.addresses?.some((prefix) => addresses.some((address) => isUnder(address, prefix))) ?? false)
  );
}

/** `readings` with the resources of `others` that its gaps hide. */
function fillIn(readings: readonly Reading[], others: readonly Reading[], gaps: readonly Placed[]): Reading[] {
  const hiding = gaps.filter(({ gap }) => gap.hides);
  const filled = new Map(readings.map((reading) => [reading.project.id, reading]));
  for (const other of hiding.length > 0 ? others : []) {
    const own = filled.get(other.project.id);
    const moved = mover(own?.moves ?? []);
    const present = new Set(own?.resources.flatMap(({ address }) => [address, mover(other.moves)(address)]));
    const hidden = other.resources.filter(({ address, span }) => {
      const addresses = [address, moved(address)];
      if (addresses.some((candidate) => present.has(candidate))) return false;
      return hiding.some((placed) => isHiddenBy(placed, other.project, addresses, span.file));
    });
    if (hidden.length > 0) {
      filled.set(other.project.id, {
        ...(own ?? { ...other, gaps: [] }),
        resources: [...(own?.resources ?? []), ...hidden],
      });
    }
  }
  return [...filled.values()];
}

/** A block whose number of instances is unknown on either side, and not the same unknown, cannot be compared. */
function bridgeUnknownCounts(sides: World): World & { unchecked: Unchecked[] } {
  const unchecked: Unchecked[] = [];
  const head = sides.head.map((reading) => {
    const before = sides.base.find(({ project }) => project.id === reading.project.id)?.resources ?? [];
    if (![...before, ...reading.resources].some(({ multiplicity }) => multiplicity)) return reading;
    const earlier = groupBy(before, ({ block }) => block);
    const counts = (instances: readonly Resource[]) =>
      stableJson(unique(instances.map(({ multiplicity }) => multiplicity)));
    const resources = [...groupBy(reading.resources, ({ block }) => block)].flatMap(([block, instances]) => {
      const old = earlier.get(block);
      if (!old || counts(old) === counts(instances)) return instances;
      const unknown = [...instances, ...old].find(({ multiplicity }) => multiplicity)?.multiplicity ?? "";
      const { file, line } = instances[0].span;
      const reason = `Which instances ${code(block)} has depends on ${code(oneLine(unknown))}, so base and head cannot be compared. Give that a value in the config or with \`--var\`.`;
      unchecked.push({ file, line, reason, cause: "unknown", side: "head", project: reading.project.id });
      return old;
    });
    return { ...reading, resources };
  });
  return { base: sides.base, head, unchecked };
}
