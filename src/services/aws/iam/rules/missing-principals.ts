import { unique, uniqueBy } from "../../../../core/collections.ts";
import { type Entry, keyOf, type Scope, type Slot } from "../../../../core/entry.ts";
import { splitPlace } from "../../../../core/places.ts";
import { defineRule, type RuleContext, type RuleResult, type Violation } from "../../../../core/rule.ts";
import { hasSymbol } from "../../../../core/symbol.ts";
import { capitalise, code } from "../../../../core/text.ts";
import { isDocument, policyOf, usageOf } from "../../../documents.ts";
import { describe, phrase } from "../../../entries.ts";
import { objectOfArn, objectSlot } from "../model.ts";

const IDS = ["missing-principal"] as const;
type Id = (typeof IDS)[number];

const LAKE_KINDS = ["lake-grant", "lake-admin", "lake-read-only-admin"];

const isPrincipal = ({ kind }: Slot) => kind === "role" || kind === "user";

/** The roles and users of its own account that an entry names. The cloud checks that they exist. */
function principalsIn(entry: Entry): Slot[] {
  const { account } = splitPlace(entry);
  const inDocument = isDocument(entry) && usageOf(entry) !== "identity";
  const ids = inDocument
    ? policyOf(entry).statements.flatMap((s) => [...(s.principals?.AWS ?? []), ...(s.notPrincipals?.AWS ?? [])])
    : entry.item.slice(0, LAKE_KINDS.includes(entry.kind) ? 1 : 0);
  return unique(ids)
    .flatMap((id) => {
      const object = objectOfArn(id);
      return object?.account === account && !hasSymbol(object.on) ? [objectSlot(account, object.on)] : [];
    })
    .filter(isPrincipal);
}

function checkMissingPrincipals(context: RuleContext): RuleResult<Id> {
  const { before, after, focus, writes } = context;
  // A deletion also breaks what names the principal from objects that the change does not touch.
  const deletes = writes.some((write) => !write.after && isPrincipal(write.slot));
  const deleted = (principal: Slot) => before.get(principal) !== undefined;
  const inFocus = new Set(focus.map(keyOf));
  const missing = uniqueBy(deletes ? [...focus, ...after] : focus, keyOf).flatMap((entry) =>
    principalsIn(entry).flatMap((principal): Violation<Id>[] => {
      if (after.get(principal)) return [];
      if (!deleted(principal) && !(inFocus.has(keyOf(entry)) && context.isLive(principal))) return [];
      const cause = context.declarer(entry);
      if (cause?.side !== "head" || !context.mayName(principal.on.slice(principal.kind.length + 1))) return [];
      const title = `${capitalise(phrase(entry))} names ${describe(principal).object}, which ${deleted(principal) ? "this change deletes" : "does not exist"}`;
      const detail = `AWS refuses to write a principal that it cannot find, so the apply fails. Take the ${principal.kind} out of it, correct the name, or ${deleted(principal) ? "keep" : "create"} the ${principal.kind}.`;
      return [
        {
          rule: "missing-principal",
          subject: `${keyOf(entry)} ${keyOf(principal)}`,
          cause,
          refused: [entry],
          title,
          detail,
        },
      ];
    }),
  );
  const { unreadCreator } = context;
  if (!unreadCreator) return { violations: [...missing, ...selfTrusts(context)] };
  const undecided = missing.map(({ subject, cause, title }) => ({
    subject,
    cause,
    reason: `${title}. What could not be read in ${code(unreadCreator)} may create it. Check that by hand.`,
  }));
  return { violations: selfTrusts(context), undecided };
}

/** A role's trust policy is sent in the call that creates it, when IAM cannot yet find the role. */
function selfTrusts(context: RuleContext): Violation<Id>[] {
  const { writes, after, declarer } = context;
  const created = writes.filter((write) => write.slot.kind === "role" && write.after && !write.before);
  return created.flatMap(({ slot: role, cause }): Violation<Id>[] => {
    const trust = after.get({ ...role, kind: "trust" });
    const { dialect, lifecycle } = cause.resource;
    if (!trust || lifecycle.importId || !principalsIn(trust).some((named) => keyOf(named) === keyOf(role))) return [];
    // A controller adopts a role that is there already, which only a live plan rules out.
    const isCertain = dialect === "terraform" || context.isLive(role);
    return [
      {
        rule: "missing-principal",
        subject: `${keyOf(trust)} ${keyOf(role)}`,
        cause: declarer(trust) ?? cause,
        severity: isCertain ? "error" : "warning",
        refused: isCertain ? [role, trust] : undefined,
        title: `${capitalise(describe(role).object)} is new, and its trust policy names the role itself`,
        detail:
          "IAM refuses a principal that does not exist yet, so the role is not created. In its place trust the account, with a condition that `aws:PrincipalArn` is the role's ARN, and allow the role `sts:AssumeRole` on itself.",
      },
    ];
  });
}

/** Only principals that a write newly names are looked up. */
function principalNeeds({ writes }: RuleContext): Scope[] {
  return writes.flatMap(({ before, after }) => {
    const known = new Set(before && principalsIn(before).map(keyOf));
    return after ? principalsIn(after).filter((principal) => !known.has(keyOf(principal))) : [];
  });
}

export const missingPrincipalsRule = defineRule({
  ids: IDS,
  needs: principalNeeds,
  check: checkMissingPrincipals,
});
