import type { Entry, Scope, Slot } from "./entry.ts";

/** What one part of a resource asks of the cloud. With `owns` it is exclusive; without, additive. */
export interface Claim {
  /** The manifest field that makes the claim. It pairs claims between base and head, and places findings. */
  readonly field: string;
  readonly wants: readonly Entry[];
  /** Whatever is in these scopes and is not wanted gets removed. */
  readonly owns?: readonly Scope[];
  /** Never removed by this claim, wanted or not. */
  readonly spares?: readonly Slot[];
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
  readonly perpetualDiff?: {
    /** A sentence without its full stop. */
    readonly reason: string;
    readonly fix: string;
    readonly respell?: { readonly from: string; readonly to: string };
  };
}
