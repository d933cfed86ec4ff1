import type { Claim } from "../../core/claim.ts";
import type { Entry, Scope } from "../../core/entry.ts";
import type { Fields } from "../../core/fields.ts";
import type { Kind } from "../../core/kind.ts";
import { regionalPlace } from "../../core/places.ts";
import type { ResourceType } from "../../core/resource-type.ts";

/** The edits of a resource that is replaced when any of these fields changes. */
export function replacedBy(...fields: string[]): ResourceType["edits"] {
  return Object.fromEntries(fields.map((field) => [field, "replaced"]));
}

/** A claim on exactly these entries within one scope. */
export function exclusive(field: string, scope: Scope, wants: readonly Entry[]): Claim {
  return { field, wants, owns: [scope] };
}

/** An entry inside a scope: its item is the scope's, followed by `item`. */
export function entryIn(scope: Scope & { on: string }, item: readonly string[], value: Entry["value"] = true): Entry {
  return { ...scope, item: [...scope.item, ...item], value };
}

/** All entries of one kind on an IAM object of the resource's account. */
export function scopeOn({ destination }: Fields, on: string, kind: Kind): Scope & { on: string } {
  return { kind, place: destination.account, on, item: [] };
}

/** The account and region that the resource is applied to. */
export function placeOf({ destination }: Fields): string {
  return regionalPlace(destination.account, destination.region);
}
