import { cpSync } from "node:fs";
import { expect, it, onTestFinished } from "vitest";
import { DEFAULT_REPOSITORY_CONFIG } from "../../src/config/defaults.ts";
import { documentValue, isList, isObject, stableJson } from "../../src/core/json.ts";
import { isSupported } from "../../src/services/resource-types.ts";
import { directorySnapshot } from "../../src/source/directory.ts";
import { readTerraform } from "../../src/tools/terraform/read.ts";
import { temporaryFolder } from "../support/folders.ts";
import { MOTO_ACCOUNT, MOTO_PROVIDER, startMoto, tofu } from "./support/tools.ts";

/** The state holds sets in an order of its own, policies as reformatted text, and URLs without their scheme. */
function comparable(value) {
  if (isList(value)) return value.map(comparable).sort((a, b) => (stableJson(a) < stableJson(b) ? -1 : 1));
  if (isObject(value)) return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, comparable(item)]));
  if (typeof value !== "string") return value;
  return value.startsWith("{") ? comparable(documentValue(value)) : value.replace("https://", "");
}

const resourcesIn = (module) => [...(module.resources ?? []), ...(module.child_modules ?? []).flatMap(resourcesIn)];

it("gives every access resource the address and the values that OpenTofu applies", async () => {
  const moto = await startMoto();
  onTestFinished(() => moto.stop());
  // To make a bucket itself, the provider would call S3 Control under a host name of its own.
  await fetch(`${moto.url}/stage-data`, { method: "PUT" });
  const cwd = temporaryFolder({ "provider.tf": MOTO_PROVIDER });
  cpSync(new URL("terraform-fixture", import.meta.url), cwd, { recursive: true });
  const [reading] = await readTerraform(await directorySnapshot(cwd), {
    config: DEFAULT_REPOSITORY_CONFIG,
    overrides: { account: MOTO_ACCOUNT },
  });

  let output = "";
  for (const args of [["init"], ["apply", "-auto-approve"], ["show", "-json"]]) {
    const { status, stdout, stderr } = await tofu([...args, "-no-color"], { cwd, env: moto.env });
    expect(status, stderr).toBe(0);
    output = stdout;
  }
  const applied = resourcesIn(JSON.parse(output).values.root_module).filter(
    ({ mode, type }) => mode === "managed" && isSupported("terraform", type),
  );

  expect(reading.unreadInputs).toEqual([]);
  expect(reading.resources.map(({ address }) => address).sort()).toEqual(applied.map(({ address }) => address).sort());
  for (const { address, fields } of reading.resources) {
    const { values } = applied.find((resource) => resource.address === address);
    const expected = Object.keys(fields).map((name) => [name, values[name === "tags" ? "tags_all" : name]]);
    expect.soft(comparable(fields), address).toEqual(comparable(Object.fromEntries(expected)));
  }
});
