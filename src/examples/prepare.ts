import { posix } from "node:path";
import { DEFAULT_REPOSITORY_CONFIG } from "../config/defaults.ts";
import { uniqueBy } from "../core/collections.ts";
import { passOverUserError, UserError } from "../core/errors.ts";
import { stableJson } from "../core/json.ts";
import type { Secret } from "../core/sensitive.ts";
import { code, listOf } from "../core/text.ts";
import { planParsedProjects, Sensitivity } from "../plan/index.ts";
import { RULES } from "../rules/index.ts";
import type { Snapshot } from "../source/snapshot.ts";
import { declaredEntries } from "../tools/claims.ts";
import type { ModuleLoader, ParsedProject } from "../tools/project.ts";
import { isCodeFile } from "../tools/terraform/config/module.ts";
import type { RunIdentity } from "./isolation/isolate.ts";
import { select } from "./isolation/select.ts";
import { readManifest } from "./read/crossplane.ts";
import type { Example, ExampleReadOptions, Source } from "./read/source.ts";
import { readDirectory } from "./read/terraform.ts";
import { type ExampleResult, resultOf } from "./result.ts";
import { limitsOf, type Sandbox } from "./sandbox.ts";
import { type CheckedVersion, checkVersion, type Version } from "./version.ts";

export interface PrepareRequest extends RunIdentity {
  readonly path: string;
  /** All the examples of the command. */
  readonly examples: readonly string[];
  readonly head: Snapshot;
  /** Where it has another version of the example, that one is created first. */
  readonly base?: Snapshot;
  readonly sandbox: Sandbox;
  readonly rawVariables?: Readonly<Record<string, string>>;
  readonly loadModule?: ModuleLoader;
}

export interface LabelledVersion extends Version {
  /** Completes "made …". */
  readonly label: string;
}

/** Plain data. `result` is final unless its status is `running`, and is not yet safe to publish. */
export interface Prepared {
  readonly result: ExampleResult;
  /** The first is created, and each of the others is an update. */
  readonly versions: readonly LabelledVersion[];
  readonly timeoutSeconds: number;
  readonly skipsImport: boolean;
  /** What the example is about and a run leaves out. With any, it cannot pass. */
  readonly untested: readonly string[];
  readonly secrets: readonly Secret[];
}

/** Reads an example and decides all that can be decided without the cloud. */
export async function prepareExample(request: PrepareRequest): Promise<Prepared> {
  try {
    return await prepare(request);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const result = resultOf(request.path, "failed", error.message);
    return { result, versions: [], timeoutSeconds: 0, skipsImport: false, untested: [], secrets: [] };
  }
}

async function prepare(request: PrepareRequest): Promise<Prepared> {
  const { path, sandbox } = request;
  const check = (source: Source) => checkVersion(source, sandbox, request);
  const example = await read(request.head, request);
  const [head, updated] = [check(example), example.updated && check(example.updated)];
  const older = await readBase(request, example.parsed);
  const base = older && check(older);
  const isEdited = base !== undefined && !isEmpty(base) && contentOf(base) !== contentOf(head);
  const baseRuns = isEdited && (await isRunnable(base));

  const versions = [
    ...(baseRuns ? [labelled(base, "the base version")] : []),
    labelled(head, baseRuns ? "the edit" : "the example"),
    ...(updated ? [labelled(updated, "the update parameter")] : []),
  ];
  const sources = [older, example, example.updated].filter((source) => source !== undefined);
  const { maxTimeoutSeconds } = limitsOf(sandbox);
  const { timeoutSeconds = maxTimeoutSeconds, skipsImport = false } = example;
  const notes = [
    ...notesOn(example, maxTimeoutSeconds),
    ...(isEdited && !baseRuns ? ["The base version cannot be run, so the edit is not tested as an update."] : []),
  ];
  return {
    result: {
      ...initialResult(path, head, updated),
      skipped: head.skipped,
      notes,
      findings: await controllerFindings(
        sources.map(({ parsed }) => parsed),
        example.parsed,
      ),
    },
    versions,
    timeoutSeconds: Math.min(timeoutSeconds, maxTimeoutSeconds),
    skipsImport,
    untested: untestedIn(example),
    secrets: new Sensitivity(sources.map(({ parsed }) => parsed)).secrets,
  };
}

const labelled = ({ parsed, inventory }: CheckedVersion, label: string): LabelledVersion => ({
  parsed,
  inventory,
  label,
});
const isEmpty = ({ parsed, inventory }: CheckedVersion) => parsed.resources.length + inventory.scaffolds.length === 0;
const contentOf = ({ parsed, inventory }: CheckedVersion) =>
  stableJson([declaredEntries([parsed]), inventory.scaffolds]);

function untestedIn(example: Example): string[] {
  const { resources, skipped } = select(example);
  const left = example.subjects?.filter(({ address }) => !resources.some((resource) => resource.address === address));
  return (left ?? skipped).map(({ what }) => what);
}

function read(snapshot: Snapshot, request: PrepareRequest, later?: ParsedProject): Promise<Example> {
  const { path, examples, runId, sandbox, rawVariables, loadModule } = request;
  const { aws, google } = sandbox;
  const overrides = { account: aws?.account, region: aws?.region, googleProject: google?.project, rawVariables };
  const readOptions: ExampleReadOptions = { runId, overrides, values: limitsOf(sandbox).values, loadModule };
  if (!snapshot.files.has(path)) return readDirectory(snapshot, path, readOptions, later);
  const companions = examples.filter((other) => other !== path && snapshot.files.has(other));
  return readManifest(snapshot, path, companions, readOptions);
}

/** Undefined if the example is new, or was too broken to read. */
async function readBase(request: PrepareRequest, later: ParsedProject): Promise<Source | undefined> {
  const { base, path } = request;
  const isPart = (file: string) => file === path || (isCodeFile(file) && posix.dirname(file) === path);
  if (!base || ![...base.files.keys()].some(isPart)) return undefined;
  return read(base, request, later).catch(passOverUserError);
}

/** A broken base version is not run, so that a change which fixes an example does not fail for the fault that it fixes. */
async function isRunnable({ parsed, faults, refusals }: CheckedVersion): Promise<boolean> {
  if (faults.length + refusals.length > 0) return false;
  const { findings } = await planParsedProjects([], [parsed], { config: DEFAULT_REPOSITORY_CONFIG }, RULES);
  return !findings.some(({ severity, family }) => severity === "error" && BLOCKING_FAMILIES.includes(family));
}

/** Errors of these families stop a run. The others say nothing about whether the cloud takes the example. */
export const BLOCKING_FAMILIES: readonly string[] = ["invalid", "lockout", "perpetual-diff"];

function initialResult(path: string, head: CheckedVersion, updated: CheckedVersion | undefined): ExampleResult {
  for (const [version, lead] of [
    [head, ""],
    [updated, "With the update parameter: "],
  ] as const) {
    const led = (reasons: readonly string[]) => reasons.map((reason) => lead + reason);
    if (version?.faults.length) return resultOf(path, "failed", ...led(version.faults));
    if (version?.refusals.length) return resultOf(path, "refused", ...led(version.refusals));
  }
  if (!isEmpty(head)) return resultOf(path, "running");
  return resultOf(path, "skipped", "It declares nothing that a run creates.");
}

function notesOn(example: Example, maxTimeoutSeconds: number): string[] {
  const { hooks = [], borrowed = [], timeoutSeconds = 0, parsed } = example;
  const retainers = parsed.resources.flatMap(({ lifecycle }) =>
    lifecycle.inertBy ? [] : (lifecycle.retainedBy ?? []),
  );
  const hasBoundary = declaredEntries([parsed]).some(({ kind }) => kind === "boundary");
  const notes: [unknown, string][] = [
    [hooks.length, `Hooks are never run: ${listOf(hooks.map(code))}.`],
    [borrowed.length, `It refers to objects in ${listOf(borrowed.map(code))}, which are created with it.`],
    [timeoutSeconds > maxTimeoutSeconds, `Its timeout is capped at the operator's ${maxTimeoutSeconds} seconds.`],
    [retainers.length, `${code(retainers[0] ?? "")} is ignored: a run deletes all that it creates.`],
    [hasBoundary, "The sandbox's permissions boundary takes the place of the example's."],
  ];
  return notes.flatMap(([applies, note]) => (applies ? [note] : []));
}

/** Of creating `head`, and of each edit from one of `versions` to the next. */
async function controllerFindings(
  versions: readonly ParsedProject[],
  head: ParsedProject,
): Promise<ExampleResult["findings"]> {
  const edits = versions.slice(1).map((after, index) => ({ before: versions.slice(index, index + 1), after }));
  const plans = await Promise.all(
    [...edits, { before: [], after: head }].map(({ before, after }) =>
      planParsedProjects(before, [after], { config: DEFAULT_REPOSITORY_CONFIG }, RULES),
    ),
  );
  const introduced = plans.flatMap(({ findings }) => findings.filter((finding) => finding.introduced));
  return uniqueBy(introduced, ({ title }) => title).map(({ severity, rule, title, detail }) => ({
    severity,
    rule,
    title,
    detail,
  }));
}
