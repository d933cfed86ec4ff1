import { type Entry, keyOf, type Scope, type Slot } from "./entry.ts";
import type { State } from "./state.ts";

/** What one part of a resource asks of the cloud. With `owns` it is exclusive; without, additive. */
export interface Claim {
  /** The manifest field that makes the claim. It pairs claims between base and head, and places findings. */
  readonly field: string;
  readonly wants: readonly Entry[];
  /** Whatever is in these scopes and is not wanted gets removed. */
  readonly owns?: readonly Scope[];
  /** Never removed by this claim, wanted or not. */
  readonly spares?: readonly Slot[];
  /** Spared too, where they cannot be listed. */
  readonly sparesAlso?: (slot: Slot) => boolean;
  /** The field is empty, which manages nothing. But the update that empties it removes all that it owned. */
  readonly clearsOnce?: true;
  /** An update that writes that other field leaves this one out, and records it as written. */
  readonly skippedWith?: Quirk & { readonly field: string };
  readonly comparison?: Comparison;
  /** Creation takes over an object that already has the name, where the tool would otherwise fail. */
  readonly adoptsExisting?: true;
  /** Creation only adds; what else is in scope goes at the next apply. */
  readonly addsFirst?: true;
  /** Dropping the field from the manifest stops managing it, and the cloud keeps what it has. */
  readonly staysWhenOmitted?: true;
  /** The manifest does not set the field. Creation still clears what it owns; after that it is unmanaged. */
  readonly unset?: true;
  /** An unset field that the controller fills in from the cloud once, and then enforces. */
  readonly lateInitialised?: true;
  /** Entries that the claim names and cannot create. Offline they are taken to exist. */
  readonly expects?: readonly Entry[];
  /** What destroying the resource does. By default it removes everything wanted or owned. */
  readonly onDelete?: "nothing" | { readonly keeps?: readonly Slot[]; readonly restores?: readonly Entry[] };
  /** Written once and never compared with the cloud again. */
  readonly writeOnly?: true;
  /** Why the tool never reads this claim back as written, whatever the cloud holds. */
  readonly perpetualDiff?: Quirk;
}

/** Why a tool does not do what its manifest says. */
export interface Quirk {
  /** A sentence without its full stop. */
  readonly reason: string;
  readonly fix: string;
  readonly respell?: { readonly from: string; readonly to: string };
  /** It rests on something about the cloud that was not read. */
  readonly assumed?: boolean;
  /** The tool gives up with an error, where it would otherwise try for ever. */
  readonly fails?: boolean;
}

/** For a tool whose comparison of a claim with the cloud can be wrong either way. */
export interface Comparison {
  /** Whatever in the manifest decides the result, besides the entries that are wanted. */
  readonly key: string;
  readonly needs: readonly Scope[];
  /** Why it writes nothing to the claim's field, although this cloud differs. */
  overlooks(cloud: State): Quirk | undefined;
  /** Why it sees a difference, although this cloud has none. */
  imagines(cloud: State): Quirk | undefined;
}

export function isSpared({ spares = [], sparesAlso }: Claim, slot: Slot): boolean {
  return spares.some((spared) => keyOf(spared) === keyOf(slot)) || sparesAlso?.(slot) === true;
}
