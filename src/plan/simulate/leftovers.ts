import type { Claim } from "../../core/claim.ts";
import { type Entry, isObjectEntry, keyOf, objectKey, sameValue } from "../../core/entry.ts";
import { entryKind } from "../../core/kind.ts";
import { isMandatoryDocument, isWorthListing } from "../../core/relevance.ts";
import { losesAccess } from "../../policy/document.ts";
import { comesWithObject } from "../../services/entries.ts";
import { wantsOf } from "../../tools/claims.ts";
import { collidesWithItself, type ResourceChange } from "../diff/resource-change.ts";
import type { SimulationResult } from "./simulate.ts";

/** Access that the change takes out of the code and that the cloud keeps. */
export interface Leftover {
  readonly entry: Entry;
  readonly change: ResourceChange;
  readonly claim: Claim;
  /** The slot is still declared, with this value, and it is the old value that stays. */
  readonly wanted?: Entry;
  /** The resource goes on holding it, because its edit never reaches the cloud. */
  readonly held: boolean;
}

const cache = new WeakMap<SimulationResult, Leftover[]>();

export function findLeftovers(result: SimulationResult): Leftover[] {
  const leftovers = cache.get(result) ?? computeLeftovers(result);
  cache.set(result, leftovers);
  return leftovers;
}

function computeLeftovers(result: SimulationResult): Leftover[] {
  const { simulation } = result;
  // A deletion that fails is its own finding.
  const failed = new Set(simulation.refusals.filter(({ blockers }) => blockers).map(({ write }) => write.change));
  const stays = (entry: Entry) => {
    const after = result.after.get(entry);
    return (
      after !== undefined &&
      sameValue(result.before.get(entry), after) &&
      !result.isIncomparable(entry) &&
      !simulation.unsettled.has(keyOf(entry))
    );
  };
  return [...result.touched]
    .filter((change) => !failed.has(change) && !collidesWithItself(change))
    .flatMap((change) => {
      const enforced = new Set(change.blocked ? wantsOf(change.enforced).map(keyOf) : []);
      return change.lastApplied.flatMap((claim) =>
        claim.wants
          .filter((entry) => isReportedWhenLeft(entry) && stays(entry))
          .flatMap(
            (entry) => confirmLeftover({ entry, change, claim, held: enforced.has(keyOf(entry)) }, result) ?? [],
          ),
      );
    });
}

function isLoosening({ kind, item: [name = ""] }: Entry): boolean {
  return entryKind(kind).reportedWhenLeft?.includes(name) ?? false;
}

function isReportedWhenLeft(entry: Entry): boolean {
  return entryKind(entry.kind).reportedWhenLeft ? isLoosening(entry) : isWorthListing(entry);
}

/** An entry that stays is a leftover if head drops it, or narrows it by an edit that is never applied. */
function confirmLeftover(candidate: Leftover, { declarations, after }: SimulationResult): Leftover | undefined {
  const { entry, change, held } = candidate;
  if (!declarations.head.names(entry)) return !held && isLeftToTheCloud(change, entry) ? undefined : candidate;
  const declared = declarations.head.of(entry).map((declaration) => declaration.entry);
  const [wanted] = declared;
  const isStale = held && !isObjectEntry(entry) && declared.every((each) => takesAway(entry, each));
  return isStale && wanted && !sameValue(after.get(entry), wanted) ? { ...candidate, wanted } : undefined;
}

function takesAway(held: Entry, wanted: Entry): boolean {
  return entryKind(held.kind).document ? losesAccess(held.value, wanted.value) : !sameValue(held, wanted);
}

/**
 * Whether it stays by design: an object that Latchkey never deletes, or a default such as a new bucket's bindings,
 * once the resource declares nothing of that kind on the object.
 */
function isLeftToTheCloud(change: ResourceChange, entry: Entry): boolean {
  if (change.managed && isObjectEntry(entry)) return entryKind(entry.kind).readOnly === true;
  return (
    comesWithObject(entry) &&
    !wantsOf(change.desired).some((wanted) => objectKey(wanted) === objectKey(entry) && wanted.kind === entry.kind)
  );
}

/** The keys of the leftovers that `cleanup` may remove: separate grants that no resource enforces or asks to keep. */
export function findRemovableLeftovers(result: SimulationResult): Set<string> {
  const claims = result.changes.flatMap(({ enforced }) => enforced);
  const lookedAfter = new Set(claims.flatMap(({ wants, spares = [] }) => [...wants, ...spares]).map(keyOf));
  const isPartOfObject = (entry: Entry) => isMandatoryDocument(entry) || isObjectEntry(entry) || isLoosening(entry);
  const lost = findLeftovers(result).filter(
    ({ entry, change }) => change.action !== "forget" && !isPartOfObject(entry),
  );
  return new Set(lost.map(({ entry }) => keyOf(entry)).filter((key) => !lookedAfter.has(key)));
}
