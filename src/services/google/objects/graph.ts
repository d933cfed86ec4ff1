/** Whoever an ACL lets read one object can read part of its bucket. */
import type { Entry } from "../../../core/entry.ts";
import type { Kind } from "../../../core/kind.ts";
import { GOOGLE } from "../../../core/places.ts";
import { code } from "../../../core/text.ts";
import { contains } from "../../../policy/wildcard.ts";
import { type AccessRequest, type GraphView, NO_EDGES, type Principal, type ServiceGraph } from "../../graph.ts";
import { googleMember, memberOfPrincipal } from "../iam/graph.ts";
import { bucketSetting } from "../model.ts";
import { bucketOf } from "../storage/graph.ts";
import { memberOf } from "../storage/rules/bucket-facts.ts";

const READ = "storage.objects.get";
const KIND: Kind = "object-acl";

const objectOf = ({ item }: Entry) => item[0];

function heldBy(principal: Principal, { action, resource }: AccessRequest, { state }: GraphView): Entry[] {
  const on = bucketOf(resource);
  if (!on || !contains(action, READ) || state.get(bucketSetting(on, "uniformAccess"))?.value === true) return [];
  return state
    .within({ kind: KIND, place: GOOGLE, on, item: [] })
    .filter((entry) => memberOf(entry) === memberOfPrincipal(principal));
}

export const objectGraph: ServiceGraph = {
  ...NO_EDGES,
  openings: ({ slot, after }, { guarded }) =>
    after && guarded.some(({ resource }) => bucketOf(resource) === slot.on)
      ? [{ from: googleMember(memberOf(slot)) }]
      : [],
  principals: (view) => view.entriesOf(KIND).map((entry) => googleMember(memberOf(entry))),
  parts: (principal, request, view) =>
    heldBy(principal, request, view).map((entry) => ({ ...request, action: READ, within: objectOf(entry) })),
  grants: (principal, request, view) =>
    heldBy(principal, request, view).map((entry) => ({
      describe: () => `is allowed ${code(READ)} on an object`,
      isCertain: true,
      slots: [entry],
      isPartial: objectOf(entry) !== request.within,
    })),
};
