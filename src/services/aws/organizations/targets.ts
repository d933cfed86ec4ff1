/** The control policies on each target that a change alters. A policy that is attached to nothing alters nobody's access. */
import { uniqueBy } from "../../../core/collections.ts";
import { lastWrites } from "../../../core/declared.ts";
import type { Entry, Slot } from "../../../core/entry.ts";
import type { Write } from "../../../core/rule.ts";
import type { State } from "../../../core/state.ts";
import { acceptedWrites, policyOf } from "../../documents.ts";
import type { PermissionContext, PermissionSubject, ServicePermissions } from "../../permissions.ts";
import { attachmentsOf, contentOf, idOf, targetNoun } from "./model.ts";

export interface AlteredTarget {
  /** The scope of its attachments. */
  readonly target: Slot;
  readonly write: Write;
  /** The id of the policy that is edited, attached or detached. */
  readonly policy: string;
}

export const isContent = ({ kind }: Slot) => kind === "scp" || kind === "rcp" || kind === "org-policy-content";

export function alteredTargets(context: PermissionContext): AlteredTarget[] {
  const altered = lastWrites(acceptedWrites(context)).flatMap((write) => {
    const { slot } = write;
    const attachments = isContent(slot) ? context.after.within(attachmentsOf(slot)) : [slot];
    return attachments
      .filter(({ kind }) => kind === "org-attachment")
      .map(({ kind, place, on, item: [policy = ""] }) => ({ target: { kind, place, on, item: [] }, write, policy }));
  });
  return uniqueBy(altered, ({ target, policy }) => `${target.place} ${target.on} ${policy}`);
}

/** The known documents of one kind that are attached to the target itself. */
export function documentsOn(state: State, target: Slot, kind: "scp" | "rcp"): Entry[] {
  return state
    .within(target)
    .flatMap(({ item: [id = ""] }) => contentOf(state, target.place, id) ?? [])
    .filter((entry) => entry.kind === kind);
}

function denying(documents: readonly Entry[]): PermissionSubject["before"] {
  const denies = documents.flatMap((entry) => policyOf(entry).statements).filter(({ effect }) => effect === "Deny");
  return { statements: [], opaque: [], denies };
}

/** An allow grants nothing by itself, so only denies are compared. A rule lists a change of allows as unchecked. */
export const organizationsPermissions: ServicePermissions = {
  subjects: (context) =>
    uniqueBy(alteredTargets(context), ({ target }) => `${target.place} ${target.on}`).flatMap(({ target, write }) =>
      (["scp", "rcp"] as const).flatMap((kind): PermissionSubject[] => {
        const [before, after] = [documentsOn(context.before, target, kind), documentsOn(context.after, target, kind)];
        if (before.length + after.length === 0) return [];
        const noun = `${kind === "scp" ? "every principal in" : "every caller of resources in"} ${targetNoun(idOf(target))}`;
        const sides = { before: denying(before), after: denying(after) };
        return [{ policyType: "identity", slot: target, noun, write, sources: [...before, ...after], ...sides }];
      }),
    ),
};
