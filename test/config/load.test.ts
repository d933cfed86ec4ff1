import { expect, test } from "vitest";
import { DEFAULT_REPOSITORY_CONFIG } from "../../src/config/defaults.ts";
import { parseOperatorConfig, parseRepositoryConfig } from "../../src/config/load.ts";

test.each(["", "# nothing yet\n", "---\n", "version: 1"])(
  "%j gives the defaults that a run with no file uses",
  (text) => {
    expect(parseRepositoryConfig(text, "c.yml")).toEqual(DEFAULT_REPOSITORY_CONFIG);
  },
);

test("a byte order mark, CRLF, merge keys and an unquoted account read as the clean file does", () => {
  const text = "\uFEFFenvironments:\r\n  a: &a\r\n    account: 012345678901\r\n  b:\r\n    <<: *a\r\n";
  expect(parseRepositoryConfig(text, "c.yml").environments.b).toEqual({ account: "012345678901" });
});

test.each([
  ["version: 1\nprojets: []", "2: `projets` is not a valid key here. The nearest is `projects`."],
  ["projects:\n  - path: a\n    var_files: []", "3: `var_files` is not a valid key here. The nearest is `varFiles`."],
  ["environments:\n  prod:\n    acount: x", "3: `acount` is not a valid key here. The nearest is `account`."],
  ["apply:\n  aprovals: 2", "2: `aprovals` is not a valid key here. The nearest is `approvals`."],
  ["mode: managed", "1: `mode` cannot be `managed`. The nearest is `manage`."],
  [
    "rules:\n  - severity: off\n    rule: edit-leak",
    "3: `rules[0].rule` cannot be `edit-leak`. The nearest is `edit-leaks`.",
  ],
  ["\nprojects:\n  - mode: review", "3: `projects[0].path` is required."],
  ["ignore: examples", "1: `ignore` must be a list."],
  ['ignore: [""]', "1: `ignore[0]`: a glob cannot be empty."],
  ["apply:\n  teams:\n", "2: `apply.teams` is empty. Give it a value or remove it."],
  ["apply: { autoApply: yes }", "1: `apply.autoApply` must be `true` or `false`."],
  ["apply: { approvals: -1 }", "1: `apply.approvals` must be at least 0."],
  ["account: 1234-5678-9012", "1: `account`: an AWS account id is 12 digits."],
  ["account: 12345678901", "1: `account`: an AWS account id is 12 digits."],
  ["- a", "1: The file must be a map of keys and values."],
  ["mode: review\n---\nmode: manage", "3: a config file holds one YAML document"],
  ["mode: review\nmode: manage", "2: duplicated mapping key"],
  ["__proto__: { mode: manage }", "1: `__proto__` is not a valid key here."],
  [
    "environments: { prod: {} }\nprojects:\n  - path: a\n    environments:\n      - prod\n      - prd",
    "6: `prd` is not defined under `environments`. The nearest is `prod`.",
  ],
  ["projects: [{ path: a, environments: [constructor] }]", "1: `constructor` is not defined under `environments`."],
  ['projects: [{ path: a, varFiles: ["{env}.tfvars"] }]', "1: `{env}.tfvars` uses `{env}`, but this project lists no"],
])("the mistake in %j gets its line and a way to mend it", (text, message) => {
  expect(() => parseRepositoryConfig(text, "c.yml")).toThrow(`c.yml:${message}`);
});

test("a no-break space is named as the cause", () => {
  expect(() => parseRepositoryConfig("version: 1\nmode:\u00A0review\nignore: []", "c.yml")).toThrow("no-break spaces");
});

test("every mistake is reported at once, in the file's order", () => {
  expect(() => parseRepositoryConfig("ignor: []\nmode: x", "c.yml")).toThrow(/^c.yml:1: .*\nc.yml:2: .*$/);
});

test.each([
  ['aws:\n  - account: "111111111111"\n  - account: "111111111111"\n    sandbox: {}', "4: `111111111111` is both"],
  ["google:\n  - { project: data, sandbox: {} }\n  - { project: data }", "2: `data` is both"],
  ['aws:\n  - account: "111111111111"\n    sandbox:\n', "3: `aws[0].sandbox` is empty"],
])("a sandbox never passes for a managed target in %j", (text, message) => {
  expect(() => parseOperatorConfig(text, "o.yml")).toThrow(`o.yml:${message}`);
});
