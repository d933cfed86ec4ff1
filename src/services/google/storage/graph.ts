/** Who may use a bucket, through a role on it or on its project. */
import { memoize, unique } from "../../../core/collections.ts";
import { type Entry, splitObject } from "../../../core/entry.ts";
import { GOOGLE } from "../../../core/places.ts";
import { hasSymbol } from "../../../core/symbol.ts";
import { code, listOf } from "../../../core/text.ts";
import { all, type Tristate } from "../../../policy/tristate.ts";
import { contains } from "../../../policy/wildcard.ts";
import { type GraphView, isAdministrator, NO_EDGES, type Principal, type ServiceGraph } from "../../graph.ts";
import { definitionScopes, permissionOf, permissionScope, roleEntry } from "../custom-roles/model.ts";
import { bindingHolds, bindingsHeldBy, googleMember, memberOfPrincipal } from "../iam/graph.ts";
import { isContainer, isCustomRole } from "../iam/roles.ts";
import { bindingParts, bucketObject, bucketSetting } from "../model.ts";

const WRITERS = ["admin", "objectAdmin", "objectUser", "legacyBucketWriter", "legacyBucketOwner"];

/** The predefined `roles/storage.*` that have each permission. */
const ROLES_WITH: Readonly<Record<string, readonly string[]>> = {
  "storage.objects.get": [
    "admin",
    "objectAdmin",
    "objectUser",
    "objectViewer",
    "legacyObjectReader",
    "legacyObjectOwner",
  ],
  "storage.objects.list": [...WRITERS, "objectViewer", "legacyBucketReader"],
  "storage.objects.create": [...WRITERS, "objectCreator"],
  "storage.objects.delete": WRITERS,
  "storage.buckets.setIamPolicy": ["admin", "legacyBucketOwner"],
};

export function bucketOf(resource: string): string | undefined {
  const name = /^gs:\/\/([^/*?]+)(\/\*?)?$/.exec(resource)?.[1];
  return name && bucketObject(name);
}

function rolesWith(action: string): string[] {
  return Object.entries(ROLES_WITH).flatMap(([name, roles]) =>
    contains(action, name) ? roles.map((role) => `roles/storage.${role}`) : [],
  );
}

const projects = memoize(
  (view: GraphView) =>
    new Set(view.entriesOf("google-binding").flatMap(({ on }) => (on.startsWith("project/") ? [on] : []))),
);

/** Offline a bucket's project is known only where the manifests have just one. */
function holdsBucket(view: GraphView, container: string, bucket: string): Tristate {
  const [type, id] = splitObject(container);
  if (type !== "project") return "maybe";
  const home = view.state.get(bucketSetting(bucket, "projectId"))?.value;
  if (home !== undefined) return home === id ? "yes" : "no";
  return projects(view).size === 1 ? "yes" : "maybe";
}

/** The permissions of a custom role that may allow the action. Undefined if the role is neither declared nor read. */
function permissionsFor(view: GraphView, role: string, action: string): Entry[] | undefined {
  view.need(definitionScopes(role));
  if (!view.state.get(roleEntry(role))) return undefined;
  const held = view.state.within(permissionScope(role));
  return held.filter((entry) => hasSymbol(entry.item) || contains(action, permissionOf(entry)));
}

function customRoleAllows(permissions: readonly Entry[] | undefined): Tristate {
  if (permissions?.length === 0) return "no";
  return permissions?.some(({ item }) => !hasSymbol(item)) ? "yes" : "maybe";
}

/** On the bucket, or on what may hold it. */
function bindingsOf(principal: Principal, on: string, view: GraphView): Entry[] {
  const member = memberOfPrincipal(principal) ?? "";
  return [
    ...view.state.within(bindingScope(on)).filter((entry) => bindingParts(entry).member === member),
    ...bindingsHeldBy(view, member).filter((entry) => isContainer(entry.on)),
  ];
}

const bindingScope = (on: string) => ({ kind: "bucket-binding", place: GOOGLE, on, item: [] }) as const;

/** A condition that is not evaluated may pick some of a bucket's objects, and so stands for that part. */
const partOf = (binding: Entry) => (bindingHolds(binding) === "maybe" ? bindingParts(binding).condition : undefined);

export const storageGraph: ServiceGraph = {
  ...NO_EDGES,
  openings: ({ slot, after }, { guarded }) =>
    after && slot.kind === "bucket-binding" && guarded.some(({ resource }) => bucketOf(resource) === slot.on)
      ? [{ from: googleMember(bindingParts(slot).member) }]
      : [],
  principals: (view) => view.entriesOf("bucket-binding").map((entry) => googleMember(bindingParts(entry).member)),
  async checkRequest({ action, resource }) {
    if (!resource.startsWith("gs://")) return undefined;
    if (!bucketOf(resource)) return `${code(resource)} is not one whole bucket. Write \`gs://NAME\`.`;
    return (
      rolesWith(action).length > 0 || `For a bucket, the actions are ${listOf(Object.keys(ROLES_WITH).map(code))}.`
    );
  },
  parts(principal, { action, resource }, view) {
    const on = bucketOf(resource);
    if (!on || principal.place !== GOOGLE) return [];
    const withins = unique([undefined, ...bindingsOf(principal, on, view).map(partOf)]);
    return Object.keys(ROLES_WITH)
      .filter((permission) => contains(action, permission))
      .flatMap((permission) => withins.map((within) => ({ action: permission, resource, within })));
  },
  grants(principal, { action, resource, within }, view) {
    const on = bucketOf(resource);
    if (!on || principal.place !== GOOGLE) return [];
    view.need([bindingScope(on), bucketSetting(on, "projectId")]);
    if (isAdministrator(principal)) {
      const answer = holdsBucket(view, principal.name, on);
      return answer === "no"
        ? []
        : [{ describe: () => "can do anything there", isCertain: answer === "yes", slots: [] }];
    }
    const roles = rolesWith(action);
    return bindingsOf(principal, on, view).flatMap((entry) => {
      const { role } = bindingParts(entry);
      const permissions = isCustomRole(role) ? permissionsFor(view, role, action) : [];
      const allows = isCustomRole(role) ? customRoleAllows(permissions) : roles.includes(role) ? "yes" : "no";
      const answer = all([allows, bindingHolds(entry), entry.on === on ? "yes" : holdsBucket(view, entry.on, on)]);
      return answer === "no"
        ? []
        : [
            {
              describe: () => `is allowed ${code(action)}`,
              isCertain: answer === "yes",
              slots: [entry, ...(permissions ?? [])],
              isPartial: ![undefined, within].includes(partOf(entry)),
            },
          ];
    });
  },
};
