import { type ChildProcessWithoutNullStreams, execFile, spawn } from "node:child_process";
import { Socket } from "node:net";
import { getOrCompute, sole } from "../core/collections.ts";
import { UserError } from "../core/errors.ts";
import { code, oneLine } from "../core/text.ts";
import { type BlobReader, type TreeEntry, tooLarge } from "./links.ts";
import { MAX_FILE_BYTES } from "./snapshot.ts";

/** Left alone, git would start a file monitor that the config names, and fetch what a partial clone lacks. */
const INERT = ["-c", "core.fsmonitor=false", "-c", "protocol.allow=never", "--no-optional-locks"];
const IDLE_MS = 500;

/** A git hook exports the paths of its own repository, relative to a folder that may not be `cwd`. */
function environment(): NodeJS.ProcessEnv {
  const unset = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };
  return { ...process.env, ...unset, GIT_NO_LAZY_FETCH: "1" };
}

/** Git's standard output. Rejects with a `UserError` that holds what git said. */
export function git(cwd: string, args: readonly string[]): Promise<string> {
  return new Promise((resolve, reject) => {
    execFile("git", [...INERT, ...args], { cwd, env: environment(), maxBuffer: 2 ** 29 }, (error, stdout, stderr) => {
      if (!error) resolve(stdout);
      else if (error.code === "ENOENT") reject(new UserError("git is not installed"));
      else reject(new UserError(`git: ${oneLine(stderr).trim() || `exit status ${error.code}`}`));
    });
  });
}

/** For questions that git answers with a failure. */
export async function askGit(cwd: string, args: readonly string[]): Promise<string | undefined> {
  return (await git(cwd, args).catch(() => undefined))?.trimEnd();
}

/** The records of a command run with `-z`. */
export function records(output: string): string[] {
  return output.split("\0").filter((record) => record !== "");
}

interface Request {
  readonly entry: TreeEntry;
  resolve(content: Uint8Array): void;
  reject(error: Error): void;
}

const blobReaders = new Map<string, BlobReader>();

/** Reads blobs through one `git cat-file --batch` for the folder, which starts when needed and never keeps the process alive. */
export function blobReader(cwd: string): BlobReader {
  return getOrCompute(blobReaders, cwd, () => openBlobReader(cwd));
}

function openBlobReader(cwd: string): BlobReader {
  const waiting: Request[] = [];
  let child: ChildProcessWithoutNullStreams | undefined;
  let unsent = "";
  let idle: NodeJS.Timeout | undefined;

  function start(): ChildProcessWithoutNullStreams {
    const started = spawn("git", [...INERT, "cat-file", "--batch"], { cwd, env: environment() });
    // Some versions of git exit at a missing blob. The requests behind it go to a new process.
    const ended = () => {
      if (child !== started) return;
      child = undefined;
      unsent = "";
      answer(undefined);
      for (const { entry } of waiting) send(entry);
    };
    started.on("error", ended).on("close", ended);
    started.stdin.on("error", () => {});
    started.stderr.resume();
    started.stdout.on("data", batchParser(answer));
    return started;
  }

  function hold(held: "ref" | "unref"): void {
    child?.[held]();
    for (const stream of child?.stdio ?? []) if (stream instanceof Socket) stream[held]();
  }

  function send(entry: TreeEntry): void {
    // One write for all that is asked for together, since each wakes git.
    if (unsent === "") process.nextTick(flush);
    unsent += `${entry.hash}\n`;
  }

  function flush(): void {
    if (unsent === "") return;
    child ??= start();
    hold("ref");
    child.stdin.write(unsent);
    unsent = "";
  }

  function answer(content: Answer): void {
    const request = waiting.shift();
    if (!request) return;
    const { path } = request.entry;
    if (content === "too large") request.reject(tooLarge(path));
    else if (content) request.resolve(content);
    else request.reject(new UserError(`The content of ${code(path)} is missing from this clone; fetch it in full`));
    if (waiting.length > 0) return;
    hold("unref");
    idle = setTimeout(() => {
      child?.stdin.end();
      child = undefined;
    }, IDLE_MS).unref();
  }

  return (entry) =>
    new Promise((resolve, reject) => {
      if (waiting.length === 0) clearTimeout(idle);
      waiting.push({ entry, resolve, reject });
      send(entry);
    });
}

type Answer = Uint8Array | "too large" | undefined;

/** Most blobs arrive in one chunk, and are not copied. */
function joined(parts: readonly Buffer[], size: number): Buffer {
  return sole(parts)?.subarray(0, size) ?? Buffer.concat(parts, size);
}

/** Each answer is `HASH missing\n`, or `HASH TYPE SIZE\n`, the content and `\n`. */
function batchParser(answer: (content: Answer) => void): (chunk: Buffer) => void {
  let header = "";
  let body: { size: number; left: number; parts: Buffer[] } | undefined;
  return (chunk) => {
    for (let at = 0; at < chunk.length; ) {
      if (body) {
        const part = chunk.subarray(at, at + body.left);
        const fits = body.size <= MAX_FILE_BYTES;
        if (fits) body.parts.push(part);
        at += part.length;
        body.left -= part.length;
        if (body.left > 0) return;
        answer(fits ? joined(body.parts, body.size) : "too large");
        body = undefined;
      } else {
        const end = chunk.indexOf("\n", at);
        header += chunk.toString("latin1", at, end < 0 ? chunk.length : end);
        if (end < 0) return;
        at = end + 1;
        const size = Number(header.split(" ")[2]);
        header = "";
        if (Number.isNaN(size)) answer(undefined);
        else body = { size, left: size + 1, parts: [] };
      }
    }
  };
}
