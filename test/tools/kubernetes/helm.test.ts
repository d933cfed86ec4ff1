import { gzipSync } from "node:zlib";
import { Header } from "tar";
import { describe, expect, it, onTestFinished } from "vitest";
import { outlineOf, valuePathsIn } from "../../../src/tools/kubernetes/helm/outline.ts";
import { LIMITS } from "../../../src/tools/kubernetes/helm/run.ts";
import { attachment, CONFIGURED, chart, FROM_VALUES, granting, placesOf } from "../../support/charts.ts";
import { plan } from "../../support/plan.ts";

describe("without Helm, a change", () => {
  const helper = (policy, other = "x") => ({
    "templates/a.yaml": '{{ include "grant" . }}',
    "templates/_h.tpl": `{{ define "grant" }}${attachment(policy)}{{ end }}`,
    "templates/_o.tpl": `{{ define "other" }}${other}{{ end }}`,
  });
  const library = (policy) =>
    chart(
      {
        "templates/a.yaml": '{{ include "grant" . }}',
        "../lib/Chart.yaml": "apiVersion: v2\nname: lib\nversion: 1.0.0\ntype: library\n",
        "../lib/templates/_h.tpl": `{{ define "grant" }}{{ include "inner" . }}{{ end }}`,
        "../lib/templates/_i.tpl": `{{ define "inner" }}${FROM_VALUES}{{ end }}`,
        "values.yaml": `policy: ${policy}\n`,
      },
      "dependencies: [{ name: lib, version: 1.0.0, repository: 'file://../lib' }]\n",
    );
  const subchart = (values) =>
    chart({
      "charts/s/Chart.yaml": "apiVersion: v2\nname: s\nversion: 1.0.0\n",
      "charts/s/templates/a.yaml": FROM_VALUES,
      "values.yaml": values,
    });
  const [A, B] = [granting("A"), granting("B")];

  it.each([
    ["to a value that access uses is listed at its line", A, B, ["c/values.yaml:2"]],
    ["to another value is silent", A, granting("A", { "values.yaml": "replicas: 2\npolicy: A\n" }), []],
    ["to another template is silent", A, granting("A", { "templates/d.yaml": "kind: {{ .Values.policy }}" }), []],

    [
      "to the template is listed",
      A,
      granting("A", { "templates/a.yaml": attachment("{{ .Values.x }}") }),
      ["c/templates/a.yaml:1", "c/values.yaml:1"],
    ],
    [
      "to a helper that it includes is listed",
      chart(helper("A")),
      chart(helper("B")),
      ["c/templates/_h.tpl:1", "c/templates/a.yaml:1"],
    ],
    ["to another helper is silent", chart(helper("A")), chart(helper("A", "y")), []],
    ["to a value that a library chart uses is listed", library("A"), library("B"), ["c/values.yaml:1"]],
    [
      "to what a parent gives a subchart is listed",
      subchart("s: { policy: A }"),
      subchart("s: { policy: B }"),
      ["c/values.yaml:1"],
    ],
    ["to a parent's own value of that name is silent", subchart("policy: A"), subchart("policy: B"), []],
    [
      "to the values of an environment is listed",
      ...["A", "B"].map((name) => granting("X", { "values-prod.yaml": `policy: ${name}` })),
      ["c/values-prod.yaml:1"],
    ],
    ["that breaks the values is listed", A, granting("[", {}), ["c/Chart.yaml:1", "c/templates/a.yaml:1"]],
  ])("%s", async (_, base, head, places) => {
    expect([...new Set(placesOf(await plan(base, head)))].sort()).toEqual(places);
  });

  it.each([
    ["another value is silent", 'set .Values.ingress "class" "WORD"', []],
    ["a value that access uses is listed", 'set .Values.iam "policy" "WORD"', ["c/templates/a.yaml:1"]],
    ["the top of the values is listed", 'set .Values "WORD" 1', ["c/templates/a.yaml:1"]],
    [
      "another value to one that access uses is listed",
      'set .Values.ingress "WORD" .Values.iam',
      ["c/templates/a.yaml:1"],
    ],
    ["another value to a variable is listed", 'set .Values.ingress "WORD" $iam', ["c/templates/a.yaml:1"]],
  ])("to a template that sets %s", async (_, action, places) => {
    const side = (word) =>
      chart({
        "templates/a.yaml": attachment("{{ .Values.iam.policy }}"),
        "templates/b.yaml": `{{ $_ := ${action.replace("WORD", word)} }}`,
      });
    expect(placesOf(await plan(side("a"), side("b")))).toEqual(places);
  });

  it.each([
    ["a variable", '{{ $i := .Values.iam }}{{ $_ := set $i "policy" "WORD" }}', true],
    ["the dot", '{{ with .Values.iam }}{{ $_ := set . "policy" "WORD" }}{{ end }}', true],
    ["a loop's variable", '{{ range $k, $v := .Values }}{{ $_ := set $v "policy" "WORD" }}{{ end }}', true],
    ["a lookup", '{{ $_ := mergeOverwrite (get .Values "iam") (dict "policy" "WORD") }}', true],
    ["a variable with a default", '{{ $i := .Values.iam | default dict }}{{ $_ := set $i "policy" "WORD" }}', true],
    ["a variable that is set anew", '{{ $i := dict }}{{ $i = .Values.iam }}{{ $_ := set $i "policy" "WORD" }}', true],
    ["a helper's argument", '{{ define "h" }}{{ $_ := set $ "name" "WORD" }}{{ end }}', true],
    ["the top level, which holds the values", '{{ $_ := set $ "Values" (dict "iam" "WORD") }}', true],
    ["the top level, which access reads", '{{ $_ := set $ "suffix" "WORD" }}', true],
    ["the top level, which access does not read", '{{ $_ := set $ "appName" "WORD" }}', false],
    ["a helper's top level", '{{ define "h" }}{{ $_ := set $ "appName" .Values.WORD }}{{ end }}', false],
    ["a new map", '{{ $i := dict }}{{ $i = merge $i .Values.iam }}{{ $_ := set $i "policy" "WORD" }}', false],
    ["a copy", '{{ $i := .Values.iam | deepCopy }}{{ $_ := set $i "policy" "WORD" }}', false],
    ["a copy made in place", '{{ $_ := set (deepCopy .Values.iam) "policy" "WORD" }}', false],
  ])("to a template that sets a key of %s is listed if access may read it", async (_, text, isListed) => {
    const side = (word) =>
      chart({
        "templates/a.yaml": attachment("{{ .Values.iam.policy }}{{ $.suffix }}"),
        "templates/b.yaml": text.replace("WORD", word),
      });
    expect(placesOf(await plan(side("a"), side("b")))).toEqual(isListed ? ["c/templates/a.yaml:1"] : []);
  });

  it.each([
    ["text in the values", "{{ tpl .Values.policy $ }}", '{{ $_ := set $ "suffix" "WORD" }}'],
    ["text in a file", '{{ tpl (.Files.Get "policy.txt") $ }}', '{{ $_ := set $ "team" "WORD" }}'],
    ["another field", "{{ $.name }}", '{{ $_ := set $ "suffix" "WORD" }}'],
    ["a field made from a value", "{{ $.team }}", '{{ $_ := set .Values.owner "team" "WORD" }}'],
  ])("to a template whose change reaches access through %s is listed", async (_, policy, text) => {
    const side = (word) =>
      chart({
        "values.yaml": 'policy: "Read{{ .suffix }}"\nowner: {}',
        "policy.txt": "Read{{ .team }}",
        "templates/a.yaml": attachment(policy),
        "templates/b.yaml": '{{ $_ := set $ "name" $.suffix }}',
        "templates/c.yaml": '{{ $_ := set $ "team" .Values.owner.team }}',
        "templates/d.yaml": text.replace("WORD", word),
      });
    expect(placesOf(await plan(side("a"), side("b")))).toEqual(["c/templates/a.yaml:1"]);
  });

  it("to the far end of a long chain of fields is listed", async () => {
    const links = Array.from({ length: 50 }, (_, n) => [
      `templates/f${n}.yaml`,
      `{{ $_ := set $ "f${n}" $.f${n + 1} }}`,
    ]);
    const side = (word) =>
      chart({
        ...Object.fromEntries(links),
        "templates/a.yaml": attachment("{{ $.f0 }}"),
        "templates/b.yaml": `{{ $_ := set $ "f50" "${word}" }}`,
      });
    expect(placesOf(await plan(side("a"), side("b")))).toEqual(["c/templates/a.yaml:1"]);
  });

  it("to a template that sets a field which access only sets too is silent", async () => {
    const side = (word) =>
      chart({
        "templates/a.yaml": `{{ $_ := set $ "appName" "iam" }}\n${attachment("{{ .Values.policy }}")}`,
        "templates/b.yaml": `{{ $_ := set $ "appName" "${word}" }}`,
      });
    expect(placesOf(await plan(side("a"), side("b")))).toEqual([]);
  });

  it("to a values file that the config names says what it now names", async () => {
    const side = (name) => granting("X", { "../live.yaml": `policy: ${name}` });
    const { unchecked } = await plan(side("ReadOnlyAccess"), side("AdministratorAccess"), CONFIGURED);
    expect(unchecked).toMatchObject([
      { file: "live.yaml", reason: expect.stringMatching(/`PATH`.*AdministratorAccess/) },
    ]);
  });

  it("to a template with no action is simulated", async () => {
    const side = (name) => chart({ "templates/a.yaml": attachment(name) });
    const result = await plan(side("ReadOnlyAccess"), side("AdministratorAccess"));
    expect([result.unchecked, result.permissionChanges.length > 0]).toEqual([[], true]);
  });
});

it("a revoke is withheld by the values that the config gives a chart which is not rendered", async () => {
  const keptWith = async (policy) => {
    const side = (name) => ({
      ...granting("X", { "../live.yaml": `policy: ${policy}` }),
      "x/a.yaml": attachment(name),
    });
    const { kept = [] } = await plan(side("AdministratorAccess"), side("ReadOnlyAccess"), {
      ...CONFIGURED,
      mode: "manage",
    });
    return kept.map(({ reason }) => reason);
  };
  expect(await keptWith("AdministratorAccess")).toEqual([expect.stringContaining("c/templates/a.yaml")]);
  expect(await keptWith("AmazonSQSFullAccess")).toEqual([]);
});

it("packages that are too large together are not unpacked, and their chart is listed", async () => {
  const before = { ...LIMITS };
  onTestFinished(() => void Object.assign(LIMITS, before));
  LIMITS.packagesMiBPerSnapshot = 1.5;
  const packaged = (name) => {
    const header = new Header({ path: `${name}/padding`, type: "File", size: 2 ** 20 });
    header.encode();
    return [`charts/${name}.tgz`, gzipSync(Buffer.concat([header.block, Buffer.alloc(2 ** 20 + 1024)]))];
  };
  const reasonsFor = async (...names) =>
    (await plan(chart({}), chart(Object.fromEntries(names.map(packaged))))).unchecked.map(({ reason }) => reason);
  expect(await reasonsFor("a")).toEqual([]);
  expect(await reasonsFor("a", "b")).toEqual([expect.stringContaining("unpack to more than 1.5 MiB in all")]);
});

describe("the outline of a template", () => {
  it("has each arm of each block, at its line", () => {
    const { body, helpers } = outlineOf(
      '{{- define "h" }}{{ if .x }}1{{ end }}{{ end -}}\n{{/* {{ end }} */}}\n{{ if eq .a "}}" }}\n{{ range .b }}{{ end }}\n{{- else }}{{ end }}',
    );
    const branchesIn = (branch) => [branch, ...branch.branches.flatMap(branchesIn)];
    expect(branchesIn(body).map(({ conditions, line }) => [line, ...conditions])).toEqual([
      [1],
      [3, 'if eq .a "}}"'],
      [4, "range .b"],
      [5, 'if eq .a "}}"', "else"],
    ]);
    expect(helpers.get("h").text).toBe("{{if .x}}1{{end}}");
  });

  it("is refused past a depth, and takes unbalanced text", () => {
    expect(() => outlineOf("{{ if . }}".repeat(200))).toThrow("deeper than 100");
    expect(outlineOf("{{ end }}a{{ else }}b{{ if").body.text).toContain("b{{ if");
  });

  it.each([
    ["$.Values.a.b | quote", ["a.b"]],
    ["((.Values.a).b).c", ["a.b.c"]],
    ["(default .Values.a .Values.b).c", ["a", "b"]],
    ['index .Values "a"', [""]],
    ['get . "Values"', [""]],
    ['required "set .Values.a" .x', []],
  ])("finds the values in %s", (action, paths) => {
    expect(valuePathsIn(action).map((path) => path.join("."))).toEqual(paths);
  });
});
