import { describe, expect, it } from "vitest";
import { repositorySchema } from "../../../src/config/repository.ts";
import { memorySnapshot } from "../../../src/source/memory.ts";
import { readProjects } from "../../../src/tools/index.ts";
import { expand } from "../../../src/tools/kubernetes/gitops/substitution.ts";
import { awsPolicy, tfAttachment } from "../../support/manifests.ts";
import { plan, raised } from "../../support/plan.ts";
import { asTexts, object, UPJET } from "../crossplane/support.ts";

const [FULL, READ] = ["AmazonS3FullAccess", "AmazonS3ReadOnlyAccess"];
const attach = (name, policy, role = "billing") =>
  object(UPJET, "RolePolicyAttachment", name, { role, policyArn: awsPolicy(policy) });
const allow = (Resource, Action = "s3:GetObject") =>
  object(UPJET, "RolePolicy", "p", {
    role: "billing",
    policy: JSON.stringify({ Version: "2012-10-17", Statement: [{ Effect: "Allow", Action, Resource }] }),
  });
const of =
  (apiVersion, kind) =>
  (name, body, metadata = {}) => ({ apiVersion, kind, metadata: { name, ...metadata }, ...body });
const flux = (spec = {}, name = "iam", metadata = {}) =>
  of("kustomize.toolkit.fluxcd.io/v1", "Kustomization")(
    name,
    { spec: { path: "./iam", prune: true, sourceRef: { kind: "GitRepository", name: "flux-system" }, ...spec } },
    metadata,
  );
const configMap = (data, name = "vars") => of("v1", "ConfigMap")(name, { data });
const from = (...names) => ({
  postBuild: { substituteFrom: names.map((name) => ({ kind: name === "secret" ? "Secret" : "ConfigMap", name })) },
});
const URL = "https://github.com/acme/infra.git";
const PRUNE = { automated: { prune: true } };
const FINALIZED = { finalizers: ["resources-finalizer.argocd.argoproj.io"] };
const app = (source = {}, spec = {}, metadata = {}) =>
  of("argoproj.io/v1alpha1", "Application")(
    "iam",
    { spec: { source: { repoURL: URL, path: "iam", ...source }, syncPolicy: PRUNE, ...spec } },
    metadata,
  );
const appSet = (generator, path, spec = {}, name = "{{name}}") =>
  of("argoproj.io/v1alpha1", "ApplicationSet")("teams", {
    spec: {
      generators: [generator],
      template: {
        metadata: { name },
        spec: { source: { repoURL: URL, path }, destination: { name: "main" }, syncPolicy: PRUNE },
      },
      ...spec,
    },
  });

const KUSTOMIZED = { "iam/kustomization.yaml": { resources: ["a.yaml"] }, "iam/a.yaml": attach("a", FULL) };
const LOOSE = { "iam/a.yaml": attach("a", FULL) };
const [DEV, PROD] = ["clusters/dev/iam.yaml", "clusters/prod/iam.yaml"];

/** Head is base with `edits`, of which null deletes a file. */
function planEdit(base, edits, options = {}) {
  const head = Object.fromEntries(Object.entries({ ...base, ...edits }).filter(([, content]) => content !== null));
  return plan(asTexts(base), asTexts(head), options);
}

/** `+WHAT` and `-WHAT` for what comes and goes, then the findings, then `? FILE` for what is unchecked. */
async function outcome(base, edits, options = {}) {
  const result = await planEdit(base, edits, options);
  const moved = result.changes.filter(({ now, after }) => now !== after);
  return [
    ...moved.map(({ what, after }) => `${{ yes: "+", no: "-" }[after] ?? "~"}${/`(.*?)`/.exec(what)?.[1]}`).sort(),
    ...raised(result),
    ...result.unchecked.map(({ file }) => `? ${file}`),
  ];
}

async function read(files, config = {}) {
  const options = { config: repositorySchema.parse(config), infers: true };
  const all = await readProjects(memorySnapshot(asTexts(files)), options);
  return Object.fromEntries(
    all
      .filter(({ resources }) => resources.length > 0)
      .map(({ project, resources }) => [project.id, resources.map(({ fields }) => fields.role).join()]),
  );
}

const STAYS = ["warning retained"];

describe.each([
  ["a kustomization", KUSTOMIZED],
  ["loose manifests", LOOSE],
])("deploying %s", (_, folder) => {
  const one = { ...folder, [DEV]: flux() };
  const two = { ...one, [PROD]: flux() };
  it.each([
    ["the first deployment adds its access", folder, { [DEV]: flux() }, [`+${FULL}`]],
    ["a second cluster adds it there", one, { [PROD]: flux() }, [`+${FULL}`]],
    ["deleting the last removes it", one, { [DEV]: null }, [`-${FULL}`]],
    ["deleting one of two removes it there", two, { [PROD]: null }, [`-${FULL}`]],
    ["another cluster is no move", one, { [DEV]: null, [PROD]: flux() }, [`+${FULL}`, `-${FULL}`]],
    ["a new name changes nothing", one, { [DEV]: flux({}, "access") }, []],
    ["nor does a new file", two, { [DEV]: null, "clusters/dev/apps/iam.yaml": flux() }, []],
    ["nor does a new interval", two, { [DEV]: flux({ interval: "1m" }) }, []],
    ["deleting one that does not prune", { ...folder, [DEV]: flux({ prune: false }) }, { [DEV]: null }, STAYS],
    ["deleting one that orphans", { ...folder, [DEV]: flux({ deletionPolicy: "Orphan" }) }, { [DEV]: null }, STAYS],
    ["a broken one is not deleted", two, { [PROD]: `${asTexts({ a: flux() }).a}  - [` }, [`? ${PROD}`]],
    ["nor is one of another source", one, { [DEV]: flux({ sourceRef: { kind: "OCIRepository" } }) }, [`? ${DEV}`]],
    ["an application with no finalizer", { ...folder, "app.yaml": app() }, { "app.yaml": null }, STAYS],
    ["one with a finalizer", { ...folder, "app.yaml": app({}, {}, FINALIZED) }, { "app.yaml": null }, [`-${FULL}`]],
    [
      "another revision",
      { ...folder, "app.yaml": app() },
      { "app.yaml": app({ targetRevision: "v2" }) },
      ["? app.yaml"],
    ],
    [
      "another destination",
      { ...folder, "app.yaml": app() },
      { "app.yaml": app({}, { destination: { name: "prod" } }) },
      ["? app.yaml"],
    ],
  ])("%s", async (_, base, edits, expected) => {
    expect(await outcome(base, edits)).toEqual(expected);
  });

  it.each([
    [flux(), [`+${READ}`, `-${FULL}`]],
    [flux({ prune: false }), [`+${READ}`, ...STAYS]],
    [app(), [`+${READ}`, `-${FULL}`]],
    [app({}, { syncPolicy: { automated: {} } }), [`+${READ}`, ...STAYS]],
    [app({}, { syncPolicy: { ...PRUNE, syncOptions: ["Prune=false"] } }), [`+${READ}`, ...STAYS]],
    [app({}, { syncPolicy: {} }), [`+${READ}`, `-${FULL}`]],
  ])("prunes a renamed object or not, %#", async (deployer, expected) => {
    expect(await outcome({ ...folder, [DEV]: deployer }, { "iam/a.yaml": attach("b", READ) })).toEqual(expected);
  });

  it("applies the patches of each cluster", async () => {
    const patch = JSON.stringify([{ op: "replace", path: "/spec/forProvider/role", value: "reports" }]);
    const patches = [{ target: { kind: "RolePolicyAttachment" }, patch }];
    const found = await read({ ...one, [PROD]: flux({ patches }), "app.yaml": app({ path: "none" }) });
    expect(Object.entries(found).map(([id, role]) => `${id.split(":")[1]} ${role}`)).toEqual([
      "iam@dev billing",
      "iam@prod reports",
    ]);
  });
});

describe("what is not simulated is said", () => {
  const OVERRIDES = "iam/.argocd-source.yaml";
  const [byFlux, byArgo] = [
    { ...LOOSE, [DEV]: flux() },
    { ...LOOSE, "app.yaml": app() },
  ];
  const ignoring = app({}, { ignoreDifferences: [{ kind: "RolePolicyAttachment", jsonPointers: ["/spec"] }] });
  const source = (spec) =>
    of("source.toolkit.fluxcd.io/v1", "GitRepository")("flux-system", { spec: { url: URL, ...spec } });

  it.each([
    ["a new .sourceignore", byFlux, { ".sourceignore": "iam/a.yaml" }, [`? ${DEV}`]],
    ["a deleted one", { ...byFlux, "iam/.sourceignore": "a.yaml" }, { "iam/.sourceignore": null }, [`? ${DEV}`]],
    ["not one that stays", { ...byFlux, ".sourceignore": "docs/" }, { [DEV]: flux({ interval: "1m" }) }, []],
    [
      "a source's own list",
      { ...byFlux, "clusters/dev/git.yaml": source() },
      { "clusters/dev/git.yaml": source({ ignore: "a.*" }) },
      [`? ${DEV}`],
    ],
    ["ignoreDifferences", byArgo, { "app.yaml": ignoring }, ["? app.yaml"]],
    ["an override of the source", byArgo, { [OVERRIDES]: { directory: { exclude: "a.yaml" } } }, ["? app.yaml"]],
    ["not one of an image", byArgo, { [OVERRIDES]: { kustomize: { images: ["app:2"] } } }, []],
    ["nor a suspension", byFlux, { [DEV]: flux({ suspend: true }) }, []],
  ])("as unchecked: %s", async (_, base, edits, expected) => {
    expect(await outcome(base, edits)).toEqual(expected);
  });

  it.each([
    [["is suspended"], { [DEV]: flux({ suspend: true }) }],
    [["is synced by hand"], { "app.yaml": app({}, { syncPolicy: {} }) }],
    [["`ignoreDifferences`"], { "app.yaml": ignoring }],
    [["`.sourceignore`"], { [DEV]: flux(), ".sourceignore": "docs/" }],
    [[], byFlux],
    [[], byArgo],
  ])("as an assumption: %j", async (phrases, files) => {
    const { assumptions } = await planEdit({ ...LOOSE, ...files }, { "iam/b.yaml": attach("b", READ) });
    const said = assumptions.filter((sentence) => /Kustomization|Application/.test(sentence));
    expect(said).toEqual(phrases.map((phrase) => expect.stringContaining(phrase)));
  });
});

describe("pruning", () => {
  const unpruned = { ...LOOSE, [DEV]: flux({ prune: false }), "iam/README.md": "" };

  it("knows of it when the last access object goes", async () => {
    expect(await outcome(unpruned, { "iam/a.yaml": null })).toEqual(STAYS);
    const { assumptions, changes } = await planEdit({ ...unpruned, [DEV]: flux() }, { "iam/a.yaml": null });
    expect([changes[0].after, assumptions.join()]).toEqual(["no", expect.not.stringContaining("pruned")]);
  });

  it("prunes nothing when the folder itself is gone", async () => {
    expect(await outcome({ ...LOOSE, [DEV]: flux() }, { "iam/a.yaml": null })).toEqual(STAYS);
  });

  it("keeps what a deleted deployer applied if its own deployer does not prune", async () => {
    const root = (prune) => ({ "clusters/dev/flux-system/sync.yaml": flux({ path: "clusters/dev", prune }, "root") });
    expect(await outcome({ ...LOOSE, [DEV]: flux(), ...root(false) }, { [DEV]: null })).toEqual(STAYS);
    expect(await outcome({ ...LOOSE, [DEV]: flux(), ...root(true) }, { [DEV]: null })).toEqual([`-${FULL}`]);
  });

  it("does not advise a rename alone", async () => {
    const edit = { "iam/a.yaml": attach("a", READ) };
    const [without, withIt] = [await planEdit(unpruned, edit), await planEdit({ ...unpruned, [DEV]: flux() }, edit)];
    expect(without.findings[0].detail).toContain("First turn pruning on in a change of its own");
    expect(withIt.findings[0].detail).toContain("Rename this object so that the old one is deleted");
    const mixed = await planEdit({ ...LOOSE, [DEV]: flux(), [PROD]: flux({ prune: false }) }, edit);
    expect(mixed.findings.map(({ detail }) => detail)).toEqual([without.findings[0].detail]);
    expect(without.findings[0].id).toBe(withIt.findings[0].id);
  });

  it.each([
    [flux(), ["error edit-refused"]],
    [flux({ force: true }), []],
    [app({}, { syncPolicy: { syncOptions: ["Force=true", "Replace=true"] } }), []],
  ])("makes an object again when its edit is refused, if the deployer forces it, %#", async (deployer, expected) => {
    const member = (role) => ({
      "iam/a.yaml": of("iam.cnrm.cloud.google.com/v1beta1", "IAMPolicyMember")("m", {
        spec: { member: "user:a@example.com", role, resourceRef: { kind: "StorageBucket", external: "ledger" } },
      }),
    });
    const base = { ...member("roles/storage.objectAdmin"), [DEV]: deployer };
    expect(raised(await planEdit(base, member("roles/storage.objectViewer")))).toEqual(expected);
  });

  it("holds in cleanup too, where nothing else is followed", async () => {
    const renamed = await planEdit(unpruned, { "iam/a.yaml": attach("b", READ) }, { mode: "cleanup" });
    expect([raised(renamed), renamed.operations.filter(({ action }) => action === "remove")]).toEqual([STAYS, []]);
    expect(await outcome({ ...LOOSE, [DEV]: flux() }, { [DEV]: null }, { mode: "cleanup" })).toEqual([`? ${DEV}`]);
  });

  it("lets Crossplane delete what a Composition drops, and keeps what an unpruned claim made", async () => {
    const composition = (...names) =>
      of("apiextensions.crossplane.io/v1", "Composition")("c", {
        spec: {
          compositeTypeRef: { apiVersion: "acme.io/v1", kind: "XApp" },
          resources: names.map((name) => ({ name, base: attach(name, name) })),
        },
      });
    const composite = (name) => of("acme.io/v1", "XApp")(name, { spec: {} });
    const base = { ...unpruned, "iam/a.yaml": composite("x"), "c.yaml": composition(FULL, READ) };
    expect(await outcome(base, { "c.yaml": composition(READ) })).toEqual([`-${FULL}`]);
    expect(await outcome(base, { "iam/a.yaml": null })).toEqual(STAYS);
  });
});

describe("variables", () => {
  const folder = { "iam/a.yaml": attach("a", FULL, "${team}") };
  const roleWith = async (files) => Object.values(await read({ ...folder, ...files }));

  it.each([
    ["${a}-${b:=x}-${a:-y}-${c:=${a}}", "One.two-x-One.two-One.two"],
    ["${a^^} ${a,} ${a:1:2} ${a#One} ${a%.two} ${a/./-}", "ONE.TWO one.two ne .two One One-two"],
    ["$${a} $a ${unset} ${a%.*} ${aws:username}", "$${a} $a ${unset} ${a%.*} ${aws:username}"],
  ])("expands %s", (text, expected) => {
    expect(expand(text, { values: new Map([["a", { text: "One.two" }]]), unread: [] })).toBe(expected);
  });

  it("takes each cluster's own ConfigMap, wherever it is deployed from", async () => {
    const files = {
      [DEV]: [flux(from("vars")), configMap({ team: "dev" })],
      [PROD]: [flux(from("vars")), flux({ path: "settings" }, "settings")],
      "settings/kustomization.yaml": { configMapGenerator: [{ name: "vars", literals: ["team=prod"] }] },
    };
    expect(await roleWith(files)).toEqual(["dev", "prod"]);
  });

  it("lets a later source and then `substitute` win", async () => {
    const maps = [configMap({ team: "a" }, "a"), configMap({ team: "b" }, "b")];
    expect(await roleWith({ [DEV]: [flux(from("a", "b")), ...maps] })).toEqual(["b"]);
    const postBuild = { ...from("a").postBuild, substitute: { team: "c" } };
    expect(await roleWith({ [DEV]: [flux({ postBuild }), ...maps] })).toEqual(["c"]);
  });

  it("follows a deployer that its parent patches and fills in", async () => {
    const patch = JSON.stringify(flux({ postBuild: { substitute: { team: "${env}-team" } } }));
    const parent = (env) => flux({ path: "base", patches: [{ patch }], postBuild: { substitute: { env } } }, "all");
    const files = { "base/iam.yaml": flux(), [DEV]: parent("dev"), [PROD]: parent("prod") };
    expect(await read({ ...folder, ...files })).toEqual({
      "manifests:iam@dev": "dev-team",
      "manifests:iam@prod": "prod-team",
    });
  });

  it("plans one folder twice for one cluster", async () => {
    const tenants = ["a", "b"].map((team) => flux({ postBuild: { substitute: { team } } }, team));
    expect(await read({ ...folder, [DEV]: tenants })).toEqual({ "manifests:iam#a": "a", "manifests:iam#b": "b" });
  });

  const bucket = { "iam/a.yaml": allow("${arn}/*") };
  const secret = (arn, other = "x") => of("v1", "Secret")("secret", { stringData: { arn, other } });
  const [ledger, invoices] = ["arn:aws:s3:::ledger", "arn:aws:s3:::invoices"];
  it.each([
    [
      "a ConfigMap's edit is planned",
      [flux(from("vars")), configMap({ arn: ledger })],
      [flux(from("vars")), configMap({ arn: invoices })],
      ["~p"],
    ],
    ["another source outside is unchecked", flux(from("a")), flux(from("b")), [`? ${DEV}`]],
    [
      "so is a Secret's edit",
      [flux(from("secret")), secret("ENC[a]")],
      [flux(from("secret")), secret("ENC[b]")],
      [`? ${DEV}`],
    ],
    [
      "but not of a key that no access uses",
      [flux(from("secret")), secret("a")],
      [flux(from("secret")), secret("a", "y")],
      [],
    ],
  ])("%s", async (_, before, after, expected) => {
    expect(await outcome({ ...bucket, [DEV]: before }, { [DEV]: after })).toEqual(expected);
  });

  it("lists a variable of the cluster only where it decides", async () => {
    const base = { "iam/a.yaml": allow("arn:aws:s3:::${name}/*"), [DEV]: flux(from("outside")) };
    const edited = (...args: [string, string?]) => outcome(base, { "iam/a.yaml": allow(...args) });
    expect(await edited("arn:aws:s3:::${name}/*", "s3:PutObject")).toEqual(["~p"]);
    expect(await edited("arn:aws:s3:::${name}/*", "${action}")).toContain("? iam/a.yaml");
    expect(await outcome(base, { "iam/b.yaml": attach("b", "${policy}") })).toContain("? iam/b.yaml");
  });

  it("says that Flux erases an IAM policy variable", async () => {
    const base = { [DEV]: flux(from("outside")), "iam/README.md": "" };
    const { unchecked } = await planEdit(base, { "iam/a.yaml": allow("arn:aws:s3:::home/${aws:username}") });
    expect(unchecked.map(({ reason }) => reason)).toEqual([expect.stringContaining("erases it")]);
    expect(await outcome(base, { "iam/a.yaml": allow("arn:aws:s3:::home/$${aws:username}") })).toEqual(["+p"]);
  });

  it.each(["${team}", "$(team)", "{{ team }}", "<team>", "${team:=x}"])(
    "fills %s from the config or a flag",
    async (role) => {
      const files = { "a.yaml": attach("a", FULL, role) };
      expect(await read(files, { variables: { team: "ops" } })).toEqual({ "manifests:.": "ops" });
      const flagged = await planEdit({}, files, { overrides: { rawVariables: { team: "ops" } } });
      expect([flagged.changes[0].object, flagged.unchecked]).toEqual(["role `ops`", []]);
    },
  );

  it("keeps access that the folder would declare with another value", async () => {
    const base = {
      ...folder,
      [DEV]: flux({ postBuild: { substitute: { team: "dev" } } }),
      "own/main.tf": tfAttachment("o", "ops", awsPolicy(FULL)),
    };
    const config = { projects: [{ path: "own", mode: "manage" }] };
    const { kept } = await planEdit(base, { "own/main.tf": tfAttachment("o", "ops", awsPolicy(READ)) }, { config });
    expect(kept.map(({ reason }) => reason)).toEqual([expect.stringContaining("iam/a.yaml")]);
  });

  it("gives no value to what a managed project may refer to", async () => {
    const files = {
      ...folder,
      [DEV]: flux({ postBuild: { substitute: { team: "dev" } } }),
      "own/a.yaml": attach("o", READ),
    };
    const found = await read(files, { projects: [{ path: "own", mode: "manage" }] });
    expect(found).toEqual({ "manifests:.": expect.stringContaining("team"), "manifests:own": "billing" });
  });

  it("makes no write from a value that Flux gives", async () => {
    const base = { ...folder, [DEV]: [flux(from("vars")), configMap({ team: "a" })] };
    const edit = { [DEV]: [flux(from("vars")), configMap({ team: "b" })] };
    expect(await outcome(base, edit, { mode: "cleanup" })).toEqual([`? ${DEV}`]);
  });
});

describe("finding the folder", () => {
  it("leaves out a source that is another repository", async () => {
    const other = flux({ path: "./", sourceRef: { kind: "GitRepository", name: "crds" } }, "crds");
    expect(await read({ ...KUSTOMIZED, [DEV]: [flux(), other] })).toEqual({ "kustomize:iam": "billing" });
  });

  describe("where a folder is published as a repository of its own", () => {
    const iam = { "system/iam/a.yaml": attach("a", FULL) };
    const deployer = `system/${DEV}`;

    it("starts Flux's paths there", async () => {
      const bootstrap = {
        "system/clusters/dev/flux-system/sync.yaml": flux({ path: "./clusters/dev" }, "flux-system"),
      };
      expect(await outcome({ ...iam, ...bootstrap, [deployer]: flux() }, { [deployer]: null })).toEqual([`-${FULL}`]);
    });

    it.each([flux(), app()])("lists a deleted $kind when nothing shows that", async (deploys) => {
      expect(await outcome({ ...iam, [deployer]: deploys }, { [deployer]: null })).toEqual([`? ${deployer}`]);
    });
  });

  it("follows a second source with the URL that Flux is bootstrapped from", async () => {
    const source = (name) => of("source.toolkit.fluxcd.io/v1", "GitRepository")(name, { spec: { url: URL } });
    const base = {
      ...LOOSE,
      "x/a.yaml": configMap({}),
      [DEV]: [source("flux-system"), flux({ path: "clusters/dev" }, "flux-system"), flux({ path: "x" }, "x")],
    };
    const preview = [source("preview"), flux({ sourceRef: { kind: "GitRepository", name: "preview" } })];
    expect(await outcome(base, { "previews/a.yaml": preview })).toEqual([`+${FULL}`]);
  });

  it("lists a source's new revision once, and not its first", async () => {
    const source = (branch) => ({
      "clusters/dev/source.yaml": of("source.toolkit.fluxcd.io/v1", "GitRepository")("flux-system", {
        spec: { url: URL, ref: { branch } },
      }),
    });
    const base = { ...LOOSE, "x/a.yaml": attach("x", READ), [DEV]: [flux(), flux({ path: "x" }, "x")] };
    expect(await outcome(base, source("main"))).toEqual([]);
    expect(await outcome({ ...base, ...source("main") }, source("next"))).toEqual(["? clusters/dev/source.yaml"]);
  });

  it("gives the config its say over each part of a folder", async () => {
    const files = { ...KUSTOMIZED, "x/a.yaml": attach("x", READ, "x"), [DEV]: flux({ path: "." }) };
    expect(await read(files, { projects: [{ path: "x", environments: ["live"] }] })).toEqual({
      "kustomize:iam": "billing",
      "manifests:x@live": "x",
    });
  });

  it("still plans an overlay that nothing deploys", async () => {
    const overlay = (name) => ({ [`${name}/kustomization.yaml`]: { resources: ["../iam"] } });
    const base = { ...KUSTOMIZED, ...overlay("dev"), [DEV]: flux({ path: "dev" }) };
    expect(await outcome(base, overlay("prod"))).toEqual([`+${FULL}`]);
    expect(await outcome({ ...base, ...overlay("prod") }, { "prod/kustomization.yaml": null })).toEqual([`-${FULL}`]);
  });

  it("adds and removes a kustomization that a deployed one comes to list", async () => {
    const listing = (...resources) => ({ "dev/kustomization.yaml": { resources } });
    const base = { ...KUSTOMIZED, [DEV]: flux({ path: "dev" }) };
    expect(await outcome({ ...base, ...listing() }, listing("../iam"))).toEqual([`+${FULL}`]);
    expect(await outcome({ ...base, ...listing("../iam") }, listing())).toEqual([`-${FULL}`]);
  });

  it("compares the two folders when the path changes", async () => {
    const base = { ...LOOSE, "v2/a.yaml": attach("a", FULL), "v2/b.yaml": attach("b", READ), [DEV]: flux() };
    expect(await outcome(base, { [DEV]: flux({ path: "v2" }) })).toEqual([`+${READ}`]);
  });

  it.each([
    [{}, "a"],
    [{ recurse: true }, "a,b"],
    [{ recurse: true, exclude: "{a.yaml,c.yaml}" }, "b"],
    [{ recurse: true, include: "*b.yaml" }, "b"],
  ])("takes the files that Argo CD's %j selects", async (directory, roles) => {
    const files = { "iam/a.yaml": attach("a", FULL, "a"), "iam/x/b.yaml": attach("b", FULL, "b") };
    expect((await read({ ...files, "app.yaml": app({ directory }) }))["manifests:iam"]).toBe(roles);
  });
});

describe("an ApplicationSet", () => {
  const teams = { "teams/a/a.yaml": attach("a", FULL, "a"), "teams/b/b.yaml": attach("b", READ, "b") };
  const list = (...names) => ({ list: { elements: names.map((name) => ({ name })) } });
  const listed = (names, spec = {}) => ({ "set.yaml": appSet(list(...names), "teams/{{name}}", spec) });
  const git = (...more) => ({ git: { directories: [{ path: "teams/*" }, ...more] } });
  const directories = (...more) => ({ "set.yaml": appSet(git(...more), "{{path}}", {}, "{{path.basename}}") });
  const goTemplate = {
    "set.yaml": appSet(git(), "{{ .path.path }}", { goTemplate: true }, "{{ index .path.segments 1 }}"),
  };
  const clusters = { "set.yaml": appSet({ clusters: {} }, "teams/{{name}}") };
  const preserving = { syncPolicy: { preserveResourcesOnDeletion: true } };
  const matrix = (...names) => ({
    "set.yaml": appSet(
      { matrix: { generators: [list(...names), { git: { directories: [{ path: "teams/{{name}}" }] } }] } },
      "{{path}}",
    ),
  });

  it.each([
    ["gains an element", listed(["a"]), listed(["a", "b"]), [`+${READ}`]],
    ["loses one", listed(["a", "b"]), listed(["a"]), [`-${READ}`]],
    ["loses one and preserves it", listed(["a", "b"], preserving), listed(["a"], preserving), STAYS],
    ["excludes a folder", directories(), directories({ path: "teams/b", exclude: true }), [`-${READ}`]],
    ["loses a folder", goTemplate, { "teams/b/b.yaml": null }, [`-${READ}`]],
    ["gains a row of a matrix", matrix("a"), matrix("a", "b"), [`+${READ}`]],
    ["is added with a generator that needs a cluster", {}, clusters, ["? set.yaml"]],
  ])("%s", async (_, base, edits, expected) => {
    expect(await outcome({ ...teams, ...base }, edits)).toEqual(expected);
  });
});

it("reads deployers with any one value of the wrong shape, without rejecting", async () => {
  const deployers = [
    flux({ ...from("vars"), patches: [{ patch: "[]", target: { kind: "Role" } }], components: ["../none"] }),
    app({ directory: { include: "[z-a]" }, kustomize: { namePrefix: "x" } }, { destination: { namespace: "n" } }),
    appSet({ git: { directories: [{ path: "[z-a]" }, { path: "*" }] } }, "{{path}}"),
  ];
  const damaged = (value) => [
    ...[null, 7, "${", ["x"], { a: {} }],
    ...Object.entries(typeof value === "object" ? value : {}).flatMap(([key, item]) =>
      damaged(item).map((wrong) => Object.assign(structuredClone(value), { [key]: wrong })),
    ),
  ];
  for (const deployer of deployers.flatMap((each) => damaged(each.spec).map((spec) => ({ ...each, spec }))))
    await expect(read({ ...KUSTOMIZED, [DEV]: deployer })).resolves.toBeTypeOf("object");
});
