import type { EntityType, GetAccountAuthorizationDetailsResponse } from "@aws-sdk/client-iam";
import type { Entry } from "../../../core/entry.ts";
import type { Kind } from "../../../core/kind.ts";
import { MutableState, type State } from "../../../core/state.ts";
import { shared } from "../../connection/requests.ts";
import { type IamReads, iamPages } from "./client.ts";
import { entriesOn } from "./entries.ts";
import { objectOfArn } from "./model.ts";

interface Listing {
  /** The type of object that it lists. */
  readonly type: string;
  /** The kinds that it gives in full. */
  readonly kinds: readonly Kind[];
  /** The key of `GetAccountSummary` that tells how long it is. */
  readonly size: string;
  /** For `GetAccountAuthorizationDetails`. Without one, the listing is `ListRoles`. */
  readonly filter?: EntityType;
}

const HELD: readonly Kind[] = ["inline-policy", "attachment"];

/** The ways to read a whole account. Where two give a kind, the first is the lighter. */
export const LISTINGS: Readonly<Record<string, Listing>> = {
  roles: { type: "role", size: "Roles", kinds: ["role", "trust", "role-setting"] },
  roleDetails: {
    type: "role",
    size: "Roles",
    filter: "Role",
    kinds: ["role", "trust", "boundary", "tag", "instance-profile", ...HELD],
  },
  users: { type: "user", size: "Users", filter: "User", kinds: ["user", "boundary", "tag", "membership", ...HELD] },
  groups: { type: "group", size: "Groups", filter: "Group", kinds: ["group", ...HELD] },
  policies: { type: "policy", size: "Policies", filter: "LocalManagedPolicy", kinds: ["policy-document"] },
};

function detailEntries(account: string, page: GetAccountAuthorizationDetailsResponse, filter: EntityType): Entry[] {
  switch (filter) {
    case "Role":
      return (page.RoleDetailList ?? []).flatMap((found) => {
        const { role, inline, attached, profiles } = entriesOn(account, `role/${found.RoleName}`);
        return [
          ...role(found),
          ...inline(found.RolePolicyList),
          ...attached(found.AttachedManagedPolicies),
          ...profiles(found.InstanceProfileList),
        ];
      });
    case "User":
      return (page.UserDetailList ?? []).flatMap((found) => {
        const { principal, inline, attached } = entriesOn(account, `user/${found.UserName}`);
        const groups = (found.GroupList ?? []).flatMap((name) =>
          entriesOn(account, `group/${name}`).each("membership", [found.UserName]),
        );
        return [
          ...principal(found),
          ...inline(found.UserPolicyList),
          ...attached(found.AttachedManagedPolicies),
          ...groups,
        ];
      });
    case "Group":
      return (page.GroupDetailList ?? []).flatMap((found) => {
        const { principal, inline, attached } = entriesOn(account, `group/${found.GroupName}`);
        return [...principal(found), ...inline(found.GroupPolicyList), ...attached(found.AttachedManagedPolicies)];
      });
    default:
      return (page.Policies ?? []).flatMap(({ Arn = "", Description, PolicyVersionList = [] }) => {
        const { one, document } = entriesOn(account, objectOfArn(Arn)?.on ?? Arn);
        const current = PolicyVersionList.find(({ IsDefaultVersion }) => IsDefaultVersion);
        // A listing that shows no description does not prove that there is none.
        const described = Description ? [one("policy", { description: Description })] : [];
        return [...described, ...document("policy-document", current?.Document)];
      });
  }
}

/** Loads each of `LISTINGS` at most once. */
export function listingLoader(iam: IamReads, account: string): (name: string) => Promise<State> {
  return shared(async (name) => {
    const filter = LISTINGS[name]?.filter;
    if (filter) {
      const pages = await iamPages((paging) => iam.getAccountAuthorizationDetails({ Filter: [filter], ...paging }));
      return new MutableState(pages.flatMap((page) => detailEntries(account, page, filter)));
    }
    const roles = (await iamPages(iam.listRoles)).flatMap(({ Roles = [] }) => Roles);
    return new MutableState(roles.flatMap((role) => entriesOn(account, `role/${role.RoleName}`).role(role)));
  });
}

export async function listProviders(iam: IamReads): Promise<string[]> {
  const { OpenIDConnectProviderList: providers = [] } = await iam.listOpenIDConnectProviders({});
  return providers.flatMap(({ Arn = "" }) => objectOfArn(Arn)?.on ?? []);
}
