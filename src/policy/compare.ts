/**
 * Compares two sets of statements by what they allow, not by how they are written. The gains are exactly the requests that
 * only the second allows, and the losses those that only the first does. Action patterns are then expanded with the catalogue.
 *
 * From `sqs:SendMessage` to `sqs:*Message`, the gains are `sqs:DeleteMessage` and `sqs:ReceiveMessage`, and nothing is lost.
 */
import { unique, uniqueBy } from "../core/collections.ts";
import { type Json, stableJson } from "../core/json.ts";
import { hasSymbol, hasUnknown, type SymbolInfo, symbolsIn } from "../core/symbol.ts";
import { type Action, actionsOf, applicableTo, expand, splitAction } from "./catalogue.ts";
import { canonicalStatement, type Statement, tooLargePolicy } from "./document.ts";
import { incomparable } from "./incomparable.ts";
import { permissionsOf } from "./permission.ts";
import { holdsAction, type Region, Splitter, serviceOfPattern } from "./regions.ts";
import { KEY_SERVICES } from "./risk.ts";
import { misspelling } from "./spelling.ts";
import { intersect, mayOverlap, TooComplexError } from "./wildcard.ts";

/** The statements that decide what one principal may do, or who may use one resource. */
export interface PolicySet {
  readonly statements: readonly Statement[];
  /** Statements and documents that are wholly unknown, or are no policy. */
  readonly opaque: readonly Json[];
  /** Absent where there is none, or its document is not known. */
  readonly boundary?: readonly Statement[];
}

/**
 * One action that is gained or lost. A pattern stays whole where it is `service:*`, spans services or matches no known
 * action, and in the lesser services of a change to very many.
 */
export interface ChangedPermission extends Region {
  readonly known?: Action;
  /** The action patterns, as written, that it comes from. */
  readonly sources: readonly string[];
  /** The statement that allows it. */
  readonly statement: Statement;
  /** The catalogue was asked, and lacks it. */
  readonly isUnlisted?: true;
}

export interface Difference {
  readonly gains: readonly ChangedPermission[];
  readonly losses: readonly ChangedPermission[];
  /** The symbols that stop some part from being compared. That part is in neither list. */
  readonly unknowns: readonly SymbolInfo[];
  /** The unknown statements that go, with nothing in their place. */
  readonly dropped: readonly SymbolInfo[];
}

type Allowed = Region & { readonly statement: Statement };

/** Each service's part of the catalogue takes milliseconds to load, and `ReadOnlyAccess` names hundreds. */
const MOST_SERVICES_EXPANDED = 12;

const keys = new WeakMap<Statement, string>();

function keyOf(statement: Statement): string {
  const key = keys.get(statement) ?? canonicalStatement({ ...statement, sid: "" });
  keys.set(statement, key);
  return key;
}

function missingFrom(others: readonly Statement[], statements: readonly Statement[]): Statement[] {
  const known = new Set(others.map(keyOf));
  return statements.filter((statement) => !known.has(keyOf(statement)));
}

function partsOf({ statements, boundary }: PolicySet) {
  const withEffect = (list: readonly Statement[], wanted: string) => list.filter(({ effect }) => effect === wanted);
  return {
    allows: withEffect(statements, "Allow"),
    denies: withEffect([...statements, ...(boundary ?? [])], "Deny"),
    bounds: boundary && withEffect(boundary, "Allow"),
  };
}

/** What `side` allows and `other` does not: because `other` has no allow for it, or bounds it, or denies it. */
function onlyAllowedBy(side: PolicySet, other: PolicySet): Allowed[] {
  const [own, others, splitter] = [partsOf(side), partsOf(other), new Splitter()];
  const fresh = new Set(missingFrom(others.allows, own.allows));
  const lifted = missingFrom(own.denies, others.denies);
  const isBoundWider = others.bounds && (!own.bounds || missingFrom(others.bounds, own.bounds).length > 0);
  const inside = (regions: readonly Region[], statements: readonly Statement[]) =>
    regions.flatMap((region) => statements.flatMap((statement) => splitter.inside(region, statement)));
  return own.allows.flatMap((statement) => {
    if (!fresh.has(statement) && !isBoundWider && lifted.length === 0) return [];
    const all = permissionsOf(statement);
    const shared = fresh.has(statement) && (isBoundWider || lifted.length > 0) ? inside(all, others.allows) : all;
    const regions = [
      ...(fresh.has(statement) ? splitter.outside(all, others.allows, "kept") : []),
      ...(isBoundWider ? splitter.outside(shared, others.bounds ?? [], "kept") : []),
      ...inside(shared, lifted),
    ];
    return splitter
      .outside(own.bounds ? inside(regions, own.bounds) : regions, own.denies, "except")
      .map((region) => ({ ...region, statement }));
  });
}

async function expanded(regions: readonly Allowed[]): Promise<ChangedPermission[]> {
  const services = unique(regions.map(({ action }) => serviceOfPattern(action.pattern)));
  const wanted = services.length > MOST_SERVICES_EXPANDED ? KEY_SERVICES : services;
  const found: ChangedPermission[] = [];
  for (const region of regions) {
    const { pattern, from: sources = [pattern] } = region.action;
    const service = serviceOfPattern(pattern);
    if (service === "*" || hasSymbol(pattern) || !wanted.includes(service)) {
      found.push({ ...region, sources });
      continue;
    }
    const listed = await expand(pattern);
    const actions = applicableTo(listed, region.resource.pattern).filter(({ name }) =>
      holdsAction(region.action, `${service}:${name}`),
    );
    if (listed.length === 0) {
      // Two patterns of a listed service may overlap only in names that it does not have.
      const isEmpty = region.action.from ? await actionsOf(service) : await isNoAction(pattern);
      if (!isEmpty) found.push({ ...region, sources, isUnlisted: true });
    } else if (splitAction(pattern)[1] === "*" && actions.length > 0) found.push({ ...region, sources });
    else
      for (const known of actions)
        found.push({ ...region, sources, known, action: { pattern: `${service}:${known.name}` } });
  }
  return uniqueBy(found, (change) => JSON.stringify(extentOf(change)));
}

function extentOf({ principal, action, resource, conditions, unless = [], keptWhen = [] }: Region) {
  return [principal, action, resource, conditions, unless, keptWhen];
}

/** A typo or an API call's name grants nothing. Any other unknown name may be a new action. */
async function isNoAction(name: string): Promise<boolean> {
  const kind = (await misspelling(name))?.mistake;
  return kind === "typo" || kind === "call";
}

/** The resources whose symbols decide whether a deny that `side` drops from a principal's policies held anything back. */
function undecidedOverlaps(side: PolicySet, other: PolicySet, splitter = new Splitter()): string[] {
  const { allows, denies } = partsOf(side);
  const lifted = missingFrom(denies, partsOf(other).denies).filter(({ principals }) => !principals);
  return lifted.flatMap((deny) => {
    // A deny that is edited still covers the resources that it keeps.
    const isStillDenied = (resource: string) =>
      denies.some((own) => own.resources?.includes(resource) && missingFrom(partsOf(other).denies, [own]).length > 0);
    const onAnything = { ...deny, resources: ["*"] };
    return allows
      .filter((allow) => hasUnknown([allow.resources ?? [], deny.resources ?? []]))
      .flatMap(permissionsOf)
      .filter((allowed) => splitter.inside(allowed, onAnything).length > 0)
      .flatMap(({ resource: { pattern } }) =>
        (deny.resources ?? [])
          .filter((denied) => !isStillDenied(denied) && hasUnknown([pattern, denied]))
          .filter((denied) => mayOverlap(pattern, denied) && intersect(pattern, denied).length === 0)
          .flatMap((denied) => [pattern, denied]),
      );
  });
}

function unknownStatementsOnlyIn(side: PolicySet, other: PolicySet): Json[] {
  const known = new Set(other.opaque.map(stableJson));
  return side.opaque.filter((item) => hasSymbol(item) && !known.has(stableJson(item)));
}

export async function comparePolicies(before: PolicySet, after: PolicySet): Promise<Difference> {
  try {
    return await differenceOf(before, after);
  } catch (error) {
    if (!(error instanceof TooComplexError)) throw error;
    return { gains: [], losses: [], unknowns: symbolsIn(tooLargePolicy()), dropped: [] };
  }
}

async function differenceOf(before: PolicySet, after: PolicySet): Promise<Difference> {
  const allGains = await expanded(onlyAllowedBy(after, before));
  const allLosses = await expanded(onlyAllowedBy(before, after));
  const unsure = incomparable(allGains, allLosses);
  const sure = (change: ChangedPermission) => !unsure.has(change);
  const [gains, losses] = [allGains.filter(sure), allLosses.filter(sure)];
  // A new unknown statement may grant whatever seems lost, and one that goes may have granted what seems new.
  const [added, removed] = [unknownStatementsOnlyIn(after, before), unknownStatementsOnlyIn(before, after)];
  const isReplaced = added.length > 0 || gains.length > 0;
  const unsureParts = [[...unsure].map(extentOf), undecidedOverlaps(after, before)];
  return {
    gains: removed.length > 0 ? [] : gains,
    losses: added.length > 0 ? [] : losses,
    unknowns: symbolsIn(JSON.stringify([unsureParts, added, isReplaced ? removed : []])),
    dropped: isReplaced ? [] : symbolsIn(removed),
  };
}
