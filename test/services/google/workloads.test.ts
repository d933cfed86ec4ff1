import { describe, expect, test } from "vitest";
import { tf } from "../../support/manifests.ts";
import { plan } from "../../support/plan.ts";
import { AS_WRITTEN, verdicts } from "../../support/verdicts.ts";
import { connection, useClouds } from "../connection/support.ts";

const [ETL, ADMIN] = ["etl", "admin"].map((name) => `${name}@acme-data.iam.gserviceaccount.com`);
const PLACE = { project: "acme-data", region: "europe-west2", name: "sales" };
const GRANT = tf("google_project_iam_member", "g", {
  project: "acme-data",
  role: "roles/resourcemanager.projectIamAdmin",
  member: `serviceAccount:${ADMIN}`,
});

const repository = (service_account) => tf("google_dataform_repository", "a", { ...PLACE, service_account });
const workflow = (service_account) => tf("google_workflows_workflow", "a", { ...PLACE, service_account });
const config = (account) =>
  tf(
    "google_dataform_repository_workflow_config",
    "a",
    { ...PLACE, repository: "sales" },
    `invocation_config { service_account = "${account}" }`,
  );

async function moves(base, head, options = {}) {
  const { permissionChanges, unchecked } = await plan(base, head, options);
  expect(unchecked).toEqual([]);
  return permissionChanges.map(({ direction, on }) => `${direction} ${on}`).sort();
}

describe.each(Object.entries({ repository, config, workflow }))("a %s", (_, declare) => {
  verdicts(AS_WRITTEN, [
    [
      "that comes to run as an administrator",
      GRANT + declare(ETL),
      GRANT + declare(ADMIN),
      "warning escalation",
      ["runs as"],
    ],
    ["that runs as another account", GRANT, GRANT + declare(ETL)],
  ]);

  test("shows the account that it gains and the one that it loses", async () => {
    expect(await moves(declare(ADMIN), declare(ETL))).toEqual([
      `gained service account \`${ETL}\``,
      `lost service account \`${ADMIN}\``,
    ]);
  });

  test("is not written in manage", async () => {
    const { operations } = await plan("", declare(ETL), { mode: "manage" });
    expect(JSON.stringify(operations)).toContain("Latchkey only reviews");
  });
});

verdicts(AS_WRITTEN, [
  ["a workflow keeps an account that is dropped", workflow(ETL), workflow(undefined), "error field-unmanaged"],
]);

test("an account's path names the same account", async () => {
  expect(await moves(workflow(ETL), workflow(`projects/acme-data/serviceAccounts/${ETL}`))).toEqual([]);
});

test("a repository with no account runs as Dataform's service agent", async () => {
  expect((await moves(repository(ETL), repository(undefined)))[0]).toMatch(/^gained .*@gcp-sa-dataform/);
});

const clouds = await useClouds();

describe("reading", () => {
  const IN_REGION = "projects/acme-data/locations/europe-west2";
  const live = (google = {}) => ({ cloud: connection({ google }).reader() });
  const [gained, lost] = [`gained service account \`${ETL}\``, `lost service account \`${ADMIN}\``];

  describe.each([
    ["repositories/sales", repository, { serviceAccount: ADMIN }, "dataform"],
    ["repositories/sales/workflowConfigs/sales", config, { invocationConfig: { serviceAccount: ADMIN } }, "dataform"],
    ["workflows/sales", workflow, { serviceAccount: ADMIN }, "workflows"],
  ])("%s", (path, declare, held, api) => {
    test("loses the account that it has in the cloud, if it is there", async () => {
      expect(await moves("", declare(ETL), live())).toEqual([gained]);
      clouds.world.workloads.set(`${IN_REGION}/${path}`, held);
      expect(await moves("", declare(ETL), live())).toEqual([gained, lost]);
    });

    test("is unchecked outside the operator's patterns, and where its API is off", async () => {
      expect((await plan("", declare(ETL), live({ names: ["other-*"] }))).unchecked).toHaveLength(1);
      expect(await moves("", declare(ETL), live({ names: ["sales"] }))).toEqual([gained]);
      clouds.world.disabledApis.push(api);
      expect((await plan("", declare(ETL), live())).unchecked).toHaveLength(1);
    });
  });

  test("a repository with no account is read as running as the service agent", async () => {
    clouds.world.workloads.set(`${IN_REGION}/repositories/sales`, {});
    expect(await moves(repository(ADMIN), repository(undefined), live())).toEqual([]);
  });

  test("the region can be the provider's, and with none base stands in", async () => {
    clouds.world.workloads.set(`${IN_REGION}/workflows/sales`, { serviceAccount: ADMIN });
    const [base, head] = ["old@example.com", ETL].map((account) => workflow(account).replace(/region.*/, ""));
    const provider = 'provider "google" {\nregion = "europe-west2"\n}\n';
    expect(await moves(provider, provider + head, live())).toEqual([gained, lost]);
    expect(await moves(base, head, live())).toEqual([gained, "lost service account `old@example.com`"]);
  });
});
