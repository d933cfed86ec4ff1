import { groupBy } from "../../core/collections.ts";
import { fault, UserError } from "../../core/errors.ts";
import { isList, isObject, type Json } from "../../core/json.ts";
import type { Span } from "../../core/resource.ts";
import type { Snapshot } from "../../source/snapshot.ts";
import { type Lines, linesAt, type YamlDocument } from "../../source/yaml.ts";
import { consumedSpans } from "../claims.ts";
import { documentsOf } from "../kubernetes/files.ts";
import { kindOf, nameOf } from "../kubernetes/metadata.ts";
import type { ParsedProject } from "../project.ts";
import { type AccessPart, accessPartOf, accessPartOfText } from "./access-part.ts";
import { LANGUAGES } from "./sources.ts";

/** A document of a file, or a whole text, less what a reader consumed. */
export interface Remainder extends Span {
  /** `Kind/name` for a Kubernetes object, and otherwise empty. */
  readonly name: string;
  /** Absent for a text. */
  readonly value?: Json;
  readonly lines?: Lines;
  readonly part?: AccessPart;
  /** Why a file that should be YAML or JSON was taken as text. */
  readonly fault?: string;
}

const STRUCTURED = /\.(ya?ml|json)$/i;

/** What is left of one side's files once the readers have taken their part. See `ParsedProject.consumed`. */
export class Unconsumed {
  readonly snapshot: Snapshot;
  readonly #projects: readonly ParsedProject[];
  readonly #wholeFiles: ReadonlySet<string>;
  #spans: ReadonlyMap<string, readonly Span[]> | undefined;

  constructor(snapshot: Snapshot, projects: readonly ParsedProject[]) {
    this.snapshot = snapshot;
    this.#projects = projects;
    this.#wholeFiles = new Set(
      projects.filter(isEvaluated).flatMap(({ inputs }) => inputs.map((input) => snapshot.realPath(input))),
    );
  }

  /** Empty for a file that this side does not have. */
  async in(path: string): Promise<Remainder[]> {
    const file = this.snapshot.realPath(path);
    if (!this.snapshot.files.has(path) || (await this.#isReallyConsumed(path))) return [];
    const documents = STRUCTURED.test(path) ? await documentsOf(this.snapshot, path).catch(fault) : undefined;
    const text = await this.text(path);
    const isPartlyRead = this.#spansIn(file).length > 0;
    // `name: {{ .Values.name }}` happens to be YAML, and loses its meaning when parsed.
    if (Array.isArray(documents) && (isPartlyRead || !/(^|[:-])[ \t]*\{\{/m.test(text)))
      return documents.flatMap((document) => this.#remainderOf(document, file));
    if (isPartlyRead) return [];
    const whole = { file, line: 1, endLine: Number.POSITIVE_INFINITY, name: "" };
    // Templates, tags such as CloudFormation's `!Ref`, and JSON with comments are valid for the program that reads them.
    const isBroken = documents instanceof UserError && !/\{[{%]|[\s[]![A-Za-z]|^\s*\/[/*]/m.test(text);
    return [{ ...whole, part: accessPartOfText(text), ...(isBroken && { fault: documents.message }) }];
  }

  /** A tool answers for all the code and variable files of its language that lie among a project's inputs. */
  isConsumedWhole(path: string): boolean {
    if (this.#wholeFiles.has(this.snapshot.realPath(path))) return true;
    if (!LANGUAGES.some((language) => language.isCodeFile(path) || language.isVariableFile(path))) return false;
    const covers = (input: string) => path.startsWith(input) && !path.slice(input.length).includes("/");
    return this.#projects.some((parsed) => isEvaluated(parsed) && parsed.inputs.some(covers));
  }

  /** The inputs of a deferred project are all that it may read. None of them has changed, so this is seldom asked. */
  async #isReallyConsumed(path: string): Promise<boolean> {
    if (!this.isConsumedWhole(path)) return false;
    const file = this.snapshot.realPath(path);
    const mayRead = ({ deferred, inputs }: ParsedProject) =>
      deferred && inputs.some((input) => this.snapshot.realPath(input) === file);
    if (!this.#projects.some(mayRead)) return true;
    const read = this.#projects.map((parsed) => (mayRead(parsed) && parsed.deferred?.read()) || parsed);
    return new Unconsumed(this.snapshot, await Promise.all(read)).isConsumedWhole(path);
  }

  #spansIn(file: string): readonly Span[] {
    this.#spans ??= groupBy(
      this.#projects.flatMap(({ resources, consumed = [] }) => [...consumed, ...resources.flatMap(consumedSpans)]),
      (span) => span.file,
    );
    return this.#spans.get(file) ?? [];
  }

  #remainderOf({ value: written, lines }: YamlDocument, file: string): Remainder[] {
    const spans = this.#spansIn(file).filter(({ line, endLine }) => line <= lines.endLine && endLine >= lines.line);
    const value = without(spans, written, lines);
    if (value === null) return [];
    const name = kindOf(written) && nameOf(written) ? `${kindOf(written)}/${nameOf(written)}` : "";
    return [{ file, line: lines.line, endLine: lines.endLine, name, value, lines, part: accessPartOf(value) }];
  }

  /** A file in another encoding, or with stray bytes, can still be searched. One past the size limit cannot. */
  async text(path: string): Promise<string> {
    const content = await this.snapshot.read(path).catch(fault);
    if (content instanceof UserError) return "";
    const encoding = content[0] === 0xff && content[1] === 0xfe ? "utf-16le" : "utf-8";
    return new TextDecoder(encoding).decode(content);
  }
}

function isEvaluated({ project }: ParsedProject): boolean {
  return !project.isPlaceholder;
}

function without(spans: readonly Span[], value: Json, lines: Lines): Json {
  const near = spans.filter(({ line, endLine }) => line <= lines.endLine && endLine >= lines.line);
  if (near.length === 0) return value;
  if (near.some(({ line, endLine }) => line <= lines.line && endLine >= lines.endLine)) return null;
  const inner = (item: Json, key: string | number) => without(near, item, linesAt(lines, [key]));
  if (isList(value)) return value.map(inner).filter((item) => item !== null);
  if (!isObject(value)) return null;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, inner(item, key)]));
}
