import type { Sensitivity } from "../plan/index.ts";
import type { Entry, Scope, Slot } from "./entry.ts";
import type { Side } from "./finding.ts";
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

/** A rehearsed change, as questions see it. They see base against itself too, which tells what is introduced. */
export interface RuleContext {
  /** The cloud now: live where it was read, else base at rest. */
  readonly before: State;
  /** The worst moment of the first apply: every removal that can come first has, and no grant has. */
  readonly midway: State;
  /** The cloud after the first apply. */
  readonly applied: State;
  /** The cloud at rest. Where it never rests, entries that head declares are in it. */
  readonly after: State;
  /** In the worst order that can happen. Writes that change nothing are left out. */
  readonly writes: readonly Write[];
  /** What head declares on the objects that the change touches. Standing problems are looked for only here. */
  readonly focus: readonly Entry[];
  readonly actors: readonly Actor[];
  /** The AWS accounts that the config names, between which access is not foreign. */
  readonly ownAccounts: readonly string[];
  /** From the config: the roles that each Google actor holds on its project or above. */
  readonly projectRoles: Readonly<Record<string, readonly string[]>>;
  /** Whether the scope was read from the cloud, so that absence from `before` is a fact. */
  isLive(scope: Scope): boolean;
  /** The resource that declares the slot: in head, else in base. */
  declarer(slot: Slot): Cause | undefined;
  /** False for text that the plan may not show: in a discreet plan, whatever the manifests do not hold. */
  mayName(text: string): boolean;
  readonly sensitivity: Sensitivity;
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

/** One thing that a question found. Hazards with one rule and one causing block become one finding. */
export interface Violation {
  readonly rule: RuleId;
  /** What is at stake, the same in both rehearsals and free of file, line and address. */
  readonly subject: string;
  readonly cause: Cause;
  /** Hazards of one rule that share this are one finding, whichever blocks they are in. */
  readonly together?: string;
  /** Given when it is not the rule's own. */
  readonly severity?: Severity;
  /** What happens and to whom, with no full stop. It names the principal and the access at stake. */
  readonly title: string;
  /** Why, then what to change, in whole sentences. */
  readonly detail: string;
  /** For an error that predicts a failed apply: the slots that the cloud will not write, or the scopes that it will not add to. */
  readonly refused?: readonly Scope[];
  /** Applied to `cause`, unless it has a resource of its own. */
  readonly remedy?: Remedy;
}

/** A symbol or an unread document decides the answer. Listed as unchecked unless base against itself has it too. */
export interface Undecided {
  readonly subject: string;
  readonly cause: Cause;
  readonly reason: string;
}

export interface RuleResult {
  readonly violations?: readonly Violation[];
  readonly undecided?: readonly Undecided[];
  /** Whole sentences, for assumptions that decided something. */
  readonly assumptions?: readonly string[];
}

/** One check of a simulated change. It is also run on base against itself, which tells what the change introduces. */
export interface Rule<Context = RuleContext> {
  /** The ids of the findings that it can raise. */
  readonly ids: readonly RuleId[];
  /** It asks whether an actor can make the change and go on after it, so it is run on cleanup's removals too. */
  readonly aboutActors?: true;
  /** What to read from the cloud, beyond the changed entries. Asked again after each read, until nothing is new. */
  needs(context: RuleContext): Scope[];
  check(context: Context): RuleResult | Promise<RuleResult>;
}
