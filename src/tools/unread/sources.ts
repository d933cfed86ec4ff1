import { posix } from "node:path";
import { LRUCache } from "lru-cache";
import { REPOSITORY_CONFIG_PATH } from "../../config/defaults.ts";
import { isIgnored } from "../../config/projects.ts";
import type { RepositoryConfig } from "../../config/repository.ts";
import { UserError } from "../../core/errors.ts";
import { fault } from "../kubernetes/attempt.ts";
import { couldBeManifest, isGenerator, type ManifestIndex } from "../kubernetes/manifest-index.ts";
import type { ParsedProject } from "../project.ts";
import { isCodeFile } from "../terraform/config/module.ts";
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
/** Most of a large repository is programs that have nothing to do with access. One that is imported is still read. */
const PROGRAM = /\.([cm]?[jt]sx?|py|go|java|kt|scala|rb|rs|cs|php|swift|[ch](pp)?|vue|sql)$/;
const NEAR_ACCESS =
  /polic(y|ies)|iam\b|role_?name|roles\/|[a-z]Access\b|cdk|pulumi|terraform|helm|lake.?formation|bucket/i;
/** Terraform resources that hand manifests or commands to another tool. */
const DELEGATING_BLOCK =
  /^resource\s+"(?:helm_release|kube\w+_manifest|aws_cloud(?:formation|controlapi)_\w+|null_resource|terraform_data)".*?^\}/gms;
const VALUE_BLOCK = /^(?:locals|variable)\b[^\n]*(?:\}[ \t\r]*$|\{[ \t\r]*$.*?^\})/gms;

const outlines = new LRUCache<string, Outline>({ maxSize: 1_000_000, sizeCalculation: ({ words }) => words.size + 1 });

/** The files of a snapshot, sorted into those that a reader evaluated and those that none did. */
export class Sources {
  readonly #survey: ManifestIndex;
  readonly #config: RepositoryConfig;
  /** Files from which a tool took resources, values or evaluated unread inputs. */
  readonly #used: ReadonlySet<string>;
  /** Files that a tool could not read. */
  readonly #unreadInputs: ReadonlySet<string>;
  readonly #uncalled: ReadonlySet<string>;

  constructor(survey: ManifestIndex, parsedProjects: readonly ParsedProject[], config: RepositoryConfig) {
    const resources = parsedProjects.flatMap((parsed) => parsed.resources);
    const unreadInputs = parsedProjects.flatMap((parsed) => parsed.unreadInputs);
    this.#survey = survey;
    this.#config = config;
    this.#used = new Set([
      ...resources.flatMap(({ span, fieldSpans }) => [span, ...Object.values(fieldSpans)]).map(({ file }) => file),
      ...parsedProjects.flatMap(({ project, inputs }) => (project.id.endsWith("#unread") ? [] : inputs)),
      ...unreadInputs.filter(({ content }) => content !== undefined).map(({ file }) => file),
    ]);
    this.#unreadInputs = new Set(unreadInputs.filter(({ content }) => content === undefined).map(({ file }) => file));
    this.#uncalled = new Set(unreadInputs.flatMap(({ id }) => /^uncalled (.*)/s.exec(id)?.[1] ?? []));
  }

  async unread(): Promise<Source[]> {
    const paths = [...this.#survey.snapshot.files.keys()]
      .filter((path) => path !== REPOSITORY_CONFIG_PATH && !DECLARES_NOTHING.some((pattern) => pattern.test(path)))
      .sort();
    const sources = await Promise.all(
      paths.map(async (path) => {
        if (PROGRAM.test(path) && !NEAR_ACCESS.test(await this.#text(path))) return [];
        if (!(await this.#wasRead(path))) return this.whole(path);
        return isCodeFile(path) ? this.#blocks(path, DELEGATING_BLOCK) : [];
      }),
    );
    return sources.flat().filter(({ outline }) => outline.words.size > 0);
  }

  async whole(path: string): Promise<Source> {
    const hash = this.#survey.snapshot.files.get(path) ?? "";
    const outline = outlines.get(hash) ?? outlineOfText(await this.#text(path));
    outlines.set(hash, outline);
    return { path, outline };
  }

  /** The locals and variables of a Terraform file. */
  values(path: string): Promise<Source> {
    return this.#blocks(path, VALUE_BLOCK);
  }

  wasEvaluated(path: string): boolean {
    if (this.#used.has(this.#survey.snapshot.realPath(path))) return true;
    return !isIgnored(this.#config, path) && !this.#uncalled.has(posix.dirname(path));
  }

  async #wasRead(path: string): Promise<boolean> {
    if (isCodeFile(path)) return this.wasEvaluated(path);
    const file = this.#survey.snapshot.realPath(path);
    if (this.#unreadInputs.has(file)) return false;
    if (this.#used.has(file)) return true;
    if (!couldBeManifest(path) || isGenerator(path) || isIgnored(this.#config, path)) return false;
    const scan = await this.#survey.scan(path);
    return this.#survey.matters(scan) && scan.groups.size > 0 && !scan.templated;
  }

  async #blocks(path: string, pattern: RegExp): Promise<Source> {
    return { path, outline: outlineOfText((await this.#text(path)).match(pattern)?.join("\n") ?? "") };
  }

  /** A name can be found in a text that is not all valid, so nothing is rejected for its encoding. */
  async #text(path: string): Promise<string> {
    const { snapshot, limit } = this.#survey;
    const content = await limit(() => snapshot.read(path)).catch(fault);
    return content instanceof UserError ? "" : new TextDecoder().decode(content);
  }
}
