/** The calls and failures that moto lacks, against answers that are written here in the shapes of the SDKs' types. */
import { afterAll, beforeAll, beforeEach, expect, test, vi } from "vitest";
import { connect } from "../../../src/services/connection/connect.ts";
import { serveLoopback } from "../../stand-ins/http.ts";
import { roleArn } from "../../support/manifests.ts";
import { ACCOUNT } from "../../support/plan.ts";

const REGIONAL = `${ACCOUNT}/us-east-1`;
const IDENTITY = `<GetCallerIdentityResponse><GetCallerIdentityResult><Account>${ACCOUNT}</Account><Arn>arn:aws:iam::${ACCOUNT}:user/reader</Arn></GetCallerIdentityResult></GetCallerIdentityResponse>`;

const answer = (body) => () => ({ body });
const refusal =
  (type, status = 400) =>
  () => ({ status, headers: { "x-amzn-errortype": `${type}Exception` }, body: {} });
const NOT_FOUND = refusal("ResourceNotFound");

/** One item to a page, after an empty one. */
const paged =
  (field, items, token = "NextToken") =>
  (input) => {
    const page = Number(input[token] ?? 0);
    return {
      body: { [field]: page ? [items[page - 1]] : [], [token]: page < items.length ? `${page + 1}` : undefined },
    };
  };

/** By the name of the call, or by its path for EKS. */
let answers = {};
let server = null;

beforeAll(async () => {
  server = await serveLoopback(({ url, headers, body }) => {
    if (body.includes("GetCallerIdentity")) return { name: "GetCallerIdentity", run: answer(IDENTITY) };
    const name = String(headers["x-amz-target"] ?? "").split(".")[1] ?? decodeURIComponent(url.pathname);
    return { name, run: () => answers[name](body ? JSON.parse(body) : Object.fromEntries(url.searchParams)) };
  });
  const env = { ENDPOINT_URL: server.url, ACCESS_KEY_ID: "test", SECRET_ACCESS_KEY: "test", REGION: "us-east-1" };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(`AWS_${name}`, value);
});
afterAll(async () => {
  vi.unstubAllEnvs();
  await server.stop();
});

/** Each entry as its item and value, or why the scope is unread. */
async function read(kind, on = undefined, { item = [], names = undefined } = {}) {
  const place = kind.startsWith("org-") ? ACCOUNT : REGIONAL;
  const reader = connect({ aws: [{ account: ACCOUNT, names }], session: "test" }).reader();
  const { entries, unread } = await reader.observe([{ kind, place, on, item }]);
  return unread[0]?.cause ?? entries.map((entry) => [...entry.item, entry.value]);
}

const ROLE = roleArn("team/ops");
const [ENTRY, ENTRY_PATH] = [`access-entry/main/${ROLE}`, `/clusters/main/access-entries/${ROLE}`];
const [PODS, PODS_PATH] = ["pod-identity/main/jobs/worker", "/clusters/main/pod-identity-associations"];
const SET = "permission-set/set";
const assigned = (AccountId) => ({ AccountId, PermissionSetArn: "set", PrincipalType: "GROUP", PrincipalId: "a" });
const POLICIES = { SERVICE_CONTROL_POLICY: ["p-first", "p-second"], TAG_POLICY: ["p-tags"] };
const policies = (input) =>
  input.Filter in POLICIES
    ? paged(
        "Policies",
        POLICIES[input.Filter].map((Id) => ({ Id, Name: Id })),
      )(input)
    : refusal("InvalidInput")();

beforeEach(() => {
  const associated = [
    { policyArn: "admin", accessScope: { type: "cluster", namespaces: [] } },
    { policyArn: "view", accessScope: { type: "namespace", namespaces: ["b", "a"] } },
  ];
  answers = {
    [ENTRY_PATH]: answer({ accessEntry: { type: "STANDARD", username: "ops", kubernetesGroups: ["viewers"] } }),
    [`${ENTRY_PATH}/access-policies`]: paged("associatedAccessPolicies", associated, "nextToken"),
    [PODS_PATH]: (input) =>
      paged(
        "associations",
        input.namespace === "jobs" && input.serviceAccount === "worker" ? [{ associationId: "a-1" }] : [],
        "nextToken",
      )(input),
    [`${PODS_PATH}/a-1`]: answer({ association: { roleArn: "first", targetRoleArn: "second" } }),
    ListInstances: paged("Instances", [{ InstanceArn: "instance", IdentityStoreId: "store" }]),
    GetPermissionsBoundaryForPermissionSet: answer({
      PermissionsBoundary: { CustomerManagedPolicyReference: { Name: "limit" } },
    }),
    ListAccountsForProvisionedPermissionSet: paged("AccountIds", ["1", "2"]),
    ListAccountAssignments: (input) => paged("AccountAssignments", [assigned(input.AccountId)])(input),
    ListGroups: paged("Groups", [{ GroupId: "gone" }, { GroupId: "a" }]),
    ListGroupMemberships: (input) =>
      input.GroupId === "gone" ? NOT_FOUND() : paged("GroupMemberships", [{ MemberId: { UserId: "u" } }])(input),
    ListPolicies: policies,
    ListPoliciesForTarget: policies,
  };
});

test.each([
  ["eks-access-entry", ENTRY, [["main", "STANDARD"]]],
  ["eks-user-name", ENTRY, [["main", "ops"]]],
  ["eks-group", ENTRY, [["main", "viewers", true]]],
  [
    "eks-access-policy",
    ENTRY,
    [
      ["main", "admin", true],
      ["main", "view", ["a", "b"]],
    ],
  ],
  [
    "eks-pod-role",
    PODS,
    [
      ["main", "first", true],
      ["main", "second", true],
    ],
  ],
  ["eks-pod-identity", `${PODS}-2`, []],
  ["aws-auth-mapping", "aws-auth/main", "offline-only"],
  ["sso-boundary", SET, [["policy/limit"]]],
  [
    "sso-assignment",
    SET,
    [
      ["sso-group/a", "1", true],
      ["sso-group/a", "2", true],
    ],
  ],
  ["sso-membership", undefined, [["sso-user/u", true]]],
  ["org-policy", undefined, [["p-first"], ["p-second"], ["p-tags"]]],
  [
    "org-attachment",
    "org-target/r-1",
    [
      ["p-first", true],
      ["p-second", true],
      ["p-tags", true],
    ],
  ],
])("%s on %s is read to its last page", async (kind, on, expected) => {
  expect(await read(kind, on)).toEqual(expected);
});

const secondAccountMissing = (input) =>
  input.AccountId === "2" ? NOT_FOUND() : paged("AccountAssignments", [assigned("1")])(input);
const TWO_INSTANCES = ["a", "b"].map((id) => ({ InstanceArn: id, IdentityStoreId: id }));

test.each([
  ["no access entry", "eks-group", ENTRY, ENTRY_PATH, refusal("ResourceNotFound", 404), []],
  ["a cluster that takes no access entries", "eks-group", ENTRY, ENTRY_PATH, refusal("InvalidRequest"), "failed"],
  [
    "denied policies",
    "eks-access-policy",
    ENTRY,
    `${ENTRY_PATH}/access-policies`,
    refusal("AccessDenied", 403),
    "denied",
  ],
  ["a denied association", "eks-pod-role", PODS, `${PODS_PATH}/a-1`, refusal("AccessDenied", 403), "denied"],
  ["no boundary", "sso-boundary", SET, "GetPermissionsBoundaryForPermissionSet", NOT_FOUND, []],
  ["no permission set", "sso-assignment", SET, "ListAccountsForProvisionedPermissionSet", NOT_FOUND, []],
  ["one account not found", "sso-assignment", SET, "ListAccountAssignments", secondAccountMissing, "failed"],
  ["no identity store", "sso-group", undefined, "ListGroups", NOT_FOUND, "failed"],
  ["no instance", "sso-boundary", SET, "ListInstances", paged("Instances", []), "denied"],
  ["two instances", "sso-boundary", SET, "ListInstances", paged("Instances", TWO_INSTANCES), "denied"],
  ["no policy", "scp", "org-policy/p-1", "DescribePolicy", refusal("PolicyNotFound"), []],
  ["a member account", "scp", "org-policy/p-1", "DescribePolicy", refusal("AccessDenied"), "denied"],
  ["no organization", "org-policy", undefined, "ListPolicies", refusal("AWSOrganizationsNotInUse"), "failed"],
  ["a malformed target", "org-attachment", "org-target/x", "ListPoliciesForTarget", refusal("InvalidInput"), "failed"],
])("only what is absent reads as empty: %s", async (_name, kind, on, call, reply, expected) => {
  answers[call] = reply;
  expect(await read(kind, on)).toEqual(expected);
});

test.each(["org-policy", "sso-group"])(
  "a listing of %s that the operator's patterns cut short is unread",
  async (kind) => {
    expect(await read(kind, undefined, { names: ["a", "p-first"] })).toBe("denied");
  },
);

test("all that a cluster has is read, within the operator's patterns", async () => {
  const inCluster = (kind, names = undefined) => read(kind, undefined, { item: ["main"], names });
  answers["/clusters/main/access-entries"] = paged("accessEntries", [ROLE], "nextToken");
  answers[PODS_PATH] = paged(
    "associations",
    [{ associationId: "a-1", namespace: "jobs", serviceAccount: "worker" }],
    "nextToken",
  );
  expect(await inCluster("eks-addon-role")).toEqual([]);
  expect(await inCluster("eks-group")).toEqual([["main", "viewers", true]]);
  expect(await inCluster("eks-pod-identity")).toEqual([["main", true]]);
  expect(await inCluster("eks-group", ["other"])).toBe("denied");
  answers["/clusters/main/access-entries"] = refusal("InvalidRequest");
  expect(await inCluster("eks-group")).toEqual([]);
});

test("a pod identity that an add-on owns is read as the add-on's alone", async () => {
  const ownerArn = `arn:aws:eks:eu-west-1:${ACCOUNT}:addon/main/vpc-cni/0a1b`;
  const listed = { associationId: "a-1", namespace: "kube-system", serviceAccount: "aws-node", ownerArn };
  answers[PODS_PATH] = paged("associations", [listed], "nextToken");
  const owned = [["main", "first", "aws-node", true]];
  expect(await read("eks-addon-role", undefined, { item: ["main"] })).toEqual(owned);
  expect(await read("eks-addon-role", "addon/main/vpc-cni")).toEqual(owned);
  expect(await read("eks-addon-role", "addon/main/coredns")).toEqual([]);
  expect(await read("eks-pod-role", undefined, { item: ["main"] })).toEqual([]);
});

const VAULT_PATH = "/backup-vaults/nightly/access-policy";
const vaults = (...names) =>
  paged(
    "BackupVaultList",
    names.map((BackupVaultName) => ({ BackupVaultName })),
  );

test.each([
  ["a policy", answer({ Policy: '{"Statement":[]}' }), vaults(), [[{ Statement: [] }]]],
  ["none", NOT_FOUND, vaults("nightly"), []],
  ["a denial for a vault that is not listed", refusal("AccessDenied", 403), vaults("weekly"), []],
  ["a denial for one that is", refusal("AccessDenied", 403), vaults("nightly"), "denied"],
])("a backup vault with %s", async (_, reply, listing, expected) => {
  answers[VAULT_PATH] = reply;
  answers["/backup-vaults"] = (input) => listing({ NextToken: input.nextToken });
  expect(await read("vault-policy", "backup-vault/nightly")).toEqual(expected);
});

test("opt-ins and hybrid locations are read page by page", async () => {
  const optIn = (name) => ({
    Resource: { Database: { CatalogId: ACCOUNT, Name: "sales" } },
    Principal: { DataLakePrincipalIdentifier: roleArn(name) },
  });
  answers["/ListLakeFormationOptIns"] = paged("LakeFormationOptInsInfoList", [optIn("a"), optIn("b")]);
  answers["/ListResources"] = paged("ResourceInfoList", [
    { ResourceArn: "arn:aws:s3:::a" },
    { ResourceArn: "arn:aws:s3:::b", HybridAccessEnabled: true },
  ]);
  expect(await read("lake-opt-in", '{"database":"sales","type":"database"}')).toEqual([
    [roleArn("a"), true],
    [roleArn("b"), true],
  ]);
  expect(await read("lake-location-setting")).toEqual([["hybrid_access_enabled", true]]);
});
