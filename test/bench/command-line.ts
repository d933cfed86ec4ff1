import { startClouds } from "../stand-ins/clouds.ts";
import { estate, policyEdit } from "../support/estate.ts";
import { checkout } from "./checkout.ts";
import { mebibytes, type Result, repeat, seconds, summary } from "./measure.ts";
import { sideBySide } from "./side-by-side.ts";

export async function cold(): Promise<Result[]> {
  const { tofu, latchkey } = await sideBySide();
  const ratio = tofu.ms / latchkey.ms;
  return [
    {
      measure: "Cold `latchkey plan`, against `tofu plan`",
      target: "15 times faster",
      found: `${ratio.toFixed(1)} times: ${seconds(latchkey.ms)} against ${seconds(tofu.ms)}`,
      met: ratio >= 15,
    },
    {
      measure: "Its memory",
      target: "under 150 MiB",
      found: `${mebibytes(latchkey.mib)} against ${mebibytes(tofu.mib)}`,
      met: latchkey.mib < 150,
    },
    {
      measure: "Its cloud calls",
      target: "at most 10",
      found: `${latchkey.calls} against ${tofu.calls}`,
      met: latchkey.calls <= 10,
    },
  ];
}

async function coldAmong(resources: number) {
  const clouds = await startClouds();
  const { files, entries } = estate(resources);
  clouds.seed(entries);
  const repository = checkout(files);
  repository.write(policyEdit());
  const runs = await repeat(5, () => repository.plan(clouds.env)).finally(clouds.stop);
  return { ...summary(runs), calls: clouds.calls.length / runs.length };
}

export async function scale(): Promise<Result[]> {
  const [small, large] = [await coldAmong(600), await coldAmong(6000)];
  const ratio = large.ms / small.ms;
  return [
    {
      measure: "Cold plan of 6,000 resources, against 600",
      target: "at most 11 times the time",
      found: `${ratio.toFixed(1)} times: ${seconds(large.ms)} against ${seconds(small.ms)}`,
      met: ratio <= 11,
    },
    { measure: "Its memory", target: "under 500 MiB", found: mebibytes(large.mib), met: large.mib < 500 },
    {
      measure: "Its cloud calls",
      target: "the same",
      found: `${large.calls} against ${small.calls}`,
      met: large.calls === small.calls,
    },
  ];
}
