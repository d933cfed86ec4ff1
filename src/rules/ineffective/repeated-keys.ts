/** Reports a key that a policy has twice in one object. HCL and JSON keep the last, so the first is lost without a word. */
import { declared } from "../../core/declared.ts";
import { type Entry, keyOf } from "../../core/entry.ts";
import { defineRule, type RuleContext, type RuleResult, type Violation } from "../../core/rule.ts";
import { capitalise, code } from "../../core/text.ts";
import { allowedPermissions } from "../../policy/permission.ts";
import { allowsAnySubject, isOpenToAnyone, isSharedIssuer, issuerOf } from "../../policy/public-access.ts";
import { isDocument, policyOf, usageOf } from "../../services/documents.ts";
import { documentName } from "../../services/naming.ts";
import { repeatedKeysIn } from "../../services/repeated-keys.ts";

const IDS = ["repeated-key"] as const;
type Id = (typeof IDS)[number];

/** `open-trust` then reports the same cause, with its consequence. */
function isOpenTrust(entry: Entry): boolean {
  const { statements } = policyOf(entry);
  return (usageOf(entry) === "trust" ? allowedPermissions(statements) : []).some((permit) => {
    const issuer = issuerOf(permit);
    return issuer ? isSharedIssuer(issuer) && allowsAnySubject(permit, issuer) : isOpenToAnyone(permit, statements);
  });
}

function checkRepeatedKeys(context: RuleContext): RuleResult<Id> {
  const violations = declared(context, isDocument).flatMap(({ entry, cause }) =>
    repeatedKeysIn(cause).map(
      (key): Violation<Id> => ({
        rule: "repeated-key",
        subject: `${keyOf(entry)} ${key}`,
        cause,
        severity: isOpenTrust(entry) ? "note" : undefined,
        title: `${capitalise(documentName(entry))} has ${code(key)} twice in one object, and only the last counts`,
        detail: `What the first one holds never reaches AWS. Write ${code(key)} once, with the contents of both.`,
      }),
    ),
  );
  return { violations };
}

export const repeatedKeysRule = defineRule({
  ids: IDS,
  needs: () => [],
  check: checkRepeatedKeys,
});
