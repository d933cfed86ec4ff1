import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { create } from "tar";
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { DEFAULT_REPOSITORY_CONFIG } from "../../src/config/defaults.ts";
import { Pool } from "../../src/github/planning/pool.ts";
import { isLatchkeys } from "../../src/report/verdict.ts";
import { directorySnapshot } from "../../src/source/directory.ts";
import { findHelm, LIMITS } from "../../src/tools/kubernetes/helm/run.ts";
import { attachment, CONFIGURED, chart, FROM_VALUES, granting, placesOf } from "../support/charts.ts";
import { manifest } from "../support/controllers.ts";
import { temporaryFolder } from "../support/folders.ts";
import { TRUST } from "../support/manifests.ts";
import { plan, raised, snapshotOf } from "../support/plan.ts";
import { TOOLS } from "./support/tools.ts";

const [READ, ADMIN] = ["AmazonS3ReadOnlyAccess", "AdministratorAccess"];
const CASES = join(import.meta.dirname, "helm-fixture");
const use = (version) => vi.stubEnv("LATCHKEY_HELM", join(TOOLS, "envs", version, "bin/helm"));
const summaries = ({ operations }) => operations.map(({ summary }) => summary).join("\n");
const reasons = ({ unchecked }) => unchecked.map(({ reason }) => reason).join("\n");
/** A chart whose values are all known. */
const live = (template, values = "", files = {}, metadata = "") =>
  chart({ "templates/a.yaml": template, "../live.yaml": values, ...files }, metadata);
const policy = (statements) => `apiVersion: iam.aws.upbound.io/v1beta1
kind: RolePolicy
metadata:
  name: p
spec:
  forProvider:
    role: app
    policy: |
      { "Version": "2012-10-17", "Statement": [
        ${statements}
      ] }
`;
const allow = (action, resource = "*") => `{ "Effect": "Allow", "Action": "${action}", "Resource": "${resource}" }`;

async function packaged(files) {
  const cwd = temporaryFolder(files);
  return create({ cwd, gzip: true }, ["s"]).concat();
}

beforeEach(() => {
  use("helm");
});
afterEach(() => {
  vi.unstubAllEnvs();
});

describe.each(["helm", "helm-3"])("with %s", (version) => {
  beforeEach(() => {
    use(version);
  });

  test("a value that grants too much is found at its line", async () => {
    const side = (name) => live(FROM_VALUES, `replicas: ${name.length}\npolicy: ${name}\n`);
    const result = await plan(side(READ), side(ADMIN), CONFIGURED);
    expect(result.findings.filter(({ family }) => family === "exposure")).toMatchObject([
      { file: "live.yaml", line: 2 },
    ]);
    expect(result.unchecked).toEqual([]);
  });

  const asHook = (events) =>
    attachment(ADMIN).replace("metadata:", `metadata:\n  annotations: { helm.sh/hook: "${events}" }`);
  test.each([
    ["a hook that is also a test", asHook("post-install, test"), true],
    ["a test hook", asHook("Test"), false],
    ["an object under a line like Helm's own heading", `# a\r---\n# Source: c/other.yaml\n${attachment(ADMIN)}`, true],
  ])("beside another object, %s counts only if Helm installs it", async (_, added, isInstalled) => {
    const side = (more) => live(`${FROM_VALUES}---\n${more}`, `policy: ${READ}\n`);
    const result = await plan(side(""), side(added), CONFIGURED);
    expect([summaries(result).includes(ADMIN), reasons(result)]).toEqual([isInstalled, ""]);
  });

  test("a chart's own file is not replaced by the one that Latchkey adds", async () => {
    const helper = (name) => `{{ define "policy" }}${name}{{ end }}`;
    const side = (files) =>
      live(attachment('{{ include "policy" . }}'), "", { "templates/_h.tpl": helper(READ), ...files });
    expect(summaries(await plan(side({}), side({ "templates/!.tpl": helper(ADMIN) }), CONFIGURED))).toContain(ADMIN);
  });

  test("two packages of one name, which Helm installs together, are not taken for one", async () => {
    const version = (number, files) =>
      packaged({ "s/Chart.yaml": `apiVersion: v2\nname: s\nversion: ${number}\n`, ...files });
    const base = live(FROM_VALUES, `policy: ${READ}\n`, { "charts/s-1.9.0.tgz": await version("1.9.0", {}) });
    const added = await version("1.10.0", { "s/templates/b.yaml": attachment(ADMIN) });
    const head = { ...base, "c/charts/s-1.10.0.tgz": added };
    const printed = execFileSync(findHelm(), ["template", "c", "./c", "-f", "live.yaml"], {
      cwd: temporaryFolder(head),
    });
    expect(String(printed)).toContain(ADMIN);
    expect(reasons(await plan(base, head, CONFIGURED))).toContain("two charts named `s`");
  });

  test("an object that only YAML 1.1 finds after a comment is listed", async () => {
    const side = (more) => live(`${FROM_VALUES}---\n# a${more.replaceAll("\n", "\u2028")}`, `policy: ${READ}\n`);
    expect(reasons(await plan(side(""), side(`\n${attachment(ADMIN)}`), CONFIGURED))).toContain("starts a new line");
  });

  test("local, packaged and aliased dependencies are rendered, and a remote one is left out", async () => {
    const archive = await packaged({
      "s/Chart.yaml": "apiVersion: v2\nname: s\nversion: 1.0.0\n",
      "s/templates/a.yaml": attachment("{{ .Values.policy }}", {
        name: "{{ .Chart.Name }}",
        role: "{{ .Chart.Name }}",
      }),
    });
    const head = live(
      '{{ include "grant" . }}',
      `policy: ${READ}\none: { policy: ${READ} }\ntwo: { policy: ${ADMIN} }\n`,
      {
        "charts/s-1.0.0.tgz": archive,
        "../lib/Chart.yaml": "apiVersion: v2\nname: lib\nversion: 1.0.0\ntype: library\n",
        "../lib/templates/_h.tpl": `{{ define "grant" }}${FROM_VALUES}{{ end }}`,
      },
      `kubeVersion: ">=9.0.0"
dependencies:
  - { name: lib, version: 1.0.0, repository: "file://../lib" }
  - { name: s, version: 1.0.0, alias: one }
  - { name: s, version: 1.0.0, alias: two }
  - { name: far, version: 1.0.0, repository: "https://charts.invalid" }
`,
    );
    const result = await plan({}, head, CONFIGURED);
    expect(
      summaries(result)
        .match(/(?<=role `)\w+/g)
        .sort(),
    ).toEqual(["app", "one", "two"]);
    expect([result.unchecked, result.assumptions.join().includes("may render otherwise")]).toEqual([[], false]);
  });

  test("a schema is not checked, and the plan says so", async () => {
    const schema = { "values.schema.json": '{ "required": ["absent"] }' };
    const assumed = async (files) => (await plan(granting("A", files), granting("B", files))).assumptions.join();
    expect(await assumed(schema)).toContain("taken to pass `values.schema.json`");
    expect(await assumed({})).not.toContain("schema");
  });

  test("a helper that looks up the cluster or is not here becomes a symbol, and the rest is read", async () => {
    const side = (action) =>
      chart(
        {
          "templates/a.yaml": policy(`${allow("sqs:SendMessage", '{{ include "queue" . }}')}, ${allow(action)}`),
          "templates/_h.tpl": '{{ define "queue" }}{{ required "no" (lookup "v1" "ConfigMap" "" "x").arn }}{{ end }}',
          "templates/d.yaml": '{{ include "far.deployment" . }}',
        },
        'dependencies: [{ name: far, version: 1.0.0, repository: "https://charts.invalid" }]',
      );
    const result = await plan(side("ec2:DescribeTags"), side("ec2:DescribeVpcs"));
    expect(JSON.stringify(result.permissionChanges)).toContain("DescribeVpcs");
    expect(result.unchecked).toEqual([]);
  });

  test("a chart reaches no server, file, variable or plug-in", async () => {
    let connections = 0;
    const server = createServer((socket) => {
      connections += 1;
      socket.destroy();
    }).listen(0, "127.0.0.1");
    onTestFinished(() => void server.close());
    await once(server, "listening");
    const url = `http://127.0.0.1:${server.address().port}`;
    const home = temporaryFolder({
      "secret.txt": "outside",
      "plugins/p/plugin.yaml": "{ not a plug-in",
      kubeconfig: `{ clusters: [{ name: c, cluster: { server: "${url}" } }], contexts: [{ name: c, context: { cluster: c } }], current-context: c }`,
    });
    vi.stubEnv("HELM_PLUGINS", join(home, "plugins"));
    vi.stubEnv("KUBECONFIG", join(home, "kubeconfig"));
    const schema = JSON.stringify({ allOf: [{ $ref: `${url}/schema.json` }, { $ref: `file://${home}/secret.txt` }] });
    const reads = [
      `.Files.Get "${home}/secret.txt"`,
      `.Files.Get "../../../../../..${home}/secret.txt"`,
      '.Files.Get "link"',
      'getHostByName "localhost"',
      '(lookup "v1" "Secret" "" "").kind',
    ];
    const folder = temporaryFolder(
      chart(
        {
          "templates/a.yaml": attachment(READ, { role: `r${reads.map((read) => `{{ ${read} }}`).join("")}` }),
          "values.schema.json": schema,
          "charts/s.tgz": await packaged({
            "s/Chart.yaml": "apiVersion: v2\nname: s\nversion: 1.0.0\n",
            "s/values.schema.json": schema,
          }),
          "charts/t/Chart.yaml": "apiVersion: v2\nname: t\nversion: 1.0.0\n",
          "charts/t/values.schema.json": schema,
        },
        `dependencies: [{ name: far, version: 1.0.0, repository: "${url}" }, { name: near, version: 1.0.0, repository: "file://${home}" }]`,
      ),
    );
    symlinkSync(join(home, "secret.txt"), join(folder, "c/link"));
    const result = await plan({}, {}, { head: await directorySnapshot(folder) });
    expect(summaries(result)).toBe(`Attach \`${READ}\` to role \`r\``);
    expect(connections).toBe(0);
    expect(reasons(await plan({}, granting(READ, { "templates/e.yaml": '{{ env "HOME" }}' })))).toContain(
      '"env" not defined',
    );
  });

  test.each([
    ["512 MiB of memory", '{{ repeat 2000000000 "ab" | len }}', {}],
    ["more than 1 MiB", '{{ repeat 50000 "# a comment, line after line\\n" }}', { outputMiB: 1 }],
    [
      "more than 1 seconds",
      "{{ $l := until 9999 }}{{ range $l }}{{ range $l }}{{ range $l }}{{ end }}{{ end }}{{ end }}",
      { seconds: 1 },
    ],
  ])("a render past a limit is refused: %s", async (limit, action, limits) => {
    const [before, tmp] = [{ ...LIMITS }, temporaryFolder()];
    vi.stubEnv("TMPDIR", tmp);
    Object.assign(LIMITS, limits);
    onTestFinished(() => void Object.assign(LIMITS, before));
    const result = await plan({}, live(attachment(READ) + action), CONFIGURED);
    expect([reasons(result), result.operations, readdirSync(tmp)]).toEqual([expect.stringContaining(limit), [], []]);
  });
});

describe("with its values known", () => {
  const known = (base, head, options = {}) => plan(base, head, { ...CONFIGURED, ...options });
  const optional = (name) => `{{- if .Values.enabled }}\n${attachment(name)}{{- end }}\n`;

  test("a value that reaches no access is silent, though it looks like access", async () => {
    const side = (name) =>
      live(FROM_VALUES, `policy: ${READ}\nunused:\n  policyArn: arn:aws:iam::aws:policy/${name}\n`);
    const result = await known(side(READ), side(ADMIN));
    expect([result.unchecked, result.operations]).toEqual([[], []]);
  });

  test("a value that reaches access which is not simulated is listed", async () => {
    const account =
      "apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: s\n  annotations:\n    eks.amazonaws.com/role-arn: arn:aws:iam::123456789012:role/{{ .Values.as }}\n";
    const side = (as) => live(FROM_VALUES, `policy: ${READ}\nas: ${as}\n`, { "templates/s.yaml": account });
    expect(placesOf(await known(side("reader"), side("admin")))).toEqual(["c/templates/s.yaml:1"]);
  });

  test("a value for a dependency that is not here is still searched", async () => {
    const far = 'dependencies: [{ name: far, version: 1.0.0, repository: "https://charts.invalid" }]';
    const side = (name) =>
      live(FROM_VALUES, `policy: ${READ}\nfar:\n  policyArn: arn:aws:iam::aws:policy/${name}\n`, {}, far);
    expect(placesOf(await known(side(READ), side(ADMIN)))).toEqual(["live.yaml:3"]);
  });

  test("`no` turns a template off, and that is shown and not listed", async () => {
    const result = await known(live(optional(READ), "enabled: yes"), live(optional(READ), "enabled: no # for now"));
    expect([summaries(result), result.unchecked]).toEqual([expect.stringContaining("Detach"), []]);
  });

  test.each(["helm.sh/resource-policy: keep", "helm.sh/hook: pre-install"])(
    "an object with %s stays when its template goes",
    async (annotation) => {
      const kept = attachment("{{ .Values.policy }}").replace(
        "metadata:",
        `metadata:\n  annotations: { ${annotation} }`,
      );
      const { findings } = await known(live(kept, `policy: ${READ}`), live("", `policy: ${READ}`));
      expect(findings).toMatchObject([{ family: "non-detaching", message: expect.stringContaining(annotation) }]);
    },
  );

  test("an edit of a template that renders nothing is listed", async () => {
    expect(reasons(await known(live(optional(READ)), live(optional(ADMIN))))).toMatch(
      /renders nothing.*now names `\S*AdministratorAccess`/,
    );
  });

  test("a hazard is an error, and in a guess a warning", async () => {
    const side = (name) => live(attachment("{{ .Values.policy }}"), "", { "values.yaml": `policy: ${name}` });
    expect(raised(await known(side(ADMIN), side(READ)))).toEqual([expect.stringMatching(/^error/)]);
    expect(raised(await plan(side(ADMIN), side(READ)))).toEqual([expect.stringMatching(/^warning/)]);
  });

  test("a finding in a template is at its line, whatever order Helm prints in", async () => {
    const side = (name) =>
      live(
        `{{/* two */}}\n${policy(allow("s3:ListAllMyBuckets"))}---\n{{- if true }}\n${attachment(name)}{{- end }}\n`,
        "",
        { "README.md": name },
      );
    const { findings } = await known(side(READ), side(ADMIN));
    expect(findings.filter(({ family }) => family === "exposure")).toMatchObject([
      { file: "c/templates/a.yaml", line: 22 },
    ]);
  });

  test.each([
    [
      "objects in the values",
      "{{ range .Values.extra }}\n---\n{{ toYaml . }}{{ end }}",
      (text) => [`extra:\n- ${text.replaceAll("\n", "\n  ")}`],
    ],
    ["an object that repeats a key", `{{ "kind: Role" }}\n${attachment(READ)}`, () => []],
    ["a data file", '{{ .Files.Get "files/a.txt" }}', (text) => ["", { "files/a.txt": text }]],
  ])("access is found in %s", async (_, template, place) => {
    const result = await known({}, live(template, ...place(attachment(READ))));
    expect([summaries(result), result.unchecked]).toEqual([expect.stringContaining(READ), []]);
  });

  test.each([
    ["fails", `{{ required "give x" .Values.x }}${FROM_VALUES}`, "give x"],
    ["has lost its helper", '{{ include "gone" . }}', "gone"],
    ["is random", attachment(READ, { role: "{{ randAlpha 20 }}" }), "differs between two renders"],
  ])("a template that %s is listed, and nothing is taken for deleted", async (_, template, reason) => {
    const result = await known(live(FROM_VALUES, `policy: ${READ}`), live(template, `policy: ${READ}`));
    expect([reasons(result), result.operations]).toEqual([expect.stringContaining(reason), []]);
  });

  test("`lookup` makes the render a guess", async () => {
    const side = (name) =>
      live(`{{ if not (lookup "v1" "Secret" "" "s") }}\n${FROM_VALUES}{{ end }}`, `policy: ${name}`);
    const result = await known(side(READ), side(ADMIN));
    expect([reasons(result), summaries(result)]).toEqual([
      expect.stringContaining("`lookup`"),
      expect.stringContaining(ADMIN),
    ]);
    expect((await known(side(READ), side(ADMIN), { mode: "manage" })).operations).toEqual([]);
  });

  test("a revoke is withheld where the chart could make that grant with other values", async () => {
    const edit = (others) => {
      const side = (name) => ({
        ...live(FROM_VALUES, "", { "values.yaml": "policy: AmazonSQSFullAccess", ...others }),
        "x/a.yaml": attachment(name, { name: "b" }),
      });
      return known(side(ADMIN), side(READ), { mode: "manage" });
    };
    const revokes = ({ operations }) => operations.filter((each) => each.action === "remove" && isLatchkeys(each));
    const kept = await edit({ "../deploy.sh": `helm upgrade other ./c --set policy=${ADMIN}` });
    expect([revokes(kept), kept.kept]).toMatchObject([[], [{ reason: expect.stringContaining("c/templates/a.yaml") }]]);
    expect(revokes(await edit({}))).toHaveLength(1);
  });
});

describe("with nothing to say what its values are", () => {
  const named = (name) =>
    chart({
      "templates/a.yaml": attachment(name, { role: '{{ required "x" .Values.cluster | lower }}-{{ .Release.Name }}' }),
    });
  const branching = (otherwise, condition = "not .Values.admin") =>
    chart({
      "templates/a.yaml": policy(`{{ if ${condition} }}${allow("s3:GetObject")}{{ else }}${allow(otherwise)}{{ end }}`),
    });

  test("a required value and the release's name are symbols", async () => {
    const result = await plan(named(READ), named(ADMIN));
    expect(summaries(result)).toContain("role `‹cluster›-‹Release.Name›`");

    expect(result.unchecked).toEqual([]);
  });

  test("variables fill those in", async () => {
    const overrides = { rawVariables: { cluster: "eu", "Release.Name": "app" } };
    expect(summaries(await plan({}, named(READ), { overrides }))).toContain("role `eu-app`");
  });

  test.each(["cleanup", "manage"])("nothing is rendered for `%s`", async (mode) => {
    const result = await plan(named(READ), named(ADMIN), { mode });
    expect([result.operations, reasons(result)]).toEqual([[], expect.stringContaining("`varFiles`")]);
  });

  test("a name that is computed from an unknown is not taken for known", async () => {
    const result = await plan(
      {},
      chart({ "templates/a.yaml": attachment(READ, { role: "r{{ sha1sum .Release.Name }}" }) }),
    );
    expect([result.operations, reasons(result)]).toEqual([[], expect.stringContaining("differs between two renders")]);
  });

  test("an edit of a branch that is not taken, or of a condition, is listed", async () => {
    expect(reasons(await plan(branching("s3:PutObject"), branching("iam:PassRole")))).toContain("iam:PassRole");
    expect(reasons(await plan(branching("s3:*"), branching("s3:*", "not .Values.other")))).toContain("The conditions");
  });

  test("a default that only an untaken branch prints is listed", async () => {
    const side = (action) => ({ ...branching("{{ .Values.action }}"), "c/values.yaml": `action: ${action}` });
    expect(placesOf(await plan(side("a"), side("b")))).toEqual(["c/templates/a.yaml:10"]);
  });

  test("a default that turns a template on is shown, and one that only half does is listed", async () => {
    const side = (values) =>
      chart({
        "templates/a.yaml": `{{ if and .Values.a .Values.b }}\n${attachment(READ)}{{ end }}`,
        "values.yaml": values,
      });
    const result = await plan(side("a: true"), side("a: true\nb: true"));
    expect([summaries(result), result.unchecked]).toEqual([expect.stringContaining("Attach"), []]);
    expect(placesOf(await plan(side("a: false"), side("a: true")))).toEqual(["c/templates/a.yaml:1"]);
  });

  test("an optional statement is shown, and a list left for the values to fill is no fault", async () => {
    const optional = `{{ if .Values.bucket }}, ${allow("s3:GetObject", "arn:aws:s3:::{{ .Values.bucket }}/*")}{{ end }}`;
    const side = (more) => chart({ "templates/a.yaml": policy(allow("{{ `ec2:DescribeTags` }}") + more) });
    const result = await plan(side(""), side(optional));
    expect([JSON.stringify(result.permissionChanges), result.unchecked]).toEqual([
      expect.stringContaining("GetObject"),
      [],
    ]);
    const empty = await plan(
      {},
      chart({ "templates/a.yaml": policy("{{ range .Values.all }}{{ toJson . }}{{ end }}") }),
    );
    expect([raised(empty), empty.unchecked.length > 0]).toEqual([[], true]);
  });

  const switched = (template, values = "iam: false") => chart({ "templates/a.yaml": template, "values.yaml": values });
  const guarded = (text, condition = ".Values.iam") => `{{ if ${condition} }}\n${text}{{ end }}\n`;
  const idsOf = ({ projects }) => projects.map(({ id }) => id);

  test("an edit of a template that a switch keeps off is planned with the switch on", async () => {
    const result = await plan(switched(guarded(attachment(READ))), switched(guarded(attachment(ADMIN))));
    expect([idsOf(result), result.unchecked]).toEqual([["helm:c@iam"], []]);
    expect(result.findings).toMatchObject([{ rule: "administrator", severity: "warning" }]);
    expect(result.assumptions.join()).toContain("tried with `iam` on");
  });

  test("so is one in a dependency that is off, behind a global switch too", async () => {
    const side = (name) =>
      chart(
        {
          "values.yaml": "s: { enabled: false }\nglobal: { cloud: false }",
          "charts/s/Chart.yaml": "apiVersion: v2\nname: s\nversion: 1.0.0\n",
          "charts/s/values.yaml": "iam: false",
          "charts/s/templates/a.yaml": guarded(attachment(name), "and (.Values.global.cloud) .Values.iam"),
        },
        "dependencies: [{ name: s, version: 1.0.0, condition: s.enabled }]\n",
      );
    const result = await plan(side(READ), side(ADMIN));
    expect([idsOf(result), result.unchecked]).toEqual([["helm:c@global.cloud+s.enabled+s.iam"], []]);
    expect(summaries(result)).toContain(ADMIN);
  });

  test.each([
    ["its guard goes", switched(attachment(ADMIN))],
    ["its guard is reversed", switched(guarded(attachment(ADMIN), "not .Values.iam"))],
    ["its default turns it on", switched(`${guarded(attachment(ADMIN))}# edited`, "iam: true")],
    [
      "it moves to a template with no guard",
      { ...switched("{{/* moved */}}"), "c/templates/b.yaml": attachment(ADMIN, { role: '{{ "app" }}' }) },
    ],
  ])("an object that was off is a gain when %s", async (_, head) => {
    const result = await plan(switched(guarded(attachment(ADMIN))), head);
    expect(result.findings).toMatchObject([{ rule: "administrator", introduced: true }]);
  });

  test.each([
    ["another condition", 'eq .Values.cloud "aws"', {}],
    ["a value that is absent", ".Values.other", {}],
    ["known values", ".Values.iam", CONFIGURED],
    [
      "environments in the config",
      ".Values.iam",
      { config: { environments: { dev: {} }, projects: [{ path: "c", environments: ["dev"] }] } },
    ],
  ])("a template that is off stays unchecked with %s", async (_, condition, options) => {
    const side = (name) => ({
      ...switched(guarded(attachment(name), condition), "iam: false\ncloud: gcp"),
      "live.yaml": "a: 1",
    });
    const result = await plan(side(READ), side(ADMIN), options);
    expect([result.operations, reasons(result)]).toEqual([[], expect.stringMatching(/renders nothing.*Administrator/)]);
  });

  test("a branch that is still not taken with the switch on is listed", async () => {
    const side = (action) =>
      switched(guarded(policy(`${allow("s3:GetObject")}{{ if .Values.more }}, ${allow(action)}{{ end }}`)));
    expect(reasons(await plan(side("s3:PutObject"), side("iam:PassRole")))).toContain("iam:PassRole");
  });

  test("a chart that gets its version when it is packaged is rendered, with that version unknown", async () => {
    const side = (name) => ({
      ...live(attachment(name, { role: "r-{{ .Chart.Version }}" }), "a: 1"),
      "c/Chart.yaml": 'apiVersion: v2\nname: c\nversion: ""\n',
    });
    const result = await plan(side(READ), side(ADMIN), CONFIGURED);
    expect([summaries(result), result.unchecked]).toEqual([expect.stringContaining("role `r-‹Chart.Version›`"), []]);
    expect(result.assumptions.join()).toContain("has no version");
    expect(reasons(await plan(side(READ), side(ADMIN), { ...CONFIGURED, mode: "cleanup" }))).toContain(
      "has no version",
    );
  });

  test("names that differ only in an unknown are compared, and others are a deletion and a creation", async () => {
    const forProvider = { assumeRolePolicy: JSON.stringify(TRUST) };
    const role = manifest("iam.aws.upbound.io/v1beta1", "Role", "NAME", { forProvider });
    const side = (name) => chart({ "templates/a.yaml": role.replace("NAME", name) });
    const unknown = await plan(side("{{ .Values.a }}-web"), side("{{ .Values.b }}-web"));
    expect([summaries(unknown), reasons(unknown)]).toEqual([
      expect.not.stringContaining("Delete"),
      expect.stringContaining("Cannot compare"),
    ]);
    expect(summaries(await plan(side("{{ .Values.a }}-web"), side("{{ .Values.a }}-api")))).toContain("Delete role");
  });

  test("an attachment that gets another unknown name may be detached as the old object is deleted", async () => {
    const forProvider = { role: "web", policyArn: "arn:aws:iam::aws:policy/ReadOnlyAccess" };
    const object = manifest("iam.aws.upbound.io/v1beta1", "RolePolicyAttachment", "NAME", { forProvider });
    const side = (name) => chart({ "templates/a.yaml": object.replace("NAME", `{{ .Release.${name} }}-web`) });
    expect((await plan(side("Name"), side("Namespace"))).findings).toMatchObject([{ rule: "still-declared" }]);
    expect((await plan(side("Name"), side("Name | lower"))).findings).toEqual([]);
  });

  test("a guess stays one beside a Composition, and values outside the chart are still noticed", async () => {
    const composition = {
      "x/c.yaml": manifest("apiextensions.crossplane.io/v1", "Composition", "c", { resources: [] }),
    };
    const broken = (effect) => ({
      ...chart({ "templates/a.yaml": policy(allow("{{ `s3:GetObject` }}").replace("Allow", effect)) }),
      ...composition,
    });
    expect((await plan(broken("Allow"), broken("Permit"))).findings).toMatchObject([{ severity: "warning" }]);
    const outside = (name) => ({ ...granting(READ), ...composition, "live.yaml": `policy: ${name}` });
    expect(reasons(await plan(outside("a"), outside("b")))).toContain("looks like values of chart");
  });

  test("each `values-ENV.yaml` is an environment, and a template that one of them renders is checked", async () => {
    const side = (name) =>
      chart({
        "templates/a.yaml": `{{- if .Values.enabled }}\n${attachment(name)}{{- end }}\n`,
        "values-dev.yaml": "enabled: false",
        "values-prod.yaml": "enabled: true",
      });
    const result = await plan(side(READ), side(ADMIN));
    expect([result.projects.map(({ id }) => id), result.unchecked]).toEqual([["helm:c@prod"], []]);
  });
});

describe("under Flux", () => {
  const release = (name, values = "{}", more = "") => ({
    [`apps/${name}.yaml`]: `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: { name: ${name}, namespace: flux-system }
spec:
  chart: { spec: { chart: ./c, sourceRef: { kind: GitRepository, name: flux-system } } }
  values: ${values}
${more}`,
  });
  const access = (role, more = {}) =>
    chart({
      "templates/a.yaml": attachment("{{ .Values.policy }}", { role, name: role }),
      "templates/b.yaml": `{{ if .Values.admin }}\n${attachment(ADMIN, { role })}{{ end }}`,
      "values.yaml": `policy: ${READ}`,
      ...more,
    });
  const named = access("{{ .Release.Name }}");
  const outcome = (result) => [summaries(result), reasons(result)];

  test.each([
    ["named after the release", named],
    ["with a fixed name", access("one")],
    ["with values for an environment", access("one", { "values-prod.yaml": "admin: true" })],
  ])("the first release of a chart adds a role's access, %s", async (_, files) => {
    expect(outcome(await plan(files, { ...files, ...release("one") }))).toEqual([
      `Attach \`${READ}\` to role \`one\``,
      "",
    ]);
  });

  test("deleting the last release removes its access, and adds none", async () => {
    expect(outcome(await plan({ ...named, ...release("one") }, named))).toEqual([
      `Detach \`${READ}\` from role \`one\``,
      "",
    ]);
  });

  test("a chart with no version, which Flux refuses, is not given one", async () => {
    const side = (name) => ({
      ...named,
      ...release("one", `{ policy: ${name} }`),
      "c/Chart.yaml": "apiVersion: v2\nname: c\n",
    });
    expect(outcome(await plan(side(READ), side(ADMIN)))).toEqual(["", expect.stringContaining("version is required")]);
  });

  test("a second release adds its own access, and what it leaves off is not listed", async () => {
    const base = { ...named, ...release("one") };
    expect(outcome(await plan(base, { ...base, ...release("two", "{ admin: no }") }))).toEqual([
      `Attach \`${READ}\` to role \`two\``,
      "",
    ]);
  });

  test("an edit of a template that no release renders is listed", async () => {
    const head = access("one", {
      "templates/b.yaml": `{{ if .Values.admin }}\n${attachment("IAMFullAccess")}{{ end }}`,
    });
    expect(placesOf(await plan({ ...access("one"), ...release("one") }, { ...head, ...release("one") }))).toEqual([
      "c/templates/b.yaml:1",
    ]);
  });

  test("a placeholder that a template tests is listed", async () => {
    const base = { ...named, ...release("one") };
    expect(placesOf(await plan(base, { ...base, ...release("two", '{ admin: "${on}" }') }))).toContain(
      "apps/two.yaml:1",
    );
  });

  test("values that cannot be read are listed when they come", async () => {
    const secret = release("one", "{}", "  valuesFrom: [{ kind: Secret, name: more }]");
    expect(outcome(await plan({ ...named, ...release("one") }, { ...named, ...secret }))).toEqual([
      "",
      expect.stringContaining("`Secret/more`"),
    ]);
  });
});

test.each(readdirSync(CASES))("case %s", async (name) => {
  const [base, head] = await Promise.all(["base", "head"].map((side) => directorySnapshot(join(CASES, name, side))));
  const { findings, unchecked } = await plan({}, {}, { base, head });
  const values = [...head.files.keys()].find((path) => head.files.get(path) !== base.files.get(path));
  expect([findings.filter(({ introduced }) => introduced), unchecked]).toMatchObject([
    [{ family: "exposure", file: values }],
    [],
  ]);
});

describe("the program", () => {
  /** Stands in for Helm, and records how it is run. */
  function recorder(script = "") {
    const folder = temporaryFolder({ helm: `#!/bin/sh\necho "$@" >&2\n${script}` });
    chmodSync(join(folder, "helm"), 0o755);
    vi.stubEnv("LATCHKEY_HELM", join(folder, "helm"));
    return folder;
  }

  test("gets none of the environment, and can write no file", async () => {
    vi.stubEnv("AWS_SECRET_ACCESS_KEY", "secret");
    const folder = recorder('echo "Error:" $(env | cut -d= -f1 | sort) >&2\n(echo x > "$0.out") 2>/dev/null\nexit 1');
    const names = /says `([^`]*)`/.exec(reasons(await plan({}, granting(READ))))[1].split(" ");
    expect(names.filter((name) => /^(GO|HELM|HOME)/.test(name))).toEqual([
      "GOMAXPROCS",
      "GOMEMLIMIT",
      "HELM_NO_PLUGINS",
      "HOME",
    ]);
    expect(names).not.toContain("AWS_SECRET_ACCESS_KEY");
    expect(existsSync(join(folder, "helm.out")) ? readFileSync(join(folder, "helm.out"), "utf8") : "").toBe("");
  });

  test("runs once for what is the same on both sides, and never for a chart without access", async () => {
    const folder = recorder('mktemp "$0.XXXXXX" >&2');
    const runs = () => readdirSync(folder).length - 1;
    await plan({}, chart({ "templates/d.yaml": "kind: Deployment\nname: {{ .Values.name }}" }));
    expect(runs()).toBe(0);
    const side = (text) => live(FROM_VALUES, `policy: ${READ}`, { "README.md": text });
    await plan(side("a"), side("b"), CONFIGURED);
    expect(runs()).toBe(1);
  });

  test("is found on `PATH`, but not by a relative entry", () => {
    const folder = recorder();
    vi.stubEnv("LATCHKEY_HELM", undefined);
    vi.stubEnv("PATH", `${"../".repeat(20)}${folder}`);
    expect(findHelm()).toBeUndefined();
    vi.stubEnv("PATH", `:${folder}`);
    expect(findHelm()).toBe(join(folder, "helm"));
  });

  test("gets no file outside its folder", async () => {
    const result = await plan({}, granting(READ, { "templates/../../x.yaml": "{{ 1 }}", "../x.yaml": "{{ 1 }}" }));
    expect([reasons(result), result.operations]).toEqual([expect.stringContaining("cannot be the name"), []]);
  });

  test("runs from the server's worker thread", async () => {
    const pool = new Pool(1, { seconds: 120, megabytes: 1024 });
    onTestFinished(() => pool.stop());
    const config = { ...DEFAULT_REPOSITORY_CONFIG, ...CONFIGURED.config };
    const { slots } = await pool.run("a", "declared", {
      head: snapshotOf(live(FROM_VALUES, `policy: ${READ}`)),
      config,
    });
    expect(slots).toHaveLength(1);
  });
});

describe("a value that no render would show", () => {
  const application = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: { name: a }
spec: { source: { repoURL: "https://example.com/infra", path: c, helm: { valueFiles: [/live.yaml] } } }
`;
  const overriding = { "values-dev.yaml": "policy: Dev\n" };

  test.each([
    ["a default that every environment overrides", (name) => granting(name, overriding), "The default of `policy`"],
    [
      "a shared values file",
      (name) => live(FROM_VALUES, `policy: ${READ}\nother: { policy: ${name} }\n`, { "../apps/a.yaml": application }),
      `now names \`${ADMIN}\``,
    ],
  ])("is listed in %s", async (_, side, reason) => {
    expect(reasons(await plan(side(READ), side(ADMIN)))).toContain(reason);
  });

  test.each([
    ["a default that one environment takes", (name) => granting(name, { ...overriding, "values-prod.yaml": "a: 1" })],
    ["prod-values.yaml", (name) => granting("Own", { "prod-values.yaml": `policy: ${name}` })],
    ["envs/prod/values.yaml", (name) => granting("Own", { "envs/prod/values.yaml": `policy: ${name}` })],
    [
      ".argocd-source.yaml",
      (name) =>
        granting("Own", {
          "../apps/a.yaml": application,
          "../live.yaml": "policy: Live",
          ".argocd-source.yaml": `helm: { parameters: [{ name: policy, value: ${name} }] }`,
        }),
    ],
  ])("is simulated in %s", async (_, side) => {
    const result = await plan(side(READ), side(ADMIN));
    expect(summaries(result)).toContain(ADMIN);
    expect(result.unchecked).toEqual([]);
  });
});
