import type { CloudReader } from "../core/cloud.ts";
import { type Entry, keyOf, objectKey, type Scope, type Slot, splitObject } from "../core/entry.ts";
import type { Resource } from "../core/resource.ts";
import type { State } from "../core/state.ts";

export interface UnmanagedContext {
  readonly cloud: State;
  /** The identities that apply the project. */
  readonly actors: readonly string[];
  /** An exclusive claim covers the entry, rather than a watched scope. */
  readonly isOwned: boolean;
  isDeclared(slot: Slot): boolean;
}

/** The entries of one grant, and what is known of the cloud that holds them. */
export interface LiveGrant {
  readonly entries: readonly [Entry, ...Entry[]];
  /** Of AWS, such as `aws-cn`. */
  readonly partition: string;
  readonly cloud: State;
}

/** Lines to add to the manifests. */
export interface Snippet {
  readonly language: "hcl" | "yaml";
  readonly text: string;
}

/** How a drift report looks for access of one service that no manifest declares. */
export interface ServiceDrift {
  /**
   * Where to look, given one declared entry. A scope that names neither an object nor an item is a whole listing, and
   * only its entries on a declared subject are reported.
   */
  watch(declared: Entry): Scope[];
  /** The same for all entries on one role, bucket or table. */
  subjectKey(slot: Slot): string;
  /** The same for the entries that are reported, adopted and removed as one grant. */
  grantKey(entry: Entry): string;
  /** The cloud puts it on a new object by itself. The model's own defaults need not be repeated here. */
  isAutomatic(entry: Entry): boolean;
  /** Whether a live entry that nothing declares is reported. */
  isUnmanaged(entry: Entry, context: UnmanagedContext): boolean;
  /** The names by which `drift.ignore` can match the entry's object. */
  objectNames(slot: Slot): string[];
  /** The words of the `aws` or `gcloud` command that removes the grant. Undefined where no one command safely does. */
  removalCommand(grant: LiveGrant): string[] | undefined;
  /** What the author of an object leaves to others by ignoring changes to a field, even one that is not set. */
  ignoredScopes?(object: Slot, isIgnored: (field: string) => boolean): Scope[];
  /** For a service where some values cost a call for each object, which is too slow for a whole account. */
  readonly bulk?: {
    /** The resource without the fields that are not compared. `object` is the first entry that it declares. */
    comparedPart(resource: Resource, object: Slot): Resource;
    /** Must pass the scopes of other services through. */
    reader(cloud: CloudReader): CloudReader;
  };
}

/** For a service where each entry is a grant of its own, on an object written `TYPE/NAME`. */
export const ONE_GRANT_PER_ENTRY: Pick<ServiceDrift, "subjectKey" | "grantKey" | "objectNames"> = {
  subjectKey: objectKey,
  grantKey: keyOf,
  objectNames: ({ on }) => [on, splitObject(on)[1]],
};

/**
 * For a service whose access is one policy on each resource. A declared policy is compared whole, so there is nothing
 * beside it to watch. Deleting a policy also deletes its denies, so no command is offered.
 */
export const RESOURCE_POLICY_DRIFT: ServiceDrift = {
  ...ONE_GRANT_PER_ENTRY,
  watch: () => [],
  isAutomatic: () => false,
  isUnmanaged: () => true,
  removalCommand: () => undefined,
};

/** As `--name value`. A value that starts with a dash is joined by `=`, so that it cannot be taken for an option. */
export function commandOptions(values: Readonly<Record<string, string>>): string[] {
  return Object.entries(values).flatMap(([name, value]) =>
    value.startsWith("-") ? [`--${name}=${value}`] : [`--${name}`, value],
  );
}
