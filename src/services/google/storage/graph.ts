/** Who may use a bucket, through a role on it or on its project. */
import { memoize } from "../../../core/collections.ts";
import { type Entry, splitObject } from "../../../core/entry.ts";
import { GOOGLE } from "../../../core/places.ts";
import { code, listOf } from "../../../core/text.ts";
import type { Tristate } from "../../../policy/tristate.ts";
import { type GraphView, isAdministrator, NO_EDGES, type Principal, type ServiceGraph } from "../../graph.ts";
import { bindingsHeldBy, googleMember, memberOfPrincipal } from "../iam/graph.ts";
import {
  administratorGrants,
  conditionalPart,
  type RoleTable,
  requestParts,
  roleGrants,
  rolesWith,
} from "../iam/role-grants.ts";
import { isContainer } from "../iam/roles.ts";
import { bindingParts, bucketObject, bucketSetting } from "../model.ts";
import { isBucketGrant, memberOf } from "./rules/bucket-facts.ts";

const predefined = (...names: string[]) => names.map((name) => `roles/storage.${name}`);
const OBJECT_USERS = predefined("admin", "objectAdmin", "objectUser");
const WRITERS = [...OBJECT_USERS, ...predefined("legacyBucketWriter", "legacyBucketOwner")];

const ROLES_WITH: RoleTable = {
  "storage.objects.get": [...OBJECT_USERS, ...predefined("objectViewer", "legacyObjectReader", "legacyObjectOwner")],
  "storage.objects.list": [...WRITERS, ...predefined("objectViewer", "legacyBucketReader")],
  "storage.objects.create": [...WRITERS, ...predefined("objectCreator")],
  "storage.objects.delete": WRITERS,
  "storage.buckets.setIamPolicy": predefined("admin", "legacyBucketOwner"),
};

export function bucketOf(resource: string): string | undefined {
  const name = /^gs:\/\/([^/*?]+)(\/\*?)?$/.exec(resource)?.[1];
  return name && bucketObject(name);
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

/** On the bucket, or on what may hold it. */
function bindingsOf(principal: Principal, on: string, view: GraphView): Entry[] {
  const member = memberOfPrincipal(principal) ?? "";
  return [
    ...view.state.within(bindingScope(on)).filter((entry) => bindingParts(entry).member === member),
    ...bindingsHeldBy(view, member).filter((entry) => isContainer(entry.on)),
  ];
}

const bindingScope = (on: string) => ({ kind: "bucket-binding", place: GOOGLE, on, item: [] }) as const;

export const storageGraph: ServiceGraph = {
  ...NO_EDGES,
  openings: ({ slot, after }, { guarded }) =>
    after && isBucketGrant(slot) && guarded.some(({ resource }) => bucketOf(resource) === slot.on)
      ? [{ from: googleMember(memberOf(slot)) }]
      : [],
  principals: (view) => view.entriesOf("bucket-binding").map((entry) => googleMember(bindingParts(entry).member)),
  async checkRequest({ action, resource }) {
    if (!resource.startsWith("gs://")) return undefined;
    if (!bucketOf(resource)) return `${code(resource)} is not one whole bucket. Write \`gs://NAME\`.`;
    return (
      rolesWith(ROLES_WITH, action).length > 0 ||
      `For a bucket, the actions are ${listOf(Object.keys(ROLES_WITH).map(code))}.`
    );
  },
  parts(principal, request, view) {
    const on = bucketOf(request.resource);
    if (!on || principal.place !== GOOGLE) return [];
    return requestParts(ROLES_WITH, request, bindingsOf(principal, on, view).map(conditionalPart));
  },
  grants(principal, { action, resource, within }, view) {
    const on = bucketOf(resource);
    if (!on || principal.place !== GOOGLE) return [];
    view.need([bindingScope(on), bucketSetting(on, "projectId")]);
    if (isAdministrator(principal)) return administratorGrants(holdsBucket(view, principal.name, on));
    return roleGrants(
      view,
      bindingsOf(principal, on, view),
      { action, within },
      {
        roles: rolesWith(ROLES_WITH, action),
        reaches: (entry) => (entry.on === on ? "yes" : holdsBucket(view, entry.on, on)),
        partOf: conditionalPart,
      },
    );
  },
};
