import type { Claim } from "./claim.ts";
import type { Entry, Scope, Slot } from "./entry.ts";
import type { Fields } from "./fields.ts";
import type { Kind } from "./kind.ts";
import type { Destination, Resource } from "./resource.ts";
import type { State } from "./state.ts";

/**
 * What the tool does when a field of an existing resource is edited. A field with no outcome converges in place.
 *
 * - `replaced`: the old grant is removed and the new one made.
 * - `renamed`: the object takes its access along to the new name.
 * - `leaked`: the new grant is made and the old one forgotten.
 * - `ignored`: nothing happens, and the resource looks healthy.
 * - `refused`: nothing happens, to any field, and the resource reports an error.
 * - `loops`: nothing happens, and the tool tries again for ever.
 */
export type EditOutcome = "replaced" | "renamed" | "leaked" | "ignored" | "refused" | "loops";

/** How one tool treats one resource type. */
export interface ResourceType {
  /** Names fields as Terraform does. The first claim stands for the resource itself. */
  claims(fields: Fields): Claim[];
  /** By field, as this tool's manifests spell it. */
  readonly edits: Readonly<Record<string, EditOutcome>>;
  /**
   * For those of `edits` that are settings and no access: whether this change to one is an edit with that outcome.
   * `maybe` is for a change whose outcome the cloud or the tool's state decides.
   */
  readonly editTests?: Readonly<Record<string, (before: Fields, after: Fields) => boolean | "maybe">>;
  /** This tool's name for a top-level field that `claims` asks for. */
  readonly spelling?: (field: string) => string;
  /** This tool's name for a field inside a block. */
  readonly nestedSpelling?: (field: string) => string;
  /** The Terraform provider version whose behaviour a resource of this version has. */
  readonly providerVersion?: (version: string) => string;
  /** What the tool clears off an object in order to delete it. Anything else that needs the object stops the deletion. */
  readonly strips?: (fields: Fields) => readonly Kind[];
  /** For a queue, a bucket or the like, which has access on it whether or not it declares any. */
  readonly parent?: (fields: Fields) => Parent;
  /**
   * Kubernetes kinds: it is simulated only for what is destroyed with it. In all else it counts as a kind that holds no
   * access, so its manifest is still searched, as a function's is for its role.
   */
  readonly isOnlyParent?: true;
  /** When the cloud differs: `replaces` revokes all that it reads and grants again; `fails` only reports an error. */
  readonly onDifference?: "replaces" | "fails";
  /** The tool grants before it revokes. */
  readonly grantsFirst?: true;
  readonly readBack?: ReadBack;
  /**
   * Kubernetes kinds: the fields that can be filled from another object, as `role` is by `roleRef` or `roleSelector`.
   * A field inside a block is keyed `BLOCK.FIELD`.
   */
  readonly references?: Readonly<Record<string, ReferenceTarget>>;
  /** Kubernetes kinds: the cloud assigns the external name, so `metadata.name` does not stand in for it. */
  readonly cloudAssignsId?: true;
  /** Kubernetes kinds: the fields of `status.atProvider` that follow from the manifest. A Composition can patch from them. */
  readonly observed?: Readonly<Record<string, ReferenceTarget["value"] | "externalName">>;
}

/** What goes when a resource is destroyed. No entry need stand for it, so one with nothing on it stays out of plans. */
export interface Parent {
  /** The access on it, whoever wrote that. */
  readonly scopes: readonly Scope[];
  /** What the cloud gives every new one, and so is not lost with this one. */
  readonly defaults?: readonly Slot[];
  /** Whether the cloud gives the entry to whoever makes a new one. That is one of `actors`, or anyone if there are none. */
  givesCreator?(entry: Entry, actors: readonly string[]): boolean | "maybe";
  /** What else is lost: "its messages". */
  readonly contents: string;
}

/** The kind that a reference points at, and the value that it takes from the object that it finds. */
export interface ReferenceTarget {
  readonly kind: string;
  /** The first part of the kind's API group, when that is not the referrer's own. */
  readonly service?: string;
  /** What the value is, such as `name` or `arn`. */
  readonly attribute: string;
  /** The list field that is filled. Without it, the reference fills one value. */
  readonly list?: string;
  /** The one value's field, where the Ref is not named after it. */
  readonly field?: string;
  value(target: ReferencedObject): string;
  /** What is known of the value when the object is not found. By default nothing is, and the value is `unknown`. */
  unresolved?(unknown: string, referrer: ReferencedObject): string;
}

export interface ReferencedObject {
  readonly address: string;
  externalName(): string;
  destination(): Destination;
  field(name: string): string | undefined;
}

/** For a tool whose refresh sees something other than the entries that it claims. */
export interface ReadBack {
  /** What else in the cloud decides what it sees. */
  needs(claim: Claim): Scope[];
  /** Why the claim never reads back as written from a cloud that has converged. */
  mismatch(claim: Claim, refresh: Refresh): Claim["perpetualDiff"];
}

export interface Refresh {
  readonly cloud: State;
  readonly resource: Resource;
  readonly actors: readonly string[];
  /** Known not to be in the cloud, rather than just not read. */
  isAbsent(slot: Slot): boolean;
}
