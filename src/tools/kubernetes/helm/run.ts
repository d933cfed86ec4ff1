/**
 * Runs `helm template` on files from a pull request, which may be hostile.
 *
 * A template cannot read the environment or files outside its chart, and `getHostByName` and `lookup` answer nothing
 * unless a flag allows it. What else in Helm reaches out is closed here. It follows links, so it gets a copy that has
 * none. It fetches a schema's `$ref`, so validation is off. It loads plug-ins, repositories and a kubeconfig from the
 * home folder and the environment, so both are empty. It downloads a chart or values that an argument names, so no
 * path or flag comes from the repository.
 */
import { execFile } from "node:child_process";
import { accessSync, constants, statSync } from "node:fs";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { getOrCompute } from "../../../core/collections.ts";
import { fault, UserError } from "../../../core/errors.ts";
import { hashOf } from "../../../core/json.ts";
import { code } from "../../../core/text.ts";
import type { Snapshot } from "../../../source/snapshot.ts";

export interface Invocation {
  readonly chart: ChartCopy;
  readonly name: string;
  readonly namespace: string;
  /** The texts of values files, in rising precedence. */
  readonly values: readonly string[];
}

/** By path in the chart. */
export type ChartCopy = ReadonlyMap<string, { readonly hash: string; read(): Promise<Uint8Array | string> }>;

export const LIMITS = {
  seconds: 10,
  memoryMiB: 512,
  outputMiB: 8,
  chartMiB: 32,
  secondsPerSnapshot: 120,
  packagesMiBPerSnapshot: 256,
};

/** The kernel's limit on CPU time also ends a Helm whose worker thread has been stopped. Helm need write no file. */
const LIMITED = `ulimit -d ${LIMITS.memoryMiB * 1024} && ulimit -t ${LIMITS.seconds * 2} && ulimit -c 0 && ulimit -f 0 && exec "$0" "$@"`;
const LONGEST_MESSAGE = 300;

/** A limit or the machine stops Helm. Fewer templates are not tried, and a later plan tries again. */
export class CannotRun extends UserError {}

const outputs = new LRUCache<string, string | UserError>({
  maxSize: 32_000_000,
  sizeCalculation: (output) => (typeof output === "string" ? output.length : 0) + LONGEST_MESSAGE,
});
const millisecondsSpent = new WeakMap<Snapshot, number>();
/** One at a time, so that a thread's memory is bounded and equal invocations meet in the cache. */
const inTurn = pLimit(1);

/** A relative entry of `PATH` could be the repository under review. */
export function findHelm(): string | undefined {
  const { LATCHKEY_HELM: named, PATH: path = "" } = process.env;
  if (named === "off") return undefined;
  const folders = path.split(delimiter).filter(isAbsolute);
  return (named ? [resolve(named)] : folders.map((folder) => join(folder, "helm"))).find(isProgram);
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The manifests that Helm prints. Rejects with a `UserError`. The time counts against the limit of `snapshot`. */
export function helmTemplate(helm: string, invocation: Invocation, snapshot: Snapshot): Promise<string> {
  const key = hashOf(
    [helm, { ...invocation, chart: [...invocation.chart].map(([path, { hash }]) => [path, hash]) }],
    40,
  );
  return inTurn(async () => {
    let output = outputs.get(key);
    if (output === undefined) {
      const [spent, start] = [millisecondsSpent.get(snapshot) ?? 0, performance.now()];
      if (spent > LIMITS.secondsPerSnapshot * 1000)
        throw new CannotRun(`the repository's charts take more than ${LIMITS.secondsPerSnapshot} seconds in all`);
      output = await inPrivateCopy(helm, invocation).catch(fault);
      millisecondsSpent.set(snapshot, spent + performance.now() - start);
      // Long enough for the other side of the change.
      outputs.set(key, output, output instanceof CannotRun ? { ttl: 60_000 } : {});
    }
    if (output instanceof UserError) throw output;
    return output;
  });
}

async function inPrivateCopy(helm: string, { chart, name, namespace, values }: Invocation): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), "latchkey-helm-")).catch(() => {
    throw new CannotRun("no temporary folder can be made for it");
  });
  try {
    await copy(chart, join(folder, "chart"));
    await Promise.all(values.map((text, index) => writeFile(join(folder, `values-${index}.yaml`), text)));
    const flags = ["--skip-schema-validation", `--namespace=${namespace}`];
    const valueFlags = values.map((_, index) => `--values=./values-${index}.yaml`);
    return await run(helm, ["template", ...flags, ...valueFlags, "--", name, "./chart"], folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function copy(chart: ChartCopy, folder: string): Promise<void> {
  let bytes = 0;
  const folders = new Map<string, Promise<unknown>>();
  for (const [path, file] of chart) {
    const refusal = new UserError(`${code(path)} cannot be the name of a file in it`);
    if (path.split("/").some((part) => /^\.{0,2}$|[\\\0]/.test(part))) throw refusal;
    const content = await file.read();
    bytes += content.length;
    if (bytes > LIMITS.chartMiB * 2 ** 20) throw new CannotRun(`it is larger than ${LIMITS.chartMiB} MiB`);
    const parent = dirname(join(folder, path));
    await getOrCompute(folders, parent, () => mkdir(parent, { recursive: true }))
      .then(() => writeFile(join(folder, path), content, { flag: "wx" }))
      .catch((error: NodeJS.ErrnoException) => {
        throw ["EEXIST", "ENOTDIR", "ENAMETOOLONG"].includes(error.code ?? "") ? refusal : error;
      });
  }
}

function run(helm: string, args: readonly string[], folder: string): Promise<string> {
  if (args.some((argument) => argument.includes("\0") || argument.length > 300))
    throw new UserError("the release's name or namespace is not valid");
  const options = {
    cwd: folder,
    // Go reserves memory for each thread, and collects garbage late unless it is told of the limit.
    env: {
      HOME: join(folder, "home"),
      HELM_NO_PLUGINS: "1",
      GOMAXPROCS: "2",
      GOMEMLIMIT: `${LIMITS.memoryMiB / 2}MiB`,
    },
    timeout: LIMITS.seconds * 1000,
    killSignal: "SIGKILL" as const,
    maxBuffer: LIMITS.outputMiB * 2 ** 20,
  };
  return new Promise((done, reject) => {
    execFile("/bin/sh", ["-c", LIMITED, helm, ...args], options, (error, stdout, stderr) => {
      if (!error) done(stdout);
      else if (error.code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER")
        reject(new CannotRun(`Helm prints more than ${LIMITS.outputMiB} MiB`));
      else if (error.killed) reject(new CannotRun(`Helm takes more than ${LIMITS.seconds} seconds`));
      else reject(failure(stderr.replaceAll(folder, ".") || `exit status ${error.code ?? error.signal}`));
    }).stdin?.end();
  });
}

function failure(stderr: string): UserError {
  const message = /^Error: (.*)/ms.exec(stderr)?.[1]?.split("\n\nUse --debug")[0];
  if (message === undefined && /out of memory|cannot allocate|stack exceeds|pthread_create|SIGSEGV/.test(stderr))
    return new CannotRun(`Helm needs more than ${LIMITS.memoryMiB} MiB of memory`);
  if (message?.startsWith("unknown flag")) return new CannotRun(`${code("helm")} is older than 3.16`);
  return new UserError(`Helm says ${code((message ?? stderr).trim().replace(/\s+/g, " ").slice(0, LONGEST_MESSAGE))}`);
}
