import { posix } from "node:path";
import { LRUCache } from "lru-cache";
import { REPOSITORY_CONFIG_PATH } from "../../config/defaults.ts";
import { isIgnored } from "../../config/projects.ts";
import { isRenderedSource } from "../../config/rendered.ts";
import type { RepositoryConfig } from "../../config/repository.ts";
import { fault, UserError } from "../../core/errors.ts";
import { consumedSpans } from "../claims.ts";
import { TOOLS } from "../index.ts";
import { couldBeManifest, isGenerator, type ManifestIndex } from "../kubernetes/manifest-index.ts";
import type { ParsedProject } from "../project.ts";
import { type Outline, outlineOfText } from "./outline.ts";

/** A file, or part of one, as text that no reader evaluated. */
export interface Source {
  readonly path: string;
  readonly outline: Outline;
}

/** Prose, binaries, other people's code, and records of what was applied once. */
const DECLARES_NOTHING = [
  /\.(mdx?|markdown|rst|adoc|txt|html?|css|scss|svg|drawio|log|snap|map|sum|lock|lockb|tfstate|backup|sarif)$/i,
  /\.(png|jpe?g|gif|webp|ico|pdf|woff2?|ttf|eot|zip|t?gz|jar|whl|so|exe|bin|mp[34]|parquet|wasm)$/i,
  /(^|\/)(node_modules|\.terraform|\.terragrunt-cache|\.git|\.venv)\//,
  /(^|\/)(CODEOWNERS|LICENSE|NOTICE|README|CHANGELOG)$|[.-]lock\.(json|ya?ml|hcl)$/,
];
/** Those of them that a program may still take access from. */
const MAY_BE_READ = /\.(txt|zip|t?gz|jar|whl)$/i;
/** Most programs have nothing to do with access, so one is outlined only if it matches `NEAR_ACCESS` or is imported. */
const PROGRAM = /\.([cm]?[jt]sx?|py|go|java|kt|scala|rb|rs|cs|php|swift|[ch](pp)?|vue|sql)$/;
const NEAR_ACCESS =
  /polic(y|ies)|iam\b|role_?name|roles\/|[a-z]Access\b|cdk|pulumi|terraform|helm|lake.?formation|bucket/i;

export const declaresNothing = (path: string) => DECLARES_NOTHING.some((pattern) => pattern.test(path));

export const isTextOrArchive = (path: string) => MAY_BE_READ.test(path);

export const LANGUAGES = TOOLS.flatMap(({ modules }) => modules ?? []);

const languageOf = (path: string) => LANGUAGES.find((language) => language.isCodeFile(path));
export const isCodeFile = (path: string) => languageOf(path) !== undefined;

const outlines = new LRUCache<string, Outline>({ maxSize: 1_000_000, sizeCalculation: ({ words }) => words.size + 1 });

/** The files of a snapshot, sorted into those that a reader evaluated and those that none did. */
export class Sources {
  readonly #manifests: ManifestIndex;
  readonly #config: RepositoryConfig;
  /** Files from which a tool took resources, values or evaluated unread inputs. */
  readonly #used: ReadonlySet<string>;
  /** Files that a tool could not read. */
  readonly #unreadInputs: ReadonlySet<string>;
  readonly #uncalled: ReadonlySet<string>;

  constructor(manifests: ManifestIndex, parsedProjects: readonly ParsedProject[], config: RepositoryConfig) {
    const whole = parsedProjects.filter(({ isPartlyRead }) => !isPartlyRead);
    const resources = whole.flatMap((parsed) => parsed.resources);
    const unreadInputs = parsedProjects.flatMap((parsed) => parsed.unreadInputs);
    this.#manifests = manifests;
    this.#config = config;
    this.#used = new Set([
      ...resources.flatMap(consumedSpans).map(({ file }) => file),
      ...whole.flatMap(({ project, inputs }) => (project.isPlaceholder ? [] : inputs)),
      ...whole
        .flatMap((parsed) => parsed.unreadInputs)
        .flatMap(({ file, content }) => (content === undefined ? [] : file)),
    ]);
    this.#unreadInputs = new Set(unreadInputs.filter(({ content }) => content === undefined).map(({ file }) => file));
    this.#uncalled = new Set(unreadInputs.flatMap(({ id }) => /^uncalled (.*)/s.exec(id)?.[1] ?? []));
  }

  async unread(): Promise<Source[]> {
    const paths = [...this.#manifests.snapshot.files.keys()]
      .filter((path) => path !== REPOSITORY_CONFIG_PATH && !declaresNothing(path))
      .sort();
    const sources = await Promise.all(
      paths.map(async (path) => {
        if (PROGRAM.test(path) && !NEAR_ACCESS.test(await this.#text(path))) return [];
        if (!(await this.#wasRead(path))) return this.whole(path);
        const language = languageOf(path);
        return language ? this.#blocks(path, language.delegatingBlocks) : [];
      }),
    );
    return sources.flat().filter(({ outline }) => outline.words.size > 0);
  }

  async whole(path: string): Promise<Source> {
    const hash = this.#manifests.snapshot.files.get(path) ?? "";
    const outline = outlines.get(hash) ?? outlineOfText(await this.#text(path));
    outlines.set(hash, outline);
    return { path, outline };
  }

  /** The blocks of a code file that define values, such as its locals and variables. */
  values(path: string): Promise<Source> {
    const language = languageOf(path);
    return language ? this.#blocks(path, language.valueBlocks) : this.whole(path);
  }

  wasEvaluated(path: string): boolean {
    if (this.#used.has(this.#manifests.snapshot.realPath(path))) return true;
    return !isIgnored(this.#config, path) && !this.#uncalled.has(posix.dirname(path));
  }

  async #wasRead(path: string): Promise<boolean> {
    if (isCodeFile(path)) return this.wasEvaluated(path);
    // Terragrunt's hooks and commands are never evaluated.
    if (/\.hcl(\.json)?$/.test(path)) return false;
    const file = this.#manifests.snapshot.realPath(path);
    if (this.#unreadInputs.has(file) || isRenderedSource(this.#config, path)) return false;
    if (this.#used.has(file)) return true;
    if (!couldBeManifest(path) || isGenerator(path) || isIgnored(this.#config, path)) return false;
    const scan = await this.#manifests.scan(path);
    return this.#manifests.matters(scan) && scan.groups.size > 0 && !scan.templated;
  }

  async #blocks(path: string, pattern: RegExp): Promise<Source> {
    return { path, outline: outlineOfText((await this.#text(path)).match(pattern)?.join("\n") ?? "") };
  }

  /** A name can be found in a text that is not all valid, so nothing is rejected for its encoding. */
  async #text(path: string): Promise<string> {
    const { snapshot, limit } = this.#manifests;
    const content = await limit(() => snapshot.read(path)).catch(fault);
    return content instanceof UserError ? "" : new TextDecoder().decode(content);
  }
}
