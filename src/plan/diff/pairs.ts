import { getOrCompute } from "../../core/collections.ts";
import type { Destination, Resource } from "../../core/resource.ts";
import { hasSymbol } from "../../core/symbol.ts";
import { addressScopeOf, isStandIn, toolOf } from "../../tools/index.ts";
import type { ParsedProject, Project } from "../../tools/project.ts";
import type { ResourceVersion } from "../../tools/tool.ts";
import type { ProjectGroup } from "./project-groups.ts";

export type { ResourceVersion };

/** A resource before and after. At least one side is there. */
export interface ResourcePair {
  readonly base?: ResourceVersion;
  readonly head?: ResourceVersion;
  /** It is gone from head, and this is why its tool will not destroy it. */
  readonly retainedBy?: string;
  /** Its whole project is gone and has no successor, so nothing will run to destroy it. */
  readonly rootDeleted?: true;
}

const versionsIn = ({ resources, project }: ParsedProject): ResourceVersion[] =>
  resources.map((resource) => ({ resource, project }));

/** The resources of head that have no partner yet. */
class Unpaired {
  readonly #byScope = new Map<string, Map<string, ResourceVersion[]>>();
  /** The versions at each address, in the order of head. */
  readonly #lists: ResourceVersion[][] = [];

  constructor(projects: readonly ParsedProject[]) {
    for (const parsed of projects) {
      const byAddress = getOrCompute(this.#byScope, addressScopeOf(parsed.project), () => new Map());
      for (const version of versionsIn(parsed)) {
        const versions = getOrCompute(byAddress, version.resource.address, (): ResourceVersion[] => []);
        if (versions.length === 0) this.#lists.push(versions);
        versions.push(version);
      }
    }
  }

  get remaining(): ResourceVersion[] {
    return this.#lists.filter((versions) => versions.length > 0).flat();
  }

  /** Takes resources by their address. Where several projects hold one, that of `project` is preferred. */
  takerFor(project: Project): (address: string) => ResourceVersion | undefined {
    const byAddress = this.#byScope.get(addressScopeOf(project));
    return (address) => {
      const versions = byAddress?.get(address) ?? [];
      const own = versions.findIndex((version) => version.project.id === project.id);
      return own > 0 ? versions.splice(own, 1)[0] : versions.shift();
    };
  }
}

/** Matches each resource of base with the one that its tool takes for the same in head, following moves. */
export function pairResources(projectGroup: ProjectGroup): ResourcePair[] {
  const heads = new Map(projectGroup.head.map((parsed) => [parsed.project.id, parsed]));
  const baseIds = new Set(projectGroup.base.map(({ project }) => project.id));
  const added = projectGroup.head.filter(({ project }) => !baseIds.has(project.id));
  const unpaired = new Unpaired(withoutStandIns(projectGroup.head, projectGroup.base));

  const pairs: ResourcePair[] = [];
  for (const parsed of withoutStandIns(projectGroup.base, projectGroup.head)) {
    const later = heads.get(parsed.project.id);
    const { platform, addressing, deletion } = toolOf(parsed.project);
    const successors = later
      ? [later]
      : deletion.successors(
          parsed,
          added.filter(({ project }) => project.tool === platform),
        );
    const movers = successors.map((successor) => ({
      take: unpaired.takerFor(successor.project),
      moved: addressing.mover(successor),
    }));
    for (const base of versionsIn(parsed)) {
      let head: ResourceVersion | undefined;
      for (const { take, moved } of movers) {
        const address = moved(base.resource.address);
        head ??= take(address);
        if (!head) for (const alias of addressing.aliases(address)) head ??= take(alias);
      }
      if (head) pairs.push({ base: inSamePlace(base, head), head });
      else pairs.push({ base: withHeadSettings(base, later), ...explainRetention(base, successors) });
    }
  }
  return [...pairs, ...unpaired.remaining.map((head) => ({ head }))];
}

/**
 * Drops the stand-in for a template that has real instances on the other side, so that it is neither new nor deleted.
 * Where its own side has some too, they are of another template of the same name, and it stays.
 */
function withoutStandIns(
  parsedProjects: readonly ParsedProject[],
  others: readonly ParsedProject[],
): readonly ParsedProject[] {
  if (!parsedProjects.some(({ project, resources }) => resources.some(toolOf(project).addressing.isStandIn)))
    return parsedProjects;
  const realBlocks = (side: readonly ParsedProject[]) =>
    new Set(side.flatMap(({ resources }) => resources.filter((r) => !isStandIn(r)).map(({ block }) => block)));
  const [own, real] = [realBlocks(parsedProjects), realBlocks(others)];
  return parsedProjects.map((parsed) => ({
    ...parsed,
    resources: parsed.resources.filter((r) => !(isStandIn(r) && real.has(r.block) && !own.has(r.block))),
  }));
}

/** An account or region that one side names and the other leaves open is taken to be the same one. */
function inSamePlace(base: ResourceVersion, head: ResourceVersion): ResourceVersion {
  if (base.resource === head.resource) return base;
  const [before, after] = [base.resource.destination, head.resource.destination];
  const open = (["account", "region", "googleProject"] as const).filter(
    (part) => before[part] !== after[part] && hasSymbol([before[part], after[part]]),
  );
  if (open.length === 0) return base;
  const destination: Destination = { ...before, ...Object.fromEntries(open.map((part) => [part, after[part]])) };
  return { ...base, resource: { ...base.resource, destination } };
}

/** A deletion is applied under head's mode and account, where the project is still there. */
function withHeadSettings(base: ResourceVersion, later: ParsedProject | undefined): ResourceVersion {
  return later ? { ...base, project: later.project } : base;
}

function explainRetention(
  { resource }: ResourceVersion,
  successors: readonly ParsedProject[],
): Pick<ResourcePair, "retainedBy" | "rootDeleted"> {
  const { deletion } = toolOf(resource);
  const retainedBy = deletion.forgottenBy(resource, successors) ?? deletion.retainedBy(resource);
  if (retainedBy) return { retainedBy };
  return successors.length === 0 ? { rootDeleted: true } : {};
}

/** The setting that keeps the resource's access in the cloud when it is destroyed, as a code span. */
export function retentionOf(resource: Resource): string | undefined {
  return toolOf(resource).deletion.retainedBy(resource);
}
