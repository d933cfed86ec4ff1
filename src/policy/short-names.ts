/** Resources and principals as a person would say them: "bucket `ledger`" for `arn:aws:s3:::ledger`. */
import { UNKNOWN_ACCOUNT } from "../core/places.ts";
import { isSymbol } from "../core/symbol.ts";
import { code, inProse } from "../core/text.ts";
import { parseArn, shortName } from "./arn.ts";

/** By service and the type that the ARN's resource starts with. Any other type stands as the ARN spells it. */
const NOUNS = new Map([
  ["sqs", "queue"],
  ["sns", "topic"],
  ["s3", "bucket"],
  ["kms key", "key"],
  ["logs log-group", "log group"],
  ["iam oidc-provider", "OIDC provider"],
  ["iam saml-provider", "SAML provider"],
  ["sts assumed-role", "session"],
  ["dynamodb table", "table"],
  ["iam role", "role"],
  ["iam user", "user"],
  ["iam group", "group"],
  ["iam policy", "policy"],
  ["lambda function", "function"],
  ["secretsmanager secret", "secret"],
  ["ssm parameter", "parameter"],
]);

const MEMBER_NOUNS = new Map([
  ["serviceAccount", "service account"],
  ["user", "user"],
  ["group", "group"],
  ["domain", "anyone at"],
]);

/** A message, or undefined where the text is best shown as it is. Any account but `ownAccount` is named. */
export function shortForm(text: string, ownAccount: string | undefined): string | undefined {
  if (isSymbol(text)) return inProse(text);
  const arn = parseArn(text);
  if (!arn) return memberForm(text);
  const { service, account, resource } = arn;
  const [, type = "", rest = ""] = /^([a-z-]+)[/:](.+)$/s.exec(resource) ?? [];
  const [noun, name] = NOUNS.has(service)
    ? [NOUNS.get(service), resource]
    : [
        NOUNS.get(`${service} ${type}`),
        service === "iam" && type === "role" && !rest.includes("*") ? shortName(text) : rest,
      ];
  const isOwn = account === "" || account === ownAccount || account === UNKNOWN_ACCOUNT;
  const owner = isOwn ? "" : account === "*" ? " of any account" : ` of account ${code(account)}`;
  if (noun === undefined) return `${code(`${service}:${resource}`)}${owner}`;
  const whole = service === "s3" ? name.replace(/\/\*$/, "") : name;
  if (service === "s3" && whole.includes("/")) return `objects ${code(name)}${owner}`;
  return (whole === "*" ? `every ${noun}` : inProse(whole, noun)) + owner;
}

function memberForm(text: string): string | undefined {
  const [, type = "", id = ""] = /^(\w+):(.+)$/s.exec(text) ?? [];
  const noun = MEMBER_NOUNS.get(type);
  if (noun) return inProse(id.replace(/\.iam\.gserviceaccount\.com$/, ""), noun);
  const federated = /^\/\/iam\.googleapis\.com\/.*?\/(?:workloadIdentityPools|workforcePools)\/(.+)$/s.exec(id)?.[1];
  return federated && `identity pool ${code(federated)}`;
}
