/** Whoever an ACL lets read one object, or a default object ACL lets read new ones, can read part of the bucket. */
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
const KINDS: readonly Kind[] = ["object-acl", "default-object-acl"];
/** No object's name has a line break. */
const NEW_OBJECTS = "\n";

const objectOf = ({ kind, item }: Entry) => (kind === "object-acl" ? item[0] : NEW_OBJECTS);

function heldBy(principal: Principal, { action, resource }: AccessRequest, view: GraphView): Entry[] {
  const on = bucketOf(resource);
  if (!on || principal.place !== GOOGLE || !contains(action, READ)) return [];
  const [uniform, scopeOf] = [
    bucketSetting(on, "uniformAccess"),
    (kind: Kind) => ({ kind, place: GOOGLE, on, item: [] }),
  ];
  view.need([uniform, scopeOf("default-object-acl")]);
  if (view.state.get(uniform)?.value === true) return [];
  return KINDS.flatMap((kind) => view.state.within(scopeOf(kind))).filter(
    (entry) => memberOf(entry) === memberOfPrincipal(principal),
  );
}

export const objectGraph: ServiceGraph = {
  ...NO_EDGES,
  openings: ({ slot, after }, { guarded }) =>
    after && guarded.some(({ resource }) => bucketOf(resource) === slot.on)
      ? [{ from: googleMember(memberOf(slot)) }]
      : [],
  principals: (view) => KINDS.flatMap((kind) => view.entriesOf(kind)).map((entry) => googleMember(memberOf(entry))),
  parts: (principal, request, view) =>
    heldBy(principal, request, view).map((entry) => ({ ...request, action: READ, within: objectOf(entry) })),
  grants: (principal, request, view) =>
    heldBy(principal, request, view).map((entry) => ({
      describe: () => `is allowed ${code(READ)} on ${objectOf(entry) === NEW_OBJECTS ? "new objects" : "an object"}`,
      isCertain: true,
      slots: [entry],
      isPartial: objectOf(entry) !== request.within,
    })),
};
