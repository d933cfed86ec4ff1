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
import type { Marks } from "./isolation/isolate.ts";
import { readManifest } from "./reading/crossplane.ts";
import type { Example, Setting, Source } from "./reading/source.ts";
import { readDirectory } from "./reading/terraform.ts";
import { type ExampleResult, resultOf } from "./result.ts";
import { limitsOf, type Sandbox } from "./sandbox.ts";
import { type Judged, type Version, versionOf } from "./version.ts";

export interface PrepareRequest extends Marks {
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

export interface Stage extends Version {
  /** Completes "made …". */
  readonly label: string;
}

/** Plain data. `result` is final unless its status is `running`, and is not yet safe to publish. */
export interface Prepared {
  readonly result: ExampleResult;
  /** The first is created, and each of the others is an update. */
  readonly stages: readonly Stage[];
  readonly timeoutSeconds: number;
  readonly skipsImport: boolean;
  readonly secrets: readonly Secret[];
}

/** Reads an example and decides all that can be decided without the cloud. */
export async function prepareExample(request: PrepareRequest): Promise<Prepared> {
  try {
    return await prepare(request);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const result = resultOf(request.path, "failed", error.message);
    return { result, stages: [], timeoutSeconds: 0, skipsImport: false, secrets: [] };
  }
}

async function prepare(request: PrepareRequest): Promise<Prepared> {
  const { path, sandbox } = request;
  const judge = (source: Source) => versionOf(source, sandbox, request);
  const example = await read(request.head, request);
  const [head, updated] = [judge(example), example.updated && judge(example.updated)];
  const older = await readBase(request, example.parsed);
  const base = older && judge(older);
  const isEdited = base !== undefined && !isEmpty(base) && contentOf(base) !== contentOf(head);
  const baseRuns = isEdited && (await isSound(base));

  const stages = [
    ...(baseRuns ? [stageOf(base, "the base version")] : []),
    stageOf(head, baseRuns ? "the edit" : "the example"),
    ...(updated ? [stageOf(updated, "the update parameter")] : []),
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
      ...verdictOn(path, head, updated),
      skipped: head.skipped,
      notes,
      findings: await controllerFindings(
        sources.map(({ parsed }) => parsed),
        example.parsed,
      ),
    },
    stages,
    timeoutSeconds: Math.min(timeoutSeconds, maxTimeoutSeconds),
    skipsImport,
    secrets: new Sensitivity(sources.map(({ parsed }) => parsed)).secrets,
  };
}

const stageOf = ({ parsed, inventory }: Judged, label: string): Stage => ({ parsed, inventory, label });
const isEmpty = ({ parsed, inventory }: Judged) => parsed.resources.length + inventory.scaffolds.length === 0;
const contentOf = ({ parsed, inventory }: Judged) => stableJson([declaredEntries([parsed]), inventory.scaffolds]);

function read(snapshot: Snapshot, request: PrepareRequest, later?: ParsedProject): Promise<Example> {
  const { path, examples, runId, sandbox, rawVariables, loadModule } = request;
  const { aws, google } = sandbox;
  const overrides = { account: aws?.account, region: aws?.region, googleProject: google?.project, rawVariables };
  const setting: Setting = { runId, overrides, values: limitsOf(sandbox).values, loadModule };
  if (!snapshot.files.has(path)) return readDirectory(snapshot, path, setting, later);
  const companions = examples.filter((other) => other !== path && snapshot.files.has(other));
  return readManifest(snapshot, path, companions, setting);
}

/** Undefined if the example is new, or was too broken to read. */
async function readBase(request: PrepareRequest, later: ParsedProject): Promise<Source | undefined> {
  const { base, path } = request;
  const isPart = (file: string) => file === path || (isCodeFile(file) && posix.dirname(file) === path);
  if (!base || ![...base.files.keys()].some(isPart)) return undefined;
  return read(base, request, later).catch(passOverUserError);
}

/** A change that mends an example must not fail for the fault that it mends. */
async function isSound({ parsed, faults, refusals }: Judged): Promise<boolean> {
  if (faults.length + refusals.length > 0) return false;
  const { findings } = await planParsedProjects([], [parsed], { config: DEFAULT_REPOSITORY_CONFIG }, RULES);
  return !findings.some(({ severity, family }) => severity === "error" && STOPPING.includes(family));
}

/** Errors of these families stop a run. The others say nothing about whether the cloud takes the example. */
export const STOPPING: readonly string[] = ["invalid", "lockout", "perpetual-diff"];

function verdictOn(path: string, head: Judged, updated: Judged | undefined): ExampleResult {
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
  const keepers = parsed.resources.flatMap(({ lifecycle }) => (lifecycle.inertBy ? [] : (lifecycle.retainedBy ?? [])));
  const hasBoundary = declaredEntries([parsed]).some(({ kind }) => kind === "boundary");
  const notes: [unknown, string][] = [
    [hooks.length, `Hooks are never run: ${listOf(hooks.map(code))}.`],
    [borrowed.length, `It refers to objects in ${listOf(borrowed.map(code))}, which are created with it.`],
    [timeoutSeconds > maxTimeoutSeconds, `Its timeout is capped at the operator's ${maxTimeoutSeconds} seconds.`],
    [keepers.length, `${code(keepers[0] ?? "")} is passed over: a run deletes all that it creates.`],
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
