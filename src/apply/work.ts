import { unique } from "../core/collections.ts";
import { objectKey } from "../core/entry.ts";
import { hashOf } from "../core/json.ts";
import { entryKind } from "../core/kind.ts";
import type { Mode, Operation, Shown } from "../core/operation.ts";
import type { Plan } from "../plan/index.ts";
import { requires } from "../services/entries.ts";
import { serviceOf } from "../services/index.ts";

export type WritingMode = Exclude<Mode, "review">;

export function shownOf(plan: Plan): Shown {
  const leftovers = operationsFor(plan, "cleanup");
  const own = [...operationsFor(plan, "manage"), ...leftovers];
  const undone = leftUndone(plan);
  return {
    ...(undone.length > 0 && { undone }),
    operations: own.map(({ id }) => id),
    leftovers: leftovers.map(({ id }) => id),
    identities: identitiesOf(own),
    addsGrants: pendingGrants(plan).length > 0,
  };
}

/** The shown operations that Latchkey was to make in this mode. Ids leave out the mode, so consent is kept per mode. */
export function agreedTo({ operations, leftovers }: Shown, mode: WritingMode): Set<string> {
  const ofCleanup = new Set(leftovers);
  return mode === "cleanup" ? ofCleanup : new Set(operations.filter((id) => !ofCleanup.has(id)));
}

/** The operations that are Latchkey's to make in one mode, in the plan's order. Read-only kinds are another tool's. */
export function operationsFor({ operations }: Plan, mode: WritingMode): Operation[] {
  const own = operations.filter((operation) => operation.mode === mode && !entryKind(operation.entry.kind).readOnly);
  return mode === "manage" ? own : own.filter(({ action, leftover }) => action === "remove" && leftover);
}

/** The operations of `manage` and `cleanup` projects that neither Latchkey nor their own tool will make. */
export function madeByNobody(plan: Plan): Operation[] {
  const own = new Set([...operationsFor(plan, "manage"), ...operationsFor(plan, "cleanup")]);
  return plan.operations.filter(
    (operation) =>
      !own.has(operation) && (operation.mode === "manage" || (operation.missedByOwner && bearsOnAccess(operation))),
  );
}

/** What the change asks for that a finished apply has still not brought about, in words that are safe to publish. */
export function leftUndone(plan: Plan): string[] {
  const operations = madeByNobody(plan).map(({ summary, mode }) =>
    mode === "manage"
      ? `${summary}. Latchkey only reviews this kind of access: make that change by other means.`
      : `${summary}. The project's own tool will not do this, and cleanup may not.`,
  );
  const unchecked = plan.unchecked.filter(({ project }) => plan.managed?.includes(project));
  return unique([...operations, ...unchecked.map(({ reason }) => reason)]);
}

/** The grants, of any project, that the cloud does not show yet. */
export function pendingGrants({ operations }: Plan): Operation[] {
  return operations.filter((operation) => operation.action === "put" && bearsOnAccess(operation));
}

export function bearsOnAccess({ entry }: Operation): boolean {
  return entryKind(entry.kind).nature !== "detail";
}

/** The objects written and those they need, hashed because names can be sensitive. The cloud's own need no lock. */
export function identitiesOf(operations: readonly Operation[]): string[] {
  const slots = operations.flatMap(({ entry }) => [entry, ...requires(entry)]);
  const writable = slots.filter((slot) => !serviceOf(slot).operations.order.isCloudOwned(slot));
  return unique(writable.map((slot) => hashOf(objectKey(slot), 32)));
}
