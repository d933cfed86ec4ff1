/** A provider is a way in: whoever it admits can be the members of its pool. */

import { unique } from "../../../core/collections.ts";
import { type Entry, keyOf } from "../../../core/entry.ts";
import { hashOf } from "../../../core/json.ts";
import { GOOGLE } from "../../../core/places.ts";
import { hasSymbol } from "../../../core/symbol.ts";
import { code } from "../../../core/text.ts";
import { type Edge, type GraphView, NO_EDGES, type Principal, type ServiceGraph } from "../../graph.ts";
import { googleMember, memberOfPrincipal } from "../iam/graph.ts";
import { projectScope } from "../iam/roles.ts";
import { bindingParts } from "../model.ts";
import { admitsAnyone } from "./conditions.ts";
import { activeProviders, isInPool, poolStatus, providerOf, splitPool } from "./model.ts";

const TYPE = "google-federation";
const ADMITS =
  "An identity provider's condition is not evaluated, and is taken to admit someone new. A member is taken to be of the pool that has its id, in whichever project.";

/** An edited provider admits others, and so is another principal. */
function admittedBy(entry: Entry): Principal {
  const provider = providerOf(entry);
  const [id = ""] = entry.item;
  return {
    type: TYPE,
    place: GOOGLE,
    name: hashOf([keyOf(entry), provider]),
    spellings: [],
    isBroad: admitsAnyone(provider),
    describe: (names) =>
      `whoever ${names.mayName(id) ? `identity provider ${code(id)}` : "an identity provider"} admits`,
  };
}

/** Conditions are not evaluated, so only a first one, or one more `&&` term, is known to narrow. */
function onlyNarrows(before: Entry, after: Entry): boolean {
  const [{ condition: old, ...was }, { condition, ...is }] = [providerOf(before), providerOf(after)];
  const terms = (text: string) => text.split("&&").map((term) => term.trim());
  const keepsTerms = !/\|\||\?|!\s*\(/.test(condition) && terms(old).every((term) => terms(condition).includes(term));
  return hashOf(was) === hashOf(is) && (old === "" || keepsTerms);
}

function edgesOfProvider(view: GraphView, entry: Entry): Edge[] {
  view.needToFollow([projectScope(splitPool(entry.on).project)]);
  const bindings = [...view.entriesOf("google-binding"), ...view.entriesOf("bucket-binding")];
  const members = unique(bindings.map((binding) => bindingParts(binding).member));
  return members
    .filter((member) => isInPool(member, entry))
    .map((member) => ({
      from: admittedBy(entry),
      to: googleMember(member),
      label: "federation",
      describe: (names) => `can sign in as ${googleMember(member).describe(names)}`,
      // Who has one subject or attribute depends on the issuer's claims.
      isCertain: member.endsWith(`/${splitPool(entry.on).id}/*`) && !hasSymbol(entry.value),
      slots: [entry, poolStatus(entry.on)],
      assumption: ADMITS,
    }));
}

export const identityPoolGraph: ServiceGraph = {
  ...NO_EDGES,
  openings({ slot, before, after }, { after: view }) {
    const isProvider = slot.kind === "identity-provider";
    if (!after || (isProvider && before && onlyNarrows(before, after))) return [];
    if (!isProvider && before) view.need([{ ...slot, kind: "identity-provider", item: [] }]);
    return activeProviders(view.state, slot.on)
      .filter((entry) => (isProvider ? keyOf(entry) === keyOf(slot) : before !== undefined))
      .map((entry) => ({ from: admittedBy(entry) }));
  },
  edgesFrom: ({ type, name }, view) =>
    (type === TYPE ? activeProviders(view.state) : [])
      .filter((entry) => admittedBy(entry).name === name)
      .flatMap((entry) => edgesOfProvider(view, entry)),
  namedBy(principal, view) {
    const member = memberOfPrincipal(principal);
    return member?.startsWith("principal")
      ? activeProviders(view.state)
          .filter((entry) => isInPool(member, entry))
          .map(admittedBy)
      : [];
  },
};
