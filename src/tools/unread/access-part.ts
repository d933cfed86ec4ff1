/**
 * Cuts a value or a text that nothing evaluated down to the part that could decide access, so that two versions can be
 * compared. Of
 *
 *     { replicas: 2, team: "billing", policyArns: ["arn:aws:iam::aws:policy/ReadOnlyAccess"] }
 *
 * that is `policyArns`, and `team` too, which may say who gets the policy. Layout, comments and order are not part of it.
 */
import { unique } from "../../core/collections.ts";
import { UserError } from "../../core/errors.ts";
import { documentValue, hashOf, isList, isObject, type Json, type JsonObject, stableJson } from "../../core/json.ts";
import { searchable, type Term, type TermKind, termsIn } from "../../policy/terms.ts";
import { parseYaml } from "../../source/yaml.ts";

export interface AccessPart {
  /** Equal when the two versions differ only in what has no bearing. */
  readonly fingerprint: string;
  readonly kinds: ReadonlySet<TermKind>;
  /** The actions, principals and ARNs in it that may be published. */
  readonly shown: readonly string[];
}

/** Keys of prose. A mapping under one of them is no prose: it may be the settings of a service called `comments`. */
const DESCRIBES = /^(description|comments?|\$comment|documentation|summary|sid)$/i;
/** How a workload runs. These do not say who gets a right that stands near them. */
const OPERATIONAL =
  /^(labels|annotations|tags|image\w*|\w*replicas?(count)?|limits|requests|\w*(interval|timeout|probe)\w*|retries|remediation|affinity|tolerations|node_?selector|log_?level|ports?|(disk|volume|storage|vm)_?size\w*|(instance|machine)_?types?|cpus?|memory)$/i;
/** Bags of unrelated settings, in which a principal says nothing about its neighbours. */
const UNRELATED = /^(annotations|labels|env\w*|data|with|variables|parameters|substitute|)$/i;

/** Keys that tell what a value is when the value itself does not, such as `*` or a bare name. */
const KEYS: readonly (readonly [TermKind, key: RegExp, value: RegExp])[] = [
  ["right", /^(not)?actions?$/, /^(\*|[a-z0-9-]+:[\w*]+)$/],
  ["right", /permissions$/, /^[a-z]+\.[a-zA-Z]+\.[a-zA-Z*]+$/],
  [
    "right",
    /policy(arns?|documents?)$|(managed|inline|iam|role|trust)polic(y|ies)(names?)?$|permissionsboundary/,
    /\S/,
  ],
  ["right", /acl$|^accesscontrol$/, /^(public|authenticated)-?read|^log-?delivery-?write$/i],
  ["right", /^grant(fullcontrol|(read|write)(acp)?)$|^publicaccessprevention$/, /\S/],

  ["principal", /^((user|group)byemail|specialgroup)$/, /\S/],
  ["principal", /(role|user)arns?$|^(iam|assume)roles?$|^(not)?principals?$/, /\S/],
  ["principal", /account|owner|^aws$/, /^\d{12}$/],
  ["principal", /^members?$/, /^(domain|project(Owner|Editor|Viewer)):/],
];

/** Flags that keep a bucket private. */
const SAFEGUARD = /^(blockpublic(acls|policy)|ignorepublicacls|restrictpublicbuckets|uniformbucketlevelaccess)$/;
const EXTERNAL_ID = /external.?id/i;
const PRIVATE_KEY = /external.?id|password|token|credential|secret(?!s?.?(arns?|store|manager)|s$)|^stringData$/i;
const SECRET_OBJECT = /\bkind["']?\s*[:=]\s*["']?\w*Secret\b/;
/** A word that AWS or Google chose, which gives nothing away. */
export const VOCABULARY =
  /^(?!arn:)[a-z0-9-]+:[A-Z*][\w*]*$|^arn:[\w-]+:iam::aws:policy\/[\w/-]+$|^roles\/[\w.]+$|^\*$/;
const PLAIN = /^[\w*+=.@:/-]{1,200}$/;

export const COMMENT = /(^|[ \t])(#|\/\/)(?![{!]).*$/gm;
const TOKEN = /[\w\p{L}\p{M}*@-]+|[!=<>]=|[!<>]/gu;
/** In a text, the words on each side of a term that count as part of it. */
const REACH: Record<TermKind, number> = { right: 20, principal: 0, resource: 0 };

type Found = Pick<Term, "kind" | "text"> & { readonly isShown: boolean };

/** A value with the terms that are in it. */
interface Node {
  readonly key: string;
  readonly terms: readonly Found[];
  readonly leaf?: Json;
  readonly items?: readonly Node[];
  readonly members?: readonly Node[];
}

/** Undefined when nothing in the value looks like access. */
export function accessPartOf(value: Json): AccessPart | undefined {
  const root = nodeOf("", value, false);
  if (root.terms.length === 0) return undefined;
  // A Kubernetes object is about one thing. A file of settings is about one thing under each key.
  const isOneThing = isObject(value) && "apiVersion" in value;
  const hasRight = (node: Node) => node.terms.some(({ kind }) => kind === "right");
  const kept = root.members
    ? root.members.map((member) => {
        const isNearRight = hasRight(isOneThing || "leaf" in member ? root : member);
        return [member.key, cut(member, isNearRight)];
      })
    : [["", cut(root, hasRight(root))]];
  return partOf(Object.fromEntries(kept), root.terms);
}

/** For a value that feeds unread access. It changes with all but descriptions and how a workload runs. */
export function inputFingerprint(value: Json): string {
  return hashOf(cut(nodeOf("", value, false), true));
}

/** For a script, a program or a template. */
export function accessPartOfText(written: string): AccessPart | undefined {
  const { words, terms } = excerptOf(written);
  return terms.length > 0 ? partOf(words, terms) : undefined;
}

function partOf(kept: unknown, terms: readonly Found[]): AccessPart {
  return {
    fingerprint: hashOf(kept),
    kinds: new Set(terms.map(({ kind }) => kind)),
    shown: unique(terms.filter(({ isShown }) => isShown).map(({ text }) => text)),
  };
}

/** Where a text sets a private value cannot be told without parsing it, so one that has any shows only vocabulary. */
function excerptOf(written: string): { words: string[]; terms: Found[] } {
  const text = searchable(written).replace(COMMENT, "");
  const terms = termsIn(text);
  const tokens = terms.length > 0 ? [...text.matchAll(TOKEN)] : [];
  const kept = new Uint8Array(tokens.length);
  let first = 0;
  for (const { kind, offset, text: term } of terms) {
    while ((tokens[first + 1]?.index ?? Number.POSITIVE_INFINITY) <= offset) first += 1;
    let last = first;
    while ((tokens[last]?.index ?? Number.POSITIVE_INFINITY) < offset + term.length) last += 1;
    kept.fill(1, Math.max(0, first - REACH[kind]), last + REACH[kind]);
  }
  const isSecret = SECRET_OBJECT.test(text);
  const isOpen = !EXTERNAL_ID.test(text) && !/sensitive|password/i.test(text);
  return {
    words: tokens.filter((_, index) => kept[index]).map(([token]) => token),
    terms: terms.map((term) => ({ ...term, isShown: !isSecret && (isOpen || VOCABULARY.test(term.text)) })),
  };
}

function nodeOf(key: string, value: Json, isPrivate: boolean): Node {
  if (isList(value)) {
    const items = value.map((item) => nodeOf(key, item, isPrivate));
    return { key, items, terms: items.flatMap(({ terms }) => terms) };
  }
  if (isObject(value)) {
    const members = Object.entries(value)
      .filter(([name, item]) => item !== null && !isProse(name, item) && !isSopsMetadata(name, item))
      .map(([name, item]) => nodeOf(name, item, isPrivate || PRIVATE_KEY.test(name) || holdsPrivate(value)));
    const named = members.flatMap((member) => termsIn(member.key).map((term) => ({ ...term, isShown: false })));
    return { key, members, terms: [...named, ...members.flatMap(({ terms }) => terms)] };
  }
  const text = String(value);
  const embedded = typeof value === "string" ? embeddedIn(value) : undefined;
  if (embedded) return nodeOf(key, embedded, isPrivate);
  const excerpt = /\s/.test(searchable(text).trim()) ? excerptOf(text) : undefined;
  const terms = excerpt?.terms ?? termsIn(text).map((term) => ({ ...term, isShown: true }));
  const all = terms.length > 0 ? terms : termsByKey(key, value);
  return {
    key,
    leaf: excerpt && terms.length > 0 ? excerpt.words : text.trim(),
    terms: isPrivate ? all.map((term) => ({ ...term, isShown: false })) : all,
  };
}

function isProse(key: string, value: Json): boolean {
  return DESCRIBES.test(key) && ![value].flat().some(isObject);
}

/** It names the keys that the file is encrypted with, and grants nothing on them. */
function isSopsMetadata(key: string, value: Json): boolean {
  return key === "sops" && isObject(value) && "mac" in value && "lastmodified" in value;
}

/** A Secret, or a pair such as `{ name: "EXTERNAL_ID", value: … }`. */
function holdsPrivate({ kind, resource, name, key, variable, path }: JsonObject): boolean {
  if ([kind, resource].some((type) => typeof type === "string" && /Secret$|_secret(_v1|_version)?$/.test(type)))
    return true;
  return [name, key, variable, path].some((label) => typeof label === "string" && PRIVATE_KEY.test(label));
}

function termsByKey(key: string, value: Json): Found[] {
  const text = String(value);
  const folded = key.toLowerCase().replace(/[^a-z]/g, "");
  if (typeof value === "boolean")
    return !value && SAFEGUARD.test(folded) ? [{ kind: "right", text: `${key}: false`, isShown: true }] : [];
  const [kind] = KEYS.find(([, keys, values]) => keys.test(folded) && values.test(text)) ?? [];
  if (kind) return [{ kind, text, isShown: PLAIN.test(text) }];
  return text === "*" && /^(Resource|AWS)$/.test(key) ? [{ kind: "resource", text, isShown: true }] : [];
}

/** The JSON or YAML that a string holds. */
function embeddedIn(text: string): Json | undefined {
  const isStructured = (value: Json | undefined) => isObject(value) || isList(value);
  const json = /^\s*[[{]/.test(text) ? documentValue(text) : undefined;
  if (isStructured(json)) return json;
  if (!/^(\s*(#.*|---)\n)*\s*(- +)?["']?[\w./-]+["']?:\s.*\n/.test(text) || text.includes("{{")) return undefined;
  try {
    const values = parseYaml(text).map(({ value }) => value);
    return values.every(isStructured) ? values : undefined;
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

/** The role that a workflow's step signs in `with` says nothing about the job's other steps. */
function holdsPrincipal({ key, items = [], terms }: Node): boolean {
  const count = (found: readonly Found[]) => found.filter(({ kind }) => kind === "principal").length;
  const inputs = items.flatMap((step) => step.members?.filter((m) => m.key === "with") ?? []);
  return count(terms) > (key === "steps" ? count(inputs.flatMap((input) => input.terms)) : 0);
}

/** What is kept of a node: its terms, and with `isNear` all else that is not operational. */
function cut(node: Node, isNear: boolean): Json | undefined {
  const keepsAll = isNear && !OPERATIONAL.test(node.key);
  if (!keepsAll && node.terms.length === 0) return undefined;
  if (node.items) {
    const items = node.items.flatMap((item) => [cut(item, keepsAll) ?? []].flat());
    return items.length === 1 ? items[0] : items.map(stableJson).sort();
  }
  if (!node.members) return node.leaf;
  const namesPrincipal = (member: Node) => !member.members && holdsPrincipal(member);
  const isAboutPrincipal = !UNRELATED.test(node.key) && node.members.some(namesPrincipal);
  const members = node.members.map((member) => {
    const isKept = keepsAll || isAboutPrincipal || termsIn(member.key).length > 0;
    return [member.key, cut(member, isKept)];
  });
  return Object.fromEntries(members.filter(([, value]) => value !== undefined));
}
