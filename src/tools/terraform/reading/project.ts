import { posix } from "node:path";
import { unique, uniqueBy } from "../../../core/collections.ts";
import { hashOf, stableJson } from "../../../core/json.ts";
import { hasSymbol, isSymbol } from "../../../core/symbol.ts";
import { code, listOf } from "../../../core/text.ts";
import { HclError, unlessFailing } from "../../../hcl/errors.ts";
import type { Body } from "../../../hcl/syntax/tree.ts";
import { formatArn, parseArn } from "../../../policy/arn.ts";
import type { ParsedProject, Project, UnreadInput } from "../../project.ts";
import { type Fault, parseFile } from "../config/files.ts";
import { backendOf } from "../config/module.ts";
import { ModuleInstance } from "../evaluation/module.ts";
import { type Provider, providerNamed } from "../evaluation/provider.ts";
import { openRoot, type Root } from "../evaluation/root.ts";
import { type ProjectSpec, prefixOf, type Run, settled } from "../evaluation/run.ts";
import { inOrder } from "../moves.ts";
import { fixedPrefix } from "../projects/variable-files.ts";
import { TerragruntConfig, UnreadableFile } from "../terragrunt/config.ts";
import { sourceOf, UnknownSource, unitFingerprint, unopenedFingerprint } from "../terragrunt/unit.ts";
import { filesBehindUnknowns, isUnknownSetup, unreadParts } from "../terragrunt/unread-parts.ts";
import { dependenciesOf, withInheritedOrder } from "./dependencies.ts";
import { ModuleWalker } from "./module-walker.ts";
import { providerVersions } from "./provider-versions.ts";
import { type Evaluation, withRedactions } from "./redacted.ts";
import { type Reusable, Reuse } from "./reuse.ts";
import { unreadFiles } from "./unread-files.ts";
import { mergeUnreadInputs } from "./unread-inputs.ts";

/** Evaluates a root whose modules are all loaded, and gives what it adds to the project. */
type Evaluate = (root: ModuleInstance, walker: ModuleWalker, versions: Versions) => Partial<ParsedProject>;
type Versions = ReadonlyMap<string, string>;

/** `earlier` is from another evaluation of the project, with the same settings. */
export async function readProject(spec: ProjectSpec, earlier?: Reusable): Promise<ParsedProject> {
  const lockFile = await lockFileOf(spec);
  // The values of a unit, and those of a plan file, come from outside the root's declarations.
  const reusable = spec.unitFile || spec.planned ? undefined : earlier;
  const read = (run: Run) => readOnce(run, lockFile, (...parts) => evaluateAll(...parts, reusable, true));
  const real = await evaluateFully(spec, read, false);
  return inSentences(real.run.hasSensitive ? withRedactions(real, await evaluateFully(spec, read, true)) : real.parsed);
}

/**
 * The project's settings, and what `identityOf` gives of each resource. Give `withDocuments` wherever a document may
 * hold a sensitive value.
 */
export function readIdentities(spec: ProjectSpec, withDocuments: boolean): Promise<ParsedProject | undefined> {
  return readPart(spec, (_, walker, versions) => {
    walker.identify(versions, withDocuments);
    return { resources: walker.resources.map(({ resource }) => resource) };
  });
}

/** The project, less the search of what holds no access. On real code that search is half of an evaluation. */
export function readResources(spec: ProjectSpec): Promise<ParsedProject | undefined> {
  return readPart(spec, (...parts) => ({ ...evaluateAll(...parts, undefined, false), reusable: undefined }));
}

/** Undefined if it meets a sensitive value, since only `readProject` redacts. */
async function readPart(spec: ProjectSpec, evaluate: Evaluate): Promise<ParsedProject | undefined> {
  const lockFile = await lockFileOf(spec);
  const { run, result } = await settled(spec, false, (run) => readOnce(run, lockFile, evaluate));
  return run.hasSensitive ? undefined : result;
}

async function lockFileOf({ snapshot, root }: ProjectSpec): Promise<Body | undefined> {
  const path = posix.join(root, ".terraform.lock.hcl");
  return snapshot.files.has(path) ? (await parseFile(snapshot, path)).body : undefined;
}

/** Adds the full stop that reasons ending in an error's message lack. */
export function inSentences(parsed: ParsedProject): ParsedProject {
  const unreadInputs = parsed.unreadInputs.map((unreadInput) =>
    /[.?]$/.test(unreadInput.reason) ? unreadInput : { ...unreadInput, reason: `${unreadInput.reason}.` },
  );
  return { ...parsed, unreadInputs };
}

async function evaluateFully(
  spec: ProjectSpec,
  read: (run: Run) => ParsedProject,
  redacts: boolean,
): Promise<Evaluation> {
  const { run, result } = await settled(spec, redacts, read);
  const inputs = unique([prefixOf(spec.root), ...settingsInputs(spec), ...run.inputs]);
  const downloads = uniqueBy(run.downloads, stableJson);
  const searches = uniqueBy(run.searches, stableJson);
  const isWhole = !spec.unitFile && !spec.settings.inferred && run.otherRoots.size === 0;
  return { run, parsed: { ...result, inputs, downloads, searches, ...(!isWhole && { isPartlyRead: true }) } };
}

/** Where the variable files that its settings name may lie, and the file that those settings were inferred from. */
export function settingsInputs({ settings: { varFiles, inferred } }: ProjectSpec): string[] {
  // Without its extension it covers both spellings of YAML, and does not mark the file as read in full.
  return [...varFiles.map(fixedPrefix), ...(inferred?.source ? [inferred.source.replace(/\w+$/, "")] : [])];
}

export function emptyTerraformProject({
  id,
  root,
  settings,
}: Pick<ProjectSpec, "id" | "root" | "settings">): ParsedProject {
  const project: Project = { ...settings, id, tool: "terraform", root, includes: [] };
  return { project, resources: [], unreadInputs: [], assumptions: [], moves: [], forgets: [], secrets: [], inputs: [] };
}

function readOnce(run: Run, lockFile: Body | undefined, evaluate: Evaluate): ParsedProject {
  const { snapshot, root, unitFile } = run.spec;
  const empty = emptyTerraformProject(run.spec);
  let project = empty.project;
  let opened: Root | undefined;
  // What Latchkey cannot work out of a sound unit stops no revoke by itself, since its text is searched for the grant.
  const unreadable = (faults: readonly Fault[], isSound = false): ParsedProject => {
    const unreadInputs = uniqueBy(faults, ({ file }) => file).map(
      (fault): UnreadInput => ({
        ...fault,
        id: `unreadable ${fault.file}`,
        fingerprint: unreadRoot(run, opened),
        cause: isSound ? "unsupported" : "unreadable",
        hides: "all",
      }),
    );
    return { ...empty, project, unreadInputs };
  };
  try {
    opened = openRoot(run);
    const { unit } = run;
    const backend =
      backendOf(opened.config) ??
      unit?.config.settings("remote_state").get("")?.at(-1) ??
      unit?.generated.find(isUnknownSetup)?.setting;
    if (backend) project = { ...project, backend: { file: backend.file, line: backend.range.line } };
    if (unit) project = { ...project, includes: [`module ${unit.moduleName}`] };
    if (opened.faults.length > 0)
      return unreadable(
        opened.faults,
        opened.faults.every((fault) => fault === unit?.fault),
      );
    const module = new ModuleInstance(run, opened.config);
    const walker = new ModuleWalker(module);
    if (run.awaited.size > 0) return empty;
    const parts = evaluate(module, walker, providerVersions(walker.configs, lockFile));
    return {
      ...empty,
      ...parts,
      project: withProviders(project, module, walker),
      prerequisites: walker.prerequisites(),
    };
  } catch (error) {
    // A `RangeError` is the engine's own limit on the stack.
    if (!(error instanceof HclError || error instanceof RangeError)) throw error;
    if (run.awaited.size > 0) return empty;
    if (error instanceof UnreadableFile) return unreadable([error.fault]);
    const written = error instanceof HclError && error.file && snapshot.files.has(error.file);
    const file = (written && error.file) || (unitFile ?? opened?.config.files[0] ?? root);
    const line = (written && error.range?.line) || 1;
    // The units that share a faulty file are listed as one, so the reason names none of them.
    if (unitFile && file !== unitFile && file.endsWith(".hcl")) {
      const reason = `A Terragrunt unit cannot be evaluated, at ${code(file)} line ${line}. ${error.message}`;
      return unreadable([{ file: unitFile, line: 1, reason }], true);
    }
    const reason =
      error instanceof UnknownSource ? error.message : `${code(root)} cannot be evaluated. ${error.message}`;
    return unreadable([{ file, line, reason }], unitFile !== undefined);
  }
}

/** Stands for a project that cannot be evaluated. Where only a unit's module is missing, its values count, not its text. */
function unreadRoot(run: Run, opened: Root | undefined): string {
  const { snapshot, root, unitFile } = run.spec;
  const { unit } = run;
  const given = unit && unlessFailing(() => unitFingerprint(unit));
  const local = unitFile && unlessFailing(() => sourceOf(unit?.config ?? new TerragruntConfig(run, unitFile)).folder);
  const folders = unique([root, local || root]);
  const written = unlessFailing(() => folders.map((folder) => unreadFiles(run, snapshot, folder)));
  const files = [...(opened?.varFiles ?? []), ...(given ? [] : [...run.inputs].sort())];
  const unopened = unitFile && !unit ? unlessFailing(() => unopenedFingerprint(run, unitFile)) : undefined;
  return hashOf([written, given ?? unopened, files.map((path) => snapshot.files.get(path))]);
}

function evaluateAll(
  root: ModuleInstance,
  walker: ModuleWalker,
  versions: Versions,
  earlier: Reusable | undefined,
  searches: boolean,
): Partial<ParsedProject> {
  const { run } = root;
  const { unit, spec } = run;
  const modules = walker.modules.map(({ module }) => module);
  const reuse = new Reuse(root, modules, JSON.stringify([[...versions], root.root.missing]), earlier);
  walker.evaluate(versions, reuse, searches);
  const resources = walker.resources.map(({ resource }) => resource);
  const dependencies = dependenciesOf(modules);
  const holdsAccess = resources.length + walker.unreadInputs.size > 0;
  return {
    resources: withInheritedOrder(resources, modules, dependencies),
    dependencies,
    reusable: reuse.reusable(),
    unreadInputs: mergeUnreadInputs([...walker.unreadInputs, ...(unit ? unreadParts(unit, holdsAccess) : [])]),
    unsetInputs: unique(walker.unsetInputs),
    ...(unit && holdsAccess && { behindUnknowns: filesBehindUnknowns(run) }),
    ...(spec.settings.mode === "manage" && { unwritten: mergeUnreadInputs(walker.unwritten()) }),
    assumptions: [...inferences(run), ...assumptionsOf(spec, [...walker.defaults].sort(), root.root.missing)],
    moves: inOrder(walker.moves),
    forgets: uniqueBy(walker.forgets, ({ address }) => address),
  };
}

/** The project with the account and the actors that its providers name. */
function withProviders(project: Project, root: ModuleInstance, walker: ModuleWalker): Project {
  const account = (project.bound && project.account) || providerNamed(root, "aws").account();
  const actors = unique(walker.resources.map(({ provider }) => provider)).flatMap(actorOf);
  return { ...project, ...(!hasSymbol(account) && { account }), actors: unique([...project.actors, ...actors]) };
}

function actorOf(provider: Provider): string[] {
  const actor = provider.actor();
  if (!actor || isSymbol(actor)) return [];
  const arn = parseArn(actor);
  return [arn ? formatArn({ ...arn, account: provider.account() }) : actor];
}

function inferences({ spec, unit, resolvedStates }: Run): string[] {
  const { inferred, environment, varFiles, workspace } = spec.settings;
  const root = code(spec.root);
  const how = [...varFiles.map(code), ...(workspace ? [`workspace ${code(workspace)}`] : [])];
  const from = inferred?.source ? code(inferred.source) : "where its variable files lie";
  return [
    ...(inferred && environment
      ? [`Environment ${code(environment)} of ${root}, with ${listOf(how)}, was inferred from ${from}.`]
      : []),
    ...(spec.planned ? [`Values that the code of ${root} leaves open were taken from ${code("--tf-plan")}.`] : []),
    ...[...resolvedStates]
      .sort()
      .map((other) => `The remote state of ${code(other)} is taken to hold what that root declares.`),
    ...(unit?.generated ?? [])
      .filter(isUnknownSetup)
      .map(({ name }) => `The text of the generated ${code(name)} is not known, and is taken to declare no resources.`),
  ];
}

function assumptionsOf(
  { root, settings: { environment } }: ProjectSpec,
  defaults: readonly string[],
  missing: readonly string[],
): string[] {
  if (defaults.length === 0) return [];
  const where = `${root === "." ? "" : ` in ${code(root)}`}${environment ? ` for ${code(environment)}` : ""}`;
  const caveat = missing.length > 0 ? `, although no value was found for ${listOf(missing.map(code), 3)}` : "";
  return [`Variable defaults were assumed for ${listOf(defaults.map(code))}${where}${caveat}.`];
}
