/**
 * Compares two sets of statements by what they allow, not by how they are written. It takes the permissions that one side
 * may have over the other, expands their action patterns with the catalogue, and keeps those that only that side allows.
 *
 * From `sqs:SendMessage` to `sqs:*Message`, the gains are `sqs:DeleteMessage` and `sqs:ReceiveMessage`, and nothing is lost.
 */
import { uniqueBy } from "../core/collections.ts";
import { type Json, stableJson } from "../core/json.ts";
import { hasSymbol, type SymbolInfo, symbolsIn } from "../core/symbol.ts";
import { type Action, applicableTo, expand, splitAction } from "./catalogue.ts";
import { implies } from "./conditions.ts";
import { canonicalStatement, type Statement } from "./document.ts";
import { incomparable } from "./incomparable.ts";
import { allowsAll, covers, intersection, type Permission, permissionsOf } from "./permission.ts";
import { misspelling } from "./spelling.ts";
import { hasWildcard } from "./wildcard.ts";

/** The statements that decide what one principal may do, or who may use one resource. */
export interface PolicySet {
  readonly statements: readonly Statement[];
  /** Statements and documents that are wholly unknown, or are no policy. */
  readonly opaque: readonly Json[];
  /** Absent where there is none, or its document is not known. */
  readonly boundary?: readonly Statement[];
}

/** One action that is gained or lost. A pattern stays whole where it spans services or matches no known action. */
export interface ChangedPermission extends Permission {
  readonly known?: Action;
  /** The pattern, as written, that it comes from. */
  readonly source: string;
  /** It comes from `service:*`, and all other actions of the service are gained or lost with it. */
  readonly wholeService: boolean;
  /** The other side allows some of it. */
  readonly partly: boolean;
}

export interface Difference {
  readonly gains: readonly ChangedPermission[];
  readonly losses: readonly ChangedPermission[];
  /** The symbols that stop some part from being compared. That part is in neither list. */
  readonly unknowns: readonly SymbolInfo[];
  /** The unknown statements that go, with nothing in their place. */
  readonly dropped: readonly SymbolInfo[];
}

function isAllowed({ statements, boundary }: PolicySet, permission: Permission): boolean {
  return allowsAll(statements, permission) && (!boundary || allowsAll(boundary, permission));
}

function withEffect(statements: readonly Statement[] | undefined, effect: string): Statement[] {
  return statements?.filter((statement) => statement.effect === effect) ?? [];
}

function missingFrom(others: readonly Statement[] | undefined, statements: readonly Statement[]): Statement[] {
  const known = new Set(others?.map(canonicalStatement));
  return statements.filter((statement) => !known.has(canonicalStatement(statement)));
}

/** What `side` may allow and `other` not: its own allows that `other` lacks, and those that only `other` denies or bounds. */
function candidates(side: PolicySet, other: PolicySet): Permission[] {
  const allows = withEffect(side.statements, "Allow");
  const denies = (access: PolicySet) => withEffect([...access.statements, ...(access.boundary ?? [])], "Deny");
  const lifted = missingFrom(denies(side), denies(other));
  const boundaryDiffers = stableJson(side.boundary) !== stableJson(other.boundary);
  const fresh = (boundaryDiffers ? allows : missingFrom(other.statements, allows)).flatMap(permissionsOf);
  const bounded = side.boundary
    ? fresh.flatMap((permission) =>
        withEffect(side.boundary, "Allow").flatMap((allow) => intersection(allow, permission)),
      )
    : fresh;
  const freed = lifted
    .flatMap(permissionsOf)
    .flatMap((permission) => allows.flatMap((allow) => intersection(allow, permission)));
  return [...bounded, ...freed];
}

async function onlyAllowedBy(side: PolicySet, other: PolicySet): Promise<ChangedPermission[]> {
  const found: ChangedPermission[] = [];
  const otherAllows = withEffect(other.statements, "Allow");
  const partly = (permission: Permission) =>
    otherAllows.some(
      (allow) =>
        !covers(allow, permission) &&
        intersection(allow, permission).some((part) => isPart(part, permission) && isAllowed(other, part)),
    );
  for (const permission of candidates(side, other)) {
    const source = permission.action.pattern;
    const actions = hasSymbol(source) || hasWildcard(splitAction(source)[0]) ? [] : await expand(source);
    if (actions.length === 0 && (await isNoAction(source))) continue;
    const parts: (Permission & { known?: Action })[] =
      actions.length === 0
        ? [permission]
        : applicableTo(actions, permission.resource.pattern).map((known) => ({
            ...permission,
            known,
            action: { pattern: `${known.service}:${known.name}` },
          }));
    const moved = parts.filter((part) => isAllowed(side, part) && !isAllowed(other, part));
    const wholeService = source.endsWith(":*") && moved.length === parts.length;
    for (const part of moved) found.push({ ...part, source, wholeService, partly: partly(part) });
  }
  return uniqueBy(found, ({ principal, action, resource, conditions }) =>
    JSON.stringify([principal, action, resource, conditions]),
  );
}

/** A typo or an API call's name grants nothing. Any other unknown name may be a new action. */
async function isNoAction(name: string): Promise<boolean> {
  const kind = hasSymbol(name) ? undefined : (await misspelling(name))?.mistake;
  return kind === "typo" || kind === "call";
}

/** Whether `part` certainly lies within `whole`. A second condition on a key that `whole` tests might contradict the first. */
function isPart(part: Permission, whole: Permission): boolean {
  const added = part.conditions.slice(whole.conditions.length);
  return (
    part.principal.pattern === whole.principal.pattern &&
    added.every((condition) => whole.conditions.every((own) => own.key !== condition.key || implies([condition], own)))
  );
}

function unknownStatementsOnlyIn(side: PolicySet, other: PolicySet): Json[] {
  const known = new Set(other.opaque.map(stableJson));
  return side.opaque.filter((item) => hasSymbol(item) && !known.has(stableJson(item)));
}

export async function comparePolicies(before: PolicySet, after: PolicySet): Promise<Difference> {
  const [allGains, allLosses] = [await onlyAllowedBy(after, before), await onlyAllowedBy(before, after)];
  const unsure = incomparable(allGains, allLosses);
  const sure = (change: ChangedPermission) => !unsure.has(change);
  const [gains, losses] = [allGains.filter(sure), allLosses.filter(sure)];
  // A new unknown statement may grant whatever seems lost, and one that goes may have granted what seems new.
  const [added, removed] = [unknownStatementsOnlyIn(after, before), unknownStatementsOnlyIn(before, after)];
  const isReplaced = added.length > 0 || gains.length > 0;
  const unsureParts = [...unsure].map(({ principal, action, resource, conditions }) => [
    principal,
    action,
    resource,
    conditions,
  ]);
  return {
    gains: removed.length > 0 ? [] : gains,
    losses: added.length > 0 ? [] : losses,
    unknowns: symbolsIn(JSON.stringify([unsureParts, added, isReplaced ? removed : []])),
    dropped: isReplaced ? [] : symbolsIn(removed),
  };
}
