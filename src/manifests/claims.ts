import type { Claim } from "../access/claim.ts";
import { uniqueBy } from "../access/collections.ts";
import { type Entry, keyOf } from "../access/entry.ts";
import type { Kind } from "../access/kinds.ts";
import { Fields, type Notes, type Problem } from "./fields.ts";
import type { Reading } from "./reading.ts";
import type { Resource } from "./resource.ts";
import type { Row } from "./row.ts";
import { rowFor } from "./rows.ts";

/** A resource as its behaviour row understands it. */
export interface Declaration {
  readonly resource: Resource;
  readonly row: Row;
  readonly claims: readonly Claim[];
  readonly problems: readonly Problem[];
  /** The fields that the claims depend on. */
  readonly read: ReadonlySet<string>;
  readonly strips: readonly Kind[];
  /** The claims depend on the provider's version, and nothing pins it. */
  readonly assumesVersion: boolean;
}

const declarations = new WeakMap<Resource, Declaration>();

export function claimsOf(resource: Resource): Declaration {
  const known = declarations.get(resource);
  if (known) return known;
  const row = rowFor(resource.dialect, resource.type);
  if (!row) throw new Error(`A reader emitted ${resource.type}, which has no behaviour row`);
  const notes: Notes = { problems: [], read: new Set(), assumesVersion: false };
  const fields = new Fields(resource, row, notes);
  const claims = row.claims(fields).map((claim) => ({ ...claim, field: fields.spell(claim.field) }));
  const declaration = { resource, row, claims, strips: row.strips?.(fields) ?? [], ...notes };
  declarations.set(resource, declaration);
  return declaration;
}

export function wantsOf(claims: readonly Claim[]): Entry[] {
  return claims.flatMap((claim) => claim.wants);
}

/** The entries that a resource declares, whatever its lifecycle. */
export function wantedBy(resource: Resource): Entry[] {
  return wantsOf(claimsOf(resource).claims);
}

export function declaredEntries(readings: readonly Reading[]): Entry[] {
  const resources = readings.flatMap((reading) => reading.resources);
  return uniqueBy(resources.flatMap(wantedBy), keyOf);
}
