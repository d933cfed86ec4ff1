/**
 * Checks the types of Organizations, Identity Center and EKS against the real provider, and their readers against moto.
 * Moto lacks calls that most of these types make, so only some are applied. What an edit does is checked for all, and for
 * the others in `edits.ts`, by planning it against a state that is written here.
 */
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { EKS } from "@aws-sdk/client-eks";
import { Identitystore } from "@aws-sdk/client-identitystore";
import { Organizations } from "@aws-sdk/client-organizations";
import { SSOAdmin } from "@aws-sdk/client-sso-admin";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { EKS_TYPES } from "../../src/services/aws/eks/resource-types.ts";
import { IDENTITY_CENTER_TYPES } from "../../src/services/aws/identity-center/resource-types.ts";
import { ORGANIZATIONS_TYPES } from "../../src/services/aws/organizations/resource-types.ts";
import { connect } from "../../src/services/connection/connect.ts";
import { resourceTypeFor } from "../../src/services/resource-types.ts";
import { roleArn } from "../support/manifests.ts";
import { plan, raised } from "../support/plan.ts";
import { EDITS } from "./resource-types/edits.ts";
import { document, organizationRows } from "./resource-types/organization-rows.ts";
import { PARENTS } from "./resource-types/parents.ts";
import { MOTO_ACCOUNT as ACCOUNT, MOTO_PROVIDER, startMoto, tofu } from "./support/tools.ts";

const REGIONAL = `${ACCOUNT}/us-east-1`;
const cwd = mkdtempSync(join(tmpdir(), "latchkey-organization-"));
let moto = null;

beforeAll(async () => {
  moto = await startMoto();
  for (const [name, value] of Object.entries(moto.env)) vi.stubEnv(name, value);
  writeFileSync(join(cwd, "main.tf"), MOTO_PROVIDER);
  await run("init");
});
afterAll(() => {
  moto.stop();
  rmSync(cwd, { recursive: true });
});

async function run(...args) {
  const { status, stdout, stderr } = await tofu([...args, "-no-color"], { cwd, env: moto.env });
  expect(status, stderr + stdout.replace(/^.*"@level":"info".*\n/gm, "")).toBe(0);
  return stdout;
}

const reader = () => connect({ aws: [{ account: ACCOUNT }], session: "test" }).reader();

async function read(kind, place, on = undefined, item = []) {
  const { entries, unread } = await reader().observe([{ kind, place, on, item }]);
  expect(unread).toEqual([]);
  return entries.filter((entry) => entry.kind === kind);
}

test("an edit replaces a resource exactly where its type says so", async () => {
  const types = { ...EKS_TYPES.terraform, ...IDENTITY_CENTER_TYPES.terraform, ...ORGANIZATIONS_TYPES.terraform };
  const compared = { ...EDITS, ...PARENTS };
  expect(Object.keys(types).filter((type) => type.startsWith("aws_") && !compared[type])).toEqual([]);
  const rows = Object.entries(EDITS).flatMap(([type, { base, edits }]) =>
    Object.entries({ nothing: undefined, ...edits }).map(([name, value]) => ({
      type,
      name,
      base,
      head: value === undefined ? base : { ...base, [name]: value },
    })),
  );
  const resources = rows.map(({ type, name, base }) => ({
    mode: "managed",
    type,
    name,
    provider: 'provider["registry.opentofu.org/hashicorp/aws"]',
    instances: [
      { schema_version: EDITS[type].version ?? 0, attributes: { id: "id", ...EDITS[type].computed, ...base } },
    ],
  }));
  const resource = rows.map(({ type, name, head }) => ({ [type]: { [name]: head } }));
  writeFileSync(join(cwd, "edits.tfstate"), JSON.stringify({ version: 4, serial: 1, lineage: "edits", resources }));
  writeFileSync(join(cwd, "edits.tf.json"), JSON.stringify({ resource }));
  const output = await run("plan", "-refresh=false", "-state=edits.tfstate", "-json").finally(() =>
    rmSync(join(cwd, "edits.tf.json")),
  );
  const replaced = output
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .filter(({ type, change }) => type === "planned_change" && change.action === "replace")
    .map(({ change }) => change.resource.addr);
  const listed = Object.keys(EDITS).flatMap((type) =>
    Object.entries(resourceTypeFor("terraform", type).edits)
      .filter(([, edit]) => edit === "replaced")
      .map(([field]) => `${type}.${field}`),
  );
  expect(replaced.sort()).toEqual(listed.sort());
});

test("policies, their attachments and groups are edited and deleted as planned", async () => {
  const organizations = new Organizations();
  await organizations.createOrganization({ FeatureSet: "ALL" });
  const ParentId = (await organizations.listRoots({})).Roots[0].Id;
  const unit = (await organizations.createOrganizationalUnit({ ParentId, Name: "workloads" })).OrganizationalUnit.Id;
  const member = async (AccountName) =>
    (await organizations.createAccount({ AccountName, Email: `${AccountName}@example.com` })).CreateAccountStatus
      .AccountId;
  const [first, second] = [await member("first"), await member("second")];
  await organizations.moveAccount({ AccountId: second, SourceParentId: ParentId, DestinationParentId: unit });
  const [{ IdentityStoreId }] = (await new SSOAdmin().listInstances({})).Instances;

  const rows = organizationRows(first, second, IdentityStoreId);
  const apply = (side) => {
    writeFileSync(join(cwd, "main.tf"), [MOTO_PROVIDER, ...Object.values(rows).map((row) => row[side])].join(""));
    return run("apply", "-auto-approve");
  };
  const live = (base, head) => plan(MOTO_PROVIDER + base, MOTO_PROVIDER + head, { cloud: reader() });
  const held = async () => {
    const names = new Map((await read("org-policy", ACCOUNT)).map(({ on, value }) => [on.split("/")[1], value]));
    const on = async (target) =>
      (await read("org-attachment", ACCOUNT, `org-target/${target}`))
        .map(({ item: [id] }) => names.get(id))
        .filter((name) => !name.endsWith("FullAWSAccess"))
        .sort();
    const groups = (await read("sso-group", REGIONAL)).map(({ value }) => value);
    return { first: await on(first), second: await on(second), groups };
  };

  await apply(0);
  expect(await held()).toEqual({
    first: ["deleted", "edited", "kept", "moved", "tags"],
    second: [],
    groups: ["testers"],
  });
  const planned = {};
  for (const [name, [base, head]] of Object.entries(rows)) {
    const result = await live(base, head);
    planned[name] = [...result.changes.map(({ after }) => after).sort(), ...raised(result), ...result.unchecked];
  }
  await apply(1);
  expect(await held()).toEqual({ first: ["edited", "kept"], second: ["moved", "tags"], groups: [] });
  expect(planned).toEqual({
    edited: ["new"],
    moved: ["no", "yes"],
    deleted: ["no", "no"],
    kept: ["yes", "yes", "warning retained"],
    tags: ["no", "yes"],
    group: ["no"],
  });
  const ancestors = async (id) => (await read("org-ancestors", ACCOUNT, `org-target/${id}`))[0].value;
  expect([await ancestors(second), await ancestors(ACCOUNT)]).toEqual([[unit, ParentId], "management account"]);
});

test("a permission set is read with its policies and assignments, and a group with its members", async () => {
  const [sso, store] = [new SSOAdmin(), new Identitystore()];
  const [{ InstanceArn, IdentityStoreId }] = (await sso.listInstances({})).Instances;
  const { PermissionSetArn } = (await sso.createPermissionSet({ InstanceArn, Name: "audit" })).PermissionSet;
  const { GroupId } = await store.createGroup({ IdentityStoreId, DisplayName: "auditors" });
  const Name = { GivenName: "test", FamilyName: "test" };
  const { UserId } = await store.createUser({ IdentityStoreId, UserName: "test", DisplayName: "test", Name });
  await store.createGroupMembership({ IdentityStoreId, GroupId, MemberId: { UserId } });
  const [set, inline] = [{ InstanceArn, PermissionSetArn }, document("s3:GetObject", "Allow")];
  const managed = "arn:aws:iam::aws:policy/SecurityAudit";
  await sso.attachManagedPolicyToPermissionSet({ ...set, ManagedPolicyArn: managed });
  await sso.attachCustomerManagedPolicyReferenceToPermissionSet({
    ...set,
    CustomerManagedPolicyReference: { Name: "logs", Path: "/team/" },
  });
  await sso.putInlinePolicyToPermissionSet({ ...set, InlinePolicy: JSON.stringify(inline) });
  const target = { ...set, TargetId: ACCOUNT, TargetType: "AWS_ACCOUNT" } as const;
  await sso.createAccountAssignment({ ...target, PrincipalType: "GROUP", PrincipalId: GroupId });
  await sso.provisionPermissionSet(target);

  const [on, group] = [`permission-set/${PermissionSetArn}`, `sso-group/${GroupId}`];
  const assigned = [{ on, item: [group, ACCOUNT] }];
  expect(await read("sso-permission-set", REGIONAL)).toMatchObject([{ on, value: "audit" }]);
  expect(await read("sso-policy", REGIONAL, on)).toMatchObject([{ item: [managed] }, { item: ["policy/team/logs"] }]);
  expect(await read("sso-inline-policy", REGIONAL, on)).toMatchObject([{ value: inline }]);
  expect(await read("sso-assignment", REGIONAL, on)).toMatchObject(assigned);
  expect(await read("sso-assignment", REGIONAL, undefined, [group])).toMatchObject(assigned);
  expect(await read("sso-membership", REGIONAL, group)).toMatchObject([{ item: [`sso-user/${UserId}`] }]);
  expect(await read("sso-policy", REGIONAL, `${on}0`)).toEqual([]);
  await store.deleteGroup({ IdentityStoreId, GroupId });
  expect(await read("sso-group", REGIONAL, group)).toEqual([]);
});

test("the roles of node groups and Fargate profiles are read", async () => {
  const [eks, clusterName, role] = [new EKS(), "main", roleArn("nodes")];
  await eks.createCluster({ name: clusterName, roleArn: role, resourcesVpcConfig: {} });
  await eks.createNodegroup({ clusterName, nodegroupName: "a", nodeRole: role, subnets: ["subnet-1"] });
  const selectors = [{ namespace: "jobs" }];
  await eks.createFargateProfile({ clusterName, fargateProfileName: "a", podExecutionRoleArn: role, selectors });
  for (const type of ["node group", "Fargate profile"]) {
    const roles = (name) => read("eks-node-role", REGIONAL, "cluster/main", [role, type, name]);
    expect([await roles("a"), await roles("missing")]).toMatchObject([[{ item: [role, type, "a"] }], []]);
  }
});
