/** Reports the parts of a policy that AWS accepts and that match nothing: actions, resources, conditions and principals. */

import { unique, uniqueBy } from "../../core/collections.ts";
import { declared } from "../../core/declared.ts";
import { type Entry, keyOf } from "../../core/entry.ts";
import { defineRule, type RuleContext, type RuleResult, type Violation } from "../../core/rule.ts";
import type { Severity } from "../../core/rule-ids.ts";
import { hasSymbol } from "../../core/symbol.ts";
import { capitalise, code, listOf } from "../../core/text.ts";
import { showPlaceholders } from "../../policy/arn.ts";
import { type Action, canApply, expand, splitAction } from "../../policy/catalogue.ts";
import type { Statement } from "../../policy/document.ts";
import { conditionMistakes } from "../../policy/mistakes/conditions.ts";
import type { Mistake } from "../../policy/mistakes/mistake.ts";
import { principalMistakes } from "../../policy/mistakes/principals.ts";
import { resourceMistakes, variableMistakes } from "../../policy/mistakes/resources.ts";
import { type Misspelling, misspelling } from "../../policy/spelling.ts";
import { contains, hasWildcard } from "../../policy/wildcard.ts";
import type { StatementFault } from "../../services/checks.ts";
import { isDocument, isRefused, policyOf, usageOf } from "../../services/documents.ts";
import { SERVICES, serviceOf } from "../../services/index.ts";
import { documentName } from "../../services/naming.ts";

const IDS = [
  "unknown-action",
  "action-resource-mismatch",
  "bad-condition",
  "bad-resource",
  "bad-principal",
  "bad-variable",
] as const;
type Id = (typeof IDS)[number];

const SEVERITIES: Record<Misspelling["mistake"], Severity> = {
  typo: "error",
  call: "warning",
  action: "warning",
  service: "note",
};

async function checkPolicyActions(context: RuleContext): Promise<RuleResult<Id>> {
  const origins = await faultOrigins(context);
  const violations: Violation<Id>[] = [];
  for (const { entry, cause } of declared(context, isDocument)) {
    const previous = context.before.get(entry);
    const existing = new Set((previous ? await faultsIn(previous) : []).map(({ key }) => key));
    for (const { key, ...fault } of await faultsIn(entry)) {
      const origin = (existing.has(key) ? undefined : origins.get(key)) ?? keyOf(entry);
      violations.push({ ...fault, subject: `${origin} ${key}`, cause });
    }
  }
  return { violations };
}

/** For each fault that the change removes from a document, that document.
 * Moving a statement to another policy does not make its fault a new one. */
async function faultOrigins({ writes, after }: RuleContext): Promise<Map<string, string>> {
  const origins = new Map<string, string>();
  for (const { slot, before } of writes) {
    if (!before || !isDocument(slot)) continue;
    const now = after.get(slot);
    const kept = new Set((now ? await faultsIn(now) : []).map(({ key }) => key));
    for (const { key } of await faultsIn(before)) if (!kept.has(key)) origins.set(key, keyOf(slot));
  }
  return origins;
}

const found = new WeakMap<Entry, Promise<StatementFault[]>>();

function faultsIn(entry: Entry): Promise<StatementFault[]> {
  const faults =
    found.get(entry) ??
    Promise.all(
      isRefused(entry)
        ? []
        : [
            unknownActions(entry),
            serviceOf(entry).checks.statementFaults?.(entry) ?? mismatches(entry),
            mistakes(entry),
          ],
    ).then((lists) => uniqueBy(lists.flat(), ({ key }) => key));
  found.set(entry, faults);
  return faults;
}

async function mistakes(entry: Entry): Promise<StatementFault[]> {
  const { statements, version, opaque } = policyOf(entry);
  const under = (rule: Id, list: readonly Mistake[]) =>
    list.map(
      ({ fault, detail, severity, correction }): StatementFault => ({
        key: fault,
        rule,
        severity,
        title: `${capitalise(documentName(entry))} ${fault}`,
        detail,
        remedy: correction && { edit: "replace-text", ...correction },
      }),
    );
  const faults = under(
    "bad-principal",
    opaque.length > 0 ? [] : principalMistakes(statements, usageOf(entry) === "trust"),
  );
  for (const statement of statements) {
    faults.push(
      ...under("bad-condition", await conditionMistakes(statement)),
      ...under("bad-resource", await resourceMistakes(statement)),
      ...under("bad-variable", variableMistakes(statement, version)),
    );
  }
  return faults;
}

function names({ actions = [], notActions = [] }: Statement, action: string): boolean {
  return [...actions, ...notActions].some((pattern) => contains(pattern.toLowerCase(), action.toLowerCase()));
}

async function unknownActions(entry: Entry): Promise<StatementFault[]> {
  const { statements } = policyOf(entry);
  const actions = unique(statements.flatMap(({ actions = [], notActions = [] }) => [...actions, ...notActions]));
  const faults: StatementFault[] = [];
  for (const action of actions.filter((text) => !hasSymbol(text))) {
    const wrong = await misspelling(action);
    if (!wrong) continue;
    const { mistake, nearest } = wrong;
    const isRedundant = mistake === "call" && statements.every((s) => !names(s, action) || names(s, nearest ?? ""));
    const advice = isRedundant
      ? `${code(nearest ?? "")} beside it covers that call, so it can be removed.`
      : nearest
        ? `Did you mean ${code(nearest)}?`
        : "Correct it or remove it.";
    faults.push({
      key: action.toLowerCase(),
      rule: "unknown-action",
      severity: isRedundant ? "note" : SEVERITIES[mistake],
      title: `${capitalise(documentName(entry))} names ${code(action)}, ${mistake === "service" ? "of a service that is not known" : hasWildcard(action) ? "which matches no known action" : "which is not a known action"}`,
      detail: `It allows and denies nothing${mistake === "typo" || mistake === "call" ? "" : ", unless it is newer than Latchkey's list of actions"}. ${advice}`,
      remedy: nearest === undefined || isRedundant ? undefined : { edit: "replace-text", from: action, to: nearest },
    });
  }
  return faults;
}

async function mismatches(entry: Entry): Promise<StatementFault[]> {
  const allows = policyOf(entry).statements.filter(({ effect }) => effect === "Allow");
  const faults: StatementFault[] = [];
  for (const { actions = [], resources } of allows) {
    for (const name of resources ? actions.filter((text) => !hasWildcard(splitAction(text)[0])) : []) {
      const matched = await expand(name);
      const [action] = matched;
      // An action that some statement grants usefully is only redundant in the others.
      if (!action || matched.some((one) => allows.some((statement) => grantsUsefully(statement, one)))) continue;
      faults.push(mismatch(entry, name, action, resources ?? []));
    }
  }
  return faults;
}

function grantsUsefully({ actions, resources }: Statement, action: Action): boolean {
  const name = `${action.service}:${action.name}`;
  const applies = !resources || resources.some((resource) => canApply(action, resource));
  return (
    applies && (!actions || actions.some((text) => hasSymbol(text) || contains(text.toLowerCase(), name.toLowerCase())))
  );
}

function mismatch(
  entry: Entry,
  name: string,
  { service, templates }: Action,
  resources: readonly string[],
): StatementFault {
  const [example] = templates.toSorted((a, b) => a.length - b.length);
  const takes = example ? `an ARN such as ${code(showPlaceholders(example))}` : "only the resource `*`";
  const result = serviceOf(entry).checks.onMismatch ?? "so this grants nothing";
  const isCertain = SERVICES.some(({ checks }) => checks.exactActionPrefixes?.includes(service));
  return {
    key: `${name.toLowerCase()} mismatch`,
    rule: "action-resource-mismatch",
    // AWS's reference has gaps for most services.
    severity: isCertain && templates.length > 0 ? "error" : "warning",
    title: `${capitalise(documentName(entry))} allows ${code(name)} on ${listOf(resources.map(code), 3)}, where it cannot apply`,
    detail: `The action takes ${takes}, ${result}. Add a resource of that form, or remove the action.`,
  };
}

export const policyActionsRule = defineRule({
  ids: IDS,
  needs: () => [],
  check: checkPolicyActions,
});
