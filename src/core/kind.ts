/**
 * An entry names its kind by text, so that entries stay plain data that can cross a thread or be stored. What a kind
 * means is defined by the service that owns it, with `defineKinds`.
 */
import type { Json } from "./json.ts";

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

/** The form that AWS demands of the policy on one type of resource. Every statement needs a `Principal`. */
export interface ResourcePolicyForm {
  readonly type: "resource";
  /** A statement must have a `Resource` or a `NotResource`. */
  readonly needsResource: boolean;
  /** Each resource must be `*` or an ARN. */
  readonly needsArns: boolean;
  /** It takes no character above U+00FF. */
  readonly isLatin1?: true;
  /** For a service that refuses a policy which names another resource than the one that it is on. */
  readonly confinedTo?: {
    /** "bucket", as in "outside the bucket". */
    readonly noun: string;
    /** Whether the resource, which may hold wildcards and symbols, may be the object `on` or lie within it. */
    mayInclude(on: string, resource: string): boolean;
  };
}

/** What sort of policy a document is, which decides the elements that it must and must not have. */
export type DocumentForm = { readonly type: "identity" } | { readonly type: "trust" } | ResourcePolicyForm;

/** A kind's document: its form, and how two of them are compared. `policyDocument` in `policy/` makes one. */
export type DocumentKind = DocumentForm & {
  /** Equal for two documents exactly when the cloud treats them alike. */
  canonicalise(document: Json): string;
};

/** Which names in a slot the cloud compares without regard to case, given the slot's `on`. */
export type IgnoresCase = (on: string) => "nothing" | "object" | "object-and-item";

export const CASE_SENSITIVE: IgnoresCase = () => "nothing";

export interface EntryKind {
  readonly nature: Nature;
  /** Set where the value is a policy document, which is then compared in canonical form. */
  readonly document: DocumentKind | false;
  readonly ignoresCase: IgnoresCase;
  /** Latchkey reviews these and leaves writing them to another tool. */
  readonly readOnly: boolean;
  /** Manifests declare these with resource types that Latchkey does not read, so another tool may remove them unseen. */
  readonly unmodelled?: true;
  /** An object that a plan meets only where a manifest refers to it, so that a redacted plan may name it. */
  readonly onlyReferenced?: true;
  /** For a `detail`: the only items that are reported when they stay behind, because they loosen access. */
  readonly reportedWhenLeft?: readonly string[];
  /** Its object always has one, as a role has a trust policy, so it comes and goes with the object. */
  readonly mandatory?: true;
  /** For a `detail` that is shown among the changes, and reported when it stays behind. */
  readonly listed?: true;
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
