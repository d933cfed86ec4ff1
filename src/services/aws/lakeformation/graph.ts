/** A data lake in the access graph: who holds its grants, and its administrators, who can each grant themselves any table. */
import { groupBy, memoize } from "../../../core/collections.ts";
import { type GraphView, NO_EDGES, principalKey, type ServiceGraph } from "../../graph.ts";
import {
  checkLakeRequest,
  grantOpenings,
  lakeAdministrator,
  lakeCounterparts,
  lakeGrants,
  lakeParts,
  listed,
} from "./requests.ts";

const byPrincipal = memoize((view: GraphView) =>
  groupBy(view.entriesOf("lake-admin"), (entry) => principalKey(listed(entry, view))),
);

export const lakeGraph: ServiceGraph = {
  ...NO_EDGES,
  openings(write, change) {
    const [{ slot, after }, { context, after: view }] = [write, change];
    if (slot.kind !== "lake-admin" || !after) return grantOpenings(write, change);
    const list = { ...slot, item: [] };
    return [
      { from: listed(slot, view), isAdoption: !context.isLive(list) && context.before.within(list).length === 0 },
    ];
  },
  edgesFrom: (from, view) =>
    (byPrincipal(view).get(principalKey(from)) ?? []).map((entry) => ({
      from,
      to: lakeAdministrator(entry.place),
      label: "is listed as",
      describe: () => "is listed as a Lake Formation administrator, and so can grant itself any table",
      isCertain: true,
      slots: [entry],
    })),
  principals: (view) => [
    ...view.entriesOf("lake-admin").flatMap((entry) => [listed(entry, view), lakeAdministrator(entry.place)]),
    ...view.entriesOf("lake-grant").map((entry) => listed(entry, view)),
  ],
  grants: lakeGrants,
  parts: lakeParts,
  checkRequest: checkLakeRequest,
  counterparts: lakeCounterparts,
};
