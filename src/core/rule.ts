import type { Entry, Scope, Slot } from "./entry.ts";
import type { PathStep, Side } from "./finding.ts";
import type { Json } from "./json.ts";
import type { Mode } from "./operation.ts";
import type { Resource } from "./resource.ts";
import type { RuleId, Severity } from "./rule-ids.ts";
import type { State } from "./state.ts";

/** The resource, and the field of it, that something is traced to. */
export interface Cause {
  readonly resource: Resource;
  readonly field?: string;
  readonly side: Side;
  readonly project: string;
  readonly mode: Mode;
}

export interface Write {
  readonly slot: Slot;
  /** Absent for a creation. */
  readonly before?: Entry;
  /** Absent for a removal. */
  readonly after?: Entry;
  readonly cause: Cause;
  /** 1 is the apply that follows the merge. */
  readonly round: number;
}

export interface Actor {
  /** A role, user or session ARN, or a Google address. */
  readonly id: string;
  /** The projects that it applies. */
  readonly projects: readonly string[];
  /** It is Latchkey itself. */
  readonly own: boolean;
}

/** A team's own rule, from the config: only these principals may do these actions to this resource. */
export interface Guard {
  readonly name: string;
  readonly actions: readonly string[];
  readonly resource: string;
  readonly only: readonly string[];
}

/** Hides values that the manifests mark as sensitive. */
export interface Redactor {
  /** The message without the sensitive values that it quotes. `about` says which resources or slots it concerns. */
  redact(
    message: string,
    about?: { readonly resources?: readonly Resource[]; readonly slots?: readonly Slot[] },
  ): string;
  /** Whether the documents in these slots take the action only from a sensitive value. */
  redactsAction(action: string, slots: readonly Slot[]): boolean;
  /** Whether the entry holds an external id, or anything that a message would not show. */
  isRevealing(entry: Entry): boolean;
  /** The entry's value as text, without external ids and sensitive parts. */
  valueText(entry: Entry | undefined): string | undefined;
}

/** A simulated change, as rules see it. */
export interface RuleContext {
  /** The cloud now: live where it was read, else what applying base leads to. */
  readonly before: State;
  /** The worst moment of the first apply: every removal that can come first has, and no grant has. */
  readonly midway: State;
  /** The cloud after the first apply. */
  readonly applied: State;
  /** The cloud once further applies change nothing. If they never converge, it holds the entries that head declares. */
  readonly after: State;
  /** In the worst order that can happen. Writes that change nothing are left out. */
  readonly writes: readonly Write[];
  /** What head declares on the objects that the change touches. Existing problems are looked for only here. */
  readonly focus: readonly Entry[];
  /** The resources whose objects the change makes anew, for those that no entry stands for, such as an S3 bucket. Base against itself has none. */
  readonly created?: readonly Cause[];
  /** The file of a new or edited input that could not be read, such as a module. It may create any object that is missing. */
  readonly unreadCreator?: string;
  readonly actors: readonly Actor[];
  /** The AWS accounts that the config names, between which access is not foreign. */
  readonly ownAccounts: readonly string[];
  /** From the config: the roles that each Google actor holds on its project or above. */
  readonly projectRoles: Readonly<Record<string, readonly string[]>>;
  readonly guards: readonly Guard[];
  /** Whether the scope was read from the cloud, so that absence from `before` is a fact. */
  isLive(scope: Scope): boolean;
  /** Why the scope could not be read, where the cloud was asked and refused or failed. */
  readFailure(scope: Scope): string | undefined;
  /** The resource that declares the slot: in head, else in base. */
  declarer(slot: Slot): Cause | undefined;
  /** Whether the tool applies the resource that declares `other` in head before it starts on the one that declares `slot`. */
  waitsFor(slot: Slot, other: Slot): boolean;
  /** Whether a project of head declares the slot that is not simulated with these, being taken for another environment. */
  isDeclaredOutside?(slot: Slot): boolean;
  /** False for text that the plan may not show: in a redacted plan, whatever the manifests do not hold. */
  mayName(text: string): boolean;
  readonly sensitivity: Redactor;
  /** The slots as a phrase. Those that may not be named are counted. */
  phrase(slots: readonly Slot[]): string;
}

/** An edit that may clear a finding. It is offered only if planning the edited file shows that it does. */
export type Remedy = { readonly resource?: Resource } & (
  | { readonly edit: "rename-object" }
  | { readonly edit: "set-field"; readonly field: string; readonly value: Json; readonly replaces?: string }
  | { readonly edit: "add-item"; readonly field: string; readonly item: string }
  | { readonly edit: "replace-text"; readonly from: string; readonly to: string }
  | { readonly edit: "add-moved"; readonly from: string }
);

/** One thing that a rule found. Violations with one id and one causing block become one finding. */
export interface Violation<Id extends RuleId = RuleId> {
  readonly rule: Id;
  /** What is at stake, the same in the simulations of base and head, and free of file, line and address. */
  readonly subject: string;
  /** One that base has too still counts as introduced if this differs. It is no part of the finding's id. */
  readonly fingerprint?: string;
  readonly cause: Cause;
  /** Violations with one id that share this are one finding, whichever blocks they are in. */
  readonly together?: string;
  /** Given when it is not the rule's own. */
  readonly severity?: Severity;
  /** What happens and to whom, with no full stop. It names the principal and the access at stake. */
  readonly title: string;
  /** Why, then what to change, in whole sentences. */
  readonly detail: string;
  /** A sentence on an edit that clears this violation alone. A finding ends with the edits of all its violations. */
  readonly ownEdit?: string;
  /** For an error that predicts a failed apply: the slots that the cloud will not write, or the scopes that it will not add to. */
  readonly refused?: readonly Scope[];
  /** It is left out where that rule reports the same field, and so says more. */
  readonly yieldsTo?: RuleId;
  readonly path?: readonly PathStep[];
  /** Applied to `cause`, unless it has a resource of its own. */
  readonly remedy?: Remedy;
}

/** A symbol or an unread document decides the result. Listed as unchecked unless base against itself has it too. */
export interface Undecided {
  readonly subject: string;
  readonly cause: Cause;
  readonly reason: string;
}

export interface RuleResult<Id extends RuleId = RuleId> {
  readonly violations?: readonly Violation<Id>[];
  readonly undecided?: readonly Undecided[];
  /** Whole sentences, for assumptions that decided something. */
  readonly assumptions?: readonly string[];
}

interface RuleDefinition<Context, Id extends RuleId> {
  /** The ids of the findings that it can raise. Empty for a rule that only lists things as unchecked. */
  readonly ids: readonly Id[];
  /** It checks whether an actor can make the change and go on after it, so it is run on cleanup's removals too. */
  readonly aboutActors?: true;
  /**
   * What `check` needs read from the cloud, beyond the changed entries. It must not count on another rule's reads.
   * It is called again after each read, until it names nothing new.
   */
  needs(context: RuleContext): Scope[];
  readonly check: (context: Context) => RuleResult<NoInfer<Id>> | Promise<RuleResult<NoInfer<Id>>>;
}

declare const checked: unique symbol;

/** One check of a simulated change. It is also run on base against itself, which tells what the change introduces. */
export type Rule<Context = RuleContext> = RuleDefinition<Context, RuleId> & { readonly [checked]: true };

/** The only way to make a rule, so that one whose `check` can raise an id outside `ids` fails to compile. */
export function defineRule<const Id extends RuleId, Context = RuleContext>(
  definition: RuleDefinition<Context, Id>,
): Rule<Context> {
  const rule: RuleDefinition<Context, RuleId> = definition;
  return rule as Rule<Context>;
}
