import { expect, test } from "vitest";
import { discoverLayouts } from "../../src/config/discover.ts";
import { parseRepositoryConfig } from "../../src/config/load.ts";
import { settingsFor } from "../../src/config/projects.ts";
import { starterConfig } from "../../src/config/starter.ts";

/** The variable files that the starter config gives a root in each environment. */
function filesOf(root, roots, paths) {
  const config = parseRepositoryConfig(starterConfig(discoverLayouts(roots, paths)), "starter");
  return Object.fromEntries(
    settingsFor(config, root).map(({ environment = "none", varFiles }) => [environment, varFiles]),
  );
}

test("files in a root are its environments, whatever their names", () => {
  expect(filesOf("iam", ["iam"], ["iam/envs/blue.tfvars", "iam/envs/green.tfvars", "iam/terraform.tfvars"])).toEqual({
    blue: ["iam/envs/blue.tfvars"],
    green: ["iam/envs/green.tfvars"],
  });
});

test("a root at the top of the repository has environments too", () => {
  expect(filesOf(".", ["."], ["env/dev/terraform.tfvars", "env/prod/terraform.tfvars"])).toEqual({
    dev: ["env/dev/terraform.tfvars"],
    prod: ["env/prod/terraform.tfvars"],
  });
});

test("a shared folder gives a root the common file, then its own, and never another root's", () => {
  const paths = ["vars/prod/iam.tfvars", "vars/prod/common.tfvars", "vars/prod/retired.tfvars", "vars/dev/dns.tfvars"];
  const roots = ["stacks/iam", "stacks/dns", "stacks/other"];
  expect(filesOf("stacks/iam", roots, paths)).toEqual({ prod: ["vars/prod/common.tfvars", "vars/prod/iam.tfvars"] });
  expect(filesOf("stacks/other", roots, paths)).toEqual({ prod: ["vars/prod/common.tfvars"] });
});

test("a root whose name looks like an environment is not taken for one", () => {
  expect(filesOf("load-test", ["load-test"], ["vars/load-test/prod.tfvars"])).toEqual({
    prod: ["vars/load-test/prod.tfvars"],
  });
});

test("files that Terraform loads by itself make no environment", () => {
  expect(filesOf("prod", ["prod"], ["prod/terraform.tfvars", "prod/dev.auto.tfvars"])).toEqual({ none: [] });
});

test("odd names cannot add keys to the config", () => {
  const layouts = [{ root: "a\nmode: manage", environments: ["true"], varFiles: ["#{env}"] }];
  const config = parseRepositoryConfig(
    starterConfig([...layouts, { root: "b\nignore: [x]", environments: [], varFiles: [] }]),
    "starter",
  );
  expect(config).toMatchObject({ mode: "review", ignore: [], projects: [{ path: "a\nmode: manage" }] });
});
