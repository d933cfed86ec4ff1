/**
 * Decides the action for one resource from its two versions and its type's `edits`. For example, when an attachment's
 * policy is edited, a type that says `replaced` gives `replace`; one that says `leaked` gives `leak`; and one that says
 * `ignored` gives an `update` that is `blocked` and goes on enforcing the old policy.
 */
import type { Claim } from "../../core/claim.ts";
import { memoize, unique } from "../../core/collections.ts";
import { keyOf } from "../../core/entry.ts";
import { sameJson } from "../../core/json.ts";
import type { Resource } from "../../core/resource.ts";
import type { EditOutcome } from "../../core/resource-type.ts";
import { code } from "../../core/text.ts";
import { claimsOf, wantedBy, wantsOf } from "../../tools/claims.ts";
import { toolOf } from "../../tools/index.ts";
import type { Action } from "../../tools/tool.ts";
import { editedFields, possiblyUneditedFields, withFieldsOf } from "./edits.ts";
import type { ResourcePair } from "./pairs.ts";
import { type BlockedEdit, type EnforcedClaim, isObserver, type ResourceChange } from "./resource-change.ts";

const ownClaims = memoize((resource: Resource) => enforcedClaims(resource, resource));

/** Decides what the tool, or Latchkey, does about a resource, and what it enforces afterwards. */
export function planResourceChange(pair: ResourcePair): ResourceChange {
  const latest = pair.head ?? pair.base;
  if (!latest) throw new Error("A pair has no side");
  const managed = latest.project.mode === "manage";
  const base = pair.base && !isObserver(pair.base.resource) ? pair.base.resource : undefined;
  const head = pair.head && !isObserver(pair.head.resource) ? pair.head.resource : undefined;
  const lastApplied = base ? ownClaims(base) : [];
  // V8 is many times slower at a literal that starts with a spread and then adds to it.
  const changeWith = (action: Action, claims: readonly EnforcedClaim[] = []): ResourceChange => ({
    action,
    latest,
    managed,
    lastApplied,
    enforced: claims,
    desired: claims,
    edited: [],
    ...pair,
  });

  if (!head) {
    if (!base) return changeWith("keep");
    const kept = pair.head !== undefined || pair.retainedBy !== undefined || (pair.rootDeleted && !managed);
    return changeWith(kept ? "forget" : "delete");
  }
  if (!base) return changeWith("create", head.lifecycle.paused ? [] : enforcedClaims(head, head));
  if (isUnchanged(base, head)) return changeWith("keep", lastApplied);

  const asked = findIgnoredEdit(base, head);
  const written = withFieldsOf(head, base, asked?.fields ?? []);
  const possiblyBlocked = managed ? [] : possiblyUneditedFields(base, written, blockingFields(base, written));
  const wanted = withFieldsOf(written, base, possiblyBlocked);
  const desired = enforcedClaims(wanted, head);
  const { edits } = claimsOf(head).resourceType;
  const edited = editedFields(base, wanted, Object.keys(edits));
  return {
    ...changeWith("update", desired),
    edited,
    ...(possiblyBlocked.length > 0 && { possiblyBlocked }),
    ...(managed ? { blocked: asked } : planToolUpdate(base, wanted, asked)),
  };
}

const settingsOf = ({ fields, destination, lifecycle, version }: Resource) => [fields, destination, lifecycle, version];

function isUnchanged(base: Resource, head: Resource): boolean {
  return base === head || sameJson(settingsOf(base), settingsOf(head));
}

/**
 * The fields whose edit the tool never applies, and the settings whose edit replaces the resource. A reference to another
 * object is left out: that is an edit for certain.
 */
function blockingFields(base: Resource, head: Resource): string[] {
  const { edits, editTests = {} } = claimsOf(head).resourceType;
  const targets = ({ uses }: Resource, field: string) => uses.filter((use) => use.field === field);
  return Object.keys({ ...edits, ...head.setOnce }).filter((field) =>
    isCached(base, head, field)
      ? targets(head, field).length > 0 && sameJson(targets(base, field), targets(head, field))
      : field in editTests || ["refused", "ignored", "loops"].includes(edits[field] ?? ""),
  );
}

/** Once a reference is resolved, its result stays in the cluster although git never shows it. */
function isCached(base: Resource, head: Resource, field: string): boolean {
  return head.setOnce?.[field] === "reference" && base.setOnce?.[field] !== undefined;
}

/** What the resource's own tool makes of an edit, which it may not see, ignore, refuse or only half apply. */
function planToolUpdate(
  base: Resource,
  wanted: Resource,
  asked: BlockedEdit | undefined,
): Pick<ResourceChange, "action" | "enforced" | "blocked"> {
  const references = Object.keys(wanted.setOnce ?? {}).filter((field) => isCached(base, wanted, field));
  const cached = editedFields(base, wanted, references);
  const seen = withFieldsOf(wanted, base, cached);
  const { edits } = claimsOf(wanted).resourceType;
  const edited = editedFields(base, seen, Object.keys(edits));
  const having = (...outcomes: EditOutcome[]) =>
    edited.filter((field) => outcomes.some((editOutcome) => edits[field] === editOutcome));

  const refused = having("refused");
  if (refused.length > 0 && wanted.lifecycle.replacesRefused)
    return { action: "replace", enforced: enforcedClaims(seen, wanted), blocked: asked };
  if (refused.length > 0) {
    const enforced = enforcedClaims(base, base).map((claim): EnforcedClaim => ({ ...claim, writeOnly: true }));
    return { action: "update", enforced, blocked: { why: "refused", fields: refused } };
  }
  const stuck = having("ignored", "loops");
  const blocks: (BlockedEdit | undefined)[] = [
    { why: "loops", fields: having("loops") },
    { why: "ignored", fields: having("ignored") },
    { why: "cached", fields: cached },
    asked,
  ];
  const blocked = blocks.find((block) => block?.fields.length);
  const leaks = having("leaked").length > 0;
  const enforced = enforcedClaims(leaks ? seen : withFieldsOf(seen, base, stuck), wanted);
  if (toolOf(wanted).applying.relocates(base, wanted)) return { action: "replace", enforced, blocked };
  // In another account or region the tool does not find what it made, and makes it again.
  const place = (claims: readonly Claim[]) => wantsOf(claims)[0]?.place;
  const [from, to] = [place(claimsOf(base).claims), place(enforced)];
  if (leaks || (from && to && from !== to)) return { action: "leak", enforced, blocked };
  return { action: having("replaced", "renamed").length > 0 ? "replace" : "update", enforced, blocked };
}

/** The fields that are only applied at creation, because the author says so. */
function unenforcedFields({ lifecycle, setOnce = {}, fields }: Resource, also: readonly string[] = []): string[] {
  const { ignores, paused } = lifecycle;
  if (paused || ignores?.fields === "all") return unique([...Object.keys(fields), ...also]);
  return [...(ignores?.fields ?? []), ...Object.keys(setOnce).filter((field) => setOnce[field] !== "reference")];
}

function findIgnoredEdit(base: Resource, head: Resource): BlockedEdit | undefined {
  const fields = unenforcedFields(head, Object.keys(base.fields));
  const isEdited = !sameJson(withFieldsOf(head, base, fields).fields, head.fields);
  const { inertBy, ignores } = head.lifecycle;
  const setting = inertBy ?? ignores?.by ?? Object.values(head.setOnce ?? {}).find((by) => by !== "reference");
  return isEdited && setting ? { why: "asked", fields, by: code(setting.replaceAll("`", "")) } : undefined;
}

/**
 * The claims of `resource`, less what the lifecycle of `settings` says not to enforce. An ignored field is written at
 * creation and never compared. If it is the resource itself, it is still made again when it goes missing.
 */
function enforcedClaims(resource: Resource, settings: Resource): EnforcedClaim[] {
  const { claims } = claimsOf(resource);
  const paths = unenforcedFields(
    settings,
    claims.map(({ field }) => field),
  );
  if (paths.length === 0) return [...claims];
  const nested = paths.filter((path) => path.includes("."));
  const enforcedKeys = new Set(wantedBy(withFieldsOf(resource, { fields: {} }, nested)).map(keyOf));
  return claims.map((claim, index): EnforcedClaim => {
    if (!paths.includes(claim.field)) {
      const loose = claim.wants.filter((entry) => !enforcedKeys.has(keyOf(entry)));
      if (loose.length === 0 || index === 0) return claim;
      return {
        ...claim,
        wants: claim.wants.filter((entry) => !loose.includes(entry)),
        spares: [...(claim.spares ?? []), ...loose],
      };
    }
    const isTheResource = index === 0 && !claim.owns && !settings.lifecycle.paused;
    return { ...claim, perpetualDiff: undefined, ...(isTheResource ? { anyValue: true } : { writeOnly: true }) };
  });
}
