/** Starting the AWS provider costs more than most applies do, so one process in its debug mode serves them all. */
import { createInterface } from "node:readline";

const LOGS = [
  "",
  "_PROVIDER",
  "_PROVIDER_AWS",
  "_SDK",
  "_SDK_PROTO",
  "_SDK_MUX",
  "_SDK_FRAMEWORK",
  "_SDK_HELPER_SCHEMA",
];

/** For OpenTofu and the providers, which otherwise spend much of their time on logs that nobody reads, and on garbage. */
export const QUICK = { GOGC: "400", ...Object.fromEntries(LOGS.map((name) => [`TF_LOG${name}`, "off"])) };

/** The environment in which OpenTofu uses `child`, a provider that was started with `-debug`. */
export async function reattachTo(child, name) {
  for await (const line of createInterface(child.stdout)) {
    const [, printed] = /TF_REATTACH_PROVIDERS='(.*)'/.exec(line) ?? [];
    if (!printed) continue;
    child.stdout.resume();
    const [address] = Object.values(JSON.parse(printed));
    return { TF_REATTACH_PROVIDERS: JSON.stringify({ [`registry.opentofu.org/hashicorp/${name}`]: address }) };
  }
  throw new Error("The provider did not start");
}
