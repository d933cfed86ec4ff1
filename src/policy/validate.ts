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
    ...items.filter(isObject).flatMap(shapeFaults),
    ...wideCharacters(document, form),
    ...sids.filter((sid) => /[^a-z0-9]/i.test(sid)).map((sid) => `has the Sid ${code(sid)}, which is not alphanumeric`),
    ...repeated(sids).map((sid) => `uses the Sid ${code(sid)} twice`),
    ...statements.flatMap((statement) => [
      ...elementFaults(statement, form),
      ...valueFaults(statement, form),
      ...principalFaults(statement, form),
      ...arnFaults(statement, form),
    ]),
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
  const { effect, conditions } = statement;
  const actions = literals(statement.actions, statement.notActions).filter((action) => action !== "*");
  const isResource = (text: string) => text === "*" || parseArn(text) || /^arn:.*\*/.test(text);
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
    ...literals(conditions.map(({ operator }) => operator))
      .filter((operator) => !isOperator(operator) || /NullIfExists$/i.test(operator))
      .map((operator) => `has the unknown condition operator ${code(operator)}`),
  ];
}

function principalFaults({ principals, notPrincipals }: Statement, form: DocumentForm): string[] {
  const isPrincipal = (id: string) => id === "*" || /^(\d{12}|A[A-Z0-9]{15,})$/.test(id) || parseArn(id);
  const ids = literals(principals?.AWS, notPrincipals?.AWS);
  const services = literals(principals?.Service, notPrincipals?.Service);
  const typeOf = (id: string) => /^arn:[^:]*:iam::[^:]*:(group|policy|instance-profile)\//.exec(id)?.[1];
  return [
    ...literals(Object.keys({ ...principals, ...notPrincipals }))
      .filter((type) => !PRINCIPAL_TYPES.includes(type))
      .map((type) => `has the unknown principal type ${code(type)}`),
    ...ids.filter((id) => !isPrincipal(id)).map((id) => `has the principal ${code(id)}, which is no account or ARN`),
    ...ids.filter((id) => id !== "*" && hasWildcard(id)).map((id) => `has a wildcard in the principal ${code(id)}`),
    ...[...(principals?.AWS ?? []), ...(notPrincipals?.AWS ?? [])]
      .filter(typeOf)
      .map((id) => `has the ${typeOf(id)} ${code(id)} as a principal, where only an account, role or user can be one`),
    ...services
      .filter((id) => id !== "*" && !id.includes("${") && (hasWildcard(id) || !id.includes(".")))
      .map((id) => `has the service principal ${code(id)}, which is not of the form \`service.amazonaws.com\``),
    ...when(
      form.type === "trust" && notPrincipals !== undefined,
      "has a `NotPrincipal`, which a trust policy does not take",
    ),
  ];
}

/** IAM checks the ARNs in its own policies this far. Others that name no resource are accepted, and match nothing. */
function arnFaults({ resources, notResources }: Statement, form: DocumentForm): string[] {
  return (form.type === "identity" ? literals(resources, notResources) : []).flatMap((text) => {
    const arn = parseArn(text);
    if (!arn || text.includes("${")) return [];
    return [
      ...when(
        !/^aws(-|$)/.test(arn.partition) && !hasWildcard(arn.partition),
        `has the resource ${code(text)}, whose partition is not \`aws\` or one like it`,
      ),
      ...when(
        arn.service === "iam" && arn.region !== "" && !hasWildcard(arn.region),
        `has the resource ${code(text)}, and IAM's ARNs have no Region`,
      ),
    ];
  });
}

/** JSON of the wrong type, which `parsePolicy` reads past. */
function shapeFaults({ Principal, NotPrincipal, Condition }: JsonObject): string[] {
  const isMisshapen = (value: Json | undefined) =>
    value !== undefined && value !== null && !isObject(value) && !hasSymbol(value);
  const tests = isObject(Condition) ? Object.entries(Condition).filter(([operator]) => !hasSymbol(operator)) : [];
  const isNested = (value: Json) => asList(value).some((item) => typeof item === "object" && item !== null);
  return [
    ...when(
      [Principal, NotPrincipal].some((value) => isMisshapen(value) && asList(value).join() !== "*"),
      "has a principal without its type, as in `{ AWS = … }`",
    ),
    ...when(isMisshapen(Condition) && asList(Condition).length > 0, "has a `Condition` that is not an object"),
    ...tests
      .filter(([, keys]) => isMisshapen(keys))
      .map(([operator]) => `has no object of condition keys under ${code(operator)}`),
    ...tests
      .flatMap(([, keys]) => (isObject(keys) ? Object.entries(keys) : []))
      .filter(([, value]) => isNested(value))
      .map(([key]) => `has a list or an object among the values of ${code(key)}`),
  ];
}

/** IAM and KMS take nothing above U+00FF, such as the dash or the quotes that a word processor puts in. */
function wideCharacters(document: Json, form: DocumentForm): string[] {
  if (form.type === "resource" && !form.isLatin1) return [];
  const [found] = /[\u0100-\u{10ffff}]/u.exec(literalParts(JSON.stringify(document)).join("")) ?? [];
  const point = found?.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
  return when(point !== undefined, `has the character U+${point}, and AWS takes none above U+00FF`);
}
