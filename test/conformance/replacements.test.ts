/** Plans each edit of `parents.ts` with the real providers, against a state that is written here, and with Latchkey. */
import { expect, onTestFinished, test } from "vitest";
import { DEFAULT_REPOSITORY_CONFIG } from "../../src/config/defaults.ts";
import { planResourceChange } from "../../src/plan/index.ts";
import { resourceTypes } from "../../src/services/resource-types.ts";
import { memorySnapshot } from "../../src/source/memory.ts";
import { readTerraform } from "../../src/tools/terraform/read.ts";
import { temporaryFolder } from "../support/folders.ts";
import { PARENTS } from "./resource-types/parents.ts";
import { isolatedTofu } from "./support/isolated-tofu.ts";
import { MOTO_ACCOUNT, MOTO_PROVIDER, startMoto } from "./support/tools.ts";

const PROVIDERS = `${MOTO_PROVIDER}provider "google" {\n  project = "acme-data"\n  access_token = "test"\n}\n`;
const HOME = { aws: { region: "us-east-1" }, google: { project: "acme-data" } };

const defined = (values) => JSON.parse(JSON.stringify(values));

const ROWS = Object.entries(PARENTS).flatMap(([type, { base, state = {}, version = 0, edits }]) =>
  [[{}, {}], ...edits].map(([from, to], index) => ({
    type,
    name: `edit${index}`,
    label: `${type}: ${JSON.stringify(from)} to ${JSON.stringify(to)}`,
    base: defined({ ...base, ...from }),
    head: defined({ ...base, ...to }),
    state,
    version,
  })),
);

const files = (side) => ({
  "main.tf": PROVIDERS,
  "edits.tf.json": JSON.stringify({ resource: ROWS.map((row) => ({ [row.type]: { [row.name]: row[side] } })) }),
});

function stateOf({ type, name, base, state, version }) {
  const [provider] = type.split("_");
  return {
    mode: "managed",
    type,
    name,
    provider: `provider["registry.opentofu.org/hashicorp/${provider}"]`,
    instances: [{ schema_version: version, attributes: { id: "first", ...HOME[provider], ...state, ...base } }],
  };
}

async function replacedByProviders() {
  const moto = await startMoto();
  onTestFinished(() => moto.stop());
  const state = { version: 4, serial: 1, lineage: "edits", resources: ROWS.map(stateOf) };
  const cwd = temporaryFolder({ ...files("head"), "terraform.tfstate": JSON.stringify(state) });
  const options = { cwd, env: moto.env, ports: [Number(new URL(moto.url).port)] };
  const { stdout } = await isolatedTofu(["plan", "-refresh=false", "-json"], options);
  const messages = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(
    messages.flatMap(({ diagnostic }) =>
      diagnostic?.severity === "error" ? `${diagnostic.address} ${diagnostic.summary} ${diagnostic.detail}` : [],
    ),
  ).toEqual([]);
  return messages
    .filter(({ type, change }) => type === "planned_change" && change.action === "replace")
    .map(({ change }) => change.resource.addr);
}

async function replacedByLatchkey() {
  const versions = async (side) => {
    const options = { config: DEFAULT_REPOSITORY_CONFIG, overrides: { account: MOTO_ACCOUNT } };
    const [{ project, resources }] = await readTerraform(memorySnapshot(files(side)), options);
    return new Map(resources.map((resource) => [resource.address, { project, resource }]));
  };
  const [base, head] = [await versions("base"), await versions("head")];
  return [...head.keys()].filter(
    (address) => planResourceChange({ base: base.get(address), head: head.get(address) }).action === "replace",
  );
}

test("an edit replaces a parent exactly where the provider says so", async () => {
  const [predicted, observed] = [await replacedByLatchkey(), await replacedByProviders()];
  const onlyIn = (some, others) =>
    ROWS.filter(({ type, name }) => some.includes(`${type}.${name}`) && !others.includes(`${type}.${name}`)).map(
      ({ label }) => label,
    );
  expect(observed).not.toEqual([]);
  expect({ missed: onlyIn(observed, predicted), imagined: onlyIn(predicted, observed) }).toEqual({
    missed: [],
    imagined: [],
  });
});

test("each parent, and each of its settings, has an edit", () => {
  const unedited = [...resourceTypes("terraform")].flatMap(([type, { parent, editTests = {} }]) => {
    const edited = PARENTS[type]?.edits.flat().flatMap(Object.keys);
    // For a new engine version the provider asks AWS about the domain, and this state has no real one.
    const fields = Object.keys(editTests).filter((field) => !edited?.includes(field) && !field.endsWith("_version"));
    return [...(parent && !edited ? [type] : []), ...fields.map((field) => `${type}.${field}`)];
  });
  expect(unedited).toEqual([]);
});
