import { groupBy } from "../../access/collections.ts";
import { hasSymbol } from "../../access/symbol.ts";
import type { Project, Reading } from "../../manifests/reading.ts";
import { type Destination, isStandIn, type Resource } from "../../manifests/resource.ts";
import { mover, withoutKeys } from "../../manifests/terraform/moves.ts";
import { isUnder, realmOf, withOtherCount } from "./addresses.ts";
import type { World } from "./worlds.ts";

/** One side of a resource. */
export interface Party {
  readonly resource: Resource;
  readonly project: Project;
}

/** A resource before and after. At least one side is there. */
export interface Pair {
  readonly base?: Party;
  readonly head?: Party;
  /** It is gone from head, and this is why its tool will not destroy it. */
  readonly retainedBy?: string;
  /** Its whole Terraform root is gone, so nothing will run to destroy it. */
  readonly rootDeleted?: true;
}

const partiesOf = ({ resources, project }: Reading): Party[] => resources.map((resource) => ({ resource, project }));

/** The resources of head that have no partner yet. */
class Unpaired {
  readonly #byAddress: ReadonlyMap<string, Party[]>;

  constructor(parties: readonly Party[]) {
    this.#byAddress = groupBy(parties, ({ project, resource }) => `${realmOf(project)} ${resource.address}`);
  }

  get rest(): Party[] {
    return [...this.#byAddress.values()].flat();
  }

  /** Where several projects hold the address, the one of `project` is preferred. */
  take(project: Project, address: string): Party | undefined {
    const parties = this.#byAddress.get(`${realmOf(project)} ${address}`) ?? [];
    const own = parties.findIndex((party) => party.project.id === project.id);
    return parties.splice(Math.max(own, 0), 1)[0];
  }
}

export function pairsOf(world: World): Pair[] {
  const heads = new Map(world.head.map((reading) => [reading.project.id, reading]));
  const baseIds = new Set(world.base.map(({ project }) => project.id));
  const newRoots = world.head.filter(({ project }) => project.tool === "terraform" && !baseIds.has(project.id));
  const unpaired = new Unpaired(withoutStandIns(world.head, world.base).flatMap(partiesOf));

  const pairs: Pair[] = [];
  for (const reading of withoutStandIns(world.base, world.head)) {
    const later = heads.get(reading.project.id);
    const successors = later ? [later] : heirsOf(reading, newRoots);
    const movers = successors.map(({ project, moves }) => ({ project, moved: mover(moves) }));
    for (const base of partiesOf(reading)) {
      let head: Party | undefined;
      for (const { project, moved } of movers) {
        const address = moved(base.resource.address);
        head ??= unpaired.take(project, address) ?? unpaired.take(project, withOtherCount(address));
      }
      if (head) pairs.push({ base: inSamePlace(base, head), head });
      else pairs.push({ base: withModeOf(base, later), ...whyKept(base, successors) });
    }
  }
  return [...pairs, ...unpaired.rest.map((head) => ({ head }))];
}

/** Who carries on for a project that is gone. A root keeps its state when it moves, and a cluster its objects. */
function heirsOf(gone: Reading, newRoots: readonly Reading[]): Reading[] {
  return gone.project.tool === "terraform" ? newRoots.filter((root) => sharesAddresses(root, gone)) : [gone];
}

/** Whether `a` has at least half of the addresses of `b`. */
function sharesAddresses(a: Reading, b: Reading): boolean {
  const addresses = new Set(a.resources.map(({ address }) => address));
  return b.resources.filter(({ address }) => addresses.has(address)).length * 2 >= b.resources.length;
}

/** A Composition's symbolic instance only stands in while it has no composite. */
function withoutStandIns(readings: readonly Reading[], others: readonly Reading[]): Reading[] {
  const real = new Set(
    others.flatMap(({ resources }) => resources.filter((r) => !isStandIn(r)).map(({ block }) => block)),
  );
  return readings.map((reading) => ({
    ...reading,
    resources: reading.resources.filter((r) => !(isStandIn(r) && real.has(r.block))),
  }));
}

/** An account or region that one side names and the other leaves open is taken to be the same one. */
function inSamePlace(base: Party, head: Party): Party {
  const [before, after] = [base.resource.destination, head.resource.destination];
  const open = (["account", "region", "googleProject"] as const).filter(
    (part) => before[part] !== after[part] && hasSymbol([before[part], after[part]]),
  );
  if (open.length === 0) return base;
  const destination: Destination = { ...before, ...Object.fromEntries(open.map((part) => [part, after[part]])) };
  return { ...base, resource: { ...base.resource, destination } };
}

function withModeOf(base: Party, later: Reading | undefined): Party {
  return later ? { ...base, project: later.project } : base;
}

function whyKept({ resource }: Party, successors: readonly Reading[]): Pick<Pair, "retainedBy" | "rootDeleted"> {
  const address = withoutKeys(resource.address);
  const isForgotten = successors.some(({ forgets }) => forgets.some((forget) => isUnder(address, forget.address)));
  if (isForgotten) return { retainedBy: "a `removed` block that does not destroy" };
  const retainedBy = retentionOf(resource);
  if (retainedBy) return { retainedBy };
  return successors.length === 0 ? { rootDeleted: true } : {};
}

/** The setting that keeps the resource's access in the cloud when it is destroyed, as a code span. */
export function retentionOf({ lifecycle, fields }: Resource): string | undefined {
  if (lifecycle.retainedBy) return `\`${lifecycle.retainedBy.replaceAll("`", "")}\``;
  return fields.deletion_policy === "ABANDON" ? '`deletion_policy = "ABANDON"`' : undefined;
}
