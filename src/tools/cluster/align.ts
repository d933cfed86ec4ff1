import { groupBy, uniqueBy } from "../../core/collections.ts";
import { keyOf } from "../../core/entry.ts";
import { mapStrings, stableJson } from "../../core/json.ts";
import { isUnder, type Resource } from "../../core/resource.ts";
import { hasSymbol, literalParts } from "../../core/symbol.ts";
import { wantedBy } from "../claims.ts";
import { alignDeployments } from "../kubernetes/gitops/align.ts";
import { isShared } from "../kubernetes/unread-inputs.ts";
import type { ParsedProject, Project, UnreadInput } from "../project.ts";

/** In the id of the unread input for text of a Composition that no composite uses. */
export const UNUSED_TOPIC = " unused patch ";

/** Ends the id of the unread input for a composite that comes from a package, and shows no sign of access. */
export const PACKAGED_TOPIC = "packaged";

/**
 * Base, changed so that these unread inputs are not listed, since they leave nothing to check:
 * - unused text of a Composition that head uses or has dropped;
 * - those of a Composition's symbolic composite, once head has real ones;
 * - a composite from a package, unless the other side composes it. Like any other file it is still searched for access.
 */
function withoutSettled(base: readonly ParsedProject[], head: readonly ParsedProject[]): ParsedProject[] {
  const resourcesOf = (side: readonly ParsedProject[]) => side.flatMap(({ resources }) => resources);
  const later = head.flatMap(({ unreadInputs }) => unreadInputs);
  const remaining = new Set(later.map(({ id }) => id));
  const realBlocks = new Set(resourcesOf(head).flatMap(({ block, owner }) => (owner ? block : [])));
  const replaced = resourcesOf(base).filter(({ address, block }) => address.includes("/*") && realBlocks.has(block));
  const isPackaged = ({ id, hides }: UnreadInput, others: readonly ParsedProject[]) =>
    id.endsWith(` ${PACKAGED_TOPIC}`) &&
    typeof hides === "object" &&
    !resourcesOf(others).some(({ address }) => hides.addresses?.some((prefix) => isUnder(address, prefix)));
  const isSettled = (input: UnreadInput) =>
    isPackaged(input, head) ||
    (!remaining.has(input.id) &&
      (input.id.includes(UNUSED_TOPIC) || replaced.some(({ address }) => input.id.includes(`${address} `))));

  const settled = new Map(
    base.map((parsed) => {
      const unreadInputs = parsed.unreadInputs.filter((input) => !isSettled(input));
      return [
        parsed.project.id,
        unreadInputs.length === parsed.unreadInputs.length ? parsed : { ...parsed, unreadInputs },
      ];
    }),
  );
  for (const parsed of head) {
    const packaged = parsed.unreadInputs.filter((input) => isPackaged(input, base));
    const earlier = settled.get(parsed.project.id) ?? { ...parsed, resources: [], unreadInputs: [] };
    if (packaged.length > 0)
      settled.set(parsed.project.id, { ...earlier, unreadInputs: [...earlier.unreadInputs, ...packaged] });
  }
  return [...settled.values()];
}

/** Starts the ids of a project's unread inputs. Siblings hold the same addresses, and a change promoted from one to another must show again. */
export function inputScope({ id, includes, deployment }: Project): string {
  return includes.length > 0 || deployment ? `${id} ` : "";
}

/** A project that gets its first sibling, or loses its last, still has the same unread inputs. */
function withScopeOf({ project }: ParsedProject, parsed: ParsedProject): ParsedProject {
  const [before, after] = [inputScope(parsed.project), inputScope(project)];
  if (before === after || !parsed.project.deployment !== !project.deployment) return parsed;
  const unreadInputs = parsed.unreadInputs.map((input) =>
    isShared(input) || !input.id.startsWith(before) ? input : { ...input, id: after + input.id.slice(before.length) },
  );
  return { ...parsed, unreadInputs };
}

/**
 * Base, where an object whose name is unknown has the address of the one that differs from it only in its unknowns and
 * documents. The two may be one object, so they are compared, and not taken for a deletion and a creation. Two that
 * declare the same entry stay apart: to compare them shows nothing, and if they are two, the deletion can take it away.
 */
function withUnknownNamesPaired(base: readonly ParsedProject[], head: readonly ParsedProject[]): ParsedProject[] {
  const [before, after] = [base, head].map((side) =>
    side.flatMap(({ project, resources }) =>
      project.mode === "review" ? resources.filter(({ address }) => hasSymbol(address)) : [],
    ),
  );
  const shapeOf = ({ address, fields }: Resource) =>
    stableJson(
      mapStrings([address, { ...fields, tags: null }], (text) =>
        text.includes("{") ? "" : literalParts(text).join("*"),
      ),
    );
  const unpaired = (side: readonly Resource[] = [], other: readonly Resource[] = []) => {
    const known = new Set(other.map(({ address }) => address));
    const own = side.filter(({ address }) => !known.has(address));
    return groupBy(
      uniqueBy(own, ({ address }) => address),
      shapeOf,
    );
  };
  const arrived = unpaired(after, before);
  const renamed = new Map<string, string>();
  for (const [shape, olds] of unpaired(before, after)) {
    const news = arrived.get(shape);
    if (olds.length !== 1 || news?.length !== 1) continue;
    const slots = new Set(wantedBy(olds[0]).map(keyOf));
    if (!wantedBy(news[0]).some((entry) => slots.has(keyOf(entry)))) renamed.set(olds[0].address, news[0].address);
  }
  return base.map((parsed) => {
    if (!parsed.resources.some(({ address }) => renamed.has(address))) return parsed;
    const resources = parsed.resources.map((each) => ({ ...each, address: renamed.get(each.address) ?? each.address }));
    return { ...parsed, resources };
  });
}

interface Declared {
  readonly resource: Resource;
  readonly project: Project;
}

/**
 * Base, with each object in the project that has it at head, where several projects could be meant. Adding
 * `prod/role.yaml` beside `dev/role.yaml` splits one project in two, and only the second continues the first.
 */
export function alignProjects(read: readonly ParsedProject[], head: readonly ParsedProject[]): ParsedProject[] {
  const base = withoutSettled(alignDeployments(withUnknownNamesPaired(read, head), head), head).map((parsed) => {
    const later = head.find(({ project }) => project.id === parsed.project.id);
    return later ? withScopeOf(later, parsed) : parsed;
  });
  const [before, after] = [byAddress(base), byAddress(head)];
  const homes = new Map<Resource, Project>();
  for (const [address, olds] of before) {
    const news = after.get(address) ?? [];
    const [left, arrived] = [outside(olds, news), outside(news, olds)];
    // A lone object that moves to another file is paired by its address, across projects.
    const isInPlace = left[0]?.resource.span.file === arrived[0]?.resource.span.file;
    if (left.length + arrived.length < 3 && !isInPlace) continue;
    const pairs = left.flatMap((old) => arrived.map((next) => ({ old, next, score: likeness(old, next) })));
    const taken = new Set<Declared>();
    for (const { old, next, score } of pairs.sort((a, b) => b.score - a.score)) {
      if (score === 0 || taken.has(old) || taken.has(next)) continue;
      taken.add(old).add(next);
      homes.set(old.resource, next.project);
    }
  }

  const aligned = new Map(base.map((parsed) => [parsed.project.id, parsed]));
  for (const parsed of base) {
    for (const [home, resources] of groupBy(parsed.resources, (resource) => homes.get(resource))) {
      if (!home) continue;
      // The settings stay base's, so that a change of mode or account still shows.
      const project = { ...parsed.project, id: home.id, root: home.root };
      const into = aligned.get(home.id) ?? { ...parsed, project, resources: [], unreadInputs: [] };
      const from = aligned.get(parsed.project.id) ?? parsed;
      aligned.set(home.id, { ...into, resources: [...into.resources, ...resources] });
      aligned.set(from.project.id, { ...from, resources: from.resources.filter((kept) => homes.get(kept) !== home) });
    }
  }
  return [...aligned.values()];
}

function byAddress(parsedProjects: readonly ParsedProject[]): Map<string, Declared[]> {
  const declared = parsedProjects
    .filter(({ project }) => project.tool === "kubernetes" && !project.deployment)
    .flatMap(({ project, resources }) => resources.map((resource) => ({ resource, project })));
  return groupBy(declared, ({ project, resource }) => `${project.environment} ${resource.address}`);
}

function outside(declared: readonly Declared[], others: readonly Declared[]): Declared[] {
  const ids = new Set(others.map(({ project }) => project.id));
  return declared.filter(({ project }) => !ids.has(project.id));
}

/**
 * Scores a match between objects. The same file counts for more than the same content, since the change may edit the
 * content.
 */
function likeness({ resource: old }: Declared, { resource: next }: Declared): number {
  return 2 * Number(old.span.file === next.span.file) + Number(stableJson(old.fields) === stableJson(next.fields));
}
