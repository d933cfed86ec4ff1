import { posix } from "node:path";
import { memoize } from "../../../core/collections.ts";
import { code, count } from "../../../core/text.ts";
import { HclError } from "../../../hcl/errors.ts";
import { blocksOf } from "../../../hcl/syntax/json.ts";
import type { Block, Body } from "../../../hcl/syntax/tree.ts";
import type { Snapshot } from "../../../source/snapshot.ts";
import { isLocalSource } from "../modules/source.ts";
import { type Argument, blockIn, type ConfigBlock, configBlockOf, literalText, overridden } from "./block.ts";
import { type Fault, faultOf, parseFile, sourceOf } from "./files.ts";

/** What the files of one folder declare, with override files merged in. Nothing is evaluated. */
export interface ModuleConfig {
  readonly snapshot: Snapshot;
  readonly folder: string;
  readonly files: readonly string[];
  readonly codeFiles: readonly CodeFile[];
  readonly variables: ReadonlyMap<string, ConfigBlock>;
  readonly locals: ReadonlyMap<string, Argument>;
  readonly outputs: ReadonlyMap<string, ConfigBlock>;
  readonly calls: ReadonlyMap<string, ConfigBlock>;
  /** By address: `aws_iam_role.a`, `data.aws_region.b`. */
  readonly resources: ReadonlyMap<string, ConfigBlock>;
  /** By `aws` or `aws.ALIAS`. */
  readonly providers: ReadonlyMap<string, ConfigBlock>;
  /** `terraform`, `moved`, `removed` and `import` blocks. */
  readonly unnamed: readonly ConfigBlock[];
  /** The local modules that it calls, as far as even a broken file shows them. */
  readonly calledFolders: readonly string[];
  /** With any of these, the rest is incomplete. */
  readonly faults: readonly Fault[];
}

export interface CodeFile {
  readonly path: string;
  readonly configBlocks: readonly ConfigBlock[];
  readonly fault?: Fault;
  /** Given only for a file that could not be parsed. */
  readonly text?: string;
}

const LABELS = new Map(
  Object.entries({ resource: 2, data: 2, ephemeral: 2, variable: 1, output: 1, module: 1, provider: 1 }),
);
for (const type of ["locals", "terraform", "moved", "removed", "import"]) LABELS.set(type, 0);
const WITHOUT_ACCESS = ["check", "action", "language"];

/** Terraform passes over hidden files, which editors leave behind. */
export function isCodeFile(path: string): boolean {
  return /\.(tf|tofu)(\.json)?$/.test(path) && !posix.basename(path).startsWith(".");
}

/** `paths` are the folder's code files and its broken links to such files. */
export async function loadModuleConfig(
  snapshot: Snapshot,
  folder: string,
  paths: readonly string[],
): Promise<ModuleConfig> {
  const codeFiles = await Promise.all(codeFilesAmong(paths).map((path) => readCodeFile(snapshot, path)));
  return assembleModule(snapshot, folder, codeFiles);
}

/** OpenTofu reads `a.tofu` in place of `a.tf`. */
export function codeFilesAmong(paths: readonly string[]): string[] {
  const listed = new Set(paths);
  return paths
    .filter((path) => !/\.tf(\.json)?$/.test(path) || !listed.has(path.replace(/\.tf(\.json)?$/, ".tofu$1")))
    .sort();
}

export function assembleModule(snapshot: Snapshot, folder: string, given: readonly CodeFile[]): ModuleConfig {
  const isOverride = (path: string) => /(^|[/_])override\.(tf|tofu)(\.json)?$/.test(path);
  const codeFiles = given.toSorted((a, b) => Number(isOverride(a.path)) - Number(isOverride(b.path)));
  const files = codeFiles.map(({ path }) => path);
  const declared = new Declarations();
  const sources: string[] = [];
  for (const { path, configBlocks, fault, text = "" } of codeFiles) {
    for (const configBlock of configBlocks) declared.add(configBlock, isOverride(path));
    if (fault) declared.faults.push(fault);
    for (const [, source = ""] of text.matchAll(/\bsource"?\s{0,80}[=:]\s{0,80}"(\.[^"\n]{0,500})"/g))
      sources.push(source);
  }
  for (const call of declared.calls.values()) sources.push(literalText(call.arguments.get("source")?.expression) ?? "");
  const calledFolders = sources
    .filter(isLocalSource)
    .map((source) => folderOfSource({ snapshot, folder, files }, source));
  return { snapshot, folder, files, codeFiles, calledFolders, ...declared };
}

/** `..` out of a linked folder leads to the neighbours of the folder that it links to, as on disk. */
export function folderOfSource(caller: Pick<ModuleConfig, "snapshot" | "folder" | "files">, source: string): string {
  const join = (folder: string) => posix.join(folder, source.replaceAll("\\", "/")).replace(/\/$/, "");
  const homes = new Set(caller.files.map((path) => posix.dirname(caller.snapshot.realPath(path))));
  const [home = caller.folder] = homes;
  if (homes.size > 1 || home === caller.folder) return join(caller.folder);
  const prefix = `${join(caller.folder)}/`;
  return [...caller.snapshot.files.keys()].some((path) => path.startsWith(prefix)) ? join(caller.folder) : join(home);
}

export function backendOf({ unnamed }: Pick<ModuleConfig, "unnamed">): ConfigBlock | undefined {
  return unnamed
    .flatMap((configBlock) => blockIn(configBlock, "backend") ?? blockIn(configBlock, "cloud") ?? [])
    .at(-1);
}

/** `file` is where its blocks are shown. Throws for a block that Terraform refuses. */
export function codeFileOf(path: string, file: string, body: Body): CodeFile {
  const known = lastBlocks.get(body);
  if (known?.file === file) return { path, configBlocks: known.configBlocks };
  const configBlocks = topLevelBlocks(body).map((block) =>
    Object.assign(configBlockOf(block, file), { source: sourceOf(body, block) }),
  );
  lastBlocks.set(body, { file, configBlocks });
  return { path, configBlocks };
}

/** An unedited file keeps its blocks, and so all that is memoized for them. Of its copies, only the last to be read does. */
const lastBlocks = new WeakMap<Body, { readonly file: string; readonly configBlocks: readonly ConfigBlock[] }>();

export async function readCodeFile(snapshot: Snapshot, path: string): Promise<CodeFile> {
  const file = snapshot.realPath(path);
  const broken = (fault: Fault, text = "") => ({ path, configBlocks: [], fault, text });
  if (snapshot.brokenLinks.has(path))
    return broken({ file, line: 1, reason: `${code(path)} is a link that leads nowhere or out of the repository` });
  const parsed = await parseFile(snapshot, path);
  if (parsed.fault) return broken(parsed.fault, parsed.text);
  try {
    return codeFileOf(path, file, parsed.body);
  } catch (error) {
    return broken(faultOf(error, file));
  }
}

/** A misspelt `resource` is refused, as Terraform refuses it, and so is never taken for a deletion. */
function topLevelBlocks(body: Body): Block[] {
  const stray = body.attributes.find(
    ({ name }) => body.syntax === "native" || !(LABELS.has(name) || WITHOUT_ACCESS.includes(name) || name === "//"),
  );
  if (stray) throw new HclError(`${code(stray.name)} is not expected outside a block`, stray.range);
  for (const { type, labels, range } of body.blocks) {
    const expected = LABELS.get(type);
    if (expected === undefined && !WITHOUT_ACCESS.includes(type))
      throw new HclError(`${code(type)} is not a type of block`, range);
    if (expected !== undefined && labels.length !== expected)
      throw new HclError(`${code(type)} takes ${count(expected, "label")}`, range);
  }
  return [...LABELS].flatMap(([type, labels]) => blocksOf(body, type, labels));
}

const nameOf = memoize(({ labels }: ConfigBlock) => labels.join("."));

class Declarations {
  readonly variables = new Map<string, ConfigBlock>();
  readonly locals = new Map<string, Argument>();
  readonly outputs = new Map<string, ConfigBlock>();
  readonly calls = new Map<string, ConfigBlock>();
  readonly resources = new Map<string, ConfigBlock>();
  readonly providers = new Map<string, ConfigBlock>();
  readonly unnamed: ConfigBlock[] = [];
  readonly faults: Fault[] = [];

  add(configBlock: ConfigBlock, overrides: boolean): void {
    if (configBlock.type === "locals") {
      for (const [name, local] of configBlock.arguments) {
        if (this.locals.has(name) && !overrides) this.#twice(`local.${name}`, local);
        this.locals.set(name, local);
      }
    } else if (configBlock.labels.length === 0) {
      this.unnamed.push(configBlock);
    } else {
      const [table, name] = this.#placeOf(configBlock);
      const earlier = table.get(name);
      if (earlier && !overrides) this.#twice(`${configBlock.type} ${configBlock.labels.join(" ")}`, configBlock);
      table.set(name, earlier ? overridden(earlier, configBlock) : configBlock);
    }
  }

  #placeOf(configBlock: ConfigBlock): [Map<string, ConfigBlock>, string] {
    const { type, arguments: given } = configBlock;
    const name = nameOf(configBlock);
    if (type === "variable") return [this.variables, name];
    if (type === "output") return [this.outputs, name];
    if (type === "module") return [this.calls, name];
    if (type !== "provider") return [this.resources, type === "resource" ? name : `${type}.${name}`];
    const alias = literalText(given.get("alias")?.expression);
    return [this.providers, alias ? `${name}.${alias}` : name];
  }

  #twice(name: string, { file, range: { line } }: Argument | ConfigBlock): void {
    this.faults.push({ file, line, reason: `${code(name)} is declared twice in one module` });
  }
}
