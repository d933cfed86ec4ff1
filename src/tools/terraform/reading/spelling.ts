/**
 * Summarises a root from its text alone, where the text proves which names the root cannot come to. Code that only
 * passes its literals around has no name that is not one of its words, and with templates none that is not joined from
 * its words and numbers. So a root that says `"${var.env}-api"` beside `"prod"` may declare `prod-api`, and not `billing`.
 *
 * A root that can get text in any other way, as from `replace`, a data source or a missing variable, is evaluated.
 */
import { memoize, unique } from "../../../core/collections.ts";
import { hasSymbol } from "../../../core/symbol.ts";
import { FUNCTIONS } from "../../../hcl/functions/index.ts";
import { lazy } from "../../../hcl/value.ts";
import { SERVICES, serviceOf } from "../../../services/index.ts";
import { isSupported, prerequisiteFor } from "../../../services/resource-types.ts";
import type { Service } from "../../../services/service.ts";
import type { Query, Summary } from "../../project.ts";
import { type ModuleOutline, searchableText } from "../config/outline.ts";
import type { ProjectSpec } from "../evaluation/run.ts";

/** They rearrange values, and make no text but from whole words. */
const KEEP_WORDS = new Set(
  `can coalesce coalescelist compact concat contains distinct element flatten join jsonencode keys length lookup lower
   merge one tolist tomap toset tostring try upper values zipmap`.split(/\s+/),
);

/** A comment may stand between any two tokens, so `/` and `#` count as whatever could follow. */
const otherText = lazy(() => {
  const functions = [...FUNCTIONS.keys()].filter((name) => !KEEP_WORDS.has(name));
  const patterns = [
    String.raw`\b(?:${functions.join("|")})\s*(?:\(|/[/*]|#)|::\w+\s*\(`,
    String.raw`\\[^"]|_prefix\b|\b(?:sensitive|ephemeral)\b|\b(?:path|terraform)\s*(?:[.[#]|/[/*])`,
    String.raw`\bdata\b(?!-|[. ]+"?aws_(?:iam_policy_document|caller_identity)\b)`,
  ];
  return new RegExp(patterns.join("|"));
});
const WORD = /[\w.-]+/g;
/** Arithmetic and indexes can give any number. */
const NUMBER = /-?\d[\d.]*/y;
const JOINS = /[$%]\{|\bjoin\b/;
/** Any other attribute of a resource may be unknown, or text of the provider's own. */
const PLAIN_REFERENCE = /^(?:aws_iam_(?:role|user|group|policy)\.[\w-]+(?:\.(?:name|id))?|aws_\w+\.[\w-]+\.arn)$/;
/** To a resource of any provider. A loop's variable can look the same, and its root is then evaluated needlessly. */
const REFERENCE = /^[a-z][\w-]*_[\w-]+\./;
/** With anything else a provider may name an actor. */
const PLAIN_PROVIDER = ["alias", "region", "profile", "allowed_account_ids", "default_tags"];
/** The provider names an object so when its manifest does not. */
const GENERATED = "terraform-";

/** `modules` are the root and all that it calls, none of which reaches out. Undefined where the text proves nothing. */
export async function summariseSpelling(
  spec: ProjectSpec,
  modules: readonly ModuleOutline[],
  variableFiles: readonly string[],
): Promise<Summary | undefined> {
  const { snapshot, settings, rawVariables, planned } = spec;
  if (settings.environment || settings.values || planned || !modules.every(isPlain(spec))) return undefined;
  const paths = [...modules.flatMap(({ files }) => files), ...variableFiles];
  // JSON can spell any word with escapes.
  if (modules.some(({ files }) => files.some((path) => path.endsWith(".json")))) return undefined;
  const texts = await Promise.all(paths.map((path) => searchableText(snapshot, path)));
  const words = new Set(["true", "false", "null"]);
  let joins = false;
  for (const text of [...texts, JSON.stringify([settings.variables, rawVariables])]) {
    if (text === undefined || otherText().test(text)) return undefined;
    joins ||= JOINS.test(text);
    for (const word of text.toLowerCase().match(WORD) ?? []) words.add(word);
  }
  const services = servicesAmong([...words]);
  // A slice of a string keeps the whole file alive; a clone does not.
  return services && new Spelling(structuredClone(words), joins, services);
}

function isPlain({ root }: ProjectSpec) {
  return ({ folder, providers, variables }: ModuleOutline) =>
    [...providers.values()].every((provider) =>
      [...provider.arguments.keys(), ...provider.blocks.map(({ type }) => type)].every((name) =>
        PLAIN_PROVIDER.includes(name),
      ),
    ) &&
    (folder !== root || [...variables.values()].every((variable) => variable.arguments.has("default")));
}

/** The services of the types among the words, if they all say which names their manifests have to spell. */
function servicesAmong(words: readonly string[]): Service[] | undefined {
  const types = words.filter((word) => /^(aws|google)_\w+$/.test(word));
  if (types.some(prerequisiteFor) || words.some((word) => REFERENCE.test(word) && !PLAIN_REFERENCE.test(word)))
    return undefined;
  const services = types
    .filter((type) => isSupported("terraform", type))
    .map((type) => SERVICES.find((service) => Object.hasOwn(service.types.terraform, type)));
  const spelled = services.flatMap((service) => (service?.operations.vocabulary.spelledNames ? service : []));
  return spelled.length === services.length ? unique(spelled) : undefined;
}

class Spelling implements Summary {
  readonly size: number;
  readonly #words: ReadonlySet<string>;
  readonly #joins: boolean;
  readonly #services: readonly Service[];

  constructor(words: ReadonlySet<string>, joins: boolean, services: readonly Service[]) {
    this.size = words.size;
    this.#words = words;
    this.#joins = joins;
    this.#services = services;
  }

  mayAnswer(query: Query): boolean {
    const { service, names } = spellingOf(query);
    if (!this.#services.includes(service)) return false;
    return names?.some((words) => words.every((word) => this.#words.has(word) || this.#mayJoin(word))) ?? true;
  }

  #mayJoin(word: string): boolean {
    if (!this.#joins) return false;
    const reached = new Set([0]);
    for (const start of reached) {
      NUMBER.lastIndex = start;
      const numberEnd = NUMBER.test(word) ? NUMBER.lastIndex : start;
      for (let end = start + 1; end <= word.length; end++)
        if (end <= numberEnd || this.#words.has(word.slice(start, end))) reached.add(end);
    }
    return reached.has(word.length);
  }
}

/** The words of each name, of which a root must have one to answer the query. Without `names`, any root may. */
const spellingOf = memoize((query: Query) => {
  const service = serviceOf(query);
  const written = service.operations.vocabulary.spelledNames?.(query)?.map((name) => name.toLowerCase());
  const isOpen = written?.some((name) => hasSymbol(name) || name.startsWith(GENERATED));
  const wordsOf = (name: string) => (name.match(WORD) ?? []).filter((word) => !/^-?\d[\d.]*$/.test(word));
  return { service, names: isOpen ? undefined : written?.map(wordsOf) };
});
