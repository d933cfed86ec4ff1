import { describe, expect, test } from "vitest";
import { iamEntry } from "../../../src/services/aws/iam/model.ts";
import { binding, VIEWERS } from "../../../src/services/google/model.ts";
import { DEFAULT_DOCUMENT } from "../../stand-ins/clouds.ts";
import { attachment, config, FULL, managed, manifest, QUEUE, READ, role } from "../manifests.ts";
import { planOf, replyOn, resultOf } from "../support.ts";

export function stories(app) {
  const { clouds } = app;
  const items = (kind) => clouds.entries({ kind }).map(({ item }) => item.join(" "));

  describe("an attachment whose policy is edited", () => {
    test("is said to leave the old policy attached when Crossplane applies it", async () => {
      const pull = await app.done(app.repository(config("review")).open({ "s3.yaml": attachment(READ) }));
      expect(planOf(pull)).toMatch(/`AmazonS3FullAccess` stays attached to role `reports`/);
      expect(pull.check).toMatchObject({ conclusion: "failure", output: { annotations: [{ path: "s3.yaml" }] } });
      await app.done(pull.merge());
      expect(clouds.writes()).toEqual([]);
      expect(pull.said).toHaveLength(1);
    });

    test("gets the new policy before it loses the old one when Latchkey applies it", async () => {
      const pull = await app.land(app.repository().open({ "s3.yaml": attachment(READ) }));
      expect(clouds.writes()).toEqual(["iam:AttachRolePolicy", "iam:DetachRolePolicy"]);
      expect(app.policiesOf()).toEqual([READ]);
      expect(resultOf(pull)).toContain("applied 2 operations");
      expect(await app.store.journal.history({ limit: 1 })).toMatchObject([
        { repository: "acme/infra", pullRequest: 1, actor: "reviewer", commit: pull.merged.sha, state: "confirmed" },
      ]);
    });

    test("keeps the old policy while another manifest declares it", async () => {
      const repository = app.repository({ "twin.yaml": attachment(FULL, "reports", "twin") });
      await app.land(repository.open({ "s3.yaml": attachment(READ) }));
      expect(app.policiesOf()).toEqual([FULL, READ]);
    });

    test("deleting one of two twins is flagged for Crossplane, and Latchkey detaches nothing", async () => {
      const repository = app.repository({ ...config("review"), "twin.yaml": attachment(FULL, "reports", "twin") });
      const pull = await app.done(repository.open({ "twin.yaml": null }));
      expect(planOf(pull)).toContain("still-declared");
      await app.done(repository.push(config("manage")));
      expect(pull.check.conclusion).toBe("success");
      await app.done(pull.merge());
      expect(clouds.writes()).toEqual([]);
    });
  });

  describe("a role's own lists of policies", () => {
    const inline = (name) => iamEntry("inline-policy", clouds.account, "role/reports", [name], DEFAULT_DOCUMENT);

    test("own their whole set, so an empty block deletes every inline policy", async () => {
      const listed = { managedPolicyArns: [managed(FULL)] };
      const inlinePolicy = ["a", "b"].map((name) => ({ name, policy: JSON.stringify(DEFAULT_DOCUMENT) }));
      const repository = app.repository({ "s3.yaml": role("reports", { ...listed, inlinePolicy }) });
      clouds.seed([inline("a"), inline("b")]);
      await app.land(
        repository.open({ "s3.yaml": role("reports", { managedPolicyArns: [managed(READ)], inlinePolicy: [{}] }) }),
      );
      expect(items("inline-policy")).toEqual([]);
      expect(app.policiesOf()).toEqual([READ]);
    });

    test("fight a separate attachment that they lack, which blocks the apply", async () => {
      const repository = app.repository({ "s3.yaml": role("reports", { managedPolicyArns: [managed(FULL)] }) });
      const pull = await app.done(repository.open({ "queue.yaml": attachment(QUEUE) }));
      expect(planOf(pull)).toContain("writers-fight");
      await app.done(pull.comment("reviewer", "/apply"));
      expect(replyOn(pull)).toContain("`/apply` was refused");
    });

    test("are held to the account's real quota", async () => {
      clouds.world.quotas.AttachedPoliciesPerRoleQuota = 10;
      const repository = app.repository({ "s3.yaml": role("reports", { managedPolicyArns: [managed(FULL)] }) });
      const many = Array.from({ length: 11 }, (_, index) => `arn:aws:iam::${clouds.account}:policy/p${index}`);
      clouds.seed(many.map((arn) => iamEntry("attachment", clouds.account, "role/other", [arn])));
      const pull = await app.done(repository.open({ "s3.yaml": role("reports", { managedPolicyArns: many }) }));
      expect(planOf(pull)).toContain("the limit is 10");
      expect(pull.check.conclusion).toBe("failure");
    });
  });

  describe("a Lake Formation table grant", () => {
    const grant = (name, permissions) =>
      manifest("lakeformation.aws.upbound.io/v1beta2", "Permissions", name, {
        region: clouds.region,
        principal: `arn:aws:iam::${clouds.account}:role/reports`,
        permissions,
        table: { databaseName: "sales", name: "orders" },
      });
    const table = JSON.stringify({ database: "sales", table: "orders", type: "table" });
    function addTable() {
      clouds.addLakeAdmins();
      clouds.seed([{ kind: "lake-target", place: clouds.place, on: table, item: [], value: true }]);
    }

    test("with SELECT, which the service lists as a row of its own, leaves an empty plan once applied", async () => {
      addTable();
      const repository = app.repository();
      await app.land(repository.open({ "orders.yaml": grant("orders", ["SELECT", "INSERT"]) }));
      expect(items("lake-grant").join()).toMatch(/(?=.*SELECT)(?=.*INSERT)/);
      const next = await app.done(repository.open({ "orders.yaml": grant("renamed", ["INSERT", "SELECT"]) }));
      expect(next.check.conclusion).toBe("success");
      expect(next.check.output.summary).not.toContain("operation");
    });

    test("is flagged when a second resource names the same principal and table", async () => {
      addTable();
      const repository = app.repository({ ...config("review"), "a.yaml": grant("a", ["SELECT"]) });
      const pull = await app.done(repository.open({ "b.yaml": grant("b", ["INSERT"]) }));
      expect(pull.check.conclusion).toBe("failure");
      expect(planOf(pull)).toContain("orders");
    });
  });

  describe("an OIDC provider", () => {
    const provider = (fields) =>
      manifest("iam.aws.crossplane.io/v1beta1", "OpenIDConnectProvider", "ci", {
        url: "https://token.example.com/ci",
        clientIDList: ["kept", "old"],
        thumbprintList: ["a".repeat(40)],
        tags: [{ key: "team", value: "data" }],
        ...fields,
      });

    test("is found without its scheme, and is updated by difference", async () => {
      const repository = app.repository();
      await app.land(repository.open({ "oidc.yaml": provider({}) }));
      clouds.clear();
      const edit = {
        clientIDList: ["kept", "new"],
        thumbprintList: ["b".repeat(40)],
        tags: [{ key: "team", value: "web" }],
      };
      await app.land(repository.open({ "oidc.yaml": provider(edit) }));
      expect(items("audience").sort()).toEqual(["kept", "new"]);
      expect(items("thumbprint")).toEqual(["b".repeat(40)]);
      expect(clouds.entries({ kind: "tag" })).toMatchObject([{ value: "web" }]);
      const audienceCalls = clouds.calls.filter(({ name }) => name.includes("ClientID"));
      expect(audienceCalls.map(({ name, input }) => `${name.slice(4, 7)} ${input.ClientID}`)).toEqual([
        "Add new",
        "Rem old",
      ]);
      expect(clouds.writes().join()).not.toMatch(/Untag|Delete|Create/);
    });

    test("cannot have its URL edited in place", async () => {
      const repository = app.repository({ ...config("review"), "oidc.yaml": provider({}) });
      clouds.seed([iamEntry("audience", clouds.account, "oidc-provider/token.example.com/ci", ["kept"])]);
      const pull = await app.done(repository.open({ "oidc.yaml": provider({ url: "https://new.example.com" }) }));
      expect(pull.check.conclusion).toBe("failure");
      expect(planOf(pull)).toContain("token.example.com/ci");
    });
  });

  describe("a bucket's predefined ACL", () => {
    const deployer = `deployer@${clouds.project}.iam.gserviceaccount.com`;
    const acl = (predefined) => `
    resource "google_storage_bucket_acl" "assets" {
      bucket         = "acme-assets"
      predefined_acl = "${predefined}"
    }`;
    const viewers = binding("bucket/acme-assets", "roles/storage.legacyBucketReader", VIEWERS);

    test("is compared by its entries, so what drifted is put back in place", async () => {
      clouds.addBucket("acme-assets");
      clouds.remove([viewers]);
      expect(clouds.has(viewers)).toBe(false);
      await app.land(app.repository().open({ "main.tf": acl("projectPrivate") }));
      expect(clouds.has(viewers)).toBe(true);
      expect(clouds.writes().join()).not.toMatch(/insert|delete/);
    });

    test("that cuts off the actor blocks the apply, and the comment gives the list with its OWNER entry", async () => {
      clouds.addBucket("acme-assets");
      clouds.seed([binding(`project/${clouds.project}`, "roles/editor", `serviceAccount:${deployer}`)]);
      const repository = app.repository({
        ...config("manage", {}, { actors: [deployer] }),
        "main.tf": acl("projectPrivate"),
      });
      const pull = await app.done(repository.open({ "main.tf": acl("private") }));
      expect(planOf(pull)).toMatch(/role_entity.*OWNER:project-owners-.*OWNER:(user-deployer|project-editors)/);
      pull.review("reviewer");
      await app.done(pull.comment("reviewer", "/apply"));
      await app.done(pull.merge());
      expect(replyOn(pull)).toContain("`/apply` was refused");
      expect(clouds.writes()).toEqual([]);
    });
  });
}
