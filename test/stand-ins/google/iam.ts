/** The reads of the IAM API. */
import { GOOGLE } from "../../../src/core/places.ts";
import { pageOf, Refusal } from "../world.ts";
import { listedBindings } from "./bucket.ts";

const held = (world, kind, on = undefined) => world.state.within({ kind, place: GOOGLE, on, item: [] });

/** Google leaves out an empty list, and any field that is false. */
function page(world, query, field, all) {
  const { items, next } = pageOf(world, all, query.get("pageToken"), query.get("pageSize") ?? 20);
  return { [field]: items.length > 0 ? items : undefined, nextPageToken: next };
}

function accounts(world, project) {
  return held(world, "service-account")
    .filter(({ on }) => on.endsWith(`@${project}.iam.gserviceaccount.com`))
    .map(({ on }) => ({
      email: on.split("/")[1],
      disabled: held(world, "service-account-status", on)[0]?.value === "disabled" || undefined,
    }));
}

function accountNamed(world, email) {
  const on = `service_account/${decodeURIComponent(email)}`;
  if (held(world, "service-account", on).length === 0) throw new Refusal(404, "notFound", "Unknown service account");
  return on;
}

/** Every account also has keys that Google keeps for itself. */
function keys(world, query, project, email) {
  const own = held(world, "service-account-key", accountNamed(world, email)).map(({ item }) => item[0]);
  const ids = query.get("keyTypes") === "USER_MANAGED" ? own : ["system", ...own];
  const named = ids.map((id) => ({ name: `projects/${project}/serviceAccounts/${email}/keys/${id}` }));
  return { keys: named.length > 0 ? named : undefined };
}

/** Permissions are listed only in the full view. */
function roles(world, query, project) {
  return held(world, "custom-role")
    .filter(({ on }) => on.startsWith(`custom_role/projects/${project}/`))
    .map(({ on }) => {
      const permissions = query.get("view") === "FULL" ? held(world, "role-permission", on) : [];
      const includedPermissions = permissions.length > 0 ? permissions.map(({ item }) => item[0]) : undefined;
      return { name: on.replace("custom_role/", ""), stage: "GA", includedPermissions };
    });
}

const POOLS = "locations/global/workloadIdentityPools";

/** Names have the project's number, whichever way it was asked for. */
function pools(world, project) {
  return held(world, "identity-pool")
    .filter(({ on }) => on.split("/")[1] === project)
    .map(({ on }) => ({
      name: `projects/${world.projectNumbers.get(project)}/${POOLS}/${on.split("/")[2]}`,
      disabled: held(world, "identity-pool-status", on)[0]?.value === "disabled" || undefined,
    }));
}

/** Only OIDC providers. */
function providers(world, project, pool) {
  const on = `identity_pool/${project}/${pool}`;
  if (held(world, "identity-pool", on).length === 0) throw new Refusal(404, "notFound", "Unknown pool");
  return held(world, "identity-provider", on).map(({ item, value }) => ({
    name: `projects/${world.projectNumbers.get(project)}/${POOLS}/${pool}/providers/${item[0]}`,
    disabled: value.status === "disabled" || undefined,
    attributeCondition: value.condition || undefined,
    attributeMapping: value.mapping,
    oidc: { issuerUri: value.issuer, allowedAudiences: value.audiences.length > 0 ? value.audiences : undefined },
  }));
}

/** The permission that the call needs, and its work. Undefined for a path of another API. */
export function iamCall(world, { pathname, searchParams: query }) {
  const [, project, rest = ""] = /^\/v1\/projects\/([^/]+)\/(.+)$/.exec(pathname) ?? [];
  const listing = (field, list) => [`iam.${field}.list`, () => page(world, query, field, list())];
  if (rest === POOLS) return listing("workloadIdentityPools", () => pools(world, project));
  if (rest.startsWith(POOLS))
    return listing("workloadIdentityPoolProviders", () => providers(world, project, rest.split("/")[3]));
  if (rest === "roles") return ["iam.roles.list", () => page(world, query, "roles", roles(world, query, project))];
  if (rest === "serviceAccounts")
    return ["iam.serviceAccounts.list", () => page(world, query, "accounts", accounts(world, project))];
  const [, email, call] = /^serviceAccounts\/([^/:]+)(\/keys|:getIamPolicy)$/.exec(rest) ?? [];
  if (!email) return undefined;
  return call === "/keys"
    ? ["iam.serviceAccountKeys.list", () => keys(world, query, project, email)]
    : ["iam.serviceAccounts.getIamPolicy", () => ({ bindings: listedBindings(world, accountNamed(world, email)) })];
}
