/**
 * An entry names its kind by text, so that entries stay plain data that can cross a thread or be stored. What a kind
 * means is defined by the service that owns it, with `defineKinds`.
 */

/** Each service adds the names of its kinds to this interface, so that a misspelt kind fails to compile. */
// biome-ignore lint/suspicious/noEmptyInterface: it is filled by declaration merging.
export interface Kinds {}

export type Kind = keyof Kinds;

/**
 * - `object`: says that a role, bucket or the like exists. Other entries on it go when it goes.
 * - `access`: decides what someone may do.
 * - `detail`: is compared and written, and grants nothing.
 * - `fact`: is only ever read.
 */
export type Nature = "object" | "access" | "detail" | "fact";

export interface EntryKind {
  readonly nature: Nature;
  /** The value is a policy document, compared in canonical form. */
  readonly document: boolean;
  /** Latchkey reviews these and leaves writing them to another tool. */
  readonly readOnly: boolean;
  /** Manifests declare these with resource types that Latchkey does not read, so another tool may remove them unseen. */
  readonly unmodelled?: true;
}

const definitions = new Map<string, EntryKind & { readonly service: string }>();

/** Makes a service's kinds known. Two services cannot share one. */
export function defineKinds<const Name extends string>(
  service: string,
  kinds: Readonly<Record<Name, EntryKind>>,
): Readonly<Record<Name, EntryKind>> {
  for (const [name, kind] of Object.entries<EntryKind>(kinds)) {
    if (definitions.has(name)) throw new Error(`The entry kind ${name} is defined twice`);
    definitions.set(name, { ...kind, service });
  }
  return kinds;
}

export function entryKind(kind: Kind): EntryKind & { readonly service: string } {
  const definition = definitions.get(kind);
  if (!definition) throw new Error(`No service defines the entry kind ${kind}`);
  return definition;
}
