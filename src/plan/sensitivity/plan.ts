import { unique } from "../../core/collections.ts";
import { mapFindingText } from "../../core/finding.ts";
import type { TracedFinding } from "../findings.ts";
import type { Plan } from "../plan.ts";
import type { Sensitivity, Topic } from "./sensitivity.ts";

/** The plan with sensitive names redacted, each text according to the resources or slots that it is about. */
export function redactedPlan(plan: Plan, found: readonly TracedFinding[], sensitivity: Sensitivity): Plan {
  const redact = (text: string, topic?: Topic) => sensitivity.redact(text, topic);
  const causes = new Map(
    found.map(({ finding, violations }) => [finding.id, violations.map(({ cause }) => cause.resource)]),
  );
  const accounts = [...plan.checkedAgainst, ...plan.projects.flatMap(({ accounts }) => accounts)];
  const sensitiveAccounts = unique(accounts).filter((id) => sensitivity.isSensitivePlace(id));
  return {
    ...plan,
    ...(sensitiveAccounts.length > 0 && { sensitiveAccounts }),
    findings: plan.findings.map((finding) => {
      const topic = { resources: causes.get(finding.id) };
      return mapFindingText(finding, (text) => redact(text, topic));
    }),
    changes: plan.changes.map((change) => ({ ...change, object: redact(change.object), what: redact(change.what) })),
    operations: plan.operations.map((operation) => {
      const { summary, withheld, goesFirst, entry } = operation;
      const topic = { slots: [entry] };
      return {
        ...operation,
        summary: redact(summary, topic),
        withheld: withheld && redact(withheld, topic),
        goesFirst: goesFirst && redact(goesFirst, topic),
      };
    }),
    unchecked: plan.unchecked.map((item) => ({ ...item, reason: redact(item.reason) })),
    assumptions: plan.assumptions.map((text) => redact(text)),
  };
}
