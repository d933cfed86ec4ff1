/** Whoever an ACL lets read one object can read part of its bucket. */
import type { Kind } from "../../../core/kind.ts";
import { GOOGLE } from "../../../core/places.ts";
import { code } from "../../../core/text.ts";
import { contains } from "../../../policy/wildcard.ts";
import { NO_EDGES, type ServiceGraph } from "../../graph.ts";
import { googleMember, memberOfPrincipal } from "../iam/graph.ts";
import { bucketSetting } from "../model.ts";
import { bucketOf } from "../storage/graph.ts";
import { memberOf } from "../storage/rules/bucket-facts.ts";

const READ = "storage.objects.get";
const KIND: Kind = "object-acl";

export const objectGraph: ServiceGraph = {
  ...NO_EDGES,
  openings: ({ slot, after }, { guarded }) =>
    after && guarded.some(({ resource }) => bucketOf(resource) === slot.on)
      ? [{ from: googleMember(memberOf(slot)) }]
      : [],
  principals: (view) => view.entriesOf(KIND).map((entry) => googleMember(memberOf(entry))),
  grants(principal, { action, resource }, { state }) {
    const on = bucketOf(resource);
    if (!on || !contains(action, READ) || state.get(bucketSetting(on, "uniformAccess"))?.value === true) return [];
    return state
      .within({ kind: KIND, place: GOOGLE, on, item: [] })
      .filter((entry) => memberOf(entry) === memberOfPrincipal(principal))
      .map((entry) => ({ describe: () => `is allowed ${code(READ)} on an object`, isCertain: true, slots: [entry] }));
  },
};
