import type { Identitystore } from "@aws-sdk/client-identitystore";
import type { SSOAdmin } from "@aws-sdk/client-sso-admin";
import { type Entry, type Scope, splitObject } from "../../../core/entry.ts";
import { documentValue } from "../../../core/json.ts";
import { capitalise } from "../../../core/text.ts";
import { allPages, gather, onDemand } from "../../connection/requests.ts";
import { OutOfReach, outsidePatterns, unless } from "../../failure.ts";
import type { Reader } from "../../live.ts";
import type { Calls } from "../calls.ts";
import { awsReader, type ClientSettings, openApi, type ReadContext } from "../live.ts";
import { ssoEntry } from "./model.ts";

const SSO_READS = [
  "describePermissionSet",
  "getInlinePolicyForPermissionSet",
  "getPermissionsBoundaryForPermissionSet",
  "listAccountAssignments",
  "listAccountAssignmentsForPrincipal",
  "listAccountsForProvisionedPermissionSet",
  "listCustomerManagedPolicyReferencesInPermissionSet",
  "listInstances",
  "listManagedPoliciesInPermissionSet",
  "listPermissionSets",
] as const;
const STORE_READS = ["describeGroup", "listGroupMemberships", "listGroups"] as const;

type Sso = Calls<SSOAdmin, (typeof SSO_READS)[number]>;
type Store = Calls<Identitystore, (typeof STORE_READS)[number]>;

/** Wraps the calls about one object only: around a listing of many, one that has gone would hide the rest. */
const ifFound = async <T>(items: Promise<T[]>) => (await unless(["ResourceNotFound"], items)) ?? [];

async function listed<Page extends { NextToken?: string }, Item>(
  load: (token: string | undefined) => Promise<Page>,
  itemsOf: (page: Page) => Item[] | undefined,
): Promise<Item[]> {
  return (await allPages(load, (page) => page.NextToken)).flatMap((page) => itemsOf(page) ?? []);
}

const customerPolicy = ({ Path = "/", Name = "" }: { Path?: string; Name?: string }) => `policy${Path}${Name}`;

function assignment(
  place: string,
  found: { PermissionSetArn?: string; PrincipalType?: string; PrincipalId?: string; AccountId?: string },
): Entry {
  const item = [`sso-${found.PrincipalType?.toLowerCase()}/${found.PrincipalId}`, found.AccountId ?? ""];
  return ssoEntry("sso-assignment", place, `permission-set/${found.PermissionSetArn}`, item);
}

async function readParts(sso: Sso, InstanceArn: string, PermissionSetArn: string, { kind, place }: Scope) {
  const set = { InstanceArn, PermissionSetArn };
  const entry = (item: string[], value?: Entry["value"]) =>
    ssoEntry(kind, place, `permission-set/${PermissionSetArn}`, item, value);
  switch (kind) {
    case "sso-permission-set":
      return [entry([], (await sso.describePermissionSet(set)).PermissionSet?.Name ?? "")];
    case "sso-inline-policy": {
      const { InlinePolicy: text } = await sso.getInlinePolicyForPermissionSet(set);
      return text ? [entry([], documentValue(text))] : [];
    }
    case "sso-boundary": {
      const { PermissionsBoundary: found } = await sso.getPermissionsBoundaryForPermissionSet(set);
      const reference = found?.CustomerManagedPolicyReference;
      const policy = found?.ManagedPolicyArn || (reference && customerPolicy(reference));
      return policy ? [entry([], policy)] : [];
    }
    default: {
      const managed = await listed(
        (NextToken) => sso.listManagedPoliciesInPermissionSet({ ...set, NextToken }),
        (page) => page.AttachedManagedPolicies?.map(({ Arn = "" }) => Arn),
      );
      const own = await listed(
        (NextToken) => sso.listCustomerManagedPolicyReferencesInPermissionSet({ ...set, NextToken }),
        (page) => page.CustomerManagedPolicyReferences?.map(customerPolicy),
      );
      return [...managed, ...own].map((policy) => entry([policy]));
    }
  }
}

async function readSet(sso: Sso, InstanceArn: string, PermissionSetArn: string, scope: Scope): Promise<Entry[]> {
  if (scope.kind !== "sso-assignment") return ifFound(readParts(sso, InstanceArn, PermissionSetArn, scope));
  const set = { InstanceArn, PermissionSetArn };
  const accounts = listed(
    (NextToken) => sso.listAccountsForProvisionedPermissionSet({ ...set, NextToken }),
    (page) => page.AccountIds,
  );
  return gather(await ifFound(accounts), (AccountId) =>
    listed(
      (NextToken) => sso.listAccountAssignments({ ...set, AccountId, NextToken }),
      (page) => page.AccountAssignments?.map((found) => assignment(scope.place, found)),
    ),
  );
}

async function readGroups(store: Store, IdentityStoreId: string, { kind, place, on }: Scope): Promise<Entry[]> {
  const group = ({ GroupId, DisplayName = "" }: { GroupId?: string; DisplayName?: string }) =>
    ssoEntry("sso-group", place, `sso-group/${GroupId}`, [], DisplayName);
  const all = () =>
    listed(
      (NextToken) => store.listGroups({ IdentityStoreId, NextToken }),
      (page) => page.Groups?.map(group),
    );
  if (kind === "sso-group")
    return on === undefined
      ? all()
      : ifFound(store.describeGroup({ IdentityStoreId, GroupId: splitObject(on)[1] }).then((found) => [group(found)]));
  return gather(on === undefined ? (await all()).map((found) => found.on) : [on], (one) =>
    ifFound(
      listed(
        (NextToken) => store.listGroupMemberships({ IdentityStoreId, GroupId: splitObject(one)[1], NextToken }),
        (page) =>
          page.GroupMemberships?.map(({ MemberId }) => ssoEntry(kind, place, one, [`sso-user/${MemberId?.UserId}`])),
      ),
    ),
  );
}

const SSO = {
  prefix: "sso",
  calls: SSO_READS,
  client: async (settings: ClientSettings) => new (await import("@aws-sdk/client-sso-admin")).SSOAdmin(settings),
};
const STORE = {
  prefix: "identitystore",
  calls: STORE_READS,
  client: async (settings: ClientSettings) =>
    new (await import("@aws-sdk/client-identitystore")).Identitystore(settings),
};

function identityCenterReader(sso: Sso, reach: ReadContext["reach"], openStore: () => Promise<Store>) {
  const instance = onDemand(async () => {
    const [only, other] = await listed(
      (NextToken) => sso.listInstances({ NextToken }),
      (page) => page.Instances,
    );
    if (!only?.InstanceArn || !only.IdentityStoreId || other)
      throw new OutOfReach("denied", "the account does not have exactly one Identity Center instance in that region");
    return { InstanceArn: only.InstanceArn, storeId: only.IdentityStoreId };
  });

  async function read(scope: Scope): Promise<Entry[]> {
    const { InstanceArn, storeId } = await instance();
    const { kind, place, on, item } = scope;
    if (kind === "sso-group" || kind === "sso-membership") return readGroups(await openStore(), storeId, scope);
    if (on !== undefined) return readSet(sso, InstanceArn, splitObject(on)[1], scope);
    if (kind === "sso-assignment" && item[0]) {
      const [type, PrincipalId] = splitObject(item[0]);
      const PrincipalType = type === "sso-user" ? "USER" : "GROUP";
      return ifFound(
        listed(
          (NextToken) => sso.listAccountAssignmentsForPrincipal({ InstanceArn, PrincipalType, PrincipalId, NextToken }),
          (page) => page.AccountAssignments?.map((found) => assignment(place, found)),
        ),
      );
    }
    const sets = await listed(
      (NextToken) => sso.listPermissionSets({ InstanceArn, NextToken }),
      (page) => page.PermissionSets,
    );
    return gather(sets, (arn) => readSet(sso, InstanceArn, arn, scope));
  }
  return async (scope: Scope) => {
    const entries = await read(scope);
    // A part of a listing must not pass for all of it.
    if (!entries.every(reach.mayRead)) throw outsidePatterns();
    return entries;
  };
}

export const reader: Reader = {
  calls: [SSO, STORE].flatMap(({ prefix, calls }) => calls.map((call) => `${prefix}:${capitalise(call)}`)),
  open: (sessions, scopes) =>
    awsReader(SSO, (sso, { account, place, reach }) =>
      identityCenterReader(
        sso,
        reach,
        onDemand(async () => openApi(STORE, await sessions.aws(account), place)),
      ),
    ).open(sessions, scopes),
};
