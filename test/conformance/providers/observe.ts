/**
 * Applies changes with a real provider to the stand-ins, and records what each apply did. Starting the provider is most
 * of an apply's time, so the changes are modules of one root, each with buckets, a project or a region of its own.
 */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { regionalPlace } from "../../../src/core/places.ts";
import { objectSlot } from "../../../src/services/aws/iam/model.ts";
import {
  IAM_ALLOWED_PRINCIPALS,
  lakeEntry,
  SETTINGS,
  targetObject,
} from "../../../src/services/aws/lakeformation/model.ts";
import { binding } from "../../../src/services/google/model.ts";
import { bucketNamed } from "../../stand-ins/google/bucket.ts";
import { ACCOUNT, PROJECT, Refusal } from "../../stand-ins/world.ts";
import { writeFiles } from "../../support/folders.ts";
import { CURRENT_PROVIDERS, isolatedTofu, startIsolatedProvider } from "../support/isolated-tofu.ts";

/** Base is applied twice, since some resources only add when they are created. */
const BASE_APPLIES = 2;
/** One apply for the merge, two for repairs, and one that must find nothing to do. */
const HEAD_APPLIES = 4;

const REGIONS = `us-east-1 us-east-2 us-west-1 us-west-2 ca-central-1 ca-west-1 sa-east-1 eu-west-1 eu-west-2 eu-west-3
  eu-central-1 eu-central-2 eu-north-1 eu-south-1 eu-south-2 ap-south-1 ap-south-2 ap-east-1 ap-northeast-1 ap-northeast-2
  ap-northeast-3 ap-southeast-1 ap-southeast-2 ap-southeast-3 ap-southeast-4 ap-southeast-5 ap-southeast-7 af-south-1
  me-south-1 me-central-1 il-central-1 mx-central-1`.split(/\s+/);

const placeOf = (index) => regionalPlace(ACCOUNT, REGIONS[index]);

/** For each provider: how it finds the stand-ins, and what keeps the change at `index` apart from the others. */
export const PROVIDERS = {
  google: {
    actor: `deployer@${PROJECT}.iam.gserviceaccount.com`,
    block: () => "",
    env: (url) => ({
      GOOGLE_PROJECT: PROJECT,
      GOOGLE_OAUTH_ACCESS_TOKEN: "test",
      GOOGLE_STORAGE_CUSTOM_ENDPOINT: `${url}/storage/v1/`,
      GOOGLE_COMPUTE_CUSTOM_ENDPOINT: `${url}/compute/v1/`,
      GOOGLE_RESOURCE_MANAGER_CUSTOM_ENDPOINT: `${url}/v1/`,
    }),
    separate: (text, index) =>
      text
        .replace(/(resource "google_storage_bucket" "\w+" \{\s+name +=) "/g, `$1 "c${index}-`)
        .replace(/(project +=) "existing"/g, `$1 "c${index}-project"`)
        .replace(/(provider "google" \{\s+project +=) "[^"]+"/, `$1 "${PROJECT}"`),
    prepare(clouds, index, { head }) {
      clouds.world.googleCaller = `serviceAccount:${this.actor}`;
      clouds.seed([binding(`project/${PROJECT}`, "roles/editor", clouds.world.googleCaller)]);
      if (!head.includes('"existing"')) return;
      const [project, number] = [`c${index}-project`, String(1000 + index)];
      clouds.world.projectNumbers.set(project, number);
      clouds.seed([
        binding(`project/${project}`, "roles/editor", `serviceAccount:${number}@cloudservices.gserviceaccount.com`),
      ]);
    },
    owns: ({ on }, index) => on.includes(`/c${index}-`),
    isLockedOut: ({ world }, held) =>
      held.some(({ kind, on }) => kind === "bucket" && !mayReadPolicy(world, on.slice("bucket/".length))),
  },
  aws: {
    actor: `arn:aws:iam::${ACCOUNT}:role/deployer`,
    block: (url) => `provider "aws" {
  region                  = "${REGIONS[0]}"
  skip_metadata_api_check = true
  skip_get_ec2_platforms  = true
  max_retries             = 1
  endpoints {
${["lakeformation", "sts", "iam"].map((service) => `    ${service} = "${url}"\n`).join("")}  }
}
`,
    env: () => ({ AWS_ACCESS_KEY_ID: "test", AWS_SECRET_ACCESS_KEY: "test" }),
    // Providers before 6 have no `region` argument, so they can take only one change.
    separate: (text, index, version) =>
      version.startsWith("6.") ? text.replace(/^resource .* \{$/gm, `$&\n  region = "${REGIONS[index]}"`) : text,
    prepare(clouds, index) {
      const place = placeOf(index);
      clouds.world.awsCaller = `arn:aws:sts::${ACCOUNT}:assumed-role/deployer/apply`;
      clouds.addLakeAdmins(["deployer"], place);
      clouds.seed([
        ...["deployer", "analyst", "etl", "audit"].map((name) => ({
          ...objectSlot(ACCOUNT, `role/${name}`),
          value: { path: "/" },
        })),
        ...["orders", "people", "customers", "refunds"].map((table) =>
          lakeEntry("lake-target", place, targetObject(place, { type: "table", database: "sales", table }), []),
        ),
        ...["database", "table"].map((type) =>
          lakeEntry("lake-default", place, SETTINGS, [type, IAM_ALLOWED_PRINCIPALS, "ALL"]),
        ),
      ]);
    },
    owns: ({ place }, index) => place === placeOf(index),
    isLockedOut(_, held) {
      return !held.some(({ kind, item }) => kind === "lake-admin" && item[0] === this.actor);
    },
  },
};

/** The most changes that one root can keep apart. */
export const MOST_PER_ROOT = { google: 60, aws: REGIONS.length };

function mayReadPolicy(world, bucket) {
  try {
    return Boolean(bucketNamed(world, bucket).getIamPolicy(new URLSearchParams("optionsRequestedPolicyVersion=3")));
  } catch (error) {
    if (error instanceof Refusal) return false;
    throw error;
  }
}

const indexIn = (text) => Number(/\bc(\d+)\b/.exec(text)?.[1] ?? Number.NaN);

/** One `tofu apply`: which changes had something to do, the errors of each, and whether the plan was made at all. */
async function runApply(tofu, excluded) {
  const flags = excluded.map((index) => `-exclude=module.c${index}`);
  const { stdout, stderr } = await tofu(["apply", "-auto-approve", "-json", "-parallelism=60", ...flags]);
  const events = stdout
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
  const errors = new Map();
  const failed = events.filter(({ type }) => type === "apply_errored").map(({ hook }) => indexIn(hook.resource.addr));
  for (const { diagnostic } of events.filter(({ diagnostic }) => diagnostic?.severity === "error")) {
    const named = indexIn(diagnostic.address ?? diagnostic.range?.filename ?? diagnostic.summary);
    // The error of a deletion has no address.
    const indexes = Number.isNaN(named) ? failed : [named];
    if (indexes.length === 0) throw new Error(JSON.stringify(diagnostic));
    for (const index of indexes)
      errors.set(index, `${errors.get(index) ?? ""}${diagnostic.summary} ${diagnostic.detail}\n`);
  }
  const isPlanned = events.some(({ type }) => type === "change_summary");
  const isStarted = events.some(({ type }) => type === "apply_start");
  if (!isPlanned && errors.size === 0) throw new Error(stdout + stderr);
  const planned = events.filter(
    ({ type, change }) => type === "planned_change" && /create|update|delete|replace/.test(change.action),
  );
  return {
    isRefused: errors.size > 0 && !isStarted,
    errors,
    changed: new Set(planned.map(({ change }) => indexIn(change.resource.addr))),
  };
}

/**
 * Applies each change's base, calls `atBase` with each change as it is applied, and then applies head until nothing is
 * planned. A change leaves the run once its apply fails or its applier is locked out. Nothing is tried again.
 */
export async function observe(clouds, { provider: name, version }, changes, atBase) {
  const provider = PROVIDERS[name];
  const cwd = mkdtempSync(join(tmpdir(), "latchkey-providers-"));
  const options = {
    cwd,
    providers: { [name]: version },
    env: provider.env(clouds.url),
    ports: [Number(new URL(clouds.url).port)],
  };
  // The other providers start quickly, and a Google case has a provider block of its own.
  const shared = version === CURRENT_PROVIDERS.aws ? await startIsolatedProvider(name, version, options) : undefined;
  const tofu = (args) => isolatedTofu(args, { ...options, env: { ...options.env, ...shared?.env } });
  const runs = changes.map((change, index) => {
    provider.prepare(clouds, index, change);
    const [base, head] = [change.base, change.head].map((text) => provider.separate(text, index, version));
    return { ...change, index, base, head, actor: provider.actor };
  });
  const heldBy = ({ index }) => clouds.entries().filter((entry) => provider.owns(entry, index));

  async function applySide(side, most) {
    writeFiles(cwd, Object.fromEntries(runs.map((run) => [`c${run.index}/main.tf`, run[side]])));
    if (side === "base") await tofu(["get"]);
    const applies = runs.map(() => []);
    for (let done = 0, active = runs; done < most && active.length > 0; ) {
      const excluded = runs.filter((run) => !active.includes(run)).map(({ index }) => index);
      const { isRefused, errors, changed } = await runApply(tofu, excluded);
      // One change whose plan fails stops the root before any write, so the others have yet to be applied.
      for (const run of active.filter(({ index }) => !isRefused || errors.has(index))) {
        const held = heldBy(run);
        const apply = {
          changed: changed.has(run.index),
          error: errors.get(run.index),
          lockedOut: provider.isLockedOut(clouds, held),
          held,
        };
        applies[run.index].push(apply);
        if (apply.error || apply.lockedOut || !apply.changed) active = active.filter((other) => other !== run);
      }
      if (!isRefused) done += 1;
    }
    return applies;
  }

  try {
    const modules = runs.map(({ index }) => `module "c${index}" {\n  source = "./c${index}"\n}\n`);
    const block = provider.block(clouds.url);
    writeFiles(cwd, {
      "main.tf": (version.startsWith("3.") ? block : block.replace(/.*ec2_platforms.*\n/, "")) + modules.join(""),
    });
    const bases = await applySide("base", BASE_APPLIES);
    const broken = runs.find(({ index }) => bases[index].some(({ error, lockedOut }) => error || lockedOut));
    if (broken)
      throw new Error(`A base did not apply:\n${broken.base}\n${bases[broken.index].at(-1).error ?? "Locked out"}`);
    const started = [];
    for (const run of runs) started.push({ ...run, ...(await atBase(run)), start: heldBy(run) });
    for (const { objects } of clouds.world.buckets.values()) objects.add("index.html");
    const heads = await applySide("head", HEAD_APPLIES);
    const objectsOf = (run) =>
      [...clouds.world.buckets].flatMap(([bucket, { objects }]) =>
        provider.owns({ on: `bucket/${bucket}` }, run.index) ? [...objects] : [],
      );
    return started.map((run) => ({ ...run, applies: heads[run.index], objectsLeft: objectsOf(run).length }));
  } finally {
    await shared?.stop();
    rmSync(cwd, { recursive: true });
  }
}
