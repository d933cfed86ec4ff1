import { unique, uniqueBy } from "../../../core/collections.ts";
import { hashOf } from "../../../core/json.ts";
import { hasSymbol, isSymbol } from "../../../core/symbol.ts";
import { code, listOf } from "../../../core/text.ts";
import { HclError } from "../../../hcl/errors.ts";
import type { Body } from "../../../hcl/syntax/tree.ts";
import { formatArn, parseArn } from "../../../policy/arn.ts";
import type { ParsedProject, Project, UnreadInput } from "../../project.ts";
import type { Fault } from "../config/files.ts";
import { backendOf, type ModuleConfig } from "../config/module.ts";
import { ModuleInstance } from "../evaluation/module.ts";
import { type Provider, providerNamed } from "../evaluation/provider.ts";
import { type ProjectSpec, prefixOf, Run } from "../evaluation/run.ts";
import { inOrder } from "../moves.ts";
import { dependenciesOf, withInheritedOrder } from "./dependencies.ts";
import { ModuleWalker } from "./module-walker.ts";
import { providerVersions } from "./provider-versions.ts";
import { type Evaluation, withRedactions } from "./redacted.ts";
import { unreadFiles } from "./unread-files.ts";
import { mergeUnreadInputs } from "./unread-inputs.ts";

/** What was read for a project besides its code. */
interface Extras {
  readonly lockFile?: Body;
  readonly inputs: readonly string[];
  readonly varFiles: readonly string[];
  readonly faults: readonly Fault[];
}

/** Each pass finds the files that the last one's files name, so real code needs two or three. */
const MAX_PASSES = 100;

export async function readProject(spec: ProjectSpec, config: ModuleConfig, extras: Extras): Promise<ParsedProject> {
  const real = await evaluateFully(spec, config, extras, false);
  return real.run.hasSensitive ? withRedactions(real, await evaluateFully(spec, config, extras, true)) : real.parsed;
}

async function evaluateFully(
  spec: ProjectSpec,
  config: ModuleConfig,
  extras: Extras,
  redacts: boolean,
): Promise<Evaluation> {
  for (let pass = 1; ; pass++) {
    const run = new Run(spec, redacts);
    const parsed = readOnce(run, config, extras, pass);
    if (run.awaited.size === 0)
      return {
        run,
        parsed: { ...parsed, inputs: unique([prefixOf(spec.root), ...extras.inputs, ...run.inputs]) },
      };
    await Promise.all(run.awaited);
  }
}

export function emptyTerraformProject({
  id,
  root,
  settings,
}: Pick<ProjectSpec, "id" | "root" | "settings">): ParsedProject {
  const project: Project = { ...settings, id, tool: "terraform", root, includes: [] };
  return { project, resources: [], unreadInputs: [], assumptions: [], moves: [], forgets: [], secrets: [], inputs: [] };
}

function readOnce(run: Run, config: ModuleConfig, extras: Extras, pass: number): ParsedProject {
  const backend = backendOf(config);
  const empty = emptyTerraformProject(run.spec);
  const project = { ...empty.project, ...(backend && { backend: { file: backend.file, line: backend.range.line } }) };
  const unreadable = (faults: readonly Fault[]): ParsedProject => {
    const { snapshot, root } = run.spec;
    const fingerprint = hashOf([
      unreadFiles(run, snapshot, root),
      extras.varFiles.map((path) => snapshot.files.get(path)),
    ]);
    const unreadInputs = uniqueBy(faults, ({ file }) => file).map(
      (fault): UnreadInput => ({
        ...fault,
        id: `unreadable ${fault.file}`,
        fingerprint,
        cause: "unreadable",
        hides: "all",
      }),
    );
    return { ...empty, project, unreadInputs };
  };
  if (config.faults.length + extras.faults.length > 0) return unreadable([...config.faults, ...extras.faults]);
  try {
    if (pass > MAX_PASSES) throw new HclError(`Files name one another more than ${MAX_PASSES} deep`);
    return evaluated(new ModuleInstance(run, config), project, extras.lockFile) ?? empty;
  } catch (error) {
    // A `RangeError` is the engine's own limit on the stack.
    if (!(error instanceof HclError || error instanceof RangeError)) throw error;
    const written = error instanceof HclError && error.file && run.spec.snapshot.files.has(error.file);
    const file = (written && error.file) || (config.files[0] ?? config.folder);
    const line = (written && error.range?.line) || 1;
    return unreadable([{ file, line, reason: `${code(config.folder)} cannot be evaluated. ${error.message}` }]);
  }
}

/** Evaluates the project once. Undefined if a module that it calls is still being loaded. */
function evaluated(root: ModuleInstance, project: Project, lockFile: Body | undefined): ParsedProject | undefined {
  const { run } = root;
  const walker = new ModuleWalker(root);
  if (run.awaited.size > 0) return undefined;
  walker.evaluate();
  const versions = providerVersions(walker.configs, lockFile);
  const resources = walker.resources.map(({ resource, provider }) => {
    const version = versions.get(provider.name);
    return version ? { ...resource, version } : resource;
  });
  const account = (project.bound && project.account) || providerNamed(root, "aws").account();
  const modules = walker.modules.map(({ module }) => module);
  const dependencies = dependenciesOf(modules);
  const actors = unique(walker.resources.map(({ provider }) => provider)).flatMap(actorOf);
  return {
    project: { ...project, ...(!hasSymbol(account) && { account }), actors: unique([...project.actors, ...actors]) },
    resources: withInheritedOrder(resources, modules, dependencies),
    dependencies,
    unreadInputs: mergeUnreadInputs(walker.unreadInputs),
    ...(project.mode === "manage" && { unwritten: mergeUnreadInputs(walker.unwritten()) }),
    prerequisites: walker.prerequisites(),
    assumptions: assumptionsOf(project, [...walker.defaults].sort(), root.root.missing),
    moves: inOrder(walker.moves),
    forgets: uniqueBy(walker.forgets, ({ address }) => address),
    secrets: [],
    inputs: [],
  };
}

function actorOf(provider: Provider): string[] {
  const actor = provider.actor();
  if (!actor || isSymbol(actor)) return [];
  const arn = parseArn(actor);
  return [arn ? formatArn({ ...arn, account: provider.account() }) : actor];
}

function assumptionsOf(
  { root, environment }: Project,
  defaults: readonly string[],
  missing: readonly string[],
): string[] {
  if (defaults.length === 0) return [];
  const where = `${root === "." ? "" : ` in ${code(root)}`}${environment ? ` for ${code(environment)}` : ""}`;
  const caveat = missing.length > 0 ? `, although no value was found for ${listOf(missing.map(code), 3)}` : "";
  return [`Variable defaults were assumed for ${listOf(defaults.map(code))}${where}${caveat}.`];
}
