import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";

export interface Run {
  readonly ms: number;
  readonly mib: number;
}

export interface Result {
  readonly measure: string;
  readonly target: string;
  readonly found: string;
  readonly met: boolean;
}

export function percentile(values: readonly number[], share: number) {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];
}

export const median = (values: readonly number[]) => percentile(values, 0.5);
export const seconds = (ms: number) => `${(ms / 1000).toPrecision(3)} s`;
export const mebibytes = (mib: number) => `${Math.round(mib)} MiB`;

export async function repeat<T>(times: number, step: (round: number) => Promise<T>) {
  const results: T[] = [];
  for (let round = 0; round < times; round++) results.push(await step(round));
  return results;
}

/** The median time and the highest memory. */
export function summary(runs: readonly Run[]): Run {
  return { ms: median(runs.map(({ ms }) => ms)), mib: Math.max(...runs.map(({ mib }) => mib)) };
}

/** Runs a program under GNU time, for the peak memory of its largest process. A run that does not print `expected` is no measurement. */
export function timed(command: readonly string[], options: { cwd: string; env: object }, expected: string) {
  const start = performance.now();
  return new Promise<Run>((resolve, reject) => {
    const env = { PATH: process.env.PATH, ...options.env };
    execFile("time", ["--format=%M", ...command], { ...options, env, maxBuffer: 1 << 28 }, (error, stdout, stderr) => {
      if (error || !stdout.includes(expected)) reject(error ?? new Error(`No "${expected}" in:\n${stdout}`));
      else resolve({ ms: performance.now() - start, mib: Number(stderr.trim().split("\n").at(-1)) / 1024 });
    });
  });
}

export function residentMib(pid: number) {
  return Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024;
}
