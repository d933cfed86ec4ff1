/**
 * Keeps what could not be read from looking like a change. If head's `iam.tf` has a syntax error, its resources are
 * missing from head and would be planned as deleted. So they are copied over from base, and the file is listed as
 * unchecked. The same is done the other way round.
 */

import { groupBy, unique } from "../../core/collections.ts";
import type { Side, Unchecked } from "../../core/finding.ts";
import { stableJson } from "../../core/json.ts";
import { isUnder, type Resource } from "../../core/resource.ts";
import { code, oneLine } from "../../core/text.ts";
import { addressScopeOf, toolOf } from "../../tools/index.ts";
import type { ParsedProject, Project, UnreadInput } from "../../tools/project.ts";
import { accessPartOf } from "../../tools/unread/access-part.ts";
import { describeChangedTerms } from "../coverage/changed-terms.ts";
import { contentOf, identified } from "../unchecked-ids.ts";
import { GIVE_A_VALUE } from "../wording.ts";
import type { ProjectGroup } from "./project-groups.ts";

interface LocatedInput {
  readonly unreadInput: UnreadInput;
  readonly project: Project;
  readonly side: Side;
}

/**
 * Makes the two sides agree wherever one could not be read, so that nothing unread is taken for deleted or new, and
 * lists the unread inputs that the change touches.
 */
export function fillUnreadInputs(sides: ProjectGroup): ProjectGroup & { unchecked: Unchecked[] } {
  const unreadInputs = { base: collect(sides.base, "base"), head: collect(sides.head, "head") };
  // An unread input that did not change hides the same resources on both sides, so there is nothing to copy.
  const changedInHead = changed(unreadInputs.head, unreadInputs.base);
  const head = fillIn(sides.head, sides.base, changedInHead);
  const base = fillIn(sides.base, sides.head, changed(unreadInputs.base, unreadInputs.head));
  const earlier = new Map(unreadInputs.base.map((located) => [identity(located), located.unreadInput]));
  const gone = vanished(unreadInputs.base, unreadInputs.head);
  const unchecked = [
    ...changedInHead.flatMap((located) =>
      withChangedTerms(againstUnset(located, sides.base), earlier.get(identity(located)), located.unreadInput),
    ),
    ...gone.flatMap((located) => withChangedTerms(againstUnset(located, sides.head), located.unreadInput, undefined)),
    ...unreadInputs.head.flatMap((located) => hitFromOutside(located, earlier.get(identity(located)))),
  ];
  const counted = fillUnknownCounts({ base, head });
  return { ...counted, unchecked: [...unchecked, ...counted.unchecked] };
}

/** Every unread input of head, whether or not the change touches it. */
export function listUnreadInputs({ head }: ProjectGroup): Unchecked[] {
  return collect(head, "head")
    .filter(({ unreadInput }) => !unreadInput.onlyEdits)
    .map((located) => asUnchecked(located));
}

/** See `RuleContext.unreadCreator`. What is unchanged has been applied already, and in `manage` what is unread never is. */
export function findUnreadCreator({ base, head }: ProjectGroup): string | undefined {
  return changed(collect(head, "head"), collect(base, "base")).find(
    ({ unreadInput, project }) => unreadInput.hides && project.mode !== "manage",
  )?.unreadInput.file;
}

/** What the change asks of a `manage` project beyond access. No other tool applies such a project, so nobody makes it. */
export function listUnwritten({ base, head }: ProjectGroup): Unchecked[] {
  const asUnread = (parsed: ParsedProject): ParsedProject => ({
    ...parsed,
    resources: [],
    unreadInputs: parsed.unwritten ?? [],
  });
  const { unchecked } = fillUnreadInputs({ base: base.map(asUnread), head: head.map(asUnread) });
  return unchecked.map((item) => ({ ...item, hidesNothing: true }));
}

function asUnchecked({ unreadInput, project, side }: LocatedInput, base?: UnreadInput): Unchecked {
  const { id, file, line, cause, reason, fingerprint, surroundings, onlyEdits } = unreadInput;
  const content = [id, base?.fingerprint, fingerprint, surroundings, onlyEdits];
  return identified({ file, line, cause, reason, side, project: project.id }, content);
}

/** Where the other side has the same block without the field, an input that comes or goes is an edit like any other. */
function againstUnset(located: LocatedInput, others: readonly ParsedProject[]): LocatedInput {
  const { unreadInput, project } = located;
  if (!unreadInput.onlyEdits) return located;
  const isUnset = others.find((other) => other.project.id === project.id)?.unsetInputs?.includes(unreadInput.id);
  return isUnset ? { ...located, unreadInput: { ...unreadInput, onlyEdits: undefined } } : located;
}

function withChangedTerms(located: LocatedInput, base?: UnreadInput, head?: UnreadInput): Unchecked[] {
  if (located.unreadInput.onlyEdits && !(base?.onlyEdits && head?.onlyEdits && base.onlyEdits !== head.onlyEdits))
    return [];
  const item = asUnchecked(located, base);
  // A value that becomes sensitive must not be shown as the one that it replaces.
  if (base?.values === null || head?.values === null) return [item];
  const [before, after] = [base, head].map((each) => accessPartOf(each?.values ?? each?.content ?? null));
  return [{ ...item, reason: item.reason + describeChangedTerms(before, after) }];
}

function hitFromOutside(located: LocatedInput, base: UnreadInput | undefined): Unchecked[] {
  const { fingerprint, surroundings, reason } = located.unreadInput;
  if (base?.fingerprint !== fingerprint || base.surroundings === surroundings) return [];
  const why = "It is not edited, but the change replaces what it is on, or writes to the same access.";
  return [{ ...asUnchecked(located, base), reason: `${reason} ${why}` }];
}

function collect(parsedProjects: readonly ParsedProject[], side: Side): LocatedInput[] {
  return parsedProjects.flatMap(({ unreadInputs, project }) =>
    unreadInputs.map((unreadInput) => ({ unreadInput, project, side })),
  );
}

const identity = ({ unreadInput, project }: LocatedInput) => `${addressScopeOf(project)} ${unreadInput.id}`;

function changed(unreadInputs: readonly LocatedInput[], others: readonly LocatedInput[]): LocatedInput[] {
  const version = (located: LocatedInput) => `${identity(located)} ${located.unreadInput.fingerprint}`;
  const known = new Set(others.map(version));
  return unreadInputs.filter((located) => !known.has(version(located)));
}

function vanished(base: readonly LocatedInput[], head: readonly LocatedInput[]): LocatedInput[] {
  const known = new Set(head.map(identity));
  return base.filter((located) => !located.unreadInput.isSafeToRemove && !known.has(identity(located)));
}

function isHiddenBy(
  { unreadInput: { hides }, project }: LocatedInput,
  owner: Project,
  addresses: string[],
  file: string,
): boolean {
  if (hides === undefined || addressScopeOf(project) !== addressScopeOf(owner)) return false;
  if (hides === "all") return project.id === owner.id;
  return (
    (hides.files?.includes(file) ?? false) ||
    (hides.addresses?.some((prefix) => addresses.some((address) => isUnder(address, prefix))) ?? false)
  );
}

/** One side's projects, plus the resources of the other side that its unread inputs may be hiding. */
function fillIn(
  parsedProjects: readonly ParsedProject[],
  others: readonly ParsedProject[],
  unreadInputs: readonly LocatedInput[],
): ParsedProject[] {
  const hiding = unreadInputs.filter(({ unreadInput }) => unreadInput.hides);
  const filled = new Map(parsedProjects.map((parsed) => [parsed.project.id, parsed]));
  for (const other of hiding.length > 0 ? others : []) {
    const own = filled.get(other.project.id);
    const { mover } = toolOf(other.project).addressing;
    const moved = own ? mover(own) : (address: string) => address;
    const movedByOther = mover(other);
    const present = new Set(own?.resources.flatMap(({ address }) => [address, movedByOther(address)]));
    const hidden = other.resources.filter(({ address, span }) => {
      const addresses = [address, moved(address)];
      if (addresses.some((candidate) => present.has(candidate))) return false;
      return hiding.some((located) => isHiddenBy(located, other.project, addresses, span.file));
    });
    if (hidden.length > 0) {
      filled.set(other.project.id, {
        ...(own ?? { ...other, unreadInputs: [] }),
        resources: [...(own?.resources ?? []), ...hidden],
      });
    }
  }
  return [...filled.values()];
}

/** A block whose number of instances is unknown on either side, and not the same unknown, cannot be compared. */
function fillUnknownCounts(sides: ProjectGroup): ProjectGroup & { unchecked: Unchecked[] } {
  const unchecked: Unchecked[] = [];
  const head = sides.head.map((parsed) => {
    const before = sides.base.find(({ project }) => project.id === parsed.project.id)?.resources ?? [];
    if (![...before, ...parsed.resources].some(({ multiplicity }) => multiplicity)) return parsed;
    const earlier = groupBy(before, ({ block }) => block);
    const counts = (instances: readonly Resource[]) =>
      stableJson(unique(instances.map(({ multiplicity }) => multiplicity)));
    const resources = [...groupBy(parsed.resources, ({ block }) => block)].flatMap(([block, instances]) => {
      const old = earlier.get(block);
      if (!old || counts(old) === counts(instances)) return instances;
      const unknown = [...instances, ...old].find(({ multiplicity }) => multiplicity)?.multiplicity ?? "";
      const { file, line } = instances[0].span;
      const reason = `Which instances ${code(block)} has depends on ${code(oneLine(unknown))}, so base and head cannot be compared. ${GIVE_A_VALUE}`;
      const content = [old.map(contentOf), instances.map(contentOf)];
      unchecked.push(
        identified({ file, line, reason, cause: "unknown", side: "head", project: parsed.project.id }, content),
      );
      return withKnownInstances(old, instances);
    });
    return { ...parsed, resources };
  });
  return { base: sides.base, head, unchecked };
}

/**
 * Base's instances, with those that head is certain to have laid over them. One that head lacks may be among its unknown
 * ones, and so stays. Where only one side has unknown ones, the edit may just spell them out or hide them, and nothing is taken.
 */
function withKnownInstances(base: readonly Resource[], head: readonly Resource[]): readonly Resource[] {
  if (![base, head].every((side) => side.some(({ multiplicity }) => multiplicity))) return base;
  const known = head.filter(({ multiplicity }) => !multiplicity);
  return [...new Map([...base, ...known].map((resource) => [resource.address, resource])).values()];
}
