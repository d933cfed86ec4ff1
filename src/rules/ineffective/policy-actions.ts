import { groupBy, unique, uniqueBy } from "../../core/collections.ts";
import { declared } from "../../core/declared.ts";
import { type Entry, keyOf } from "../../core/entry.ts";
import { defineRule, type RuleContext, type RuleResult, type Violation } from "../../core/rule.ts";
import type { Severity } from "../../core/rule-ids.ts";
import { hasSymbol } from "../../core/symbol.ts";
import { capitalise, code, listOf } from "../../core/text.ts";
import { assumeRoleGrants, assumingAction } from "../../plan/index.ts";
import { type Action, canApply, expand, splitAction } from "../../policy/catalogue.ts";
import type { Statement } from "../../policy/document.ts";
import { granted } from "../../policy/permit.ts";
import { type Misspelling, misspelling } from "../../policy/spelling.ts";
import { contains, hasWildcard } from "../../policy/wildcard.ts";
import { isDocument, isRefused, policyOf, usageOf } from "../../services/documents.ts";
import { documentName } from "../../services/naming.ts";

const IDS = ["unknown-action", "action-resource-mismatch"] as const;
type Id = (typeof IDS)[number];

/** `key` tells the fault from others, whichever document holds it. */
type Fault = Omit<Violation<Id>, "subject" | "cause"> & { readonly key: string };

const SEVERITIES: Record<Misspelling["kind"], Severity> = {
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
    const standing = new Set((previous ? await faultsIn(previous) : []).map(({ key }) => key));
    for (const { key, ...fault } of await faultsIn(entry)) {
      const home = (standing.has(key) ? undefined : origins.get(key)) ?? keyOf(entry);
      violations.push({ ...fault, subject: `${home} ${key}`, cause });
    }
  }
  return { violations };
}

/** The document that each fault leaves. Moving a statement to another policy does not make its fault a new one. */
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

const found = new WeakMap<Entry, Promise<Fault[]>>();

function faultsIn(entry: Entry): Promise<Fault[]> {
  const faults =
    found.get(entry) ??
    Promise.all(
      isRefused(entry)
        ? []
        : [unknownActions(entry), usageOf(entry) === "trust" ? wrongEntrances(entry) : mismatches(entry)],
    ).then((lists) => uniqueBy(lists.flat(), ({ key }) => key));
  found.set(entry, faults);
  return faults;
}

function names({ actions = [], notActions = [] }: Statement, action: string): boolean {
  return [...actions, ...notActions].some((pattern) => contains(pattern.toLowerCase(), action.toLowerCase()));
}

async function unknownActions(entry: Entry): Promise<Fault[]> {
  const { statements } = policyOf(entry);
  const actions = unique(statements.flatMap(({ actions = [], notActions = [] }) => [...actions, ...notActions]));
  const faults: Fault[] = [];
  for (const action of actions.filter((text) => !hasSymbol(text))) {
    const wrong = await misspelling(action);
    if (!wrong) continue;
    const { kind, nearest } = wrong;
    const isSpare = kind === "call" && statements.every((s) => !names(s, action) || names(s, nearest ?? ""));
    const advice = isSpare
      ? `${code(nearest ?? "")} beside it covers that call, so it can be removed.`
      : nearest
        ? `Did you mean ${code(nearest)}?`
        : "Correct it or remove it.";
    faults.push({
      key: action.toLowerCase(),
      rule: "unknown-action",
      severity: isSpare ? "note" : SEVERITIES[kind],
      title: `${capitalise(documentName(entry))} names ${code(action)}, ${kind === "service" ? "of a service that is not known" : hasWildcard(action) ? "which matches no known action" : "which is not a known action"}`,
      detail: `It allows and denies nothing${kind === "typo" || kind === "call" ? "" : ", unless it is newer than Latchkey's list of actions"}. ${advice}`,
      remedy: nearest === undefined || isSpare ? undefined : { edit: "replace-text", from: action, to: nearest },
    });
  }
  return faults;
}

async function mismatches(entry: Entry): Promise<Fault[]> {
  if (usageOf(entry) === "key") return [];
  const allows = policyOf(entry).statements.filter(({ effect }) => effect === "Allow");
  const faults: Fault[] = [];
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

/** A token or a SAML assertion is exchanged by an action of its own, and `sts:AssumeRole` does not stand in for it. */
async function wrongEntrances(entry: Entry): Promise<Fault[]> {
  const byPrincipal = groupBy(granted(policyOf(entry).statements), ({ principal }) => principal.pattern);
  return [...byPrincipal].flatMap(([principal, permits]): Fault[] => {
    const needed = assumingAction(principal);
    const actions = unique(permits.map(({ action }) => action.pattern));
    const given = actions.find((action) => /^sts:AssumeRole/i.test(action));
    const mayEnter = assumeRoleGrants(permits).length > 0 || hasSymbol(actions) || policyOf(entry).opaque.length > 0;
    if (needed === "sts:AssumeRole" || !given || mayEnter) return [];
    return [
      {
        key: `${principal} entrance`,
        rule: "action-resource-mismatch",
        title: `${capitalise(documentName(entry))} allows ${code(given)} to ${code(principal)}, which cannot use it`,
        detail: `That provider's users assume a role with ${code(needed)}, so this lets none of them in. Allow that action.`,
      },
    ];
  });
}

function grantsUsefully({ actions, resources }: Statement, action: Action): boolean {
  const name = `${action.service}:${action.name}`;
  const applies = !resources || resources.some((resource) => canApply(action, resource));
  return (
    applies && (!actions || actions.some((text) => hasSymbol(text) || contains(text.toLowerCase(), name.toLowerCase())))
  );
}

function mismatch(entry: Entry, name: string, { service, templates }: Action, resources: readonly string[]): Fault {
  const [example] = templates.toSorted((a, b) => a.length - b.length);
  const takes = example ? `an ARN such as ${code(example)}` : "only the resource `*`";
  const result = usageOf(entry) === "bucket" ? "and S3 refuses such a statement" : "so this grants nothing";
  return {
    key: `${name.toLowerCase()} mismatch`,
    rule: "action-resource-mismatch",
    // AWS's reference has gaps for some services; S3's bucket and object ARNs are beyond doubt.
    severity: service === "s3" && templates.length > 0 ? "error" : "warning",
    title: `${capitalise(documentName(entry))} allows ${code(name)} on ${listOf(resources.map(code), 3)}, where it cannot apply`,
    detail: `The action takes ${takes}, ${result}. Add a resource of that form, or remove the action.`,
  };
}

export const policyActionsRule = defineRule({
  ids: IDS,
  needs: () => [],
  check: checkPolicyActions,
});
