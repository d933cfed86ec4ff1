import type { Claim } from "../../access/claim.ts";
import { isObjectEntry, keyOf } from "../../access/entry.ts";
import { sameJson } from "../../access/json.ts";
import { claimsOf, wantsOf } from "../../manifests/claims.ts";
import type { Problem } from "../../manifests/fields.ts";
import type { Resource } from "../../manifests/resource.ts";
import type { EditOutcome } from "../../manifests/row.ts";
import { type Pair, type Party, retentionOf } from "../change/pairs.ts";
import type { Cause } from "../scene.ts";
import { signature } from "./edits.ts";

/** What the tool does about a resource in the apply that follows the merge. */
export type Step = "keep" | "create" | "update" | "replace" | "leak" | "delete" | "forget";

/** A claim as a tool holds it. With `anyValue` it restores what is missing and leaves what differs. */
export type Held = Claim & { readonly anyValue?: true };

/** An edit that never reaches the cloud. */
export interface Blocked {
  readonly outcome: Extract<EditOutcome, "ignored" | "refused" | "loops"> | "cached" | "asked";
  readonly fields: readonly string[];
  /** For `asked`, the setting by which the author asks for it. */
  readonly by?: string;
}

/** A resource as it acts in a rehearsal. */
export interface Agent extends Pair {
  /** Head, or base for a resource that is gone. */
  readonly party: Party;
  readonly step: Step;
  /** Latchkey applies it, not its own tool. */
  readonly managed: boolean;
  /** What it last applied. */
  readonly remembered: readonly Claim[];
  /** What whoever applies it goes on enforcing. */
  readonly enforced: readonly Held[];
  /** What head asks for, less the edits that its author says to ignore. */
  readonly intended: readonly Held[];
  /** The edited fields that its own tool cannot change in place. */
  readonly edited: readonly string[];
  readonly blocked?: Blocked;
}

/** An observe-only object describes what others manage. */
export function isObserver({ lifecycle }: Resource): boolean {
  return lifecycle.inertBy !== undefined && !lifecycle.paused;
}

/** The setting by which its author asks that what the resource lets go of stay in the cloud. */
export function keptBy({ retainedBy, step, edited, base, head }: Agent): string | undefined {
  if (!base || !head) return retainedBy;
  const setting = retentionOf(head.resource) ?? retentionOf(base.resource);
  if (step === "forget") return setting ?? "its lifecycle";
  return edited.length > 0 ? setting : undefined;
}

/** A replacement that is made first, under the name that the old object still has. It fails and changes nothing. */
export function collidesWithItself({ step, party, remembered, enforced }: Agent): boolean {
  if (step !== "replace" || !party.resource.lifecycle.createBeforeDestroy) return false;
  const [old, made] = [wantsOf(remembered)[0], wantsOf(enforced)[0]];
  return old !== undefined && made !== undefined && isObjectEntry(old) && keyOf(old) === keyOf(made);
}

export function causeOf(agent: Agent, field?: string): Cause {
  const { resource, project } = agent.party;
  return { resource, field, side: agent.head ? "head" : "base", project: project.id, mode: project.mode };
}

/** Whether the change alters anything about the resource that bears on access. */
export function isTouched({ step, base, head, remembered, enforced, blocked }: Agent): boolean {
  if (step === "keep") return false;
  if (step !== "update" || !base || !head) return remembered.length + enforced.length + problemsOf(head).length > 0;
  return (
    blocked !== undefined ||
    signature(remembered) !== signature(enforced) ||
    !sameJson(problemsOf(base), problemsOf(head))
  );
}

function problemsOf(party: Party | undefined): readonly Problem[] {
  return party ? claimsOf(party.resource).problems : [];
}
