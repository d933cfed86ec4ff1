import { unique } from "../../core/collections.ts";
import { declared } from "../../core/declared.ts";
import { keyOf } from "../../core/entry.ts";
import { hashOf, isObject } from "../../core/json.ts";
import { defineRule, type RuleContext, type RuleResult, type Violation } from "../../core/rule.ts";
import { capitalise } from "../../core/text.ts";
import { faultsOf, isDocument } from "../../services/documents.ts";
import { documentName } from "../../services/naming.ts";

const IDS = ["malformed-policy"] as const;
type Id = (typeof IDS)[number];

function checkMalformedPolicies(context: RuleContext): RuleResult<Id> {
  const violations = declared(context, isDocument).flatMap(({ entry, cause }) =>
    unique(faultsOf(entry)).map(
      (fault): Violation<Id> => ({
        rule: "malformed-policy",
        subject: `${keyOf(entry)} ${fault}`,
        // No gain or loss can be told from text that does not parse, so an edit of it would show nowhere else.
        ...(!isObject(entry.value) && { fingerprint: hashOf(entry.value) }),
        cause,
        refused: [entry],
        title: `${capitalise(documentName(entry))} ${fault}`,
        detail: "AWS refuses the whole document, so the apply fails and none of it takes effect. Correct the document.",
      }),
    ),
  );
  return { violations };
}

export const malformedPoliciesRule = defineRule({
  ids: IDS,
  needs: () => [],
  check: checkMalformedPolicies,
});
