import type { Claim } from "../core/claim.ts";
import { uniqueBy } from "../core/collections.ts";
import { type Entry, keyOf, type Scope } from "../core/entry.ts";
import { Fields, type Notes, type Problem } from "../core/fields.ts";
import type { Kind } from "../core/kind.ts";
import type { Resource, Span } from "../core/resource.ts";
import type { Parent, ResourceType } from "../core/resource-type.ts";
import { isSupported, resourceTypeFor } from "../services/resource-types.ts";
import type { ParsedProject } from "./project.ts";

/** A resource as its resource type understands it. */
export interface Declaration {
  readonly resource: Resource;
  readonly resourceType: ResourceType;
  readonly claims: readonly Claim[];
  readonly problems: readonly Problem[];
  /** The fields that the claims depend on. */
  readonly read: ReadonlySet<string>;
  readonly strips: readonly Kind[];
  readonly parent: Parent | undefined;
  /** The claims depend on the provider's version, and nothing pins it. */
  readonly assumesVersion: boolean;
}

const declarations = new WeakMap<Resource, Declaration>();

export function claimsOf(resource: Resource): Declaration {
  const known = declarations.get(resource);
  if (known) return known;
  const resourceType = resourceTypeFor(resource.dialect, resource.type);
  if (!resourceType) throw new Error(`A reader emitted ${resource.type}, which is not a supported resource type`);
  const notes: Notes = { problems: [], read: new Set(), assumesVersion: false };
  const fields = new Fields(resource, resourceType, notes);
  const claims = resourceType.claims(fields).map((claim) => ({ ...claim, field: fields.spell(claim.field) }));
  // A queue that declares no access is not Latchkey's to fault, so what is wrong with these fields is not noted.
  const parent = resourceType.parent?.(new Fields(resource, resourceType, { ...notes, problems: [] }));
  const declaration = { resource, resourceType, claims, parent, strips: resourceType.strips?.(fields) ?? [], ...notes };
  declarations.set(resource, declaration);
  return declaration;
}

/** Whether the type's own test takes the change to a setting for an edit. Undefined if it has none for the field. */
export function isSettingEdited(base: Resource, head: Resource, field: string): boolean | "maybe" | undefined {
  const { resourceType } = claimsOf(head);
  const fieldsOf = (resource: Resource) =>
    new Fields(resource, resourceType, { problems: [], read: new Set(), assumesVersion: false });
  return resourceType.editTests?.[field]?.(fieldsOf(base), fieldsOf(head));
}

/** The lines of a resource's manifest that its claims answer for. */
export function consumedSpans({ dialect, type, span, fieldSpans }: Resource): Span[] {
  return isSupported(dialect, type) ? [span, ...Object.values(fieldSpans)] : [];
}

/** The scopes, besides its own, whose entries decide whether a claim is met and what its tool reads back. */
export function consultedScopes(claim: Claim, { readBack }: ResourceType): Scope[] {
  return [...(readBack?.needs(claim) ?? []), ...(claim.comparison?.needs ?? [])];
}

/** Called several times for every resource, and a loop is many times quicker than V8's `flatMap`. */
export function wantsOf(claims: readonly Claim[]): Entry[] {
  const entries: Entry[] = [];
  for (const { wants } of claims) for (const entry of wants) entries.push(entry);
  return entries;
}

/** The entries that a resource declares, whatever its lifecycle. */
export function wantedBy(resource: Resource): Entry[] {
  return wantsOf(claimsOf(resource).claims);
}

export function declaredEntries(parsedProjects: readonly ParsedProject[]): Entry[] {
  const resources = parsedProjects.flatMap((parsed) => parsed.resources);
  return uniqueBy(resources.flatMap(wantedBy), keyOf);
}
