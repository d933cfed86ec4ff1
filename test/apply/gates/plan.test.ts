import { readFileSync } from "node:fs";
import { beforeEach, describe, expect, test } from "vitest";
import { planGates } from "../../../src/apply/gates/plan.ts";
import { REASON_CODES } from "../../../src/apply/gates/refusal.ts";
import { connection, iam, policy, role, useClouds } from "../../services/connection/support.ts";
import {
  allowing,
  awsPolicy,
  contrib,
  encoded,
  expression,
  roleArn,
  tf,
  tfAttachment,
  tfPolicy,
  tfRole,
} from "../../support/manifests.ts";
import { cloudOf, plan, raised } from "../../support/plan.ts";
import { applyConfig, codes } from "../support.ts";
import { EMPTY_ROOT } from "./support.ts";

const [OLD, NEW] = ["AmazonS3FullAccess", "AmazonS3ReadOnlyAccess"].map(awsPolicy);
const [oldGrant, newGrant] = [OLD, NEW].map((arn) => tfAttachment("a", "app", arn));
const holds = (arn) => iam("attachment", "role/app", [arn]);
const clouds = await useClouds();
const cloud = () => connection().reader();
beforeEach(() => clouds.seed([...role("app"), holds(OLD)]));

/** Plans a change to the root `app`. `other` is the head of a second root, which another tool applies. */
function planOf(base, head, { other = "", mode = "manage", project = {}, rules = [], ...options } = {}) {
  const files = (app, second) => ({ "app/main.tf": EMPTY_ROOT + app, "other/main.tf": EMPTY_ROOT + second });
  const config = { rules, projects: [{ path: "app", mode, ...project }] };
  return plan(files(base, ""), files(head, other), {
    cloud: options.live ? cloudOf(options.live) : cloud(),
    config,
    overrides: { region: "us-east-1" },
    ...options,
  });
}
const refusals = (planned, terms = {}, mode = "manage") =>
  planGates(planned, mode, { config: applyConfig(), ...terms });
const gate = (...given) => codes(refusals(...given));

test("a plain change passes, unless it was planned offline", async () => {
  const planned = await planOf(oldGrant, newGrant);
  expect([planned.operations.map(({ action }) => action), gate(planned)]).toEqual([["put", "remove"], []]);
  expect(gate(await planOf(oldGrant, newGrant, { cloud: undefined }))).toEqual(["offline-plan"]);
});

test("one operation that cannot be applied stops the rest, unless it is another tool's to make", async () => {
  const unnamed = tfRole("new", { name: undefined, name_prefix: "new-" });
  expect(gate(await planOf(oldGrant, newGrant + unnamed))).toContain("withheld");
  const bucketPolicy = tf("aws_s3_bucket_policy", "p", {
    bucket: "logs",
    policy: encoded({
      Version: "2012-10-17",
      Statement: [
        {
          Effect: "Allow",
          Principal: { AWS: roleArn("app") },
          Action: "s3:GetObject",
          Resource: "arn:aws:s3:::logs/*",
        },
      ],
    }),
  });
  for (const planned of [await planOf("", newGrant, { other: unnamed }), await planOf("", newGrant + bucketPolicy)]) {
    expect([planned.operations.some(({ withheld }) => withheld), gate(planned)]).toEqual([true, []]);
  }
});

describe("findings", () => {
  const misspelt = allowing("s3:GetObjekt");
  const misspeltPolicy = (attributes) => tfPolicy("p", { policy: encoded(misspelt), ...attributes });

  test("an introduced error blocks until it is accepted", async () => {
    const planned = await planOf("", misspeltPolicy());
    expect([raised(planned), gate(planned)]).toEqual([["error unknown-action"], ["unaccepted-error"]]);
    expect(gate(planned, { accepted: [refusals(planned)[0].accept] })).toEqual([]);
  });

  test("a warning does not", async () => {
    const planned = await planOf("", tfAttachment("a", "app", awsPolicy("AdministratorAccess")));
    expect([raised(planned), gate(planned)]).toEqual([["warning administrator"], []]);
  });

  test("nor does an error in a project that another tool applies", async () => {
    const planned = await planOf("", newGrant, { other: misspeltPolicy() });
    expect([raised(planned), gate(planned)]).toEqual([["error unknown-action"], []]);
  });

  test("nor the leftover that the apply removes", async () => {
    const [base, head] = [OLD, NEW].map((policyArn) =>
      contrib("RolePolicyAttachment", "a", { roleName: "app", policyArn }),
    );
    const planned = await plan(base, head, { mode: "cleanup", cloud: cloud() });
    expect([raised(planned), gate(planned, {}, "cleanup")]).toEqual([["error edit-leaks"], []]);
  });

  test("nor an old misspelling", async () => {
    const planned = await planOf(misspeltPolicy(), misspeltPolicy({ tags: expression('{ team = "data" }') }), {
      live: policy("p", misspelt),
    });
    expect(planned.findings).toMatchObject([{ rule: "unknown-action", severity: "error", introduced: false }]);
    expect(gate(planned)).toEqual([]);
  });

  test("an old contradiction does", async () => {
    const exclusive = (attributes) => tfRole("app", { managed_policy_arns: [], ...attributes }) + oldGrant;
    const planned = await planOf(exclusive(), exclusive({ description: "Reports" }));
    expect(planned.findings).toMatchObject([{ rule: "writers-fight", introduced: false }]);
    expect(gate(planned)).toEqual(["unaccepted-error"]);
  });

  test("a lockout blocks until it is accepted", async () => {
    clouds.seed([holds(awsPolicy("AdministratorAccess"))]);
    const planned = await planOf("", tfAttachment("a", "app", awsPolicy("AWSDenyAll")), {
      ownActors: [roleArn("app")],
    });
    expect([raised(planned), gate(planned)]).toEqual([["error iam-lockout"], ["unaccepted-error"]]);
    expect(gate(planned, { accepted: [planned.findings[0].id] })).toEqual([]);
  });

  test.each(["error", "warning", "off"])(
    "Latchkey never becomes a second writer of Terraform state, with the rule at %s and accepted",
    async (severity) => {
      const backend = 'terraform {\n  backend "s3" {}\n}\n';
      const planned = await planOf(backend, backend + newGrant, { rules: [{ rule: "manage-refused", severity }] });
      expect(gate(planned, { accepted: planned.findings.map(({ id }) => id) })).toEqual(["manage-refused"]);
    },
  );
});

describe("what is unchecked blocks only what may depend on it", () => {
  const UNCHECKED = {
    unreadable: 'module "m" {\n  source = "./missing"\n}\n',
    unknown: `variable "document" {}\n${tfPolicy("b", { policy: expression("var.document") })}`,
    unsupported: tf("aws_iam_made_up_policy", "b", { name: "b" }),
  };

  test.each([
    ["unreadable", "app", "grant", true],
    ["unknown", "app", "grant", true],
    ["unsupported", "app", "grant", false],
    ["unreadable", "other", "grant", false],
    ["unsupported", "app", "removal", true],
    ["unreadable", "other", "removal", true],
  ])("%s in %s, beside a %s: %s", async (cause, root, change, blocks) => {
    const [base, head] = change === "grant" ? ["", newGrant] : [oldGrant, ""];
    const [own, other] = root === "app" ? [UNCHECKED[cause], ""] : ["", UNCHECKED[cause]];
    const planned = await planOf(base, head + own, { other });
    expect(planned.unchecked).toContainEqual(expect.objectContaining({ cause, project: `terraform:${root}` }));
    expect(gate(planned).includes("unchecked")).toBe(blocks);
  });
});

describe("removals", () => {
  const names = (length) => Array.from({ length }, (_, n) => `P${n}`);

  test.each([
    [10, []],
    [11, ["too-many-removals"]],
  ])("%i by default: %j", async (length, expected) => {
    const arns = names(length).map(awsPolicy);
    const base = arns.map((arn, n) => tfAttachment(`a${n}`, "app", arn)).join("");
    expect(gate(await planOf(base, "", { live: [...role("app"), ...arns.map(holds)] }))).toEqual(expected);
  });

  test("tags are not access, and do not count", async () => {
    const tags = Object.fromEntries(names(11).map((key) => [key, "x"]));
    const live = [...role("app"), ...names(11).map((key) => iam("tag", "role/app", [key], "x"))];
    const planned = await planOf(tfRole("app", { tags }), tfRole("app"), { live });
    expect([planned.operations.filter(({ action }) => action === "remove").length, gate(planned)]).toEqual([11, []]);
  });

  test("none is made while another repository's declarations are unknown", async () => {
    const unreadRepositories = [{ name: "acme/data", files: ["iam.yaml:3"] }, { name: "acme/web" }, {}];
    expect(refusals(await planOf(oldGrant, ""), { unreadRepositories })).toEqual([
      {
        code: "others-unknown",
        message: expect.stringMatching(/`acme\/data` \(`iam.yaml:3`\), `acme\/web`,? and 1 other repository/),
      },
    ]);
    expect(gate(await planOf("", newGrant), { unreadRepositories })).toEqual([]);
  });

  test("cleanup never acts on assumed values", async () => {
    // A required variable with no value shows that the real values are somewhere else.
    const root = (attributes) =>
      `variable "region" {}
variable "name" {
  default = "app"
}
${tfRole("app", { name: expression("var.name"), ...attributes })}`;
    const planned = await plan(root({ managed_policy_arns: [OLD] }), root(), { mode: "cleanup", cloud: cloud() });
    expect(gate(planned, {}, "cleanup")).toEqual(["assumed-values"]);
  });

  test("a project that is gone needs consent", async () => {
    const base = contrib("RolePolicyAttachment", "a", { roleName: "app", policyArn: OLD });
    const planned = await plan(base, "", { mode: "manage", cloud: cloud() });
    expect(gate(planned)).toEqual(["project-vanished"]);
    expect(gate(planned, { accepted: [refusals(planned)[0].accept] })).toEqual([]);
  });

  test("so does one with other settings than at its last apply, and consent covers that one change", async () => {
    const inWorkspace = (workspace, head = "") => planOf(oldGrant, head, { project: { workspace } });
    const { projects } = await inWorkspace("one");
    const applied = new Map(projects.map(({ id, settings }) => [id, { settings }]));
    expect(gate(await inWorkspace("one"), { applied })).toEqual([]);

    const planned = await inWorkspace("two");
    expect(gate(planned, { applied })).toEqual(["project-reconfigured"]);
    const accepted = [refusals(planned, { applied })[0].accept];
    expect(gate(planned, { applied, accepted })).toEqual([]);
    expect(gate(await inWorkspace("three"), { applied, accepted })).toEqual(["project-reconfigured"]);
    expect(gate(await inWorkspace("two", oldGrant + tfAttachment("b", "app", NEW)), { applied })).toEqual([]);
  });

  test.each(["vars/app.tfvars", "vars/*.tfvars"])("so does one that loses the variable file %s", async (glob) => {
    const code = `variable "arns" { default = [] }
resource "aws_iam_role_policy_attachment" "a" {
  for_each   = toset(var.arns)
  role       = "app"
  policy_arn = each.key
}`;
    const files = { "app/main.tf": code };
    const config = { projects: [{ path: "app", mode: "manage", varFiles: [glob] }] };
    const options = { cloud: cloud(), config, overrides: { region: "us-east-1" } };
    const to = (head) => plan({ ...files, "vars/app.tfvars": `arns = ["${OLD}"]` }, { ...files, ...head }, options);

    const planned = await to({});
    expect(gate(planned)).toEqual(["project-reconfigured"]);
    expect(planned.assumptions.join()).toContain("`vars/app.tfvars` is deleted");
    expect(gate(planned, { accepted: [refusals(planned)[0].accept] })).toEqual([]);
    expect(gate(await to({ "vars/app.tfvars": "arns = []" }))).toEqual([]);
  });
});

test("every reason code is documented", () => {
  const page = readFileSync(new URL("../../../docs/applying.md", import.meta.url), "utf8");
  expect(REASON_CODES.filter((code) => !page.includes(`| \`${code}\` `))).toEqual([]);
});
