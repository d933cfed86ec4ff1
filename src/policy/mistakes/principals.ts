/** Principals that cannot use what a trust policy or a resource policy allows them. */
import { hasSymbol } from "../../core/symbol.ts";
import { code, listOf } from "../../core/text.ts";
import type { Statement } from "../document.ts";
import { contains } from "../wildcard.ts";
import { isFixed, type Mistake } from "./mistake.ts";

const SERVICE = /\.(amazonaws\.com(\.cn)?|amazon\.com|aws\.internal|aws|ic\.gov|sgov\.gov)$/i;
const PROVIDER = /^(arn:[^:]+:iam::[^:]*:(oidc|saml)-provider\/.+|[\w-]+(\.[\w-]+)+(\/.*)?)$/;

/** Services that tag the sessions that they start, and so need more than `sts:AssumeRole`. */
const SESSION_ACTIONS = new Map([
  ["rolesanywhere.amazonaws.com", ["sts:TagSession", "sts:SetSourceIdentity"]],
  ["pods.eks.amazonaws.com", ["sts:TagSession"]],
]);

/** Keys that a request carries only if it also makes this action. */
const ACTION_OF_KEY = [
  [/^(aws:RequestTag\/|sts:TransitiveTagKeys$)/i, "sts:TagSession"],
  [/^sts:SourceIdentity$/i, "sts:SetSourceIdentity"],
] as const;

const warning = (fault: string, detail: string): Mistake => ({ fault, detail, severity: "warning" });

export function principalMistakes(statements: readonly Statement[], isTrust: boolean): Mistake[] {
  const allows = statements.filter(({ effect }) => effect === "Allow");
  const named = (type: string) => allows.flatMap(({ principals }) => principals?.[type] ?? []).filter(isFixed);
  return [
    ...named("Service")
      .filter((id) => id !== "*" && !SERVICE.test(id))
      .map((id) =>
        warning(
          `names the service ${code(id)}, which is not of the form \`service.amazonaws.com\``,
          "AWS refuses a service that it does not know. Correct the name.",
        ),
      ),
    ...named("Federated").flatMap((id) => federatedMistakes(id, isTrust)),
    ...(isTrust ? missingActions(allows) : []),
  ];
}

function federatedMistakes(id: string, isTrust: boolean): Mistake[] {
  if (!isTrust)
    return [
      warning(
        `names the identity provider ${code(id)}, which only a trust policy can`,
        "Its users make their calls as the role that they assume. Name that role as an `AWS` principal.",
      ),
    ];
  if (PROVIDER.test(id)) return [];
  return [
    warning(
      `names ${code(id)} as \`Federated\`, and it is no identity provider`,
      "Nobody can assume the role through it. Give the ARN of the OIDC or SAML provider.",
    ),
  ];
}

function mayAllow({ actions }: Statement, action: string): boolean {
  return (
    !actions || actions.some((pattern) => hasSymbol(pattern) || contains(pattern.toLowerCase(), action.toLowerCase()))
  );
}

function missingActions(allows: readonly Statement[]): Mistake[] {
  const isAllowed = (action: string) => allows.some((statement) => mayAllow(statement, action));
  const lacking = (why: string, actions: readonly string[]) => {
    const missing = listOf(actions.filter((action) => !isAllowed(action)).map(code));
    if (actions.every(isAllowed)) return [];
    return [
      warning(
        `${why}, and does not allow ${missing}`,
        `The role cannot be assumed that way. Add ${missing} to that statement.`,
      ),
    ];
  };
  return allows.flatMap((statement) => {
    const { principals = {}, conditions } = statement;
    const ids = [...(principals.AWS ?? []), ...(principals.Service ?? [])];
    const isTokenOnly =
      !isAllowed("sts:AssumeRole") &&
      !principals.Federated &&
      ids.length > 0 &&
      !ids.includes("*") &&
      ["SAML", "WebIdentity"].some((way) => mayAllow(statement, `sts:AssumeRoleWith${way}`));
    const required = conditions.filter(({ operator }) => /^(ForAnyValue:)?String(Equals|Like)$/i.test(operator));
    return [
      ...(isTokenOnly
        ? [
            warning(
              `lets ${listOf(ids.map(code), 3)} assume the role only with a token or an assertion`,
              "Those actions are for `Federated` principals. Name an identity provider as `Federated`, or allow `sts:AssumeRole` to a role, user or service.",
            ),
          ]
        : []),
      ...(principals.Service ?? []).flatMap((id) => lacking(`trusts ${code(id)}`, SESSION_ACTIONS.get(id) ?? [])),
      ...required.flatMap(({ key }) =>
        ACTION_OF_KEY.flatMap(([pattern, action]) =>
          pattern.test(key) ? lacking(`asks for ${code(key)}`, [action]) : [],
        ),
      ),
    ];
  });
}
