import { groupBy } from "../../../src/core/collections.ts";
import { connect } from "../../../src/services/connection/connect.ts";
import { startClouds } from "../../stand-ins/clouds.ts";
import { plan } from "../../support/plan.ts";
import { MOST_PER_ROOT, observe } from "./observe.ts";

/** The SDKs find the stand-ins through the environment, so one root at a time may plan. */
let planning = Promise.resolve();

function planBothWays(clouds, { provider, base, head, actor }) {
  const result = planning.then(async () => {
    Object.assign(process.env, clouds.env);
    const targets =
      provider === "aws"
        ? { aws: [{ account: clouds.account }] }
        : { google: [...clouds.world.projectNumbers.keys()].map((project) => ({ project })) };
    const cloud = connect({ ...targets, session: "conformance" }).reader();
    const options = { actors: [actor], overrides: { region: clouds.region } };
    return { offline: await plan(base, head, options), live: await plan(base, head, { ...options, cloud }) };
  });
  planning = result.catch(() => {});
  return result;
}

async function runRoot(changes) {
  const clouds = await startClouds();
  try {
    return await observe(clouds, changes[0], changes, (run) => planBothWays(clouds, run));
  } finally {
    await clouds.stop();
  }
}

/** Plans each change offline and live, and applies it. The roots run side by side, since the providers mostly wait. */
export async function planAndApply(changes) {
  const byVersion = [...groupBy(changes, ({ provider, version }) => `${provider} ${version}`).values()];
  const results = byVersion.map(async (group) => {
    const runs = [];
    const size = MOST_PER_ROOT[group[0].provider];
    for (let start = 0; start < group.length; start += size)
      runs.push(...(await runRoot(group.slice(start, start + size))));
    return runs;
  });
  return (await Promise.all(results)).flat();
}
