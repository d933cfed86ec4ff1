import type { Entry, Scope, Slot } from "../core/entry.ts";
import type { Json } from "../core/json.ts";
import type { Kind } from "../core/kind.ts";
import type { RuleContext, Violation, Write } from "../core/rule.ts";
import type { SymbolInfo } from "../core/symbol.ts";
import type { Permission } from "../policy/permission.ts";

/** The most that the cloud takes of one kind of entry. The entries on one object are measured together. */
export interface Limit {
  readonly kind: Kind;
  /** The type of object that it holds for, if not all: `role`. */
  readonly objectType?: string;
  /** `count` counts entries, `size` is that of one document, and `total-size` adds up an object's documents. */
  readonly measure: "count" | "size" | "total-size";
  /** What follows the number in a message: "managed policies". */
  readonly unit: string;
  readonly highest: number;
  /** What an account starts with, where it can be raised. */
  readonly initial?: number;
  /** Where the account's own value is, and the amount up to which no account's can be reached, so it is not read. */
  readonly quota?: { slot(place: string): Slot; readonly readAbove: number };
  /** How to get under it, where the usual advice does not fit. */
  readonly advice?: string;
  /** Which entries of the kind count, if not all. */
  counts?(entry: Entry): boolean;
  /** For a limit that is not on the entry's own object: the entries that share it, and whose limit it is. */
  sharedBy?(slot: Slot): { readonly scope: Scope; readonly holder: Slot };
}

export function countLimit(kind: Kind, unit: string, highest: number): Limit {
  return { kind, measure: "count", unit, highest };
}

/** Whitespace is not counted. */
export function sizeLimit(kind: Kind, highest: number): Limit {
  return { kind, measure: "size", unit: "characters", highest };
}

/** A statement that grants nothing. `key` tells it from other faults, whichever document holds it. */
export type StatementFault = Omit<
  Violation<
    "unknown-action" | "action-resource-mismatch" | "bad-condition" | "bad-resource" | "bad-principal" | "bad-variable"
  >,
  "subject" | "cause"
> & {
  readonly key: string;
};

/** How to report an entry that a change takes out of the code and leaves in the cloud. */
export interface LeftoverReport {
  /** It is named even when its whole object stays, which otherwise stands for all that is on it. */
  readonly isNamedBesideObject?: true;
  /** What follows "stays" in place of "on": "attached to". */
  readonly relation?: string;
  /** Its value as a user would say it, where the entry's name does not tell what it grants. */
  readonly value?: string;
  /** Removing it would lock an actor out, so that it stays is only a note. */
  readonly isNeededByActor?: boolean;
  /** For an entry that a provider never removes: which entries those are, and what to do, as a whole sentence. */
  readonly spared?: { readonly entries: string; readonly advice: string };
}

/** How a manifest says "none" in a field whose omission means "not managed". */
export interface EmptyValue {
  readonly value: Json;
  /** The field with that value, as it is written. */
  readonly text: string;
}

/** What the rules in `src/rules` need to know about a service. */
export interface ServiceChecks {
  readonly limits: readonly Limit[];

  /** A sentence on what the plan takes for granted about an entry that the change writes or removes. It names nothing that is live. */
  assumption?(write: Write, context: RuleContext): string | undefined;

  /** Whether another setting keeps this open policy from taking effect. A rule of the service must then report it. */
  isExposureBlocked?(context: RuleContext, policy: Entry): boolean;
  /** What `isExposureBlocked` needs read from the cloud. */
  exposureNeeds?(context: RuleContext): Scope[];
  /** Why it is public and what to do, in whole sentences, for an entry that manifests do not write as a policy. */
  whyPublic?(entry: Entry): string | undefined;
  /** Whether the permit is for an account of the cloud's own, which is then not reported as a foreign one. */
  isForCloudAccount?(permit: Permission): boolean;

  /** Replaces the comparison of actions with resources, for a document whose statements name no resource by ARN. */
  statementFaults?(policy: Entry): StatementFault[] | undefined;
  /** What the service does with a statement whose action cannot apply, if it does not just ignore it. */
  readonly onMismatch?: string;
  /** The action prefixes for which AWS's list of resource types is known to be complete, so a mismatch is an error. */
  readonly exactActionPrefixes?: readonly string[];

  leftover?(entry: Entry, context: RuleContext): LeftoverReport | undefined;
  /** By field name. */
  readonly emptyValues?: Readonly<Record<string, EmptyValue>>;
  /** The text by which an exclusive list would name the slot, so that adding it can be suggested. */
  listedAs?(slot: Slot): string | undefined;
  /** The cloud refuses to add an entry to a slot that has one, where it would otherwise overwrite that. */
  readonly refusesOverwrite?: true;
  /** The name that must be unique in the object's place, where two different objects can collide on it. */
  uniqueName?(object: Slot): string | undefined;

  /** For a principal that grants store by a hidden unique id: the name that grants give it, and what to do instead of recreating it. */
  principalIdentity?(object: Entry, partition: string): { readonly name: string; readonly advice: string } | undefined;
  /** The principal that the entry is bound to by its unique id. Policy documents are read without this. */
  boundPrincipal?(entry: Entry): string | undefined;
  /**
   * How an unknown value varies with whoever runs the tool: by `actor` where there are several, and otherwise by
   * `session` where it names one. Every service is asked, since the value can be in any entry.
   */
  variesWithCaller?(symbol: SymbolInfo, actors: readonly string[]): "actor" | "session" | undefined;
  /** A rule of the service already reports the caller's own session in this slot. */
  reportsCallerSession?(slot: Slot): boolean;
}
