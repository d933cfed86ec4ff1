/** Validates a policy document's grammar: the faults for which AWS refuses it as malformed. */
import { asList, isObject, type Json, type JsonObject } from "../core/json.ts";
import type { DocumentForm } from "../core/kind.ts";
import { hasSymbol, isSymbol, literalParts } from "../core/symbol.ts";
import { code } from "../core/text.ts";
import { parseArn } from "./arn.ts";
import { isOperator } from "./conditions.ts";
import { parsePolicy, type Statement } from "./document.ts";
import { hasWildcard } from "./wildcard.ts";

const VERSIONS = ["2012-10-17", "2008-10-17"];
const DOCUMENT_ELEMENTS = ["Version", "Id", "Statement"];
const STATEMENT_ELEMENTS = [
  "Sid",
  "Effect",
  "Principal",
  "NotPrincipal",
  "Action",
  "NotAction",
  "Resource",
  "NotResource",
  "Condition",
];
const PRINCIPAL_TYPES = ["AWS", "Service", "Federated", "CanonicalUser", "*"];

/** The least that AWS can count: whitespace is free, and a symbol may be short. */
export function documentSize(document: Json): number {
  return literalParts(JSON.stringify(document)).join("").replace(/\s/g, "").length;
}

/** Why AWS would refuse the document, each as a phrase that follows "it". What a symbol hides is taken as right. */
export function validatePolicy(document: Json, form: DocumentForm): string[] {
  if (!isObject(document)) return hasSymbol(document) ? [] : ["is not a JSON object"];
  const items = asList(document.Statement);
  const { version, statements } = parsePolicy(document);
  const sids = form.type === "identity" ? statements.map(({ sid }) => sid).filter((sid) => sid && !hasSymbol(sid)) : [];
  return [
    ...unknownElements(document, DOCUMENT_ELEMENTS),
    ...when(!VERSIONS.includes(version) && !hasSymbol(version), `has the unknown version ${code(version)}`),
    ...when(items.length === 0 && !hasSymbol(Object.keys(document)), "has no statement"),
    ...when(
      items.some((item) => !isObject(item) && !isSymbol(item)),
      "has a statement that is not an object",
    ),
    ...items.filter(isObject).flatMap((item) => unknownElements(item, STATEMENT_ELEMENTS)),
    ...sids.filter((sid) => /[^a-z0-9]/i.test(sid)).map((sid) => `has the Sid ${code(sid)}, which is not alphanumeric`),
    ...repeated(sids).map((sid) => `uses the Sid ${code(sid)} twice`),
    ...statements.flatMap((statement) => [...elementFaults(statement, form), ...valueFaults(statement, form)]),
  ];
}

function when(condition: boolean, fault: string): string[] {
  return condition ? [fault] : [];
}

function repeated(items: readonly string[]): string[] {
  return items.toSorted().filter((item, index, sorted) => item === sorted[index - 1]);
}

function unknownElements(object: JsonObject, known: readonly string[]): string[] {
  return literals(Object.keys(object))
    .filter((key) => !known.includes(key))
    .map((key) => `has the unknown element ${code(key)}`);
}

function literals(...lists: (readonly string[] | undefined)[]): string[] {
  return lists.flatMap((list) => list ?? []).filter((text) => !hasSymbol(text));
}

function elementFaults(statement: Statement, form: DocumentForm): string[] {
  const { actions, notActions, resources, notResources, principals, notPrincipals } = statement;
  const ids = (byType: typeof principals) => byType && Object.values(byType).flat();
  const elements = [
    { name: "Action", lists: [actions, notActions], needed: true, banned: false },
    {
      name: "Resource",
      lists: [resources, notResources],
      needed: form.type === "resource" ? form.needsResource : form.type === "identity",
      banned: form.type === "trust",
    },
    {
      name: "Principal",
      lists: [ids(principals), ids(notPrincipals)],
      needed: form.type !== "identity",
      banned: form.type === "identity",
    },
  ];
  return elements.flatMap(({ name, lists, needed, banned }) => {
    const given = lists.filter((list) => list !== undefined && list.length > 0).length;
    return [
      ...when(needed && given === 0, `has a statement with no ${code(name)}`),
      ...when(banned && given > 0, `has a ${code(name)}, which this kind of policy does not take`),
      ...when(given === 2, `has a statement with both ${code(name)} and ${code(`Not${name}`)}`),
    ];
  });
}

function valueFaults(statement: Statement, form: DocumentForm): string[] {
  const { effect, principals, notPrincipals, conditions } = statement;
  const actions = literals(statement.actions, statement.notActions).filter((action) => action !== "*");
  const isResource = (text: string) => text === "*" || parseArn(text) || /^arn:.*\*/.test(text);
  const isPrincipal = (id: string) => id === "*" || /^(\d{12}|A[A-Z0-9]{15,})$/.test(id) || parseArn(id);
  const ids = literals(principals?.AWS, notPrincipals?.AWS);
  return [
    ...literals([effect])
      .filter((text) => text !== "Allow" && text !== "Deny")
      .map((text) =>
        text ? `has the effect ${code(text)}, not \`Allow\` or \`Deny\`` : "has a statement with no `Effect`",
      ),
    ...actions
      .filter((action) => !/^[^:]+:[^:]+$/.test(action))
      .map((action) => `has the action ${code(action)}, which is not of the form \`service:Name\``),
    ...actions
      .filter((action) => form.type === "trust" && !/^sts:/i.test(action))
      .map((action) => `has the action ${code(action)}, and a trust policy takes only those of \`sts\``),
    ...literals(statement.resources, statement.notResources)
      .filter((text) => (form.type !== "resource" || form.needsArns) && !isResource(text))
      .map((text) => `has the resource ${code(text)}, which is not an ARN`),
    ...literals(Object.keys({ ...principals, ...notPrincipals }))
      .filter((type) => !PRINCIPAL_TYPES.includes(type))
      .map((type) => `has the unknown principal type ${code(type)}`),
    ...ids.filter((id) => !isPrincipal(id)).map((id) => `has the principal ${code(id)}, which is no account or ARN`),
    ...ids.filter((id) => id !== "*" && hasWildcard(id)).map((id) => `has a wildcard in the principal ${code(id)}`),
    ...literals(conditions.map(({ operator }) => operator))
      .filter((operator) => !isOperator(operator))
      .map((operator) => `has the unknown condition operator ${code(operator)}`),
  ];
}
