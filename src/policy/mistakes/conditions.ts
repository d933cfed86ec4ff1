/** Conditions that never hold, or always do: a key that no request carries, or a value that the key never has. */
import { BlockList, isIP } from "node:net";
import { unique } from "../../core/collections.ts";
import { hasSymbol } from "../../core/symbol.ts";
import { code, listOf } from "../../core/text.ts";
import { expand, splitAction } from "../catalogue.ts";
import { type ConditionKey, conditionKeysOf, findConditionKey, isInstanceOf } from "../condition-keys.ts";
import { holdsWithoutKey } from "../conditions.ts";
import type { Condition, Statement } from "../document.ts";
import { nearestName } from "../spelling.ts";
import { hasWildcard } from "../wildcard.ts";
import { isFixed, isRegion, type Mistake } from "./mistake.ts";

type Check = (
  condition: Condition,
  statement: Statement,
  listed: ConditionKey | undefined,
) => Mistake | undefined | Promise<Mistake | undefined>;

/** A condition is reported for the first of these that it fails. */
const CHECKS: readonly Check[] = [
  malformedKey,
  missingTagKey,
  unknownKey,
  repeatedInOtherCase,
  literalWildcard,
  wrongOperator,
  wrongValue,
  bothBooleans,
  privateSourceIp,
  missingQualifier,
  notSentByServices,
  notSentWithActions,
];

export async function conditionMistakes(statement: Statement): Promise<Mistake[]> {
  const mistakes: Mistake[] = [];
  for (const condition of statement.conditions.filter(({ operator, key }) => isFixed(operator) && isFixed(key))) {
    const listed = await findConditionKey(condition.key);
    for (const check of CHECKS) {
      const mistake = await check(condition, statement, listed);
      if (!mistake) continue;
      mistakes.push(mistake);
      break;
    }
  }
  return mistakes;
}

/** What follows where no request carries the key. */
function withoutKey(condition: Condition, { effect }: Statement): string {
  const isNull = condition.operator.toLowerCase() === "null";
  const holds = isNull ? condition.values.includes("true") : holdsWithoutKey(condition);
  return holds ? "the condition always holds" : `the statement ${effect === "Deny" ? "denies" : "allows"} nothing`;
}

function malformedKey(condition: Condition, statement: Statement): Mistake | undefined {
  if (/^[^:].*:./s.test(condition.key)) return undefined;
  return {
    fault: `tests ${code(condition.key)}, which is not of the form \`service:Name\``,
    detail: `No request carries it, so ${withoutKey(condition, statement)}. Write the key with its prefix, such as \`aws:\` or the issuer's host.`,
    severity: "error",
  };
}

function missingTagKey(condition: Condition, statement: Statement): Mistake | undefined {
  const key = /^([\w-]+:(?:Principal|Request|Resource)Tag)\/?$/i.exec(condition.key)?.[1];
  if (!key) return undefined;
  return {
    fault: `tests ${code(condition.key)}, which names no tag`,
    detail: `No request carries it, so ${withoutKey(condition, statement)}. Name the tag, as in ${code(`${key}/team`)}.`,
    severity: "error",
  };
}

async function unknownKey(condition: Condition, statement: Statement, listed?: ConditionKey) {
  const { key } = condition;
  const [prefix, name] = splitAction(key);
  // Many services take tag keys of their own that AWS's reference leaves out.
  if (listed || /^(?!aws:)[\w-]+:(Request|Resource)Tag\//i.test(key)) return undefined;
  const keys = await conditionKeysOf(prefix.toLowerCase());
  if (keys.length === 0) return undefined;
  const [stem = "", tag] = key.split(/(?=\/)(.*)/s);
  const elsewhere = unique(["aws", ...(statement.actions ?? []).map((action) => splitAction(action)[0].toLowerCase())]);
  const moved = await Promise.all(elsewhere.map((other) => findConditionKey(`${other}:${name}`)));
  const stemOf = ({ key }: ConditionKey) => key.replace(/\/.*/, "");
  const found = moved.find(Boolean);
  const near = found ? stemOf(found) : await nearestName(stem, keys.map(stemOf));
  const to = near === undefined || near.toLowerCase() === stem.toLowerCase() ? undefined : `${near}${tag ?? ""}`;
  return {
    fault: `tests ${code(key)}, which is not a known condition key`,
    detail: `Unless it is newer than Latchkey's list of keys, no request carries it, so ${withoutKey(condition, statement)}. ${to ? `Did you mean ${code(to)}?` : "Use a key that AWS lists for these actions."}`,
    // AWS's reference has gaps for services' own keys.
    severity: to || prefix.toLowerCase() === "aws" ? "warning" : "note",
    correction: to ? { from: key, to } : undefined,
  } satisfies Mistake;
}

function repeatedInOtherCase({ operator, key }: Condition, { conditions }: Statement): Mistake | undefined {
  const repeated = conditions.find(
    (other) => other.operator === operator && other.key < key && other.key.toLowerCase() === key.toLowerCase(),
  );
  if (!repeated) return undefined;
  return {
    fault: `tests both ${code(repeated.key)} and ${code(key)} under ${code(operator)}`,
    detail: "Condition keys ignore case, so these are one key. Write it once, with the values that are meant.",
    severity: "warning",
  };
}

/** Keys whose values are identifiers, which never hold an asterisk. */
const IDENTIFIERS = /(:(sub|aud|userid|username)|arn|account|orgid|orgpaths|sourcevpce?|region|viaservice)$/i;

function literalWildcard({ operator, key, values }: Condition): Mistake | undefined {
  if (!/String(Not)?Equals/i.test(operator)) return undefined;
  // `${*}` is how a policy asks for the character itself.
  const pattern = values.find((value) => value.replace(/\$\{[^}]*\}/g, "").includes("*"));
  if (pattern === undefined) return undefined;
  const isIdentifier = IDENTIFIERS.test(key) && !/tag\//i.test(key);
  // A lone asterisk is a real value of some keys, such as a Route 53 record's name or a Lambda permission's principal.
  if (!isIdentifier && pattern === "*") return undefined;
  const like = operator.replace(/Equals(IgnoreCase)?/i, "Like");
  const isOpen = /^(\w+:)?\*/.test(pattern) && isIdentifier;
  return {
    fault: `compares ${code(key)} with ${code(pattern)} under ${code(operator)}, where \`*\` is no wildcard`,
    detail: `That value matches only a real asterisk. ${isOpen ? "Give the exact values, since as a pattern it would match anyone's" : `Move the key under ${code(like)}, or give the exact values`}.`,
    severity: isIdentifier ? "error" : "warning",
  };
}

/** The operators that compare only one type, with the types of key that they suit and the values that they take. */
const TYPED_OPERATORS = [
  { name: /^Bool/i, types: ["Bool"], takes: "`true` or `false`", test: (v: string) => /^(true|false)$/i.test(v) },
  { name: /^Null/i, takes: "`true` or `false`", test: (v: string) => /^(true|false)$/i.test(v) },
  {
    name: /^Numeric/i,
    types: ["Numeric", "Date"],
    takes: "a number",
    test: (v: string) => /\d/.test(v) && !Number.isNaN(Number(v)),
  },
  {
    name: /^Date/i,
    types: ["Date"],
    takes: "an ISO 8601 date or epoch seconds",
    test: (v: string) => /^\d{4}(\d*$|-\d\d)/.test(v),
  },
  { name: /^(Not)?IpAddress/i, types: ["IPAddress"], takes: "an address or a CIDR range", test: isRange },
];

function typedOperator(operator: string) {
  return TYPED_OPERATORS.find(({ name }) => name.test(operator.replace(/^For\w+:/i, "")));
}

function isRange(value: string): boolean {
  const [address = "", bits = "0", ...rest] = value.split("/");
  const version = isIP(address);
  return version > 0 && rest.length === 0 && /^\d+$/.test(bits) && Number(bits) <= (version === 4 ? 32 : 128);
}

const OPERATOR_FOR: Readonly<Record<string, string>> = { String: "String", ARN: "Arn", IPAddress: "IpAddress" };

/** Only global keys are checked, since the types that AWS lists for services' keys are often wrong. */
function wrongOperator({ operator, key, values }: Condition, _: Statement, listed?: ConditionKey): Mistake | undefined {
  if (!listed || !/^aws:/i.test(key) || key.includes("/")) return undefined;
  const type = listed.type.replace("ArrayOf", "");
  const isRangeAsText = type === "IPAddress" && /String|Arn/i.test(operator) && values.some((v) => v.includes("/"));
  if (!isRangeAsText && typedOperator(operator)?.types?.includes(type) !== false) return undefined;
  return {
    fault: `compares ${code(key)} with ${code(operator)}, which is for another type of value`,
    detail: `The values never match. Use one of the ${code(OPERATOR_FOR[type] ?? type)} operators.`,
    severity: "warning",
  };
}

/** The values that some keys can have. */
const KEY_VALUES = [
  {
    name: /^aws:(Ec2Instance)?SourceVpc$/i,
    takes: "a VPC's id, `vpc-…`",
    test: (v: string) => /^vpc-[0-9a-z]+$/i.test(v),
  },
  { name: /^aws:SourceVpce$/i, takes: "an endpoint's id, `vpce-…`", test: (v: string) => /^vpce-[0-9a-z]+$/i.test(v) },
  {
    name: /^aws:(Principal|Resource|Source|Vpce)OrgID$/i,
    takes: "an organisation's id, `o-…`",
    test: (v: string) => /^o-/i.test(v),
  },
  {
    name: /^(aws:(Principal|Source|Vpce)Account|kms:CallerAccount)$/i,
    takes: "an account's twelve digits",
    test: (v: string) => /^(\d{12}|anonymous)$/.test(v),
  },
  {
    name: /^aws:RequestedRegion$/i,
    takes: "a Region, such as `eu-west-1`",
    test: (v: string) => isRegion(v.toLowerCase()) || /global|unspecified/.test(v),
  },
  {
    name: /^s3:x-amz-server-side-encryption-aws-kms-key-id$/i,
    takes: "a key's ARN",
    test: (v: string) => /^arn:.*:key\//.test(v),
  },
];

function wrongValue({ operator, key, values }: Condition): Mistake | undefined {
  const typed = typedOperator(operator);
  const form = typed ?? KEY_VALUES.find(({ name }) => name.test(key));
  const variable = typed && values.find((value) => /\$\{aws:/i.test(value));
  // An empty value is how a module says "none", and a pattern may match anything.
  const judged = values.filter((value) => isFixed(value) && (typed || (value !== "" && !hasWildcard(value))));
  const wrong = variable ?? judged.find((value) => form?.test(value) === false);
  if (!form || wrong === undefined) return undefined;
  return {
    fault: `compares ${code(key)} with ${code(wrong)}, which is not ${form.takes}`,
    detail: `${variable ? "Policy variables work only with the `String` and `Arn` operators, so that" : "That"} value never matches. Give ${form.takes}.`,
    severity: typed ? "error" : "warning",
  };
}

function bothBooleans({ operator, key, values }: Condition): Mistake | undefined {
  const given = values.map((value) => value.toLowerCase());
  if (!/^(Bool|Null)/i.test(operator) || !given.includes("true") || !given.includes("false")) return undefined;
  return {
    fault: `compares ${code(key)} with both \`true\` and \`false\``,
    detail: "Either value passes. Keep the one that is meant.",
    severity: "warning",
  };
}

const PRIVATE_RANGES = [
  ["10.0.0.0", 8],
  ["172.16.0.0", 12],
  ["192.168.0.0", 16],
] as const;

function isPrivate(range: string): boolean {
  const [address = "", bits = "32"] = range.split("/");
  return PRIVATE_RANGES.some(([network, prefix]) => {
    const list = new BlockList();
    list.addSubnet(network, prefix);
    return isIP(address) === 4 && Number(bits) >= prefix && list.check(address);
  });
}

function privateSourceIp({ operator, key, values }: Condition): Mistake | undefined {
  if (!/^aws:SourceIp$/i.test(key) || !/IpAddress/i.test(operator)) return undefined;
  if (values.length === 0 || !values.every(isPrivate)) return undefined;
  return {
    fault: `compares ${code(key)} only with private addresses (${listOf(values.map(code), 3)})`,
    detail:
      "That key holds a caller's public address, so they never match. Give the public addresses, or for calls through a VPC endpoint test `aws:VpcSourceIp` together with `aws:SourceVpc`.",
    severity: "error",
  };
}

function missingQualifier({ operator, key }: Condition, _: Statement, listed?: ConditionKey): Mistake | undefined {
  if (!listed?.type.startsWith("ArrayOf") || !/^aws:/i.test(key) || /^(For|Null)/i.test(operator)) return undefined;
  return {
    fault: `tests ${code(key)}, which has several values, with plain ${code(operator)}`,
    detail: `AWS does not say what that does with more than one. Write ${code(`ForAnyValue:${operator}`)}, which holds if it does for one of them.`,
    // AWS's own policies do this, and it works for a request with one value.
    severity: "note",
  };
}

function notSentByServices(condition: Condition, statement: Statement): Mistake | undefined {
  const { principals = {}, effect } = statement;
  const key = /^aws:Principal(OrgID|OrgPaths|Account)$/i.exec(condition.key)?.[1];
  if (!key || effect !== "Allow" || Object.keys(principals).join() !== "Service") return undefined;
  if (holdsWithoutKey(condition) || /^Null/i.test(condition.operator)) return undefined;
  return {
    fault: `tests ${code(condition.key)} of a service principal, which belongs to no account of yours`,
    detail: `So ${withoutKey(condition, statement)}. Test ${code(`aws:Source${key}`)}, which is of the resource that the service acts for.`,
    severity: "warning",
    correction: { from: condition.key, to: `aws:Source${key}` },
  };
}

/** The services for which AWS's reference is known to list every key that each action sends. */
const EXACT_KEYS = ["s3", "iam", "kms", "sts"];

async function notSentWithActions(condition: Condition, statement: Statement, listed?: ConditionKey) {
  const { actions = [] } = statement;
  const prefix = splitAction(condition.key)[0].toLowerCase();
  if (!listed || !EXACT_KEYS.includes(prefix) || actions.length === 0) return undefined;
  if (actions.some((action) => hasSymbol(action) || splitAction(action)[0].toLowerCase() !== prefix)) return undefined;
  const expanded = await Promise.all(actions.map(expand));
  const isSent = expanded
    .flat()
    .some(({ conditionKeys }) => conditionKeys.some((key) => isInstanceOf(key, condition.key)));
  if (isSent || expanded.some((known) => known.length === 0)) return undefined;
  const outcome = withoutKey(condition, statement);
  return {
    fault: `tests ${code(condition.key)}, which is not sent with ${listOf(actions.map(code), 3)}`,
    detail: `So ${outcome}. Limit these actions by their resources, or by a key that AWS lists for them.`,
    severity: holdsWithoutKey(condition) && statement.effect === "Allow" ? "note" : "warning",
  } satisfies Mistake;
}
