/** Finds the words in any text that look like access, without knowing the language that it is written in. */
import { literalParts } from "../core/symbol.ts";
import { SERVICE_PREFIXES } from "./service-prefixes.ts";

/**
 * - `right`: what may be done. An action, a policy's ARN or name, or a Google role.
 * - `principal`: who may do it. A role's ARN, a Google member, or an account.
 * - `resource`: any other ARN.
 */
export type TermKind = "right" | "principal" | "resource";

export interface Term {
  readonly kind: TermKind;
  readonly text: string;
  readonly offset: number;
}

/** Stands for an unknown value in a term. */
const UNKNOWN = "${…}";
/** One character of a name, or a placeholder of some template language. */
const NAME = String.raw`(?:\$?\{\{?[^{}\n]{0,200}\}\}?|[\w+=.@/*$%-])`;
const START = String.raw`(?<![\w./:@-])`;

/** An object's key may be in any language, so the end of an ARN takes every letter. */
const ARN = new RegExp(String.raw`(?<!\w)arn:${NAME}{1,40}:(${NAME}{1,40}):(?:${NAME}|[:\p{L}\p{M}]){1,500}`, "gu");
const ACTION = new RegExp(
  String.raw`${START}([a-z][a-z0-9-]{1,40}):(?:[A-Z][A-Za-z0-9*]{2,100}|\*[A-Za-z*]{0,100})(?![\w/-])`,
  "g",
);
/** Certificates, images and load balancers are named in settings, and hardly ever in a grant that has no action. */
const SETTING_SERVICES = /^(acm|waf.*|elasticloadbalancing|imagebuilder)$/;

const PATTERNS: readonly (readonly [TermKind, RegExp])[] = [
  ["right", /\b(?:AdministratorAccess|(?:PowerUser|ReadOnly|ViewOnly)Access|SecurityAudit)\b/g],
  [
    "right",
    /\b(?:Amazon|AWS|IAM|CloudWatch|SecretsManager)\w{0,80}(?:(?:Full|Only)Access|ReadOnly|ReadWrite|PowerUser)\b/g,
  ],
  ["right", /\b(?:Amazon|AWS)[A-Z]\w{2,80}(?:Policy|ExecutionRole|InstanceCore)\b(?![:=(]|["']:)/g],
  [
    "right",
    /(?<![\w.-])roles\/(?:owner|editor|viewer|browser|[a-z]{2,40}\.(?!ya?ml|json|tf|md|go|py|[jt]s)[a-zA-Z][\w.]{1,80})\b/g,
  ],
  ["right", new RegExp(`\\b(?:projects|organizations)/${NAME}{1,80}?/roles/[\\w.]{1,80}`, "g")],
  ["principal", new RegExp(`${START}(?:user|group|serviceAccount):${NAME}{0,100}@${NAME}{1,200}`, "g")],
  ["principal", /\bprincipal(?:Set)?:\/\/[^\s"',]{1,400}|\ball(?:Authenticated)?Users\b/g],
  ["principal", new RegExp(`${START}${NAME}{1,100}@${NAME}{1,100}\\.gserviceaccount\\.com`, "g")],
  ["principal", /(?<=(?:account|owner|principal)[\w-]{0,12}["']?\s{0,3}[:= ][\s["']{0,6})\d{12}(?![\w.-])/gi],
];
/** Rules out most text at little cost. */
const HINT = /:[A-Z*]|arn:|roles\/|@|Access|Audit|Amazon|AWS|Read|Users|principal|\d{12}/;

/** A value that SOPS encrypted. Its `tag:` and random letters would pass for an action. */
const CIPHERTEXT = /ENC\[AES256_GCM,data:[\w+/=]*,iv:[\w+/=]+,tag:[\w+/=]+,type:\w+\]/g;

/** The text with each unknown or encrypted value spelled alike. The offsets of its terms are in this form. */
export function searchable(text: string): string {
  return literalParts(text).join(UNKNOWN).replace(CIPHERTEXT, UNKNOWN);
}

/** In the order in which they are written. None overlaps another. */
export function termsIn(written: string): Term[] {
  if (!HINT.test(written)) return [];
  const text = searchable(written);
  const found = (kind: TermKind, match: RegExpExecArray): Term => ({ kind, text: match[0], offset: match.index });
  const arns = [...text.matchAll(ARN)].filter(([, service = ""]) => !SETTING_SERVICES.test(service));
  const actions = [...text.matchAll(ACTION)].filter(([, prefix = ""]) => SERVICE_PREFIXES.has(prefix));
  const terms = [
    ...arns.map((match) => found(kindOfArn(match[0], match[1]), match)),
    ...actions.map((match) => found("right", match)),
    ...PATTERNS.flatMap(([kind, pattern]) => [...text.matchAll(pattern)].map((match) => found(kind, match))),
  ];
  let end = 0;
  return terms
    .sort((a, b) => a.offset - b.offset)
    .filter(({ offset, text }) => {
      if (offset < end) return false;
      end = offset + text.length;
      return true;
    });
}

function kindOfArn(arn: string, service: string | undefined): TermKind {
  if (service !== "iam" && service !== "sts") return "resource";
  return arn.includes(":policy/") ? "right" : "principal";
}

export const isRight = ({ kind }: Pick<Term, "kind">) => kind === "right";
