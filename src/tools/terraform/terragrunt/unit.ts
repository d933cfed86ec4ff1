/**
 * Turns a Terragrunt unit into the root that Terraform is run on: the module that `source` names, with the unit's own
 * files and the generated ones laid over it.
 */
import { posix } from "node:path";
import { UserError } from "../../../core/errors.ts";
import { asList, hashOf } from "../../../core/json.ts";
import type { Span } from "../../../core/resource.ts";
import { hasSymbol } from "../../../core/symbol.ts";
import { inlineName, nameOfSymbol } from "../../../core/symbol-names.ts";
import { code } from "../../../core/text.ts";
import { attempt, HclError, unlessFailing } from "../../../hcl/errors.ts";
import { toJson } from "../../../hcl/json.ts";
import { force, isMapping, isSequence, type Value } from "../../../hcl/value.ts";
import type { Fault } from "../config/files.ts";
import { assembleModule, type ModuleConfig } from "../config/module.ts";
import { filesOf, pathInTree } from "../evaluation/files.ts";
import { prefixOf, type Run } from "../evaluation/run.ts";
import { mayHoldAccess, OWN_REPOSITORY, parseSource, sourceName } from "../modules/source.ts";
import { lastGiven, TerragruntConfig } from "./config.ts";
import { type GeneratedFile, generatedFiles } from "./generate.ts";

export type UnitSource =
  | { readonly folder: string; readonly source?: undefined }
  | { readonly folder?: undefined; readonly source: string; readonly version?: string };

export interface Unit {
  readonly config: TerragruntConfig;
  /** Empty when the module cannot be had. */
  readonly module: ModuleConfig;
  /** Why a module that may hold access cannot be had. */
  readonly fault?: Fault;
  /** Equal for units that deploy the same module. */
  readonly moduleName: string;
  /** Set for a downloaded module: see `Caller.mount`. */
  readonly mount?: string;
  /** Where what lies in a downloaded module is shown. */
  readonly span: Span;
  /** From `extra_arguments`, in rising precedence. */
  readonly varFiles: readonly string[];
  readonly generated: readonly GeneratedFile[];
}

/** Its message names no unit, so that all units with one cause are listed as one. */
export class UnknownSource extends HclError {
  constructor(source: string) {
    super(
      `A Terragrunt unit whose ${code("source")} depends on ${code(inlineName(nameOfSymbol(source)))} cannot be evaluated. Review it by hand, or give what ${code("get_env")} reads under ${code("values")} in the config.`,
    );
  }
}

const MOUNT = ".terraform/modules/.terragrunt";
/** `tfr://HOST/NAMESPACE/NAME/PROVIDER//FOLDER?version=1.0.0`, where the host may be empty. */
const REGISTRY = /^tfr:\/\/\/?([^?]*)(?:\?(.*))?$/;
/** `git::../..//FOLDER?ref=COMMIT` clones a repository on disk. Teams use it to deploy an earlier commit of their own. */
const CLONED_PATH = /^git::(\.[./]*?)(\/\/.*)$/;
const REMOTE = /^(\w+::|\w+:\/\/|git@|[\w-]+(\.[\w-]+)+\/)/;

export function sourceOf(config: TerragruntConfig): UnitSource {
  const source = lastGiven(config.settings("terraform").get(""), "source") ?? ".";
  if (typeof source !== "string") throw new HclError("Its `source` is not a string");
  if (hasSymbol(source)) throw new UnknownSource(source);
  const [, name, query] = REGISTRY.exec(source) ?? [];
  if (name) return { source: name, version: new URLSearchParams(query).get("version") ?? undefined };
  const [, cloned, rest] = CLONED_PATH.exec(source) ?? [];
  if (cloned && posix.join(config.folder, cloned, ".") === ".") return { source: `git::${OWN_REPOSITORY}${rest}` };
  return REMOTE.test(source) ? { source } : { folder: pathInTree(config.folder, source) };
}

export function openUnit(run: Run, file: string): Unit {
  const { snapshot, moduleCache, root } = run.spec;
  const config = new TerragruntConfig(run, file);
  const source = sourceOf(config);
  const block = config.settings("terraform").get("")?.at(-1);
  const span = { file: block?.file ?? file, line: block?.range.line ?? 1, endLine: block?.range.endLine ?? 1 };
  const own = run.require(moduleCache.module(snapshot, root));
  const moduleName = source.source === undefined ? source.folder : sourceName(parseSource(source.source));
  const generated = generatedFiles(config);
  const unit = { config, span, moduleName, generated, varFiles: variableFilesOf(config) };
  const without = (why: string): Unit => {
    const reason = `The module ${code(moduleName)} of ${code(root)} cannot be read: ${why}`;
    const fault = { file: span.file, line: span.line, reason };
    const isHarmless = source.source !== undefined && !mayHoldAccess(source.source);
    return { ...unit, module: overlaid(own, own, generated), ...(!isHarmless && { fault }) };
  };

  const found =
    source.source === undefined
      ? { snapshot, folder: source.folder }
      : run.require(run.download({ source: source.source, version: source.version, root, key: "" }));
  if (found instanceof UserError) return without(found.message);
  const mount = source.source === undefined ? undefined : MOUNT;
  if (mount) run.mounts.set(mount, found.snapshot);
  else run.inputs.add(prefixOf(found.folder));
  const module = run.require(moduleCache.module(found.snapshot, found.folder));
  if (module !== own && module.files.length === 0) return without("it holds no Terraform files");
  if (mount && module.faults[0]) return without(module.faults[0].reason);
  return { ...unit, mount, module: overlaid(module, own, generated) };
}

function overlaid(module: ModuleConfig, own: ModuleConfig, generated: readonly GeneratedFile[]): ModuleConfig {
  const files = new Map([...module.codeFiles, ...own.codeFiles].map((file) => [posix.basename(file.path), file]));
  for (const { name, parsed, keepsExisting } of generated)
    if (parsed && !(keepsExisting && files.has(name))) files.set(name, parsed);
  return { ...assembleModule(module.snapshot, module.folder, [...files.values()]), files: module.files };
}

function extraArgumentsOf(config: TerragruntConfig) {
  const blocks = (config.settings("terraform").get("") ?? []).flatMap(({ owner, blocks: inner }) =>
    inner.filter(({ type }) => type === "extra_arguments").map((block) => [block.labels[0], { owner, block }] as const),
  );
  return [...new Map(blocks).values()];
}

/** The files that `extra_arguments` gives to `apply`. Variables that it sets in other ways are not read. */
function variableFilesOf(config: TerragruntConfig): string[] {
  return extraArgumentsOf(config).flatMap(({ owner, block }) => {
    const get = (name: string) => owner.evaluate(block.arguments.get(name));
    const texts = (name: string) => {
      const value = get(name) ?? null;
      return (isSequence(value) ? value.items : value === null ? [] : [value]).map((item) => String(toJson(item)));
    };
    const [words, environment] = [texts("arguments"), get("env_vars")];
    const named = words.flatMap((word) => /^--?var-file=(.*)/s.exec(word)?.[1] ?? []);
    const files = [...named, ...texts("required_var_files"), ...texts("optional_var_files")];
    const setsOthers =
      words.some((word) => /^--?var(=|-file$|$)/.test(word)) ||
      (isMapping(environment) && [...environment.members.keys()].some((name) => name.startsWith("TF_VAR_")));
    const commands = texts("commands");
    if (!commands.includes("apply") && !hasSymbol(commands)) return [];
    if (setsOthers || (files.length > 0 && hasSymbol([files, commands])))
      throw new HclError("Its `extra_arguments` set variables in a way that is not read. Use `inputs`");
    const { snapshot } = config.run.spec;
    const optional = texts("optional_var_files").map((path) => config.locate(path, "A variable file"));
    const paths = files.map((path) => config.locate(path, "A variable file"));
    for (const path of paths) config.run.inputs.add(path);
    return paths.filter((path) => snapshot.files.has(path) || !optional.includes(path));
  });
}

/** Changes with whatever the unit gives to its module. */
export function unitFingerprint({
  config,
  generated,
  varFiles,
}: Pick<Unit, "config" | "generated" | "varFiles">): string {
  const { run } = config;
  const json = (compute: () => Value) => attempt(() => [toJson(compute())]);
  const inputs = attempt(config.inputs);
  const members = isMapping(inputs) && !inputs.open ? [...inputs.members] : [["", config.inputs] as const];
  const values = members.map(([name, member]) => [name, json(() => force(member))] as const);
  // Of an input that fails, only the files that it may come from are known.
  const files = values.every(([, value]) => value) ? varFiles : [...varFiles, ...run.inputs].sort();
  return hashOf([
    unlessFailing(() => sourceOf(config)),
    Object.fromEntries(values),
    generated.map(({ name, contents }) => [name, contents]),
    json(() => config.argument("iam_role") ?? null),
    files.map((path) => run.spec.snapshot.files.get(path)),
  ]);
}

/**
 * The same for a unit that cannot be opened. Evaluation is lazy and stopped at the fault, so the files that its other
 * settings read have not been looked at yet.
 */
export function unopenedFingerprint(run: Run, file: string): string {
  const config = new TerragruntConfig(run, file);
  const json = (compute: () => Value | undefined) => unlessFailing(() => toJson(compute() ?? null));
  const generated = [...config.settings("generate").values()].map((all) => json(() => lastGiven(all, "contents")));
  const passed = extraArgumentsOf(config).flatMap(({ owner, block }) =>
    [...block.arguments.values()].flatMap((argument) => asList(json(() => owner.evaluate(argument)))),
  );
  const files = filesOf(run, config.folder);
  const named = passed.map((word) => unlessFailing(() => files.fingerprint(String(word).replace(/^--?var-file=/, ""))));
  return hashOf([generated, passed, named, unitFingerprint({ config, generated: [], varFiles: [] })]);
}
