import { describe, expect, it } from "vitest";
import { ackRole, manifest, policyMember } from "../support/controllers.ts";
import { ACCOUNT, plan } from "../support/plan.ts";

const EMAIL = "webapp@shop-prod.iam.gserviceaccount.com";
const ARN = `arn:aws:iam::${ACCOUNT}:role/web`;
const binding = (name) =>
  policyMember("web", {
    resourceRef: { kind: "IAMServiceAccount", external: `projects/shop-prod/serviceAccounts/${EMAIL}` },
    role: "roles/iam.workloadIdentityUser",
    member: `serviceAccount:shop-prod.svc.id.goog[shop/${name}]`,
  });
const trusting = (name, { Effect = "Allow", operator = "StringEquals" } = {}) =>
  ackRole("web", {
    assumeRolePolicyDocument: JSON.stringify({
      Version: "2012-10-17",
      Statement: {
        Effect,
        Action: "sts:AssumeRoleWithWebIdentity",
        Principal: { Federated: `arn:aws:iam::${ACCOUNT}:oidc-provider/oidc.example.com` },
        Condition: { [operator]: { "oidc.example.com:sub": `system:serviceaccount:shop:${name}` } },
      },
    }),
  });

describe.each([
  ["eks.amazonaws.com/role-arn", ARN, trusting, ARN.replace(ACCOUNT, "999999999999")],
  ["iam.gke.io/gcp-service-account", EMAIL, binding, EMAIL.replace("shop-prod", "shop-test")],
])("a ServiceAccount with %s", (key, role, grant, other) => {
  const account = (to, { annotations, ...metadata } = {}) => ({
    "sa.yaml": manifest("v1", "ServiceAccount", "web", undefined, {
      annotations: { [key]: to, ...annotations },
      ...metadata,
    }),
  });
  const GRANT = { "iam.yaml": grant("web") };

  it.each([{}, { namespace: "shop" }])(
    "is not listed beside the new grant that admits it, with %j",
    async (metadata) => {
      const result = await plan({}, { ...GRANT, ...account(role, metadata) });
      expect([result.unchecked, result.permissionChanges.length > 0]).toEqual([[], true]);
      expect(result.assumptions.join()).toContain("What its pods run is not read");
    },
  );

  it("is listed if the cloud has the grant already, since the table then shows no gain", async () => {
    const live = (await plan({}, GRANT)).operations.map(({ entry }) => entry);
    const result = await plan({}, { ...GRANT, ...account(role) }, { live });
    expect([result.unchecked, result.permissionChanges]).toMatchObject([[{ file: "sa.yaml" }], []]);
  });

  it.each([
    ["no grant is declared", {}, account(role)],
    ["the grant was there before", GRANT, { ...GRANT, ...account(role) }],
    [
      "an earlier grant may be what admits it",
      { "old.yaml": grant("*") },
      { "old.yaml": grant("*"), ...GRANT, ...account(role) },
    ],
    ["it had another role", account(other), { ...GRANT, ...account(role) }],
    ["it loses its role", { ...GRANT, ...account(role) }, GRANT],
    ["it names a role of that name elsewhere", {}, { ...GRANT, ...account(other) }],
    ["the grant is to another name", {}, { "iam.yaml": grant("web-2"), ...account(role) }],
    ["the grant is to another namespace", {}, { ...GRANT, ...account(role, { namespace: "tools" }) }],
    ["it names a second role", {}, { ...GRANT, ...account(role, { annotations: { second: other } }) }],
  ])("is listed if %s", async (_, base, head) => {
    expect((await plan(base, head)).unchecked).toMatchObject([{ file: "sa.yaml" }]);
  });
});

it.each([{ Effect: "Deny" }, { operator: "StringNotEquals" }])(
  "a ServiceAccount is listed if the new trust policy names it only to keep it out, with %j",
  async (how) => {
    const account = manifest("v1", "ServiceAccount", "web", undefined, {
      annotations: { "eks.amazonaws.com/role-arn": ARN },
    });
    const { unchecked } = await plan({}, { "iam.yaml": trusting("web", how), "sa.yaml": account });
    expect(unchecked).toMatchObject([{ file: "sa.yaml" }]);
  },
);
